"""Kamishima et al.'s prejudice remover."""

from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, logit, rel_entr
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags, check_array

from fairstudy.core.errors import FairstudyError
from fairstudy.mitigation.base import Mitigation
from fairstudy.mitigation.linear import Objective, settings_obstacle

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
        return settings_obstacle(self.estimator) or super().obstacle()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        objective = Objective(self.estimator, X, label)
        penalty = partial(prejudice, group=group, eta=self.strength * self.penalty)
        weights = np.zeros(objective.X.shape[1])
        for _ in range(2):  # the second search knows the curvature near the minimum
            weights = objective.minimum(penalty, weights, objective.curvature(weights))
        if not np.isfinite(weights).all():
            raise FairstudyError("The prejudice remover found no solution.")
        self.coef_, self.intercept_ = weights[:-1], weights[-1]

    def _scores(self, X: Any, group: np.ndarray) -> np.ndarray:
        X = check_array(X, accept_sparse="csr", dtype=float)
        return expit(X @ self.coef_ + self.intercept_)


def prejudice(margin: np.ndarray, group: np.ndarray, eta: float) -> tuple[float, np.ndarray]:
    """η times the mutual information of decision and group, and its slope in each margin."""
    scores, sizes = expit(margin), np.bincount(group)
    rates = np.clip(np.bincount(group, scores) / sizes, _EDGE, 1 - _EDGE)
    overall = sizes @ rates / len(group)
    information = sizes @ (rel_entr(rates, overall) + rel_entr(1 - rates, 1 - overall))
    slope = (logit(rates) - logit(overall))[group] * scores * (1 - scores)
    return eta * information / len(group), eta * slope / len(group)
