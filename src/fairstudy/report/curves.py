"""A method's frontier, as figures draw it."""

from collections.abc import Iterator

import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.study.tally import FACTORS


def best_curves(points: pd.DataFrame, method: str, score: str) -> Iterator[pd.DataFrame]:
    """One for each of its pipelines, the best first, with a row for each strength and group.

    Each starts without mitigation.
    """
    plain, own = (points[points["mitigation"] == it] for it in (NO_MITIGATION, method))
    best = plain.sort_values(score, ascending=False)[FACTORS].drop_duplicates()
    for place in range(len(best)):
        pipeline = best.iloc[[place]]
        if len(curve := own.merge(pipeline)):
            yield pd.concat([plain.merge(pipeline), curve], ignore_index=True)


def worst_group(curve: pd.DataFrame, gap: str) -> pd.DataFrame:
    """At each strength, the group with the widest gap. An undefined one might be that group."""
    setting = ["mitigation", "strength"]
    widest_first = curve.sort_values(gap, key=abs, ascending=False, na_position="first")
    any_down = widest_first.groupby(setting)["levels_down"].transform("any")
    points = widest_first.assign(levels_down=any_down).drop_duplicates(setting)
    return points.sort_index().sort_values("strength", kind="stable")
