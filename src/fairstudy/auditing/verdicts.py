"""From gaps to one table, with verdicts that allow for the number of comparisons."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fairstudy.auditing.gaps import Gap
from fairstudy.metrics.catalogue import ALPHA

Z = float(-ndtri(ALPHA / 2))
PASS, BREACH, INCONCLUSIVE = "pass", "breach", "inconclusive"


def judge(
    found: Sequence[tuple[pd.DataFrame, Gap]], bounds: dict[str, tuple[float, float]]
) -> pd.DataFrame:
    """A gap passes if its adjusted interval is inside its bound, and breaches if wholly outside.

    Each frame holds the keys of its gap's entries. Its `tests` column says how many comparisons
    an entry stands for: more than one where the other group was picked for being the highest.
    """
    tests = sum(keys["tests"][~np.isnan(g.value)].sum() for keys, g in found if g.metric in bounds)
    tests = max(int(tests), 1)
    columns = []
    for _, gap in found:
        ends = (*gap.band(Z)[1:], *gap.band(float(-ndtri(ALPHA / 2 / tests)))[1:], gap.p_value)
        least, most = bounds.get(gap.metric, (np.nan, np.nan))
        limits = np.full((2, len(gap.value)), [[least], [most]])
        columns.append([gap.value, *np.where(np.isnan(gap.value), np.nan, ends), *limits])
    value, low, high, wide_low, wide_high, p_value, least, most = np.concatenate(columns, axis=1)
    p_adjusted = np.minimum(p_value * tests, 1)
    # Far in the tails a score interval can be too short for tiny counts; the exact test cannot.
    outside = ((wide_high < least) | (wide_low > most)) & (p_adjusted < ALPHA)
    inside = (wide_low >= least) & (wide_high <= most)
    keys = pd.concat([keys for keys, _ in found], ignore_index=True).drop(columns="tests")
    return keys.assign(
        metric=np.repeat([gap.metric for _, gap in found], [len(keys) for keys, _ in found]),
        value=value,
        low=low,
        high=high,
        p_value=p_value,
        low_adjusted=wide_low,
        high_adjusted=wide_high,
        p_adjusted=p_adjusted,
        verdict=np.select([np.isnan(least), outside, inside], ["", BREACH, PASS], INCONCLUSIVE),
    )
