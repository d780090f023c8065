"""Balancing with new rows, made between real ones."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from fairstudy.core.errors import FairstudyError, listing
from fairstudy.estimators.copies import copies_obstacle, prepare_for_copies
from fairstudy.metrics.information import crosstab
from fairstudy.mitigation.base import Mitigation
from fairstudy.mitigation.tables import as_table, category_mask

METHODS = ("smote", "adasyn", "smote-tomek", "smote-enn")
BALANCES = ("label", "protected", "multivariate")


class Synthesis(Mitigation):
    """Grows the smaller classes by the share `strength` of what they lack.

    The classes are the labels, the groups (`protected`; each keeps its base rate) or both.
    A new row always holds one real category of each categorical feature.

    Parameters
    ----------
    estimator : classifier
        The learner. A copy of it is fitted.
    strength : float, default 1
        The share of the missing rows that is made, from 0 to 1.
    method : {"smote", "adasyn", "smote-tomek", "smote-enn"}, default "smote"
        How rows are made. The last two then remove rows whose neighbours have the other label.
    balance : {"label", "protected", "multivariate"}, default "label"
        Which classes are brought to one size.
    categorical : list of names, of positions or of one bool per column, optional
        The categorical columns. A column of text always counts as one.
    features : array-like, optional
        Each column's feature, so that the columns of a one-hot feature go together.
    random_state : int, default 0
        Seeds the new rows.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = np.arange(8.0).reshape(-1, 1), [0, 0, 0, 0, 0, 0, 1, 1]
    >>> model = Synthesis(GaussianNB()).fit(X, y, sensitive_features=list("FMFMFMFM"))
    >>> model.estimator_.class_count_
    array([6., 6.])
    """

    stage = "sampler"
    most_rows = 200_000  # the search for neighbours takes time in the square of the rows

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
        if obstacle := copies_obstacle(self.estimator, as_weights=False):
            return f"its new rows are near copies; {obstacle}"
        return super().obstacle()

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        X = as_table(X)
        if len(X) > self.most_rows:
            raise FairstudyError(
                f"{self.method} takes at most {self.most_rows:,} rows, not {len(X):,}."
            )
        is_category = category_mask(X, self.categorical)
        self.estimator_ = self._seeded(self.estimator)
        if self.balance == "label":
            group = np.zeros_like(group)
        if self.strength:
            prepare_for_copies(self.estimator_)
            if isinstance(X, pd.DataFrame) or X.dtype.kind in "OU":
                X, label = self._resample_frame(X, is_category, label, group)
            else:
                X, label = self._resample(check_array(X), is_category, label, group)
        self.estimator_.fit(X, label)

    def _resample_frame(
        self, X: Any, is_category: np.ndarray, label: np.ndarray, group: np.ndarray
    ) -> tuple[Any, np.ndarray]:
        """Categories become codes for the search, and the learner gets them back as they were."""
        coded, values = pd.DataFrame(X).copy(), {}
        for place in np.flatnonzero(is_category):
            codes, values[place] = pd.factorize(coded.iloc[:, place], use_na_sentinel=False)
            coded.isetitem(place, codes)
        rows, label = self._resample(check_array(coded), is_category, label, group)
        grown = pd.DataFrame(rows, columns=coded.columns)
        for place, categories in values.items():
            grown.isetitem(place, categories.take(rows[:, place].astype(int)))
        return (grown if isinstance(X, pd.DataFrame) else grown.to_numpy()), label

    def _resample(
        self, X: np.ndarray, is_category: np.ndarray, label: np.ndarray, group: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        from fairstudy.mitigation import smote  # slow to import, and no other method needs it

        found = crosstab(group, label)
        sizes = found.sum(axis=1, keepdims=True)
        full = found * sizes.max() / sizes if self.balance == "protected" else found.max()
        lacking = np.rint(self.strength * (full - found)).astype(int).ravel()
        mixed, stratum = smote.Mixed(X, is_category, self.features), 2 * group + label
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
