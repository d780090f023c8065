"""Discrimination-aware trees and forests (Kamiran et al.; Raff et al.)."""

from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from fairstudy.mitigation.base import Mitigation


class FairSplits(Mitigation):
    """A split scores its Gini gain on the label, less `strength` × `penalty` × that on the group.

    Each gain is a share of the largest impurity possible. The papers' criterion is a product of 1.

    Parameters
    ----------
    estimator : CategoricalTree or CategoricalForest
        The learner. A copy of it is fitted.
    strength : float, default 1
        From 0, a plain tree, to 1.
    penalty : float, default 4
        The weight of the gain on the group, at full strength.

    Examples
    --------
    >>> from fairstudy.trees import CategoricalTree
    >>> X, y = [["north"], ["north"], ["south"], ["south"]], [0, 0, 1, 1]
    >>> model = FairSplits(CategoricalTree()).fit(X, y, sensitive_features=list("FFMM"))
    >>> model.predict_proba(X)[:, 1]  # the only split would separate the groups
    array([0.5, 0.5, 0.5, 0.5])
    """

    stage = "in"

    def __init__(
        self, estimator: Any = None, *, strength: float = 1.0, penalty: float = 4.0
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.penalty = penalty

    def obstacle(self) -> str:
        if not has_fit_parameter(self.estimator, "group_penalty"):
            return "it needs a learner from fairstudy.trees"
        return super().obstacle()

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        penalty = self.strength * self.penalty
        self.estimator_ = self._seeded(self.estimator)
        self.estimator_.fit(X, label, group=group, group_penalty=penalty)
