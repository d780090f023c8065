"""Bring a model that an earlier release saved into today's shape, with its decisions unchanged."""

from typing import Any

import numpy as np

from fairstudy.estimators.learners import gives_scores, raw_scores
from fairstudy.pipeline.model import Model


class CutAtHalf:
    """A learner as 0.2 used it: favourable above one half, whatever its own threshold."""

    classes_ = np.array([0, 1])

    def __init__(self, learner: Any) -> None:
        self.learner = learner

    def predict_proba(self, X: Any) -> np.ndarray:
        scores = raw_scores(self.learner, X)
        return np.column_stack([1 - scores, scores])

    def predict(self, X: Any) -> np.ndarray:
        return raw_scores(self.learner, X) > 0.5


def migrated(model: Model) -> Model:
    """A model from a file of format 1, which decides as it did in the release that saved it."""
    if hasattr(model.encoder, "fitted_rows"):  # which 0.2 did not record
        return model
    if not model.mitigated and gives_scores(model.estimator):
        return model._replace(estimator=CutAtHalf(model.estimator))
    if model.mitigated and gives_scores(getattr(model.estimator, "estimator_", None)):
        model.estimator.estimator_ = CutAtHalf(model.estimator.estimator_)
    return model
