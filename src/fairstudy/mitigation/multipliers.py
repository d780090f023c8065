"""The search for the gains that make one weighted fit fair, in as few fits as possible.

A cell is a group and a label, numbered 2 × group + label. Selecting a row gains its label, less the
threshold, plus an offset for each compared rate that its cell counts in. An offset is a Lagrange
multiplier over the share of the rows behind its rate.

Trying some gains costs a fit. So a stand-in proposes them: it has each held-out row's chance of
being in each cell, and selects the rows whose expected gain is positive. Each trial corrects it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import LinearConstraint, minimize
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

_SOFTNESS = 0.02  # of the stand-in's decisions, in units of gain, so that its rates have slopes
_LARGEST_OFFSET = 4  # beyond this the label has next to no say
_PROBE = 0.2  # a smaller first offset would change the learner's scores by little more than noise
_REACH = 2.5  # the stand-in is trusted up to this multiple of the largest offset tried
_CLEAREST = 0.001  # no score is taken to be nearer than this to 0 or 1
_EXCUSED_ROWS = 5  # for each unit of offset, so that a handful of rows cannot steer the model
# What a favourable row must gain over an unfavourable one of its group. Near 0 the group's rows
# all but lose their weight, and its rates jump.
_LEAST_MERIT = 0.15
# The last correction goes unchecked if it is small: in the gap, as a share of the learner's, and
# in the gains, as a share of their size.
_SMALL_MISS, _SMALL_STEP = 0.2, 0.1


class Gains(NamedTuple):
    threshold: float
    offsets: np.ndarray  # one for each compared rate


class Trial(NamedTuple):
    gains: Gains
    scores: np.ndarray  # of the held-out rows
    rates: np.ndarray


class Rates:
    """The rates to compare: one for each group and each set of labels that has rows."""

    def __init__(self, cell: np.ndarray, groups: int, conditions: list[tuple[int, ...]]) -> None:
        self.cell, self.cells = cell, 2 * groups
        group_of, self.label_of = np.divmod(np.arange(self.cells), 2)
        members = np.array(
            [
                (group_of == group) & np.isin(self.label_of, labels)
                for labels in conditions
                for group in range(groups)
            ]
        )
        sizes = members @ np.bincount(cell, minlength=self.cells)
        condition = np.repeat(np.arange(len(conditions)), groups)[sizes > 0]
        self.members, self.sizes = members[sizes > 0], sizes[sizes > 0]
        self.shares = self.sizes / len(cell)
        self.families = np.unique(condition)[:, None] == condition  # those that are to be equal

    def of(self, decided: np.ndarray) -> np.ndarray:
        return self.members @ np.bincount(self.cell, decided, self.cells) / self.sizes

    def gap(self, rates: np.ndarray) -> float:
        return max((np.ptp(rates[family]) for family in self.families), default=0.0)

    def by_cell(self, gains: Gains) -> np.ndarray:
        return self.label_of - gains.threshold + gains.offsets @ self.members

    def step(self, old: Gains, new: Gains) -> float:
        """The largest change of a gain, as a share of the size of its group's two gains."""
        before, after = (self.by_cell(it).reshape(-1, 2) for it in (old, new))
        return float((abs(after - before).max(axis=1) / abs(before).sum(axis=1)).max())

    def centred(self, rates: np.ndarray) -> np.ndarray:
        """Each rate less that of all groups together."""
        overall = self.families @ (self.sizes * rates) / (self.families @ self.sizes)
        return rates - overall @ self.families

    def miss(self, trial: Trial, allowed: float) -> float:
        """How far the gap is too wide, or how far the offsets have pushed past the allowed one."""
        multipliers = self.shares * trial.gains.offsets
        too_wide = self.gap(trial.rates) - allowed
        if not multipliers.any():
            return too_wide
        lead_of_the_charged = -multipliers @ trial.rates / (abs(multipliers).sum() / 2)
        return max(too_wide, allowed - lead_of_the_charged)


class StandIn:
    """The best rule for any gains, if the cells' chances follow from these columns."""

    def __init__(self, rates: Rates, columns: np.ndarray) -> None:
        self.rates, self.chances = rates, np.zeros((len(columns), rates.cells))
        columns = scale(columns)
        model = LogisticRegression(C=10, solver="newton-cg", tol=1e-3).fit(columns, rates.cell)
        self.chances[:, model.classes_] = model.predict_proba(columns)

    def rates_at(self, gains: Gains) -> np.ndarray:
        decided = expit(self.chances @ self.rates.by_cell(gains) / _SOFTNESS)
        return self.rates.members @ (decided @ self.chances) / self.rates.sizes

    def slope(self, first: Trial, second: Trial) -> float:
        """How far the learner's rates moved between two trials, for each unit that ours do."""
        real = self.rates.centred(second.rates - first.rates)
        ours = self.rates.centred(self.rates_at(second.gains) - self.rates_at(first.gains))
        weighted = self.rates.shares * ours
        return float(np.clip(weighted @ real / (weighted @ ours), 0.25, 4)) if ours.any() else 1.0

    def propose(
        self, start: Trial, slope: float, allowed: float, rate: float | None, limit: float
    ) -> Gains:
        """Minimise the Lagrangian dual, with our rates shifted to agree with those of `start`.

        The variables are the threshold, and the positive and the negative parts of the offsets.
        """
        rates, shares = self.rates, self.rates.shares
        shift = start.rates / slope - self.rates_at(start.gains)

        def unpacked(point: np.ndarray) -> Gains:
            raised, lowered = point[1:].reshape(2, -1)
            return Gains(float(point[0]), raised - lowered)

        def dual(point: np.ndarray) -> tuple[float, np.ndarray]:
            gains = unpacked(point)
            margin = self.chances @ rates.by_cell(gains) / _SOFTNESS
            selected = expit(margin) @ self.chances / len(margin)
            excused = gains.offsets * _EXCUSED_ROWS / rates.sizes
            prices = np.r_[rate or 0, np.tile(shares, 2) * allowed / slope / 2]
            value = _SOFTNESS * np.logaddexp(0, margin).mean() + prices @ point
            value += (shares * gains.offsets) @ (shift + excused / 2)
            by_offset = rates.members @ selected + shares * (shift + excused)
            return value, prices + np.r_[-selected.sum(), by_offset, -by_offset]

        threshold, offsets = start.gains
        thresholds = (threshold, threshold) if rate is None else (_SOFTNESS, 1 - _SOFTNESS)
        balances = rates.families * shares  # what some groups are given, the others are charged
        merits = (rates.members[:, 1::2].astype(float) - rates.members[:, ::2]).T
        found = minimize(
            dual,
            np.r_[threshold, offsets.clip(min=0), (-offsets).clip(min=0)],
            method="SLSQP",
            jac=True,
            bounds=[thresholds] + [(0, limit)] * (2 * len(offsets)),
            constraints=[_limits(balances, 0, 0), _limits(merits, _LEAST_MERIT - 1, np.inf)],
            tol=1e-8,
        )
        return unpacked(found.x)


def search(
    rates: Rates,
    plain: Trial,
    attempt: Callable[[Gains], Trial],
    allowed: float,
    rate: float | None,
    max_trials: int,
) -> Gains:
    """Gains that leave the `allowed` gap, or else those of the trial that came nearest."""
    # Nothing yet shows how well the learner can tell the groups apart, so assume that it can.
    groups = np.eye(rates.cells // 2)[rates.cell // 2]
    stand_in = StandIn(rates, np.column_stack([_log_odds(plain), groups]))
    gains, trials = stand_in.propose(plain, 1.0, allowed, rate, _LARGEST_OFFSET), [plain]
    if 0 < (largest := abs(gains.offsets).max()) < _PROBE:
        gains = gains._replace(offsets=gains.offsets * _PROBE / largest)
    for _ in range(max_trials):
        trials.append(attempt(gains))
        best, second = sorted(trials, key=lambda it: rates.miss(it, allowed))[:2]
        other = second if best is trials[-1] else trials[-1]
        # The way in which the trials' scores differ shows what the learner sees of the groups.
        stand_in = StandIn(rates, np.column_stack([_log_odds(it) for it in trials]))
        limit = min(_REACH * max(abs(it.gains.offsets).max() for it in trials), _LARGEST_OFFSET)
        gains = stand_in.propose(best, stand_in.slope(other, best), allowed, rate, limit)
        is_near = rates.miss(best, allowed) <= _SMALL_MISS * rates.gap(plain.rates)
        if is_near and rates.step(best.gains, gains) <= _SMALL_STEP:
            return gains
        if min(rates.step(it.gains, gains) for it in trials) <= _SMALL_STEP / 10:
            break  # the learner can do no better
    return best.gains


def _limits(on_offsets: np.ndarray, lowest: float, highest: float) -> LinearConstraint:
    on_variables = np.column_stack([np.zeros(len(on_offsets)), on_offsets, -on_offsets])
    return LinearConstraint(on_variables, lowest, highest)


def _log_odds(trial: Trial) -> np.ndarray:
    return logit(trial.scores.clip(_CLEAREST, 1 - _CLEAREST))
