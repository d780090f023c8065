"""What a training job fits, as plain data, and which code fits it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from fairstudy.config.levels import AT_HALF, Definition, OperatingPoint
from fairstudy.config.trees import is_ours
from fairstudy.study.records import Fit

ON_CODES, ON_MATRIX = "fairstudy.study.tree_scorer", "fairstudy.study.matrix_scorer"
# For each model of a fit: its variant, its mitigation's strength, and its scores.
Scorer = Callable[[Fit], Iterable[tuple[str, float, np.ndarray]]]


class Recipe(NamedTuple):
    learner: Definition
    variants: dict[str, list[str]]  # by encoding: with the attribute kept, removed or both
    mitigation: Definition | None = None  # with its `strengths`, and in a chain those `before` it
    point: OperatingPoint = AT_HALF  # left out where nothing depends on it, to spare a retraining

    @property
    def strengths(self) -> list[float]:
        return self.mitigation["strengths"] if self.mitigation else [0.0]

    def engine(self, encoding: str) -> str:
        """The module whose `scorer` serves. A job imports no more than it needs."""
        if self.learner.get("search"):
            return ON_MATRIX
        on_codes = is_ours(self.learner["class"]) and encoding != "numeric" and not self.mitigation
        return ON_CODES if on_codes else ON_MATRIX
