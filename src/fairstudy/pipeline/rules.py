"""The last step of a pipeline: the rule that turns scores into decisions."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from fairstudy.estimators.learners import instance
from fairstudy.pipeline.steps import Step


class Rule(Protocol):
    """What a pipeline asks of its fitted decision rule."""

    def decide(self, scores: ArrayLike, X: Any, *, sensitive_features: ArrayLike) -> np.ndarray:
        """1 for each row whose decision is favourable, and 0 for the others."""


@dataclass(frozen=True)
class Threshold:
    """One cut-off for everybody.

    Parameters
    ----------
    threshold : float, default 0.5
        The decision is favourable where the score is above this.

    Examples
    --------
    >>> Threshold().decide([0.2, 0.5, 0.7])
    array([0, 0, 1])
    """

    threshold: float = 0.5

    def decide(
        self, scores: ArrayLike, X: Any = None, *, sensitive_features: ArrayLike | None = None
    ) -> np.ndarray:
        """1 where the score is above the threshold, whatever the row and its group."""
        return (np.asarray(scores) > self.threshold).astype(int)


def fitted_rule(
    step: Step | None, seed: int, scores: ArrayLike, label: ArrayLike, group: ArrayLike
) -> Rule:
    """Fit a decision rule on the scores of rows that their model did not train on.

    Parameters
    ----------
    step : Step or None
        A class with `fit_scores` and `decide`. None gives `Threshold()`, which needs no rows.
    seed : int
        For a rule that draws lots.
    scores, label, group : array-like
        Each row's score, its label (1 is favourable) and its group.

    Examples
    --------
    >>> fitted_rule(None, 0, [], [], [])
    Threshold(threshold=0.5)
    """
    if step is None:
        return Threshold()
    rule = instance(step.definition, strength=step.strength, random_state=seed)
    return rule.fit_scores(scores, label, sensitive_features=group)
