"""Names and turns of phrase that figures, tables and sentences share."""

import math
from collections.abc import Iterable

from fairstudy.metrics.bounds import read_bounds
from fairstudy.metrics.catalogue import METRICS
from fairstudy.output.terms import RATES, heading, spelt

SUBJECT = ["dataset", "attribute", "group", "reference"]  # the columns that name a comparison
FACTOR_NAMES = {
    "encoding": "Encoding",
    "sampler": "Sampler",
    "learner": "Learner",
    "sensitive_attribute": "Sensitive attribute",
    "interactions": "Interactions",
}
MARK_MEANS = "† needs the sensitive attribute to decide"
NEEDS_ATTRIBUTE = "needs the sensitive attribute to decide, which is often unlawful"
_POINTS = "percentage points"


def joined(words: Iterable[str], most: int | None = None) -> str:
    """A list in a sentence. Past the first `most`, the others are only counted."""
    words = list(words)
    if most and len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most} more"]
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def spoken(group: str) -> str:
    """A group's name in a sentence, where a bare code would read as a count."""
    return group if any(map(str.isalpha, group)) else f"group {group}"


def marked(method: str, needs_attribute: bool) -> str:
    return f"{method} †" if needs_attribute else method


def share_of(count: int, total: int, noun: str = "model") -> str:
    """The subject of a sentence, such as "3 of the 8 models"."""
    if total == 1:
        return f"the {noun}" if count else f"no {noun}"
    if count == total:
        return f"both {noun}s" if total == 2 else f"all {total} {noun}s"
    return f"{count or 'none'} of the {total} {noun}s"


def size_of(metric: str) -> str:
    """How a gap's distance from the ideal is written on an axis."""
    ending = {"ratio": ", as |log|", "difference": ", without its sign"}
    return heading(metric) + ending.get(METRICS[metric].kind, "")


def value(metric: str, *numbers: float) -> str:
    """A metric's value in its everyday unit, and then any interval."""
    if metric in RATES:
        return _with_ends([f"{it:.1%}" for it in numbers])
    if _is_in_points(metric):
        return _with_ends([f"{100 * it:z.1f}" for it in numbers], f" {_POINTS}")
    return _with_ends([f"{it:z.3f}" for it in numbers])


def amount(metric: str, *numbers: float, sign: str = "") -> str:
    """A change in a metric, and then any interval. That of a ratio is given on the log scale."""
    if metric in METRICS and METRICS[metric].kind == "ratio":
        return "a factor of " + _with_ends([f"{math.exp(it):.2f}" for it in numbers])
    if _is_in_points(metric):
        return _with_ends([f"{100 * it:{sign}z.1f}" for it in numbers], f" {_POINTS}")
    return _with_ends([f"{it:{sign}z.3f}" for it in numbers])


def limits(bounds: Iterable[str]) -> str:
    ranges = []
    for metric, (least, most) in read_bounds(bounds).items():
        allowed = f"of at most {value(metric, most)}"
        if METRICS[metric].kind == "ratio":
            allowed = f"from {least:.3g} to {most:.3g}"
        ranges.append(f"{spelt(metric)} {allowed}")
    return joined(ranges)


def _is_in_points(metric: str) -> bool:
    """Whether its changes are differences between shares of people."""
    if metric in RATES or metric not in METRICS:
        return metric in RATES
    it = METRICS[metric]
    return it.form in ("difference", "larger gap") and it.rates[0] in RATES


def _with_ends(numbers: list[str], unit: str = "") -> str:
    first, *ends = (it.replace("-", "−") for it in numbers)
    if "nan" in first:
        return "undefined"
    if not ends or any("nan" in it for it in ends):
        return first + unit
    return f"{first}{unit} ({ends[0]} to {ends[1]})"
