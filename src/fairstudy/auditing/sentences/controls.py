"""Sentences on the gap before and after controls."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from fairstudy.auditing.adjustment import RAW, REMAINING
from fairstudy.auditing.layout import keys_in, pooled
from fairstudy.auditing.options import Options
from fairstudy.auditing.sentences.words import Scale, each_attribute, joined, place, rows_of
from fairstudy.metrics.catalogue import ALPHA

_THIN_OVERLAP, _MANY_UNMATCHED = 0.25, 0.2
_NOTABLE_SHARE, _MOST_NAMED = 0.05, 3
CAUTION = (
    "A control can itself carry discrimination, if a group was kept from a job, a grade or an "
    "income. So a gap that it explains is not shown to be fair. A gap that remains may be due to "
    "a factor that is not in the table."
)


def findings(controls: pd.DataFrame, gaps: pd.DataFrame, options: Options) -> Iterator[str]:
    """For each attribute, the group with the surest gap, before or after the controls."""
    if controls.empty:
        yield "No two groups can be compared, so the controls are not used."
        return
    scale, names = Scale.of(options), joined([f"“{it}”" for it in options.control])
    keys = keys_in(controls, "attribute", "group")
    remaining = pooled(gaps).query("metric in ['adjusted_spd', 'adjusted_mean_difference']")
    for rows in each_attribute(controls):
        for parts in leading(rows):
            (adjusted,) = rows_of(remaining.merge(parts[keys].head(1)))
            yield " ".join(_sentences(parts, adjusted, scale, names))


def leading(controls: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The parts of the gap that is surely the largest, and of the one that most surely remains."""
    keys = keys_in(controls, "attribute", "group")
    least = pd.concat([controls["low"], -controls["high"]], axis=1).max(axis=1).dropna()
    part = controls["part"][least.index]
    found = [
        *least[part == RAW].nlargest(1).index,
        *least[(part == REMAINING) & (least > 0)].nlargest(1).index,
    ]
    for chosen in controls.loc[found, keys].drop_duplicates().to_dict("records"):
        yield controls.merge(pd.DataFrame([chosen]))


def _sentences(parts: pd.DataFrame, adjusted: Any, scale: Scale, names: str) -> Iterator[str]:
    raw = rows_of(parts)[0]
    is_real = raw.low * raw.high > 0
    yield (
        f"The {scale.subject(raw)} of “{raw.group}” is {scale.gap(raw.value)} than that of "
        f"“{raw.reference}” ({place(raw)}){'' if is_real else ', which chance can explain'}."
    )
    if pd.isna(adjusted.value):
        yield (
            f"The two groups overlap too little in {names} to compare like with like, so the data "
            "cannot tell how much of the gap would remain."
        )
        return
    if pd.isna(adjusted.low_adjusted):
        yield f"There are too few people to tell how much of the gap remains after {names}."
        return
    interval = scale.interval(adjusted.low_adjusted, adjusted.high_adjusted)
    yield f"Among people alike in {names}, it is {scale.gap(adjusted.value)} ({interval})."
    if not adjusted.p_adjusted < ALPHA:
        yield "Chance can explain what remains."
    elif not is_real:
        yield "So the overall figure hides a real gap."
    elif adjusted.value * raw.value < 0:
        yield "So the gap reverses once these are allowed for."
    else:
        yield "So a real gap remains that these do not explain."
    if is_real:
        yield from _explained(parts, scale)
    if raw.overlap < _THIN_OVERLAP or raw.unmatched > _MANY_UNMATCHED:
        yield "The groups overlap little in these controls, so that rests on few comparable people."


def _explained(parts: pd.DataFrame, scale: Scale) -> Iterator[str]:
    factors = parts[~parts["part"].isin([RAW, REMAINING]) & (parts["low"] * parts["high"] > 0)]
    factors = factors[factors["share"].abs() >= _NOTABLE_SHARE]
    for it in rows_of(factors.sort_values("share", key=abs, ascending=False).head(_MOST_NAMED)):
        if it.share > 1:
            yield f"“{it.part}” accounts for {scale.size(it.value)}, more than the whole gap."
        elif it.share > 0:
            yield f"“{it.part}” accounts for {scale.size(it.value)}, or {it.share:.0%} of the gap."
        else:
            yield f"“{it.part}” works the other way, and hides {scale.size(it.value)} of the gap."
