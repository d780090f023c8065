"""From gaps to one table, with verdicts that allow for the number of comparisons."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fairstudy.auditing.gaps import Gap
from fairstudy.auditing.layout import Layout
from fairstudy.auditing.options import bounded_gaps
from fairstudy.metrics.bounds import BREACH, verdict
from fairstudy.metrics.catalogue import ALPHA

# Labels raise this many separate questions, and chance gets a try at each: accuracy, BCR, TPR, FPR,
# PPV, NPV, the balance of errors, and four gaps in scores. The other metrics restate these. The
# number is fixed, so that no verdict depends on which of them an audit can answer.
_QUESTIONS_OF_LABELS = 11


def quantile(tests: np.ndarray | float) -> np.ndarray:
    """The normal quantile at which so many intervals all hold together (Bonferroni)."""
    return -ndtri(ALPHA / 2 / tests)


Z = float(quantile(1))


class Compared(NamedTuple):
    """The groups behind a gap's entries, as positions in the `Layout`."""

    keys: dict[str, Any]  # of the rule
    stratum: np.ndarray
    group: np.ndarray
    other: np.ndarray
    decider: np.ndarray  # the group that a breach is shown against; mostly the `other`
    tests: np.ndarray  # how many comparisons an entry stands for

    @classmethod
    def of(cls, keys: dict[str, Any], judged: np.ndarray, other: np.ndarray) -> "Compared":
        """Each of the `judged` places, beside the `other` group of its stratum."""
        other = np.broadcast_to(other, judged.shape)
        stratum, group = np.nonzero(judged & (other != range(other.shape[1])))
        other = other[stratum, group]
        return cls(keys, stratum, group, other, other, np.ones(len(group)))

    def at(self, entries: np.ndarray) -> "Compared":
        keys, *arrays = self
        return Compared(keys, *(it[entries] for it in arrays))

    def pooled(self) -> "Compared":
        return self.at(self.stratum == 0)


def judge(
    layout: Layout, found: Sequence[tuple[Compared, Gap]], bounds: dict[str, tuple[float, float]]
) -> pd.DataFrame:
    """A gap passes if its adjusted interval is inside its bound, and breaches if wholly outside."""
    return stacked(_each_judged(layout, found, bounds))


def stacked(parts: Sequence[dict[str, np.ndarray]]) -> pd.DataFrame:
    """One table from parts with the same columns."""
    return pd.DataFrame({name: np.concatenate([it[name] for it in parts]) for name in parts[0]})


def places_in_breach(
    layout: Layout, found: Sequence[tuple[Compared, Gap]], bounds: dict[str, tuple[float, float]]
) -> np.ndarray:
    """The groups on either side of a breach."""
    marked = np.zeros(layout.shape, bool)
    for (compared, _), judged in zip(found, _each_judged(layout, found, bounds), strict=True):
        breach = judged["verdict"] == BREACH
        for side in compared.group, compared.decider:
            marked[compared.stratum[breach], side[breach]] = True
    return marked.ravel()


def _each_judged(
    layout: Layout, found: Sequence[tuple[Compared, Gap]], bounds: dict[str, tuple[float, float]]
) -> list[dict[str, np.ndarray]]:
    ratios = {name for name, kind in bounded_gaps().items() if kind == "ratio"}
    return [_judged(layout, compared, gap, bounds, gap.metric in ratios) for compared, gap in found]


def _judged(
    layout: Layout,
    compared: Compared,
    gap: Gap,
    bounds: dict[str, tuple[float, float]],
    is_ratio: bool,
) -> dict[str, np.ndarray]:
    # A family is one metric and attribute, in one division, so no other column moves it.
    family = 3 * layout.attribute_number[compared.group] + layout.division[compared.stratum]
    tests = np.bincount(family, compared.tests)[family]
    if gap.needs_labels:
        tests = tests * _QUESTIONS_OF_LABELS
    _, lows, highs = gap.band(np.stack([np.full_like(tests, Z, float), quantile(tests)]))
    ends = (*lows, *highs, gap.p_value)
    low, wide_low, high, wide_high, p_value = np.where(np.isnan(gap.value), np.nan, ends)
    p_adjusted = np.minimum(p_value * tests, 1)
    # For tiny counts a score interval can be too short, and the exact test cannot. So where the
    # test finds no gap, the interval reaches to no gap.
    ideal = 1.0 if is_ratio else 0.0
    no_gap = np.where(p_adjusted >= ALPHA, ideal, gap.value)
    wide_low, wide_high = np.minimum(wide_low, no_gap), np.maximum(wide_high, no_gap)

    verdicts = np.full(len(tests), "")
    if gap.metric in bounds:
        least, most = bounds[gap.metric]
        # Those who did not answer set no standard, so they cannot breach by being selected more.
        is_open = (gap.metric == "impact_ratio") & ~layout.answered[compared.group]
        verdicts = verdict(wide_low, wide_high, least, np.where(is_open, np.inf, most))
    return layout.keys(compared.stratum, compared.group, compared.keys) | {
        "reference": layout.group[compared.other],
        "metric": np.full(len(tests), gap.metric),
        "value": gap.value,
        "low": low,
        "high": high,
        "p_value": p_value,
        "low_adjusted": wide_low,
        "high_adjusted": wide_high,
        "p_adjusted": p_adjusted,
        "verdict": verdicts,
    }
