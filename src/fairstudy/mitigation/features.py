"""Methods that change the features, so that they tell less about the group."""

import math
from typing import Any

import numpy as np
from fairlearn import preprocessing
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from fairstudy.fitting.learners import favourable_scores
from fairstudy.metrics.information import cramers_v, crosstab
from fairstudy.mitigation.base import Mitigation, feature_columns, patterns

_BINS = 10  # of a number, to measure its association
_QUANTILES = np.linspace(0, 1, 1001)


class _Rewriting(Mitigation):
    def transform(self, X: Any, *, sensitive_features: ArrayLike | None = None) -> np.ndarray:
        """The rows as the learner sees them."""
        check_is_fitted(self)
        return self._rewrite(check_array(X), self._groups(sensitive_features, X))

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        X = check_array(X)
        self._learn(X, group)
        self.estimator_ = clone(self.estimator).fit(self._rewrite(X, group), label)

    def _scores(self, X: Any, group: np.ndarray) -> np.ndarray:
        return favourable_scores(self.estimator_, self._rewrite(check_array(X), group))

    def _learn(self, X: np.ndarray, group: np.ndarray) -> None:
        raise NotImplementedError

    def _rewrite(self, X: np.ndarray, group: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Suppression(_Rewriting):
    """Drops the share `strength` of the features that are most associated with the group.

    One feature always stays. `categorical` lists the columns that are not amounts, and `features`
    names each column's feature, so that the columns of a one-hot feature go together.
    """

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

    def _learn(self, X: np.ndarray, group: np.ndarray) -> None:
        def association(columns: np.ndarray) -> float:
            if len(columns) > 1 or np.isin(columns, self.categorical).all():
                codes = patterns(X[:, columns])[0]
            else:
                values = X[:, columns[0]]
                codes = np.searchsorted(np.quantile(values, np.arange(1, _BINS) / _BINS), values)
            return float(np.nan_to_num(cramers_v(crosstab(codes, group), corrected=True)))

        ranked = sorted(feature_columns(self.features, X.shape[1]), key=association, reverse=True)
        dropped = min(math.ceil(round(self.strength * len(ranked), 9)), len(ranked) - 1)
        self.kept_ = np.sort(np.concatenate(ranked[dropped:]))

    def _rewrite(self, X: np.ndarray, group: np.ndarray) -> np.ndarray:
        return X[:, self.kept_]


class DisparateImpactRemover(_Rewriting):
    """Feldman et al.'s repair of every column that is not `categorical`.

    A value at quantile q of its group moves toward the median, over the groups, of their values at
    q. Order within a group is kept. Quantiles are those of the training rows.
    """

    needs_attribute = needs_numbers = True

    def __init__(
        self, estimator: Any = None, *, strength: float = 1.0, categorical: ArrayLike = ()
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.categorical = categorical

    def _learn(self, X: np.ndarray, group: np.ndarray) -> None:
        self.amounts_ = np.setdiff1d(np.arange(X.shape[1]), self.categorical).astype(int)
        amounts = X[:, self.amounts_]
        self.quantiles_ = np.array(
            [
                np.quantile(amounts[group == it], _QUANTILES, axis=0).T
                for it in range(group.max() + 1)
            ]
        )

    def _rewrite(self, X: np.ndarray, group: np.ndarray) -> np.ndarray:
        repaired, common = X.astype(np.result_type(X, np.float32)), np.median(self.quantiles_, 0)
        for member, quantiles in enumerate(self.quantiles_):
            rows = group == member
            for column, own, goal in zip(self.amounts_, quantiles, common, strict=True):
                # Equal values move together, by the shift at the middle of their ranks.
                values, first, count = np.unique(own, return_index=True, return_counts=True)
                shift = (goal - own)[first + count // 2]
                repaired[rows, column] += self.strength * np.interp(X[rows, column], values, shift)
        return repaired


class CorrelationRemover(_Rewriting):
    """Fairlearn's: takes from each column the share `strength` of what the group explains."""

    needs_attribute = needs_numbers = True

    def _learn(self, X: np.ndarray, group: np.ndarray) -> None:
        marks = range(X.shape[1], X.shape[1] + len(self.groups_) - 1)
        remover = preprocessing.CorrelationRemover(sensitive_feature_ids=marks, alpha=self.strength)
        self.remover_ = remover.fit(self._marked(X, group))

    def _rewrite(self, X: np.ndarray, group: np.ndarray) -> np.ndarray:
        return self.remover_.transform(self._marked(X, group))

    def _marked(self, X: np.ndarray, group: np.ndarray) -> np.ndarray:
        return np.column_stack([X, np.eye(len(self.groups_))[group, 1:]])
