"""The phrases that an audit's sentences share."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from fairstudy.auditing.layout import EVERYBODY, keys_in
from fairstudy.auditing.options import Options
from fairstudy.auditing.rules import OVERALL
from fairstudy.metrics.bounds import BREACH, INCONCLUSIVE, PASS

_DIGITS = 3  # that count in an amount


def rows_of(frame: pd.DataFrame) -> list[Any]:
    """As named tuples, in which the column `class` is `kind`."""
    return list(frame.rename(columns={"class": "kind"}).itertuples())


def each_attribute(frame: pd.DataFrame, classes_apart: bool = False) -> Iterator[pd.DataFrame]:
    """The rows of each attribute, under each model, stage or threshold."""
    keys = [key for key in keys_in(frame, "attribute") if classes_apart or key != "class"]
    return (rows for _, rows in frame.groupby(keys, sort=False, dropna=False))


def place(row: Any) -> str:
    """The attribute, and whatever else tells this row from others."""
    parts = [row.attribute]
    if getattr(row, "by", EVERYBODY) != EVERYBODY:
        parts.append(f"within {row.by}")
    return ", ".join([*parts, *rule_words(row._asdict())])


def rule_words(keys: dict[str, Any]) -> Iterator[str]:
    if pd.notna(keys.get("threshold")):
        yield f"at threshold {keys['threshold']:g}"
    if pd.notna(keys.get("model")):
        yield f"under “{keys['model']}”"
    if keys.get("stage") == OVERALL:
        yield "over all stages"
    elif pd.notna(keys.get("stage")):
        yield f"at the stage “{keys['stage']}”"


def points(difference: float, lower: str = "lower", higher: str = "higher") -> str:
    """A difference is the reference's rate less the group's."""
    return f"{100 * abs(difference):.1f} points {lower if difference > 0 else higher}"


def number(amount: float) -> str:
    if not math.isfinite(amount):
        return "no limit"
    size = math.floor(math.log10(abs(amount))) if amount else _DIGITS
    return f"{amount:z,.{min(max(_DIGITS - 1 - size, 0), 8)}f}".replace("-", "−")


def against_bound(verdict: str, allowed: str) -> str:
    return {
        BREACH: f"and larger than {allowed}",
        INCONCLUSIVE: f"but the data cannot settle whether it is larger than {allowed}",
        PASS: f"but within {allowed}",
    }[verdict]


def joined(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


class Scale(NamedTuple):
    """How to speak of gaps: in a rate's percentage points, or in an amount's own unit."""

    amount: str | None

    @classmethod
    def of(cls, options: Options) -> "Scale":
        return cls(options.amount)

    def subject(self, row: Any) -> str:
        if self.amount:
            return f"average “{self.amount}”"
        return f"rate of “{row.kind}”" if hasattr(row, "kind") else "selection rate"

    def size(self, gap: float) -> str:
        return number(abs(gap)) if self.amount else f"{100 * abs(gap):.1f} points"

    def gap(self, gap: float) -> str:
        return f"{self.size(gap)} {'lower' if gap > 0 else 'higher'}"

    def interval(self, low: float, high: float) -> str:
        if low * high <= 0:
            return f"95% interval {self.gap(high)} to {self.gap(low)}"
        near, far = sorted([low, high], key=abs)
        return f"95% interval {self.size(near).removesuffix(' points')} to {self.size(far)}"
