"""Methods that change the features, so that they tell less about the group."""

import math
from typing import Any

import numpy as np
import pandas as pd
from fairlearn import preprocessing
from numpy.typing import ArrayLike
from pandas.api.types import is_list_like
from sklearn.compose import ColumnTransformer
from sklearn.utils import _safe_indexing, check_array

from fairstudy.core.errors import FairstudyError
from fairstudy.estimators.nested import parameters, parts
from fairstudy.metrics.information import proxy_strength
from fairstudy.mitigation.base import Mitigation, scores_of
from fairstudy.mitigation.tables import (
    as_table,
    category_mask,
    feature_columns,
    like,
    numbers,
    pattern_codes,
)

_BINS = 10  # of a number, to measure its association
_QUANTILES = np.linspace(0, 1, 1001)
# The parameters by which trees, boosting, encoders and mitigations are told about columns.
_BY_COLUMN = (
    "categorical",
    "features",
    "ordered",
    "categories",
    "categorical_features",
    "categorical_feature",
    "feature_types",
    "monotonic_cst",
    "monotone_constraints",
    "interaction_cst",
    "interaction_constraints",
)


class _Rewriting(Mitigation):
    wraps_methods = True

    def transform(self, X: Any, *, sensitive_features: ArrayLike | None = None) -> Any:
        """The rows as the learner sees them."""
        X, group = self._inputs(X, sensitive_features)
        return self._rewrite(self._checked(X), group)

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        X = as_table(X)
        self.n_features_in_ = X.shape[1]
        self._learn(X, group)
        self.estimator_ = self._fitted(self._rewrite(X, group), label, group=group)

    def _scores(self, X: Any, group: np.ndarray) -> np.ndarray:
        return scores_of(self.estimator_, self._rewrite(self._checked(X), group), group)

    def _checked(self, X: Any) -> Any:
        X = as_table(X)
        if X.shape[1] != getattr(self, "n_features_in_", X.shape[1]):
            raise FairstudyError(
                f"X has {X.shape[1]} columns, and had {self.n_features_in_} in fit."
            )
        return X

    def _learn(self, X: Any, group: np.ndarray) -> None:
        raise NotImplementedError

    def _rewrite(self, X: Any, group: np.ndarray) -> Any:
        raise NotImplementedError


def _with_columns(X: Any, replacements: dict[int, Any]) -> Any:
    """A copy of a frame or array, with other values in the columns at these places."""
    changed = X.copy()
    for place, values in replacements.items():
        if isinstance(X, pd.DataFrame):
            changed.isetitem(place, values)
        else:
            changed[:, place] = values
    return changed


def refers_to_columns(learner: Any) -> bool:
    """Whether the learner names some of its columns, or counts on their places."""
    for part in parts(learner):
        if isinstance(part, ColumnTransformer):
            if not all(callable(columns) for *_, columns in part.transformers):
                return True
        elif any(is_list_like(parameters(part).get(name)) for name in _BY_COLUMN):
            return True
    return False


class Suppression(_Rewriting):
    """Drops the share `strength` of the features that are most associated with the group.

    One feature always stays. If the learner refers to columns by name or place, a dropped one
    stays, with one value for everybody.

    Parameters
    ----------
    estimator : classifier
        The learner. A copy of it is fitted.
    strength : float, default 0.25
        The share of the features that is dropped, rounded up.
    categorical : list of names, of positions or of one bool per column, optional
        The categorical columns. A column of text always counts as one.
    features : array-like, optional
        Each column's feature, so that the columns of a one-hot feature go together.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X = pd.DataFrame({"district": [1, 1, 1, 2, 2, 2], "degree": [0, 1, 1, 0, 1, 1]})
    >>> model = Suppression(LogisticRegression(), strength=0.5, categorical=True)
    >>> list(model.fit(X, X["degree"], sensitive_features=list("FFFMMM")).transform(X))
    ['degree']
    """

    constants_: dict[int, Any] = {}

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 0.25,
        categorical: ArrayLike = (),
        features: ArrayLike | None = None,
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.categorical = categorical
        self.features = features

    def _learn(self, X: Any, group: np.ndarray) -> None:
        is_category = category_mask(X, self.categorical)

        def association(columns: np.ndarray) -> float:
            if len(columns) > 1 or is_category[columns].all():
                codes = pattern_codes(_safe_indexing(X, columns, axis=1))
            else:
                values = numbers(X, columns)[:, 0]
                edges = np.nanquantile(values, np.arange(1, _BINS) / _BINS)
                codes = np.where(np.isnan(values), _BINS, np.searchsorted(edges, values))
            return float(np.nan_to_num(proxy_strength(codes, group)))

        ranked = sorted(feature_columns(self.features, X.shape[1]), key=association, reverse=True)
        dropped = min(math.ceil(round(self.strength * len(ranked), 9)), len(ranked) - 1)
        self.kept_ = np.sort(np.concatenate(ranked[dropped:]))
        self.constants_ = {}
        if refers_to_columns(self.estimator):
            for place in np.setdiff1d(np.arange(X.shape[1]), self.kept_):
                column = pd.DataFrame(X, copy=False).iloc[:, place]
                commonest = column.mode(dropna=False).iloc[:1]
                is_frame = isinstance(X, pd.DataFrame)  # then pandas' own dtype must be kept
                self.constants_[place] = commonest.array if is_frame else commonest.to_numpy()

    def _rewrite(self, X: Any, group: np.ndarray) -> Any:
        if not self.constants_:
            return _safe_indexing(X, self.kept_, axis=1)
        return _with_columns(X, {at: it.repeat(len(X)) for at, it in self.constants_.items()})


class DisparateImpactRemover(_Rewriting):
    """Feldman et al.'s repair of every column that is not `categorical`.

    A value at quantile q of its group moves toward the median, over the groups, of their values at
    q. Order within a group is kept. Quantiles are those of the training rows.

    Parameters
    ----------
    estimator : classifier
        The learner. A copy of it is fitted.
    strength : float, default 1
        How far each value moves, from 0 to 1.
    categorical : list of names, of positions or of one bool per column, optional
        The categorical columns. A column of text always counts as one.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = np.arange(8.0).reshape(-1, 1), [0, 0, 0, 1, 0, 1, 1, 1]
    >>> sex = list("FFFFMMMM")
    >>> model = DisparateImpactRemover(LogisticRegression()).fit(X, y, sensitive_features=sex)
    >>> model.transform(X, sensitive_features=sex).ravel().round(2)
    array([2., 3., 4., 5., 2., 3., 4., 5.])
    """

    needs_attribute = needs_numbers = True

    def __init__(
        self, estimator: Any = None, *, strength: float = 1.0, categorical: ArrayLike = ()
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.categorical = categorical

    def _learn(self, X: Any, group: np.ndarray) -> None:
        self.amounts_ = np.flatnonzero(~category_mask(X, self.categorical))
        amounts = numbers(X, self.amounts_)
        self.quantiles_ = np.zeros((group.max() + 1, len(self.amounts_), len(_QUANTILES)))
        for member, column in np.ndindex(self.quantiles_.shape[:2]):
            values = amounts[group == member, column]
            self.quantiles_[member, column] = np.nanquantile(values, _QUANTILES)

    def _rewrite(self, X: Any, group: np.ndarray) -> Any:
        repaired, common = numbers(X, self.amounts_), np.nanmedian(self.quantiles_, 0)
        for member, quantiles in enumerate(self.quantiles_):
            rows = group == member
            for column, (own, goal) in enumerate(zip(quantiles, common, strict=True)):
                # Equal values move together, by the shift at the middle of their ranks.
                values, first, count = np.unique(own, return_index=True, return_counts=True)
                shift = np.nan_to_num(goal - own)[first + count // 2]
                moved = np.interp(repaired[rows, column], values, shift)
                repaired[rows, column] += self.strength * moved
        if isinstance(X, np.ndarray):
            X = X.astype(np.result_type(X, repaired), copy=False)
        return _with_columns(X, dict(zip(self.amounts_, repaired.T, strict=True)))


class CorrelationRemover(_Rewriting):
    """Fairlearn's: takes from each column the share `strength` of what the group explains.

    Parameters
    ----------
    estimator : classifier
        The learner. A copy of it is fitted.
    strength : float, default 1
        The share of the linear dependence that is removed, from 0 to 1.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = np.arange(8.0).reshape(-1, 1), [0, 0, 0, 1, 0, 1, 1, 1]
    >>> sex = list("FFFFMMMM")
    >>> model = CorrelationRemover(LogisticRegression()).fit(X, y, sensitive_features=sex)
    >>> model.transform(X, sensitive_features=sex).ravel().round(2)
    array([2., 3., 4., 5., 2., 3., 4., 5.])
    """

    needs_attribute = needs_numbers = True

    def _learn(self, X: Any, group: np.ndarray) -> None:
        marks = range(X.shape[1], X.shape[1] + len(self.groups_) - 1)
        remover = preprocessing.CorrelationRemover(sensitive_feature_ids=marks, alpha=self.strength)
        self.remover_ = remover.fit(self._marked(X, group))

    def _rewrite(self, X: Any, group: np.ndarray) -> Any:
        return like(X, self.remover_.transform(self._marked(X, group)))

    def _marked(self, X: Any, group: np.ndarray) -> np.ndarray:
        """X with a column that marks each group but the first."""
        is_member = group[:, None] == np.arange(1, len(self.groups_))
        return np.column_stack([check_array(X), is_member.astype(float)])
