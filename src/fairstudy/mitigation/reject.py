"""Kamiran et al.'s reject option."""

import numpy as np

from fairstudy.mitigation.base import CRITERIA
from fairstudy.mitigation.post import PostProcessing

_MARGINS = np.linspace(0, 0.5, 251)


class RejectOption(PostProcessing):
    """Within `margin_` of one half, the worse-off groups are accepted and the others refused.

    A group is worse off if its selection rate (for parity) or TPR is below everybody's. The margin
    is the narrowest that meets the allowed gap or, if none does, the one that comes nearest.

    Parameters
    ----------
    estimator : classifier, optional
        The learner, which must give scores. `fit_scores` and `decide` need none.
    strength : float, default 1
        The share of the gap that is closed, from 0 to 1.
    criterion : {"parity", "opportunity", "odds"}, default "parity"
        What is to be equal: selection rates, true positive rates, or both error rates.
    tolerance : float, default 0
        A gap that need not be closed.
    random_state : int, default 0
        Seeds the inner folds.

    Examples
    --------
    >>> scores = np.array([0.1, 0.2, 0.4, 0.7, 0.3, 0.6, 0.8, 0.9])
    >>> y, sex = [0, 0, 1, 1, 0, 0, 1, 1], list("FFFFMMMM")
    >>> rule = RejectOption().fit_scores(scores, y, sensitive_features=sex)
    >>> rule.decide(scores, scores[:, None], sensitive_features=sex)
    array([0, 0, 1, 1, 0, 0, 1, 1])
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
            sizes = np.bincount(group, among)
            selections = np.zeros((len(_MARGINS) + 1, group.max() + 1))
            selections[0] = np.bincount(group, (scores > 0.5) & among)
            np.add.at(selections, (turning, group), np.where(turns & among, sign, 0))
            rates = selections.cumsum(axis=0)[:-1, sizes > 0] / sizes[sizes > 0]
            gaps = np.maximum(gaps, np.ptp(rates, axis=1))
        self.margin_ = _MARGINS[np.maximum(gaps, self.allowed_gap_).argmin()]

    def _chances(self, scores: np.ndarray, group: np.ndarray) -> np.ndarray:
        return np.where(abs(scores - 0.5) < self.margin_, self.worse_off_[group], scores > 0.5)
