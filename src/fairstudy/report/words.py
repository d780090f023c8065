"""Names and turns of phrase that figures, tables and sentences share."""

from collections.abc import Iterable

from fairstudy.metrics.catalogue import METRICS

SUBJECT = ["dataset", "attribute", "group", "reference"]  # the columns that name a comparison
FACTOR_NAMES = {
    "encoding": "Encoding",
    "sampler": "Sampler",
    "learner": "Learner",
    "sensitive_attribute": "Sensitive attribute",
    "interactions": "Interactions",
}
MARK_MEANS = "† needs the attribute to decide"


def joined(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def spoken(group: str) -> str:
    """A group's name in a sentence, where a bare code would read as a count."""
    return group if any(map(str.isalpha, group)) else f"group {group}"


def size_of(metric: str) -> str:
    """How a gap's distance from the ideal is written on an axis."""
    label = METRICS[metric].label
    return {"ratio": f"|log {label}|", "difference": f"|{label}|"}.get(METRICS[metric].kind, label)


def marked(method: str, needs_attribute: bool) -> str:
    return f"{method} †" if needs_attribute else method
