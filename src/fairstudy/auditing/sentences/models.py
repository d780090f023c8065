"""Sentences on how each further model compares with the first."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from fairstudy.auditing.comparison import EQUAL_RATES
from fairstudy.auditing.sentences.words import Scale, points, rows_of
from fairstudy.metrics.catalogue import ALPHA

_RATES = Scale(None)


def findings(comparison: pd.DataFrame) -> Iterator[str]:
    for (model, first, basis), rows in comparison.groupby(
        ["model", "against", "basis"], sort=False
    ):
        start = (
            "When both select the same share of people" if basis == EQUAL_RATES else "As decided"
        )
        changes = rows[rows["metric"] == "spd"].dropna(subset="change")
        real = changes[changes["p_adjusted"] < ALPHA]
        real = real.sort_values("change", key=abs, ascending=False)
        verbs = {_verb(it): it for it in reversed(rows_of(real))}
        if changes.empty:
            summary = f"the data cannot compare the gaps of “{model}” and “{first}”"
        elif real.empty:
            summary = f"no gap under “{model}” differs from that under “{first}” beyond chance"
        elif len(verbs) == 1:
            which = "a gap" if len(changes) > 1 else "the gap"
            summary = f"“{model}” {next(iter(verbs))} {which}, compared with “{first}”"
        else:
            summary = f"“{model}” narrows some gaps of “{first}”, and widens or reverses others"
            if "narrows" not in verbs:
                summary = f"“{model}” changes the gaps that “{first}” has, and narrows none"
        shown = list(verbs.values()) or rows_of(changes.nsmallest(1, "p_value"))
        found = [f"{start}, {summary}.", *map(_gap, shown), *_performance(rows)]
        yield " ".join(found)


def _verb(row: Any) -> str:
    """A gap that crosses zero has narrowed only if it is surely smaller."""
    if row.before * row.after >= 0:
        return "narrows" if abs(row.after) < abs(row.before) else "widens"
    if abs(row.after) < abs(row.before) / 2:
        return "narrows"
    return "widens" if abs(row.before) < abs(row.after) / 2 else "reverses"


def _gap(row: Any) -> str:
    return (
        f"The selection rate of “{row.group}” goes from {points(row.before)} than that of "
        f"“{row.reference}” to {points(row.after)} ({row.attribute}; 95% interval for the change "
        f"{_change(row.low_adjusted, row.high_adjusted)})."
    )


def _change(low: float, high: float) -> str:
    if low * high > 0:
        return _RATES.interval(low, high).removeprefix("95% interval ")
    return f"{100 * low:z.1f} to {100 * high:z.1f} points".replace("-", "−")


def _performance(rows: pd.DataFrame) -> Iterator[str]:
    for it in rows_of(rows[rows["metric"].isin(["accuracy", "auc"])]):
        is_real = it.p_adjusted < ALPHA
        if it.metric == "accuracy":
            values = f"{it.after:.1%} of its decisions are right, against {it.before:.1%}"
            word = "more accurate" if it.change > 0 else "less accurate"
            start = f"It is {word}" if is_real else "Its accuracy does not differ beyond chance"
        else:
            values = f"its AUC is {it.after:.3f}, against {it.before:.3f}"
            word = "better" if it.change > 0 else "worse"
            start = f"It ranks people {word if is_real else 'no better or worse beyond chance'}"
        yield f"{start}: {values}."
