"""The base of the methods that judge their own trials on held-out rows."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fairstudy.data.split import CALIBRATION_FOLDS, draw_folds, strata
from fairstudy.estimators.nested import seeded_numpy
from fairstudy.mitigation.base import Mitigation


class WithInnerFolds(Mitigation):
    """A subclass defines `_fit_in_folds`, and gets each row's inner fold."""

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        *,
        sensitive_features: ArrayLike,
        origin: ArrayLike | None = None,
    ) -> Self:
        """Rows with the same `origin`, such as copies or one person's rows, share an inner fold."""
        label, group = self._learn_inputs(X, y, sensitive_features)
        origin = np.arange(len(label)) if origin is None else np.asarray(origin)
        fold_of = draw_folds(strata(label, group), origin, CALIBRATION_FOLDS, self.random_state)
        with seeded_numpy(self.random_state):
            self._fit_in_folds(X, label, group, fold_of)
        return self

    def _fit_in_folds(
        self, X: Any, label: np.ndarray, group: np.ndarray, fold_of: np.ndarray
    ) -> None:
        raise NotImplementedError
