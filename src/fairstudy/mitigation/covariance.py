"""Zafar et al.'s constraints on the covariance of the group with the distance to the boundary."""

from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from sklearn.utils import Tags

from fairstudy.mitigation.base import Mitigation
from fairstudy.mitigation.linear import Objective, settings_obstacle

_ROUNDS = 12  # of the augmented Lagrangian
_STIFFNESS = 10  # of its first penalty, against the loss's own curvature
_SLACK = 1e-3  # a bound is met within this share of the largest covariance
_CORNER = 0.05  # the width, as a margin, over which the corner of min(0, x) is rounded


class CovarianceConstraint(Mitigation):
    """The best linear model whose margins have a bounded covariance with each group.

    For parity the margin is every row's. For odds it is that of the misclassified rows and 0 for
    the others, with one covariance among the rows of each label. Each covariance is held to
    1 − `strength` times the plain learner's.

    The papers use a convex solver, and the convex-concave procedure for odds. Here an augmented
    Lagrangian starts from the plain learner; for odds it too finds only a local optimum. The SVM
    has scikit-learn's squared hinge loss.

    Parameters
    ----------
    estimator : LogisticRegression or LinearSVC
        The learner. A copy of it is fitted, and given the constrained weights.
    strength : float, default 1
        The share of each covariance that is removed, from 0 to 1.
    criterion : {"parity", "opportunity", "odds"}, default "parity"
        What is to be equal: selection rates, true positive rates, or both error rates.
    threshold : float, default 0.5
        The score at the decision boundary.
    rate : float, optional
        The share of all rows to select, in place of a threshold.

    Examples
    --------
    >>> X, y = np.c_[np.tile(np.arange(4.0), 2), np.repeat([0, 1], 4)], [0, 0, 0, 1, 0, 1, 1, 1]
    >>> sex = list("FFFFMMMM")
    >>> model = CovarianceConstraint(LogisticRegression()).fit(X, y, sensitive_features=sex)
    >>> model.predict(X)
    array([0, 0, 1, 1, 0, 0, 1, 1])
    """

    stage = "in"

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 1.0,
        criterion: str = "parity",
        threshold: float = 0.5,
        rate: float | None = None,
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.criterion = criterion
        self.threshold = threshold
        self.rate = rate

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def obstacle(self) -> str:
        if type(self.estimator) not in (LogisticRegression, LinearSVC):
            return "it needs a LogisticRegression or a LinearSVC as the learner"
        return settings_obstacle(self.estimator) or super().obstacle()

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        self.estimator_ = model = self._fitted(X, label)
        if self.strength:
            covariances = _Covariances(self.criterion, label, group)
            plain = np.r_[model.coef_[0], model.intercept_].astype(float)
            weights = self._constrained(Objective(model, X, label), covariances, plain)
            model.coef_, model.intercept_ = weights[None, :-1], weights[-1:]
        self.cut_off_ = self._cut_off(self._scores(X, group))

    def _constrained(
        self, objective: Objective, covariances: "_Covariances", weights: np.ndarray
    ) -> np.ndarray:
        curvature, margin = objective.curvature(weights), objective.X @ weights
        boundary = self._boundary(margin)
        found, slope = covariances.at(margin - boundary)
        bounds, slack = (1 - self.strength) * abs(found), _SLACK * abs(found).max()
        # A covariance that the weights move easily needs less of a penalty.
        gradients = [covariances.pull(it, slope) @ objective.X for it in np.eye(len(found))]
        ease = (solve_triangular(curvature, np.transpose(gradients), lower=True) ** 2).sum(axis=0)
        if not ease.any():
            return weights
        stiffness = _STIFFNESS / np.maximum(ease, 1e-3 * ease.max())
        multipliers = np.zeros(len(found))

        def forces(found: np.ndarray) -> np.ndarray:
            pushed = found + multipliers / stiffness
            return stiffness * (pushed - np.clip(pushed, -bounds, bounds))

        def penalty(margin: np.ndarray, boundary: float) -> tuple[float, np.ndarray]:
            found, slope = covariances.at(margin - boundary)
            force = forces(found)
            return force @ (force / stiffness) / 2, covariances.pull(force, slope)

        for _ in range(_ROUNDS):
            weights = objective.minimum(partial(penalty, boundary=boundary), weights, curvature)
            margin = objective.X @ weights
            boundary = self._boundary(margin)
            force = forces(covariances.at(margin - boundary)[0])
            if abs((force - multipliers) / stiffness).max() <= slack:
                break
            multipliers, stiffness = force, 2 * stiffness
        return weights

    def _boundary(self, margin: np.ndarray) -> float:
        """The margin above which a row is selected."""
        return logit(self.threshold) if self.rate is None else np.quantile(margin, 1 - self.rate)


class _Covariances:
    """One for each group and each set of rows that the criterion compares."""

    def __init__(self, criterion: str, label: np.ndarray, group: np.ndarray) -> None:
        self.is_parity = criterion == "parity"
        self.sign = 2.0 * label - 1
        self.counted = label == 1 if criterion == "opportunity" else np.ones(len(label), bool)
        self.among = label if criterion == "odds" else np.zeros_like(label)
        self.shape = self.among.max() + 1, group.max() + 1
        self.cell = np.ravel_multi_index((self.among, group), self.shape)
        sizes = self._sums(self.counted)
        self.rows = sizes.sum(axis=1, keepdims=True)
        self.shares = sizes / self.rows

    def at(self, margin: np.ndarray) -> tuple[np.ndarray, Any]:
        """The covariances, and the slope of each row's distance in its margin."""
        distance, slope = margin, 1.0
        if not self.is_parity:
            lead = self.sign * margin
            rounded = np.sqrt(lead**2 + _CORNER**2)
            distance = self.counted * (lead - rounded) / 2
            slope = self.counted * self.sign * (1 - lead / rounded) / 2
        sums = self._sums(distance)
        return ((sums - self.shares * sums.sum(axis=1, keepdims=True)) / self.rows).ravel(), slope

    def pull(self, forces: np.ndarray, slope: Any) -> np.ndarray:
        """The slope in each margin of the covariances, weighted by `forces` and summed."""
        forces = forces.reshape(self.shape)
        centred = (forces - (forces * self.shares).sum(axis=1, keepdims=True)) / self.rows
        return centred.ravel()[self.cell] * slope

    def _sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.cell, values, np.prod(self.shape)).reshape(self.shape)
