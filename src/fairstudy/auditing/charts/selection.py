"""Which figures an audit gets."""

from collections import Counter
from collections.abc import Iterator, Mapping

import pandas as pd
from matplotlib.figure import Figure

from fairstudy.auditing.charts import additions
from fairstudy.auditing.charts import groups as draw
from fairstudy.auditing.layout import is_pooled, keys_in, pooled
from fairstudy.auditing.options import Options
from fairstudy.auditing.rules import OVERALL
from fairstudy.auditing.sentences.controls import leading
from fairstudy.auditing.sentences.words import each_attribute, place, rows_of
from fairstudy.auditing.strata import NO_DATE

Figures = Iterator[tuple[str, Figure]]
_MOST_OF_A_TOPIC = 12


def named_figures(tables: Mapping[str, pd.DataFrame], options: Options) -> Figures:
    """Each figure under the name of its files, which holds its topic."""
    numbers: Counter[str] = Counter()
    for topic, figure in _figures(tables, options):
        numbers[topic] += 1
        yield f"audit-{topic}-{numbers[topic]}", figure


def _figures(tables: Mapping[str, pd.DataFrame], options: Options) -> Figures:
    if options.thresholds and not options.models:
        tables = {name: _at(table, options.thresholds[0]) for name, table in tables.items()}
    groups, gaps = pooled(tables["groups"]), pooled(tables["gaps"])
    for attribute, rows in groups[~groups["withheld"]].groupby("attribute", sort=False):
        title, own = f"By {attribute}", gaps[gaps["attribute"] == attribute]
        largest = rows.nlargest(draw.MOST_GROUPS, "n").sort_index()
        if "threshold" in rows:
            title += f", at threshold {options.thresholds[0]:g}"
        if options.amount:
            spread = tables["distribution"].query("attribute == @attribute")
            yield "amounts", additions.amounts(title, largest, spread, options.amount)
        elif keys := [key for key in keys_in(rows) if key != "threshold"]:
            yield "rates", additions.side_by_side(title, rows, own, keys[0])
        elif rows["selection_rate"].notna().any():
            yield "rates", draw.rates(title, largest)
            if rows["impact_ratio"].notna().any():
                yield "impact", draw.impact(title, largest, own[own["metric"] == "impact_ratio"])
        yield from _curves(attribute, tables["calibration"], rows)
    if options.over:
        yield from _over_time(tables, options)
    if options.control and len(tables["controls"]):
        gaps = (parts for rows in each_attribute(tables["controls"]) for parts in leading(rows))
        for parts in [it for it in gaps if it["value"].notna().all()][:_MOST_OF_A_TOPIC]:
            title = f"What explains the gap ({_place(parts)})"
            yield "controls", additions.explained(title, parts, options.amount)


def _at(table: pd.DataFrame, threshold: float) -> pd.DataFrame:
    return table[table["threshold"] == threshold] if "threshold" in table else table


def _place(rows: pd.DataFrame) -> str:
    first = rows_of(rows.head(1))[0]
    return f"{place(first)}, class “{first.kind}”" if "class" in rows else place(first)


def _curves(attribute: str, calibration: pd.DataFrame, groups: pd.DataFrame) -> Figures:
    if len(calibration):
        for points in each_attribute(calibration[calibration["attribute"] == attribute]):
            own = (
                groups[groups["model"] == points["model"].iloc[0]] if "model" in points else groups
            )
            yield "curves", draw.curves(f"By {_place(points)}", points, own)


def _over_time(tables: Mapping[str, pd.DataFrame], options: Options) -> Figures:
    groups, gaps = (
        it[~is_pooled(it, ["period"]) & (it["period"] != NO_DATE)]
        for it in (tables["groups"], tables["gaps"])
    )
    if options.stages:
        groups = groups[groups["stage"] == OVERALL]
    for rows in list(each_attribute(groups, classes_apart=True))[:_MOST_OF_A_TOPIC]:
        own = gaps.merge(rows[keys_in(rows, "attribute")].head(1))
        if len(own) and not rows["withheld"].all():
            title = f"Over time, by {_place(rows)}"
            yield "trend", additions.over_time(title, rows, own, options.amount)
