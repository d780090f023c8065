"""What the methods that fit a linear model themselves have in common."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.svm import LinearSVC
from sklearn.utils import check_array

# From the rows' margins: a value, and its slope in each margin.
Penalty = Callable[[np.ndarray], tuple[float, np.ndarray]]

_FOLLOWED_ONLY_BY_DEFAULT = "penalty", "l1_ratio", "class_weight", "fit_intercept", "loss"
_DENSE = 0.25  # a matrix with a larger share of non-zero cells multiplies faster as an array


def settings_obstacle(learner: Any) -> str:
    """The first setting that makes the learner's objective differ from `Objective`, if any."""
    settings, usual = learner.get_params(), type(learner)().get_params()
    for name in _FOLLOWED_ONLY_BY_DEFAULT:
        if settings.get(name) != usual.get(name):
            return f"it cannot follow the learner's {name}"
    return ""


class Objective:
    """What a `LogisticRegression` or a `LinearSVC` minimises, per row.

    Weights have the intercept last.
    """

    def __init__(self, learner: Any, X: Any, label: np.ndarray) -> None:
        self.X, self.sign = _with_ones(X), 2.0 * label - 1
        self.is_svm = isinstance(learner, LinearSVC)
        self.ridge = np.full(self.X.shape[1], 1 / (learner.C * len(label)))
        self.ridge[-1] *= 1 / learner.intercept_scaling**2 if self.is_svm else 0

    def loss(self, margin: np.ndarray) -> tuple[float, np.ndarray]:
        """The mean loss, and its slope in each margin."""
        lead = self.sign * margin
        if self.is_svm:
            shortfall = np.maximum(1 - lead, 0)
            return np.mean(shortfall**2), -2 * self.sign * shortfall / len(lead)
        losses = np.log1p(np.exp(-abs(lead))) - np.minimum(lead, 0)
        return losses.mean(), -self.sign * expit(-lead) / len(lead)

    def curvature(self, weights: np.ndarray) -> np.ndarray:
        """The Cholesky factor of the Hessian at these weights."""
        margin = self.X @ weights
        bend = 2.0 * (self.sign * margin < 1) if self.is_svm else expit(margin) * expit(-margin)
        bend = np.maximum(bend, 0.01)  # a row that is far from the boundary may yet come near it
        hessian = self.X.T @ (self.X * bend[:, None]) / len(bend)
        hessian = hessian.toarray() if sparse.issparse(hessian) else hessian
        return cholesky(hessian + np.diag(self.ridge + 1e-10 * hessian.diagonal()), lower=True)

    def minimum(self, penalty: Penalty, start: np.ndarray, curvature: np.ndarray) -> np.ndarray:
        """The weights that minimise this objective plus the penalty.

        The search runs in units of the `curvature`, which takes few steps whatever the features'
        scales and correlations.
        """

        def weights_at(step: np.ndarray) -> np.ndarray:
            return start + solve_triangular(curvature.T, step, check_finite=False)

        def value_and_gradient(step: np.ndarray) -> tuple[float, np.ndarray]:
            weights = weights_at(step)
            margin = self.X @ weights
            (loss, slope), (paid, paid_slope) = self.loss(margin), penalty(margin)
            gradient = (slope + paid_slope) @ self.X + self.ridge * weights
            value = loss + paid + self.ridge @ weights**2 / 2
            return value, solve_triangular(curvature, gradient, lower=True, check_finite=False)

        options = {"maxiter": 200, "ftol": 1e-9, "gtol": 1e-5}
        origin = np.zeros(len(start))
        found = minimize(value_and_gradient, origin, method="L-BFGS-B", jac=True, options=options)
        return weights_at(found.x)


def _with_ones(X: Any) -> Any:
    """X with a last column of ones, in the format that multiplies faster."""
    X = check_array(X, accept_sparse="csr")
    ones = np.ones((X.shape[0], 1))
    if not sparse.issparse(X) and np.count_nonzero(X) > _DENSE * X.size:
        return np.hstack([X, ones])
    return sparse.hstack([sparse.csr_array(X), sparse.csr_array(ones)], format="csr", dtype=float)
