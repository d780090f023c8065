"""Balancing with new rows, made between real ones."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_array

from fairstudy.errors import FairstudyError, listing
from fairstudy.metrics.information import crosstab
from fairstudy.mitigation.base import Mitigation

METHODS = ("smote", "adasyn", "smote-tomek", "smote-enn")
BALANCES = ("label", "protected", "multivariate")
MAX_ROWS = 200_000  # the search for neighbours takes time in the square of the rows


class Synthesis(Mitigation):
    """Grows the smaller classes by the share `strength` of what they lack.

    The classes are the labels, the groups (`protected`; each keeps its base rate) or both.
    `categorical` lists the columns that are not amounts, and `features` names each column's
    feature: a new row always holds one real category of each.
    """

    stage = "sampler"

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 1.0,
        method: str = "smote",
        balance: str = "label",
        categorical: ArrayLike = (),
        features: ArrayLike | None = None,
        random_state: int = 0,
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.method = method
        self.balance = balance
        self.categorical = categorical
        self.features = features
        self.random_state = random_state

    def obstacle(self) -> str:
        for name, choices in ("method", METHODS), ("balance", BALANCES):
            if getattr(self, name) not in choices:
                return f"its {name} must be one of {listing(choices)}"
        return super().obstacle()

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        X = check_array(X)
        if len(X) > MAX_ROWS:
            raise FairstudyError(f"{self.method} takes at most {MAX_ROWS:,} rows, not {len(X):,}.")
        if self.strength:
            X, label = self._resample(X, label, group * (self.balance != "label"))
        self.estimator_ = clone(self.estimator).fit(X, label)

    def _resample(
        self, X: np.ndarray, label: np.ndarray, group: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        from fairstudy.mitigation import smote  # slow to import, and no other method needs it

        found = crosstab(group, label)
        sizes = found.sum(axis=1, keepdims=True)
        full = found * sizes.max() / sizes if self.balance == "protected" else found.max()
        lacking = np.rint(self.strength * (full - found)).astype(int).ravel()
        mixed, stratum = smote.Mixed(X, self.categorical, self.features), 2 * group + label
        rows, labels = [mixed.rows], [label]
        for grown in np.flatnonzero((lacking > 0) & (found.ravel() > 1)):
            member, adaptive = stratum == grown, self.method == "adasyn"
            rows.append(smote.new_rows(mixed, member, lacking[grown], adaptive, self.random_state))
            labels.append(np.full(len(rows[-1]), grown % 2))
        table, label = np.concatenate(rows), np.concatenate(labels)
        cleaners = {"smote-tomek": smote.without_tomek_links, "smote-enn": smote.among_their_like}
        if self.method in cleaners:
            kept = cleaners[self.method](mixed.spread(table), label)
            table, label = table[kept], label[kept]
        if len(np.unique(label)) < 2:
            raise FairstudyError(f"{self.method} left rows of one label only.")
        return mixed.restored(table), label
