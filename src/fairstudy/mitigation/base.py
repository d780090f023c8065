"""What all mitigations share: one interface, and a statement of what each needs."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from fairstudy.errors import FairstudyError, listing
from fairstudy.fitting.learners import favourable_scores, weight_keyword

# The rates that each criterion makes equal: P(D = 1), given these labels.
CRITERIA: dict[str, list[tuple[int, ...]]] = {
    "parity": [(0, 1)],
    "opportunity": [(1,)],
    "odds": [(1,), (0,)],
}


class Mitigation(ClassifierMixin, BaseEstimator):
    """Wraps `estimator`. `strength` runs from 0, which corrects nothing, to 1.

    A subclass defines `_fit`, and `_scores` unless it leaves a classifier in `estimator_`.
    """

    stage: ClassVar[str] = "pre"  # or sampler, in, post
    needs_attribute: ClassVar[bool] = False  # to decide, and not only to learn
    needs_weights: ClassVar[bool] = False
    needs_numbers: ClassVar[bool] = False  # it moves values, which would mean nothing in codes
    criterion = "parity"

    def __init__(self, estimator: Any = None, *, strength: float = 1.0) -> None:
        self.estimator = estimator
        self.strength = strength

    def fit(self, X: Any, y: ArrayLike, *, sensitive_features: ArrayLike) -> Self:
        """`y` is 1 or True where favourable. Several sensitive columns form their combinations."""
        self._require_no_obstacle()
        check_consistent_length(X, y)
        self._fit(X, *self._learn_groups(y, sensitive_features))
        return self

    def predict_proba(self, X: Any, *, sensitive_features: ArrayLike | None = None) -> np.ndarray:
        """The scores. A method that settles the decision itself gives 0 or 1."""
        check_is_fitted(self)
        scores = self._scores(X, self._groups(sensitive_features, X)).astype(float)
        return np.column_stack([1 - scores, scores])

    def predict(self, X: Any, *, sensitive_features: ArrayLike | None = None) -> np.ndarray:
        scores = self.predict_proba(X, sensitive_features=sensitive_features)[:, 1]
        return (scores > 0.5).astype(int)

    def obstacle(self) -> str:
        """Why this cannot be fitted, or an empty string."""
        if not 0 <= self.strength <= 1:
            return "its strength must be from 0 to 1"
        if self.criterion not in CRITERIA:
            return f"its criterion must be one of {listing(CRITERIA)}"
        if self.needs_weights and not weight_keyword(self.estimator):
            return "it weights rows, and the learner takes no weights"
        return ""

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        raise NotImplementedError

    def _scores(self, X: Any, group: np.ndarray) -> np.ndarray:
        return favourable_scores(self.estimator_, X)

    def _require_no_obstacle(self) -> None:
        if obstacle := self.obstacle():
            raise FairstudyError(f"{type(self).__name__} cannot run: {obstacle}.")

    def _learn_groups(self, y: ArrayLike, sensitive: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        check_consistent_length(y, sensitive)
        label = np.ravel(y)
        if set(pd.unique(label)) != {0, 1}:
            raise FairstudyError("y must hold 1 (or True) for favourable, and 0 (or False).")
        self.classes_ = np.array([0, 1])
        group, self.groups_ = _combinations(sensitive)
        return label.astype(int), group

    def _groups(self, sensitive: ArrayLike | None, rows: Any) -> np.ndarray:
        if not self.needs_attribute:
            return np.empty(0, int)
        if sensitive is None:
            raise FairstudyError(f"{type(self).__name__} needs sensitive_features to decide.")
        check_consistent_length(rows, sensitive)
        group, names = _combinations(sensitive)
        known = {name: place for place, name in enumerate(self.groups_)}
        if unseen := [name for name in names if name not in known]:
            raise FairstudyError(f"No training row was in these groups: {listing(unseen)}.")
        return np.array([known[name] for name in names])[group]


def _combinations(sensitive: Any) -> tuple[np.ndarray, list[tuple]]:
    """Each row's group, and each group's values. A blank is a value, None."""
    table = pd.DataFrame(sensitive)
    group = table.groupby(list(table), sort=False, dropna=False).ngroup().to_numpy()
    first = table.iloc[np.unique(group, return_index=True)[1]].astype(object)
    return group, list(map(tuple, first.where(first.notna(), None).to_numpy()))


def lottery(X: Any, seed: int) -> np.ndarray:
    """A draw from [0, 1) for each row, fixed by its values: the same alone as in any batch."""
    table = pd.DataFrame(X)
    numbers = table.select_dtypes(["number", "bool"]).columns
    rows = pd.util.hash_pandas_object(table.astype(dict.fromkeys(numbers, float)), index=False)
    return (pd.util.hash_array(rows.to_numpy() ^ np.uint64(seed)) >> np.uint64(11)) / 2.0**53


def feature_columns(features: ArrayLike | None, width: int) -> list[np.ndarray]:
    """The columns of each feature, given each column's feature. By default it has its own."""
    owner = pd.factorize(np.arange(width) if features is None else np.asarray(features))[0]
    return [np.flatnonzero(owner == feature) for feature in range(owner.max() + 1)]


def patterns(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A categorical feature's columns as one code per row, and each code's values."""
    codes = pd.factorize(lottery(block, 0))[0]
    return codes, block[np.unique(codes, return_index=True)[1]]
