"""The impact ratio: a group's selection rate over the highest of its attribute's.

Which group's rate is truly the highest is not known. The ratio is the least of the ratios to all
rivals, so each end of its interval is the least of their ends.
"""

import numpy as np

from fairstudy.auditing.counts import Counts
from fairstudy.auditing.gaps import Gap
from fairstudy.auditing.layout import Layout
from fairstudy.auditing.verdicts import Compared, quantile
from fairstudy.metrics import intervals
from fairstudy.metrics.intervals import Ends
from fairstudy.metrics.rates import divide

_BENCHMARK_SIZE = 5  # whatever min_group is, smaller groups set no standard while larger ones exist


def benchmarks(layout: Layout, counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    """For each group, the most selected of its attribute and stratum; and which groups could be."""
    rate = counts.share("selection_rate")[0]
    is_large = counts.out_of("selection_rate") >= _BENCHMARK_SIZE
    standing = np.select([np.isnan(rate) | ~layout.answered, is_large], [0, 2], 1)
    benchmark, rivals = np.empty(layout.shape, int), np.empty(layout.shape, bool)
    for span in layout.spans:
        best = np.maximum(standing[:, span].max(axis=1, keepdims=True), 1)
        rivals[:, span] = standing[:, span] == best
        # With no rival the ratio is undefined, unless nobody answered at all.
        last_resort = np.where(layout.answered[span], -1, -2)  # below any rate
        rank = np.where(rivals[:, span], rate[:, span], last_resort)
        benchmark[:, span] = span.start + rank.argmax(axis=1, keepdims=True)
    return benchmark, rivals


def impact_ratios(
    layout: Layout,
    counts: Counts,
    compared: Compared,
    rivals: np.ndarray,
    highest_in_doubt: np.ndarray,
    whole: bool,
) -> tuple[Compared, Gap]:
    """Where the highest rate could be a withheld one, the interval reaches down to 0."""
    rate, size = counts.share("selection_rate")
    stratum, group, benchmark = compared.stratum, compared.group, compared.other
    lowest, surest = benchmark.copy(), benchmark.copy()  # the rivals that set the two ends
    tests, in_doubt = np.ones(len(group)), highest_in_doubt[stratum, group]
    for span in layout.spans:
        own = np.flatnonzero((group >= span.start) & (group < span.stop))
        at, ids = (stratum[own, None], group[own, None]), np.arange(span.start, span.stop)
        others = rivals[stratum[own], span] & (ids != at[1])
        # Any pair could have been picked, and there are half as many pairs as rows × groups.
        tests[own] = np.maximum((others.sum(axis=1) + 1) / 2, 1)
        theirs = intervals.wilson(rate[stratum[own], span], size[stratum[own], span])
        ratios = intervals.quotient(intervals.wilson(rate[at], size[at]), theirs)
        _, low, high = np.where(others, ratios(quantile(max(tests[own].sum(), 1))), np.inf)
        has_rival = others.any(axis=1)
        lowest[own] = np.where(has_rival, ids[low.argmin(axis=1)], benchmark[own])
        surest[own] = np.where(high.min(axis=1) < 1, ids[high.argmin(axis=1)], benchmark[own])

    def shares(other: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return (
            rate[stratum, group],
            size[stratum, group],
            rate[stratum, other],
            size[stratum, other],
        )

    value = divide(rate[stratum, group], rate[stratum, benchmark])
    to_lowest, to_surest = (intervals.score_ratio(*shares(it)) for it in (lowest, surest))

    def band(z: np.ndarray | float) -> Ends:
        low, high = to_lowest(z)[1], to_surest(z)[2]
        return value, np.where(in_doubt, 0, np.minimum(low, value)), high

    p_value = intervals.equal_proportions(*shares(surest), whole=whole)
    return compared._replace(decider=surest, tests=tests), Gap("impact_ratio", value, band, p_value)
