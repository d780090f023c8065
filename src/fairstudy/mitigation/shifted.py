"""Fish, Kun and Lelkes's shifted decision boundary."""

import numpy as np

from fairstudy.mitigation.cutoffs import CutOff
from fairstudy.mitigation.post import PostProcessing


class ShiftedBoundary(PostProcessing):
    """Lowers the cut-off of each worse-off group, just until its selection rate is near enough.

    Nobody loses a favourable decision, unless a `rate` fixes how many there are: then the cut-offs
    of the best-off groups rise to make room. Unlike in the paper, the shifts are found on held-out
    scores, and a random draw decides between equal scores on a cut-off.

    Parameters
    ----------
    estimator : classifier, optional
        The learner, which must give scores. `fit_scores` and `decide` need none.
    strength : float, default 1
        The share of the gap that is closed, from 0 to 1.
    criterion : {"parity"}
        Selection rates are made equal.
    tolerance : float, default 0
        A gap that need not be closed.
    threshold : float, default 0.5
        The cut-off before any shift.
    rate : float, optional
        The share of all rows to select, in place of a threshold.
    random_state : int, default 0
        Seeds the inner folds and any random draw.

    Examples
    --------
    >>> scores = np.array([0.1, 0.2, 0.4, 0.7, 0.3, 0.6, 0.8, 0.9])
    >>> y, sex = [0, 0, 1, 1, 0, 0, 1, 1], list("FFFFMMMM")
    >>> rule = ShiftedBoundary().fit_scores(scores, y, sensitive_features=sex)
    >>> rule.decide(scores, scores[:, None], sensitive_features=sex)
    array([0, 1, 1, 1, 0, 1, 1, 1])
    """

    def obstacle(self) -> str:
        if self.criterion != "parity":
            return "its criterion must be parity"
        return super().obstacle()

    def _fit_rule(self, scores: np.ndarray, label: np.ndarray, group: np.ndarray) -> None:
        sizes = np.bincount(group)
        rates = np.bincount(group, self.plain_.chances(scores)) / np.maximum(sizes, 1)
        highest = rates.max() if self.rate is None else self._highest_within_rate(rates, sizes)
        wanted = np.clip(rates, highest - self.allowed_gap_, highest)
        self.thresholds_, self.tie_chances_ = (np.full(len(sizes), it) for it in self.plain_)
        for member in np.flatnonzero((wanted != rates) & (sizes > 0)):
            own = CutOff.selecting(scores[group == member], wanted[member])
            self.thresholds_[member], self.tie_chances_[member] = own

    def _highest_within_rate(self, rates: np.ndarray, sizes: np.ndarray) -> float:
        """The best-off group's rate at which as many are selected in all as before."""
        bends = np.unique(np.r_[0, rates, rates + self.allowed_gap_])
        selected = [sizes @ np.clip(rates, it - self.allowed_gap_, it) for it in bends]
        return float(np.interp(sizes @ rates, selected, bends))

    def _chances(self, scores: np.ndarray, group: np.ndarray) -> np.ndarray:
        cut_off = self.thresholds_[group]
        return np.where(scores == cut_off, self.tie_chances_[group], scores > cut_off)
