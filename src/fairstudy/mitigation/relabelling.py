"""Kamiran, Calders and Pechenizkiy's relabelling of a tree's leaves."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from fairstudy.estimators.learners import favourable_scores
from fairstudy.mitigation.base import Mitigation

_ROUNDING = 1e-12
_RATE_SLACK = 0.01  # how far flips may move the selected share from a stated rate


class LeafRelabelling(Mitigation):
    """Fits a tree, then flips the leaves that remove the most gap for the accuracy that they lose.

    The gap is the largest difference between two groups' selection rates on the training rows.
    Each flip serves the two groups that are then furthest apart, which with two groups is the
    paper's greedy knapsack. Unlike in the paper, a flip that would leave a wider gap is skipped.

    Parameters
    ----------
    estimator : CategoricalTree or DecisionTreeClassifier
        The learner. A copy of it is fitted.
    strength : float, default 1
        The share of the gap that is closed, from 0 to 1.
    tolerance : float, default 0.01
        A gap that need not be closed. The last traces of a gap can cost whole large leaves.
    threshold : float, default 0.5
        A leaf is at first favourable if its score is above this. A false positive then costs
        `threshold`, and a false negative 1 − `threshold`.
    rate : float, optional
        The share of rows to select instead, as nearly as whole leaves allow. Flips for and
        against then take turns, and none may move the share more than 0.01 away from it.
    random_state : int, default 0
        Seeds the learner, and the order of leaves that are equally good.

    Examples
    --------
    >>> X, y = [[0]] * 3 + [[1]] * 2 + [[2]] * 3, [1, 1, 0, 1, 1, 0, 0, 0]
    >>> model = LeafRelabelling(DecisionTreeClassifier())
    >>> model.fit(X, y, sensitive_features=list("MMMMFFFF")).predict([[0], [1], [2]])
    array([0, 1, 0])
    """

    stage = "in"  # it changes the model itself, and so cannot work from scores alone
    settles_decisions = True

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 1.0,
        tolerance: float = 0.01,
        threshold: float = 0.5,
        rate: float | None = None,
        random_state: int = 0,
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.tolerance = tolerance
        self.threshold = threshold
        self.rate = rate
        self.random_state = random_state

    def obstacle(self) -> str:
        from fairstudy.trees import CategoricalTree  # numba is slow to import

        if not isinstance(self.estimator, CategoricalTree | DecisionTreeClassifier):
            return "it needs a single decision tree"
        if not 0 <= self.tolerance <= 1:
            return "its tolerance must be from 0 to 1"
        return super().obstacle()

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        self.estimator_ = self._fitted(X, label)
        nodes, leaf = np.unique(self.estimator_.apply(X), return_inverse=True)
        # Sorting is stable, so numbering the leaves at random settles all their ties.
        shuffle = np.random.default_rng(self.random_state).permutation(len(nodes))
        nodes, leaf = nodes[shuffle], shuffle.argsort()[leaf]
        counts, scores = np.zeros((len(nodes), group.max() + 1)), np.empty(len(nodes))
        np.add.at(counts, (leaf, group), 1)
        scores[leaf] = favourable_scores(self.estimator_, X)

        sizes = counts.sum(axis=1)
        selected, cut = self._before_flips(scores, sizes)
        worth = np.bincount(leaf, label) - cut * sizes
        gap = np.ptp(counts[selected].sum(axis=0) / counts.sum(axis=0))
        allowed = max((1 - self.strength) * gap, self.tolerance)
        self.favourable_nodes_ = nodes[relabelled(selected, counts, worth, allowed, self.rate)]

    def _scores(self, X: Any, group: np.ndarray) -> np.ndarray:
        return np.isin(self.estimator_.apply(X), self.favourable_nodes_)

    def _before_flips(self, scores: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, float]:
        """The leaves that are selected, and the score at which selecting one gains nothing."""
        if self.rate is None:
            return scores > self.threshold, self.threshold
        order = np.argsort(-scores, kind="stable")
        middles = (sizes[order].cumsum() - sizes[order] / 2) / sizes.sum()
        selected = np.empty(len(scores), bool)
        selected[order] = middles < self.rate
        # At a fixed rate each flip is paid for by one the other way, so both errors cost alike.
        return selected, 0.5


def relabelled(
    selected: np.ndarray, counts: np.ndarray, worth: np.ndarray, allowed: float, rate: float | None
) -> np.ndarray:
    """The leaves that are selected once the gap is `allowed`, or no flip can narrow it.

    `counts` has each leaf's rows by group, and `worth` what selecting it gains over refusing it.
    """
    sign, people = np.where(selected, -1, 1), counts.sum(axis=0)
    changes, losses = sign[:, None] * counts / people, -sign * worth
    rates, flipped = counts[selected].sum(axis=0) / people, np.zeros(len(selected), bool)
    group_shares, slack = people / people.sum(), max(_RATE_SLACK, 1 / people.sum())
    queues: dict[tuple, Iterator[int]] = {}

    def may_flip(leaf: int) -> bool:
        after = rates + changes[leaf]
        if flipped[leaf] or np.ptp(after) > np.ptp(rates) + _ROUNDING:
            return False
        if rate is None:
            return True
        miss, missed_before = (abs(it @ group_shares - rate) for it in (after, rates))
        return miss <= max(missed_before, slack) + _ROUNDING

    while np.ptp(rates) > allowed + _ROUNDING:
        high, low = rates.argmax(), rates.argmin()
        barred = 0  # the sign of the flips that must wait their turn
        if rate is not None:
            barred = 1 if rates @ group_shares > rate else -1
        if (high, low, barred) not in queues:
            removed = changes[:, low] - changes[:, high]
            useful = np.flatnonzero((removed > _ROUNDING) & (sign != barred))
            order = np.argsort(losses[useful] / removed[useful], kind="stable")
            queues[high, low, barred] = iter(useful[order].tolist())
        leaf = next(filter(may_flip, queues[high, low, barred]), None)
        if leaf is None:
            break
        flipped[leaf] = True
        rates += changes[leaf]
    return selected ^ flipped
