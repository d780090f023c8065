"""The last step of a pipeline: the rule that turns scores into decisions."""

from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import ArrayLike

from fairstudy.config.levels import AT_HALF, OperatingPoint
from fairstudy.core.streams import stream
from fairstudy.data.coded import Table
from fairstudy.estimators.learners import instance
from fairstudy.mitigation.cutoffs import CutOff, drawn
from fairstudy.pipeline.steps import Step


class Rule(Protocol):
    """What a pipeline asks of its fitted decision rule."""

    needs_attribute: ClassVar[bool]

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

    needs_attribute: ClassVar[bool] = False
    threshold: float = 0.5

    def decide(
        self, scores: ArrayLike, X: Any = None, *, sensitive_features: ArrayLike | None = None
    ) -> np.ndarray:
        """1 where the score is above the threshold, whatever the row and its group."""
        return (np.asarray(scores) > self.threshold).astype(int)


@dataclass(frozen=True)
class SelectionRate:
    """One cut-off for everybody, fitted to select a share of the rows.

    Parameters
    ----------
    rate : float
        The share that it was fitted to select.
    cut_off : CutOff
        The `threshold`, and the `tie_chance` of a score that equals it.
    seed : int
        With a row's values, it fixes that row's draw.

    Examples
    --------
    >>> rule = SelectionRate(0.5, CutOff.selecting(np.array([0.6, 0.7, 0.8, 0.9]), 0.5), seed=0)
    >>> rule.decide([0.65, 0.75], [[1], [2]])
    array([0, 1])
    """

    needs_attribute: ClassVar[bool] = False
    rate: float
    cut_off: CutOff
    seed: int

    def decide(
        self, scores: ArrayLike, X: Any, *, sensitive_features: ArrayLike | None = None
    ) -> np.ndarray:
        """1 where the score is above the cut-off, and for some rows that are on it."""
        return drawn(self.cut_off.chances(np.asarray(scores)), X, self.seed)


def favourable(
    rule: Rule, scores: np.ndarray, table: Table, encoding: str, group: np.ndarray
) -> np.ndarray:
    """The rule's decisions. Unless it needs the attribute, that does not even enter a draw."""
    values = table.values(encoding)
    if not rule.needs_attribute:
        is_sensitive = table.coded.sensitive
        if encoding == "numeric":
            is_sensitive = np.r_[is_sensitive, is_sensitive[table.features]]
        values = values[:, ~is_sensitive]
    return rule.decide(scores, values, sensitive_features=group) == 1


def fitted_rule(
    step: Step | None,
    seed: int,
    scores: ArrayLike,
    label: ArrayLike,
    group: ArrayLike,
    point: OperatingPoint = AT_HALF,
) -> Rule:
    """Fit a decision rule on the scores of rows that their model did not train on.

    Parameters
    ----------
    step : Step or None
        A class with `fit_scores` and `decide`. None gives one cut-off for everybody.
    seed : int
        For a rule that draws lots.
    scores, label, group : array-like
        Each row's score, its label (1 is favourable) and its group. A plain threshold needs none.
    point : OperatingPoint
        The threshold, or the rate.

    Examples
    --------
    >>> fitted_rule(None, 0, [], [], [])
    Threshold(threshold=0.5)
    """
    if step is None and point.rate is not None:
        cut_off = CutOff.selecting(np.asarray(scores), point.rate)
        return SelectionRate(point.rate, cut_off, stream(seed, "ties"))
    if step is None:
        return Threshold(point.threshold)
    # Scores have single precision, and a forest's 3 in 10 must not count as above 0.3.
    point = point._replace(threshold=float(np.float32(point.threshold)))
    rule = instance(step.definition, random_state=seed, **step.settings(point))
    return rule.fit_scores(scores, label, sensitive_features=group)
