"""Group thresholds (Hardt et al.), at any tolerance, from one linear program."""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import isotonic_regression, linprog

from fairstudy.core.errors import FairstudyError
from fairstudy.mitigation.base import CRITERIA
from fairstudy.mitigation.post import PostProcessing


class _Cuts(NamedTuple):
    """A group's thresholds, from selecting nobody to everybody."""

    thresholds: np.ndarray
    selected: np.ndarray  # the rows above each, shaped (threshold, label)

    @classmethod
    def of(cls, scores: np.ndarray, label: np.ndarray) -> "_Cuts":
        values, rank = np.unique(-scores, return_inverse=True)
        counts = np.bincount(2 * rank + label, minlength=2 * len(values)).reshape(-1, 2)
        midpoints, nobody = -(values[1:] + values[:-1]) / 2, [0, 0]
        return cls(np.r_[np.inf, midpoints, -np.inf], np.vstack([nobody, counts.cumsum(axis=0)]))

    def hull(self) -> "_Cuts":
        """Only the corners of the ROC curve's convex hull: a mix of them beats any other."""
        steps = np.diff(self.selected, axis=0)
        rows = steps.sum(axis=1)
        corners = isotonic_regression(steps[:, 1] / rows, weights=rows, increasing=False).blocks
        return _Cuts(self.thresholds[corners], self.selected[corners])

    def rates(self, labels: tuple[int, ...]) -> np.ndarray | None:
        counts = self.selected[:, labels].sum(axis=1)
        return counts / counts[-1] if counts[-1] else None


class GroupThresholds(PostProcessing):
    """The rule with the best `objective`, accuracy or bcr, whose gap is small enough.

    For parity and opportunity each group gets one threshold, and only ties on it are decided at
    random. Equal odds can in general be reached only by a random draw between thresholds.
    `rules_` holds each group's thresholds and their chances, in the order of `groups_`.

    In the objective, a false positive weighs `threshold` and a false negative 1 - `threshold`. At
    a `rate`, opportunity too needs a random draw between thresholds.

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
    objective : {"accuracy", "bcr"}, default "accuracy"
        What the thresholds maximise: accuracy or balanced accuracy.
    threshold : float, default 0.5
        The learner's own decisions are favourable above this score.
    rate : float, optional
        The share of all rows that is selected. It replaces `threshold`.
    random_state : int, default 0
        Seeds the inner folds and any random decisions.

    Examples
    --------
    >>> scores = np.array([0.1, 0.2, 0.4, 0.7, 0.3, 0.6, 0.8, 0.9])
    >>> y, sex = [0, 0, 1, 1, 0, 0, 1, 1], list("FFFFMMMM")
    >>> rule = GroupThresholds().fit_scores(scores, y, sensitive_features=sex)
    >>> rule.decide(scores, scores[:, None], sensitive_features=sex)
    array([0, 0, 1, 1, 0, 0, 1, 1])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 1.0,
        criterion: str = "parity",
        tolerance: float = 0.0,
        objective: str = "accuracy",
        threshold: float = 0.5,
        rate: float | None = None,
        random_state: int = 0,
    ) -> None:
        super().__init__(
            estimator,
            strength=strength,
            criterion=criterion,
            tolerance=tolerance,
            threshold=threshold,
            rate=rate,
            random_state=random_state,
        )
        self.objective = objective

    def obstacle(self) -> str:
        known = self.objective in ("accuracy", "bcr")
        return super().obstacle() if known else "its objective must be accuracy or bcr"

    def _fit_rule(self, scores: np.ndarray, label: np.ndarray, group: np.ndarray) -> None:
        cuts = [_Cuts.of(scores[group == it], label[group == it]) for it in range(group.max() + 1)]
        hulls, conditions = [it.hull() for it in cuts], CRITERIA[self.criterion]
        labels = conditions[0]
        worth = 2 * np.array([-self.threshold, 1 - self.threshold])
        worth /= np.bincount(label) if self.objective == "bcr" else len(label)
        # One threshold can match one rate of a mix, and no more.
        keeps_mix = len(conditions) > 1 or (self.rate is not None and self.criterion != "parity")
        self.rules_ = []
        for whole, hull, shares in zip(cuts, hulls, self._best_mix(hulls, worth), strict=True):
            used, rates = np.flatnonzero(shares > 1e-9), whole.rates(labels)
            if keeps_mix or len(used) == 1 or rates is None:
                self.rules_.append((hull.thresholds[used], shares[used] / shares[used].sum()))
                continue
            # The hull's lead over the curve is noise, and no reason to draw lots.
            rate = np.clip(shares @ hull.rates(labels), 1e-12, 1)
            above = np.searchsorted(rates, rate)
            part = (rate - rates[above - 1]) / (rates[above] - rates[above - 1])
            self.rules_.append((whole.thresholds[[above - 1, above]], np.array([1 - part, part])))

    def _best_mix(self, hulls: list[_Cuts], worth: np.ndarray) -> list[np.ndarray]:
        """Each group's shares of its thresholds. Each rate has one more variable: its floor."""
        conditions = CRITERIA[self.criterion]
        widths = [len(hull.thresholds) for hull in hulls]
        above_floor = []
        for place, labels in enumerate(conditions):
            rates = [hull.rates(labels) for hull in hulls]
            rows = block_diag(
                *(np.zeros((0, w)) if r is None else r for r, w in zip(rates, widths, strict=True))
            )
            less_floor = np.zeros((len(rows), len(conditions)))
            less_floor[:, place] = -1
            above_floor.append(np.hstack([rows, less_floor]))
        excess, floors = np.vstack(above_floor), np.zeros(len(conditions))
        selected = np.vstack([hull.selected for hull in hulls])
        sums = block_diag(*map(np.ones, widths), np.zeros((0, len(floors))))
        totals = np.ones(len(hulls))
        if self.rate is not None:
            everybody = sum(hull.selected[-1].sum() for hull in hulls)
            sums = np.vstack([sums, np.r_[selected.sum(axis=1) / everybody, floors]])
            totals = np.append(totals, self.rate)
        found = linprog(
            np.r_[-selected @ worth, floors],
            A_ub=np.vstack([excess, -excess]),
            b_ub=np.repeat([self.allowed_gap_, 0], len(excess)),
            A_eq=sums,
            b_eq=totals,
        )
        if not found.success:
            raise FairstudyError(f"No thresholds were found: {found.message}")
        return np.split(found.x, np.cumsum(widths))[:-1]

    def _chances(self, scores: np.ndarray, group: np.ndarray) -> np.ndarray:
        chance = np.empty(len(scores))
        for member, (thresholds, shares) in enumerate(self.rules_):
            chance[group == member] = (scores[group == member, None] > thresholds) @ shares
        return chance.round(12)
