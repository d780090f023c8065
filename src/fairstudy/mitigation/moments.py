"""A constraint on the selection rate, which Fairlearn lacks, beside one of its own."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from fairlearn import reductions


class AtRate(reductions.ClassificationMoment):
    """`parity`'s constraints, and two more: to select at most the share `rate`, and at least it."""

    def __init__(self, parity: reductions.Moment, rate: float) -> None:
        super().__init__()
        self.parity, self.rate = parity, rate

    def load_data(self, X: Any, y: np.ndarray, *, sensitive_features: np.ndarray) -> None:
        self.parity.load_data(X, y, sensitive_features=sensitive_features)
        super().load_data(X, pd.Series(y))

    @property
    def index(self) -> pd.Index:
        return pd.RangeIndex(len(self.parity.index) + 2)

    def default_objective(self) -> reductions.Moment:
        return self.parity.default_objective()

    def gamma(self, predictor: Callable) -> pd.Series:
        excess = np.mean(predictor(self.X)) - self.rate
        return pd.Series(np.r_[self.parity.gamma(predictor), excess, -excess])

    def bound(self) -> pd.Series:
        return pd.Series(np.r_[self.parity.bound(), 0, 0])

    def project_lambda(self, lambda_vec: pd.Series) -> pd.Series:
        own, price = self._parts(lambda_vec)
        projected = self.parity.project_lambda(own).reindex(self.parity.index)
        return pd.Series(np.r_[projected, max(price, 0), max(-price, 0)])

    def signed_weights(self, lambda_vec: pd.Series) -> pd.Series:
        own, price = self._parts(lambda_vec)
        return self.parity.signed_weights(own) - price

    def _parts(self, lambda_vec: pd.Series) -> tuple[pd.Series, float]:
        """The multipliers of `parity`, and the price of selecting a row."""
        *own, too_many, too_few = lambda_vec
        return pd.Series(own, self.parity.index), too_many - too_few
