"""The cut-off that selects a stated share of the rows that a model has not seen."""

from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils import _safe_indexing

from fairstudy.mitigation.tables import lottery


class CutOff(NamedTuple):
    """Scores above `threshold` are selected, and those equal to it with `tie_chance`."""

    threshold: float = 0.5
    tie_chance: float = 0.0

    @classmethod
    def at(cls, scores: np.ndarray, threshold: float, rate: float | None) -> Self:
        """The one at `threshold`, unless there is a `rate`."""
        return cls(threshold) if rate is None else cls.selecting(scores, rate)

    @classmethod
    def selecting(cls, scores: np.ndarray, rate: float) -> Self:
        """The cut-off that is expected to select exactly the share `rate` of these scores."""
        wanted = rate * len(scores)
        place = max(len(scores) - 1 - int(wanted), 0)
        threshold = np.partition(scores, place)[place]
        tie_chance = (wanted - (scores > threshold).sum()) / (scores == threshold).sum()
        return cls(float(threshold), float(tie_chance))

    def chances(self, scores: np.ndarray) -> np.ndarray:
        """Each row's chance of a favourable decision."""
        return np.where(scores == self.threshold, self.tie_chance, scores > self.threshold)


def drawn(chance: np.ndarray, X: Any, seed: int) -> np.ndarray:
    """1 or 0 for each row. Where its chance leaves that open, a draw from its values settles it."""
    decision, open_ = chance >= 1, np.flatnonzero((chance > 0) & (chance < 1))
    if len(open_):
        decision[open_] = lottery(_safe_indexing(X, open_), seed) < chance[open_]
    return decision.astype(int)
