"""Kamiran et al.'s reject option."""

import numpy as np

from fairstudy.mitigation.base import CRITERIA
from fairstudy.mitigation.post import PostProcessing

_MARGINS = np.linspace(0, 0.5, 251)


class RejectOption(PostProcessing):
    """Within `margin_` of one half, the worse-off groups are accepted and the others refused.

    A group is worse off if its selection rate (for parity) or TPR is below everybody's. The margin
    is the narrowest that meets the allowed gap or, if none does, the one that comes nearest.
    """

    def _fit_rule(self, scores: np.ndarray, label: np.ndarray, group: np.ndarray) -> None:
        among = np.isin(label, CRITERIA[self.criterion][0])
        selected = (scores > 0.5) & among
        expected = np.bincount(group, among) * selected.sum() / among.sum()
        self.worse_off_ = np.bincount(group, selected) < expected
        # The first margin at which each row's decision turns, and so every margin's rates at once.
        sign = np.where(self.worse_off_[group], 1, -1)
        turns = (scores > 0.5) != (sign > 0)
        turning = np.searchsorted(_MARGINS, abs(scores - 0.5), "right")
        gaps = np.zeros(len(_MARGINS))
        for labels in CRITERIA[self.criterion]:
            among = np.isin(label, labels)
            selections, sizes = (
                np.zeros((len(_MARGINS) + 1, group.max() + 1)),
                np.bincount(group, among),
            )
            selections[0] = np.bincount(group, (scores > 0.5) & among)
            np.add.at(selections, (turning, group), sign * (turns & among))
            rates = selections.cumsum(axis=0)[:-1, sizes > 0] / sizes[sizes > 0]
            gaps = np.maximum(gaps, np.ptp(rates, axis=1))
        self.margin_ = _MARGINS[np.maximum(gaps, self.allowed_gap_).argmin()]

    def _chances(self, scores: np.ndarray, group: np.ndarray) -> np.ndarray:
        return np.where(abs(scores - 0.5) < self.margin_, self.worse_off_[group], scores > 0.5)
