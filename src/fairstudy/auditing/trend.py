"""Whether a gap moved over time: along a straight line, or in one period against the others.

It uses published figures alone, so it needs no withholding of its own.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fairstudy.auditing.gaps import Gap
from fairstudy.auditing.layout import Layout
from fairstudy.auditing.verdicts import Compared, judge
from fairstudy.metrics import intervals
from fairstudy.metrics.rates import divide

TREND, DEPARTURE = "trend", "departure"


class Levels(NamedTuple):
    """Each group's rate or mean, shaped (stratum, group), and NaN where it is withheld."""

    mean: np.ndarray
    spread: np.ndarray  # the variance of one person's value
    size: np.ndarray

    @classmethod
    def of_rates(cls, rate: np.ndarray, size: np.ndarray) -> "Levels":
        smooth = (rate * size + 1) / (size + 2)  # so that a zero count still has width
        return cls(rate, smooth * (1 - smooth), size)


def trend(layout: Layout, compared: Compared, levels: Levels) -> pd.DataFrame:
    """For each group, the fitted line's change from its first period to its last; and for each of
    its periods, the gap less that of the other periods."""
    compared, strata = compared.pooled(), layout.people.strata
    # A period's few people may be alike by chance, so none counts as steadier than all periods.
    errors = divide(np.fmax(levels.spread, levels.spread[0]), levels.size)
    own, other = ((strata.of_periods, side) for side in (compared.group, compared.other))
    gap, variance = levels.mean[other] - levels.mean[own], errors[own] + errors[other]
    usable = ~np.isnan(gap + variance + strata.times[:, None])
    gap, variance = np.where(usable, gap, 0), np.where(usable, variance, 0)
    # Weights from sizes alone, since those from the variances would follow the gaps.
    weight = np.where(usable, 1 / (1 / levels.size[own] + 1 / levels.size[other]), 0)
    total = np.where(usable.sum(axis=0) > 1, weight.sum(axis=0), np.nan)

    time = np.nan_to_num(strata.times)[:, None]
    time = time - (weight * time).sum(axis=0) / total
    slope = divide(weight * time, (weight * time**2).sum(axis=0))  # each period's part in it
    first, last = usable.argmax(axis=0), len(usable) - 1 - usable[::-1].argmax(axis=0)
    start, end = (time[it, np.arange(len(first))] for it in (first, last))
    weighted = (weight * gap).sum(axis=0)
    before, after = (weighted / total + it * (slope * gap).sum(axis=0) for it in (start, end))
    error = (end - start) * np.sqrt((slope**2 * variance).sum(axis=0))
    periods = np.array(strata.periods)
    line = _judged(layout, compared, TREND, before, after, error)
    line = line.assign(first_period=periods[first], last_period=periods[last])

    rest = total - weight
    others = divide(weighted - weight * gap, rest)
    others_variance = divide((weight**2 * variance).sum(axis=0) - weight**2 * variance, rest**2)
    at = period, entry = np.nonzero(usable & ~np.isnan(total))
    each = compared.at(entry)._replace(stratum=period + strata.of_periods.start)
    error = np.sqrt(variance + others_variance)[at]
    apart = _judged(layout, each, DEPARTURE, others[at], gap[at], error)
    return pd.concat([line, apart], ignore_index=True).drop(columns=["by"], errors="ignore")


def _judged(
    layout: Layout,
    compared: Compared,
    metric: str,
    before: np.ndarray,
    after: np.ndarray,
    error: np.ndarray,
) -> pd.DataFrame:
    band = intervals.student(after - before, error, np.array(np.inf))
    gap = Gap(metric, after - before, band, intervals.inverted_test(band, 0))
    frame = judge(layout, [(compared, gap)], {}).drop(columns="verdict")
    frame.insert(frame.columns.get_loc("value"), "before", before)
    frame.insert(frame.columns.get_loc("value"), "after", after)
    return frame.rename(columns={"value": "change"})
