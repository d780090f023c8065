"""Sentences on how a gap moved over time."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from fairstudy.auditing.layout import is_pooled
from fairstudy.auditing.options import Options
from fairstudy.auditing.sentences.words import Scale, each_attribute, place, points, rows_of
from fairstudy.auditing.strata import NO_DATE
from fairstudy.auditing.trend import DEPARTURE, TREND
from fairstudy.metrics.bounds import BREACH
from fairstudy.metrics.catalogue import ALPHA


def findings(trend: pd.DataFrame, gaps: pd.DataFrame, options: Options) -> list[str]:
    """Bad periods come first."""
    scale, (length,) = Scale.of(options), options.over.values()
    bad, moved, steady = list(_breaches(gaps, options)), [], []
    for rows in each_attribute(trend.dropna(subset="change")):
        real = rows[rows["p_adjusted"] < ALPHA].sort_values("change", key=abs, ascending=False)
        lines = rows_of(real[real["metric"] == TREND])
        moved += [_line(it, scale) for it in lines[:1]]
        # The ends of a line differ from the rest because of the line.
        apart = [it for it in rows_of(real[real["metric"] == DEPARTURE]) if not _on(it, lines)]
        for it in apart[:1]:
            (bad if abs(it.after) > abs(it.before) else moved).append(_departure(it, scale, length))
        if real.empty:
            steady.append(
                f"The gap did not move from {length} to {length} by more than chance can explain "
                f"({place(rows_of(rows)[0])})."
            )
    if not (moved or steady or trend["change"].notna().any()):
        steady.append(f"Too few {length}s have enough people to tell whether the gap moved.")
    return bad + moved + steady


def _on(departure: Any, lines: list[Any]) -> bool:
    """Whether the period's gap lies within the range that its group's line passes through."""
    for line in lines:
        if (line.group, getattr(line, "kind", "")) == (
            departure.group,
            getattr(departure, "kind", ""),
        ):
            margin = departure.high_adjusted - departure.change
            low, high = sorted([line.before, line.after])
            return low - margin <= departure.after <= high + margin
    return False


def _breaches(gaps: pd.DataFrame, options: Options) -> Iterator[str]:
    (length,) = options.over.values()
    metric = options.main_gap
    dated = gaps[~is_pooled(gaps, ["period"]) & (gaps["period"] != NO_DATE)]
    for rows in each_attribute(dated[dated["metric"] == metric]):
        breaches = rows[rows["verdict"] == BREACH]
        if breaches.empty:
            continue
        count = f"{breaches['period'].nunique()} of the {dated['period'].nunique()} {length}s"
        if options.amount:
            worst = rows_of(breaches.sort_values("value", key=abs))[-1]
            limit = f"The gap is larger than the allowed {options.bounds()[metric][1]:g}"
            found = (
                f"the average of “{worst.group}” is {abs(worst.value):.2f} standard deviations "
                f"{'under' if worst.value > 0 else 'over'} that of “{worst.reference}”"
            )
            yield f"In {worst.period}, {found} ({place(worst)}). {limit} in {count}."
        elif options.has_classes:
            worst = rows_of(breaches.sort_values("value", key=abs))[-1]
            yield (
                f"In {worst.period}, “{worst.group}” gets the class “{worst.kind}” "
                f"{points(worst.value, 'less', 'more')} often than “{worst.reference}” "
                f"({place(worst)}). A gap is larger than the allowed "
                f"{100 * options.bounds()[metric][1]:g} points in {count}."
            )
        else:
            worst = rows_of(breaches.sort_values("value"))[0]
            yield (
                f"In {worst.period}, “{worst.group}” gets the favourable decision only "
                f"{worst.value:.2f} times as often as “{worst.reference}” ({place(worst)}). The "
                f"{options.bounds()[metric][0]:.0%} rule is breached beyond doubt in {count}."
            )


def _line(row: Any, scale: Scale) -> str:
    smaller, larger = sorted([abs(row.before), abs(row.after)])
    if row.before * row.after < 0 and smaller > larger / 2:
        verb = "changed sides"
    else:
        verb = "widened" if abs(row.after) > abs(row.before) else "narrowed"
    return (
        f"The gap {verb} over time ({place(row)}). On its trend line, the {scale.subject(row)} of "
        f"“{row.group}” went from {scale.gap(row.before)} than that of “{row.reference}” in "
        f"{row.first_period} to {scale.gap(row.after)} in {row.last_period}. That is beyond chance."
    )


def _departure(row: Any, scale: Scale, length: str) -> str:
    return (
        f"{row.period} stands out ({place(row)}). The {scale.subject(row)} of “{row.group}” was "
        f"{scale.gap(row.after)} than that of “{row.reference}”, against {scale.gap(row.before)} "
        f"in the other {length}s. That is beyond chance."
    )
