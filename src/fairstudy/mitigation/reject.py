"""Kamiran et al.'s reject option."""

from itertools import product

import numpy as np

from fairstudy.mitigation.base import CRITERIA
from fairstudy.mitigation.cutoffs import CutOff
from fairstudy.mitigation.post import PostProcessing

_STEPS = 251  # from the learner's own decisions to the largest change


class RejectOption(PostProcessing):
    """Within `margin_` of `threshold`, the worse-off groups are accepted and the others refused.

    A group is worse off if its selection rate (for parity) or TPR is below everybody's. The margin
    is the narrowest that meets the allowed gap or, if none does, the one that comes nearest.

    At a `rate`, the others give up their lowest-scoring places, and the worse-off get as many.
    `cut_offs_` then holds the cut-off of the others, and that of the worse-off.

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
    threshold : float, default 0.5
        The learner's own decisions are favourable above this score.
    rate : float, optional
        The share of all rows that is selected. It replaces `threshold`.
    random_state : int, default 0
        Seeds the inner folds and, at a rate, the random draw between equal scores.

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
        selected = self.plain_.chances(scores) * among
        expected = np.bincount(group, among) * selected.sum() / among.sum()
        self.worse_off_ = np.bincount(group, selected) < expected
        if self.rate is None:
            self._fit_margin(scores, label, group)
        else:
            self._fit_exchange(scores, label, group)

    def _fit_margin(self, scores: np.ndarray, label: np.ndarray, group: np.ndarray) -> None:
        margins = np.linspace(0, max(self.threshold, 1 - self.threshold), _STEPS)
        distance, is_above = abs(scores - self.threshold), scores > self.threshold
        # How many of each side are selected, at each margin.
        counts = []
        for side, sign in (False, -1), (True, 1):
            rows = self.worse_off_[group] == side
            turning = np.sort(distance[rows & (is_above != side)])
            counts.append(is_above[rows].sum() + sign * np.searchsorted(turning, margins))
        self.margin_ = margins[self._first_enough(counts, scores, label, group)]

    def _fit_exchange(self, scores: np.ndarray, label: np.ndarray, group: np.ndarray) -> None:
        sides = [scores[self.worse_off_[group] == side] for side in (False, True)]
        better, worse = (self.plain_.chances(side).sum() for side in sides)
        exchanged = np.linspace(0, min(better, len(sides[1]) - worse), _STEPS)
        counts = [better - exchanged, worse + exchanged]
        step = self._first_enough(counts, scores, label, group)
        self.cut_offs_ = [
            CutOff.selecting(side, count[step] / len(side)) if len(side) else self.plain_
            for side, count in zip(sides, counts, strict=True)
        ]

    def _first_enough(
        self, counts: list[np.ndarray], scores: np.ndarray, label: np.ndarray, group: np.ndarray
    ) -> int:
        """The first step that meets the allowed gap, or else the one that comes nearest.

        `counts` are the rows that each step selects: of the better-off, and of the worse-off.
        """
        among = [np.isin(label, labels) for labels in CRITERIA[self.criterion]]
        rates: list[list[np.ndarray]] = [[] for _ in among]
        for side, count in zip((False, True), counts, strict=True):
            rows = np.flatnonzero(self.worse_off_[group] == side)
            _, rank, tied = np.unique(-scores[rows], return_inverse=True, return_counts=True)
            for member, (found, counted) in product(
                np.unique(group[rows]), zip(rates, among, strict=True)
            ):
                reached = np.bincount(rank, counted[rows] & (group[rows] == member)).cumsum()
                if reached[-1]:
                    selected = np.interp(count, np.r_[0, tied.cumsum()], np.r_[0, reached])
                    found.append(selected / reached[-1])
        gaps = np.max([np.ptp(found, axis=0) for found in rates], axis=0)
        return int(np.maximum(gaps, self.allowed_gap_).argmin())

    def _chances(self, scores: np.ndarray, group: np.ndarray) -> np.ndarray:
        is_worse_off = self.worse_off_[group]
        if self.rate is None:
            is_near = abs(scores - self.threshold) < self.margin_
            return np.where(is_near, is_worse_off, scores > self.threshold)
        better, worse = (it.chances(scores) for it in self.cut_offs_)
        return np.where(is_worse_off, worse, better)
