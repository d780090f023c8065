"""Each configuration's worst gap: of any group from the reference, and between any two groups."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from fairstudy.data.cohort import Cohort
from fairstudy.data.groups import Comparison
from fairstudy.metrics.catalogue import METRICS
from fairstudy.study.evidence import Evidence
from fairstudy.study.tally import CONFIGURATION, Tally

WORST_GROUP, LARGEST_PAIR = "worst group", "largest between two groups"


def extremes(tally: Tally, cohort: Cohort, metric: str) -> pd.DataFrame:
    """Two rows for each attribute and configuration.

    A difference is given without its sign, and a ratio as the smaller rate over the larger.
    """
    frames = []
    for attribute in dict.fromkeys(it.attribute for it in cohort.comparisons):
        with_reference = [it for it in cohort.comparisons if it.attribute == attribute]
        between_others = [
            Comparison(attribute, one.group, other.group, one.group_cells, other.group_cells)
            for one, other in combinations(with_reference, 2)
        ]
        families = {WORST_GROUP: with_reference, LARGEST_PAIR: with_reference + between_others}
        for name, pairs in families.items():
            found = _largest(tally, pairs, metric, cohort.rows_per_person)
            keys = tally.configurations[CONFIGURATION]
            frames.append(keys.assign(attribute=attribute, metric=metric, gap=name, **found))
    return pd.concat(frames, ignore_index=True)


def _largest(
    tally: Tally, pairs: Sequence[Comparison], metric: str, rows_per_person: float
) -> dict[str, np.ndarray]:
    """If all the pairs' intervals hold at once, the largest gap lies between their largest ends.

    It is undefined if any pair's gap is, since that one might be the largest.
    """
    each = (Evidence(tally, pair, rows_per_person) for pair in pairs)
    sizes, lows, highs = np.stack([it.interval(it.distance(metric), len(pairs)) for it in each], 1)
    value, low, high = sizes.max(axis=0), lows.max(axis=0).clip(min=0), highs.max(axis=0)
    if METRICS[metric].kind == "ratio":
        value, low, high = np.exp([-value, -high, -low])
    elif METRICS[metric].form:  # a gap between two rates
        high = high.clip(max=1)
    worst = [pairs[at] for at in sizes.argmax(axis=0)]
    return {
        "group": np.array([it.group for it in worst]),
        "against": np.array([it.reference for it in worst]),
        "value": value,
        "low": low,
        "high": high,
    }
