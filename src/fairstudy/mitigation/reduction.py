"""Fairlearn's exponentiated gradient (Agarwal et al.)."""

from typing import Any

import numpy as np
import pandas as pd
from fairlearn import reductions
from sklearn.base import clone

from fairstudy.fitting.learners import weight_keyword
from fairstudy.mitigation.base import Mitigation, lottery

_MOMENTS = {
    "parity": reductions.DemographicParity,
    "opportunity": reductions.TruePositiveRateParity,
    "odds": reductions.EqualizedOdds,
}


class ExponentiatedGradient(Mitigation):
    """A lottery between classifiers that closes the share `strength` of the learner's gap.

    The gap is Fairlearn's: the largest distance of a group's rate from everybody's, on the
    training rows. It need not fall below `tolerance`.
    """

    stage, needs_weights = "in", True

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 1.0,
        criterion: str = "parity",
        tolerance: float = 0.0,
        max_iter: int = 50,
        random_state: int = 0,
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.criterion = criterion
        self.tolerance = tolerance
        self.max_iter = max_iter
        self.random_state = random_state

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        plain, moment = clone(self.estimator).fit(X, label), _MOMENTS[self.criterion]()
        moment.load_data(X, label, sensitive_features=group)
        gap = moment.gamma(plain.predict).max()
        bound = max((1 - self.strength) * gap, self.tolerance)
        self.estimators_, self.shares_ = [plain], np.ones(1)
        if bound < gap:
            search = reductions.ExponentiatedGradient(
                self.estimator,
                _MOMENTS[self.criterion](difference_bound=bound),
                max_iter=self.max_iter,
                sample_weight_name=weight_keyword(self.estimator),
            ).fit(X, label, sensitive_features=group)
            # The search itself holds the training rows, so only its outcome is kept.
            shares: pd.Series = search.weights_[search.weights_ > 0]
            self.estimators_ = list(search.predictors_[shares.index])
            self.shares_ = shares.to_numpy() / shares.sum()

    def _scores(self, X: Any, group: np.ndarray) -> np.ndarray:
        chance = self.shares_ @ [estimator.predict(X) for estimator in self.estimators_]
        return lottery(X, self.random_state) < chance
