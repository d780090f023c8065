"""Sentences on outcomes other than one decision: a funnel's stages, classes, and amounts."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from fairstudy.auditing.layout import is_pooled, pooled
from fairstudy.auditing.options import Options
from fairstudy.auditing.rules import OVERALL
from fairstudy.auditing.sentences.words import (
    Scale,
    against_bound,
    each_attribute,
    number,
    place,
    points,
    rows_of,
)
from fairstudy.metrics.bounds import BREACH, GRAVEST_FIRST, PASS
from fairstudy.metrics.catalogue import ALPHA

_QUANTILES = {
    "p10_difference": "The amount that a tenth of the group is under",
    "median_difference": "The median",
    "p90_difference": "The amount that a tenth of the group is over",
}


def on_stages(gaps: pd.DataFrame) -> Iterator[str]:
    """For each attribute, the stage at which a group most surely falls behind."""
    ratios = pooled(gaps[(gaps["metric"] == "impact_ratio") & (gaps["stage"] != OVERALL)])
    for attribute, rows in ratios.groupby("attribute", sort=False):
        real = rows[(rows["p_adjusted"] * rows["stage"].nunique() < ALPHA) & (rows["value"] < 1)]
        for it in rows_of(real.nsmallest(1, "high_adjusted")):
            yield (
                f"“{it.group}” falls behind most clearly at the stage “{it.stage}” ({attribute}). "
                f"Of those who reach it, they pass {it.value:.2f} times as often as "
                f"“{it.reference}”."
            )


def on_classes(gaps: pd.DataFrame, groups: pd.DataFrame, options: Options) -> Iterator[str]:
    rates = pooled(groups).set_index(["class", "attribute", "group"])["selection_rate"]
    allowed = f"the allowed {100 * options.bounds()['spd'][1]:g} points"
    for rows in each_attribute(pooled(gaps).query("metric == 'spd'").dropna(subset="low")):
        real = rows[rows["p_adjusted"] < ALPHA].sort_values("value", key=abs, ascending=False)
        for it in rows_of(real.drop_duplicates("class")):
            own, other = (rates[it.kind, it.attribute, name] for name in (it.group, it.reference))
            yield (
                f"“{it.group}” gets the class “{it.kind}” {points(it.value, 'less', 'more')} often "
                f"than “{it.reference}”: {own:.1%} against {other:.1%} ({it.attribute}). The gap "
                f"is real, {against_bound(it.verdict, allowed)}."
            )
        if real.empty:
            yield (
                f"No group gets any class more or less often than chance can explain "
                f"({rows['attribute'].iloc[0]})."
            )
    yield (
        f"No favourable value is named, so each class of “{options.decision[0]}” is audited "
        "against all the others, and the 80% rule is not applied."
    )


def on_amounts(gaps: pd.DataFrame, options: Options) -> Iterator[str]:
    for rows in each_attribute(gaps[is_pooled(gaps, ["period"])]):
        standardised = rows.query("metric == 'smd'")
        gravity = standardised["verdict"].map(GRAVEST_FIRST.index)
        ranked = standardised.assign(gravity=gravity, least=-standardised["value"].abs())
        ranked = ranked.sort_values(["gravity", "least"])
        within = ranked[~is_pooled(ranked) & (ranked["verdict"] == BREACH)]
        for part in pooled(ranked).head(1), within.head(1):
            same = rows.merge(part.filter(["by", "group"])).query("metric == 'mean_difference'")
            yield from (
                _mean(*it, options) for it in zip(rows_of(part), rows_of(same), strict=True)
            )
        yield from _beyond_means(pooled(rows), options)


def _mean(standardised: Any, mean: Any, options: Options) -> str:
    if pd.isna(standardised.low):
        return f"The data cannot show how “{options.amount}” differs by group ({place(mean)})."
    scale, allowed = Scale.of(options), f"the allowed {options.bounds()['smd'][1]:g}"
    interval = scale.interval(mean.low_adjusted, mean.high_adjusted)
    found = (
        f"The {scale.subject(mean)} of “{mean.group}” is {scale.gap(mean.value)} than that of "
        f"“{mean.reference}” ({place(mean)}; {interval})."
    )
    size = f"{abs(standardised.value):.2f} standard deviations"
    if not mean.p_adjusted < ALPHA:
        settled = "it is within" if standardised.verdict == PASS else "it could still be over"
        return f"{found} Chance can explain that. At {size}, {settled} {allowed}."
    loser = (
        mean.group if (mean.value > 0) == (options.higher_is == "favourable") else mean.reference
    )
    return (
        f"{found} That is {size}, to the disadvantage of “{loser}”. The gap is real, "
        f"{against_bound(standardised.verdict, allowed)}."
    )


def _beyond_means(rows: pd.DataFrame, options: Options) -> Iterator[str]:
    """A quantile whose gap is clearly not the means', and the largest real gaps in errors."""
    scale, means = Scale.of(options), rows.query("metric == 'mean_difference'").set_index("group")
    real = rows[rows["p_adjusted"] < ALPHA].sort_values("value", key=abs, ascending=False)
    quantiles = real[real["metric"].isin(_QUANTILES)]
    of_mean = means["value"].reindex(quantiles["group"]).to_numpy()
    unlike = (of_mean < quantiles["low_adjusted"]) | (of_mean > quantiles["high_adjusted"])
    for it in rows_of(quantiles[unlike].head(1)):
        yield (
            f"The gap is not the same at every level. {_QUANTILES[it.metric]} is "
            f"{scale.gap(it.value)} for “{it.group}” than for “{it.reference}” ({place(it)})."
        )
    for it in rows_of(real.query("metric == 'error_difference'").head(1)):
        yield (
            f"Measured against “{options.label}”, “{options.amount}” is set {scale.gap(it.value)} "
            f"for “{it.group}” than for “{it.reference}” ({place(it)}). That is beyond chance."
        )
    for it in rows_of(real.query("metric == 'absolute_error_difference'").head(1)):
        yield (
            f"On average, “{options.amount}” misses “{options.label}” by {number(abs(it.value))} "
            f"{'less' if it.value > 0 else 'more'} for “{it.group}” than for “{it.reference}” "
            f"({place(it)}). That is beyond chance."
        )
