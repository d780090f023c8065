"""Kamishima et al.'s prejudice remover."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, rel_entr
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_array

from fairstudy.core.errors import FairstudyError
from fairstudy.mitigation.base import Mitigation

_EDGE = 1e-12


class PrejudiceRemover(Mitigation):
    """Logistic regression that also pays for what its scores tell about the group.

    It minimises log loss + η n I(D; S) + ‖w‖² / 2C, where η is `strength` × `penalty` and C is the
    `estimator`'s. The paper fits weights per group; here all share them, so that deciding needs
    no attribute.

    Parameters
    ----------
    estimator : LogisticRegression
        Gives C. It is not fitted itself.
    strength : float, default 1
        From 0, a plain logistic regression, to 1.
    penalty : float, default 30
        η at full strength.

    Examples
    --------
    >>> X, y = np.arange(8.0).reshape(-1, 1), [0, 0, 0, 1, 0, 1, 1, 1]
    >>> sex = list("FFFFMMMM")
    >>> model = PrejudiceRemover(LogisticRegression()).fit(X, y, sensitive_features=sex)
    >>> plain = LogisticRegression().fit(X, y)
    >>> bool(model.coef_[0] < plain.coef_[0, 0] / 5)  # the feature tells the group
    True
    """

    stage = "in"

    def __init__(
        self, estimator: Any = None, *, strength: float = 1.0, penalty: float = 30.0
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.penalty = penalty

    def obstacle(self) -> str:
        if type(self.estimator) is not LogisticRegression:
            return "it is a logistic regression, and the learner is not"
        settings, usual = self.estimator.get_params(), LogisticRegression().get_params()
        unused = "penalty", "l1_ratio", "class_weight", "fit_intercept"
        if changed := [name for name in unused if settings.get(name) != usual.get(name)]:
            return f"it cannot follow the learner's {changed[0]}"
        return super().obstacle()

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        X = check_array(X, dtype=float)
        # Searching in standard units is faster, and changes no optimum.
        centre, scale = X.mean(axis=0), np.sqrt(X.var(axis=0) + 1 / (self.estimator.C * len(X)))
        standard = np.column_stack([(X - centre) / scale, np.ones(len(X))])
        ridge = np.append(1 / scale**2, 0) / (self.estimator.C * len(X))
        given = standard, label, group, self.strength * self.penalty, ridge
        found = minimize(loss, np.zeros(len(ridge)), given, "L-BFGS-B", jac=True, tol=1e-9)
        if not np.isfinite(found.fun):
            raise FairstudyError("The prejudice remover found no solution.")
        self.coef_ = found.x[:-1] / scale
        self.intercept_ = found.x[-1] - centre @ self.coef_

    def _scores(self, X: Any, group: np.ndarray) -> np.ndarray:
        return expit(check_array(X, dtype=float) @ self.coef_ + self.intercept_)


def loss(
    weights: np.ndarray,
    X: np.ndarray,
    label: np.ndarray,
    group: np.ndarray,
    eta: float,
    ridge: np.ndarray,
) -> tuple[float, np.ndarray]:
    """The objective per row, and its gradient."""
    margin, sizes = X @ weights, np.bincount(group)
    scores = expit(margin)
    rates = np.clip(np.bincount(group, scores) / sizes, _EDGE, 1 - _EDGE)
    overall = sizes @ rates / len(X)
    information = sizes @ (rel_entr(rates, overall) + rel_entr(1 - rates, 1 - overall))
    value = np.sum(np.logaddexp(0, margin) - label * margin) + eta * information
    slope = scores - label + eta * (logit(rates) - logit(overall))[group] * scores * (1 - scores)
    return value / len(X) + ridge @ weights**2 / 2, slope @ X / len(X) + ridge * weights
