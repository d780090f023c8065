"""Bounds on metrics, as users write them (`di>=0.8`, `spd<=0.1`), and the verdict on one."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from fairstudy.core.errors import require_known
from fairstudy.metrics.catalogue import FOUR_FIFTHS, METRICS
from fairstudy.metrics.registry import Kind

PASS, BREACH, INCONCLUSIVE = "pass", "breach", "inconclusive"
GRAVEST_FIRST = [BREACH, INCONCLUSIVE, PASS]
TOLERANCE = 0.1  # for a difference; a convention, like the 80% rule for ratios
_BOUND = re.compile(r"\s*(\w+)\s*(?:[<>=:≤≥]=?\s*(\d*\.?\d+))?\s*")


def verdict(
    low: np.ndarray, high: np.ndarray, least: float, most: float | np.ndarray
) -> np.ndarray:
    """An interval passes if it is inside the bound, and breaches if it is wholly outside.

    Any other is inconclusive, as is one that is undefined.
    """
    outside = (high < least) | (low > most)
    inside = (low >= least) & (high <= most)
    return np.select([outside, inside], [BREACH, PASS], INCONCLUSIVE)


def gravest(verdicts: Iterable[str]) -> str:
    """Nothing passes for lack of evidence, so no verdict at all is inconclusive."""
    return min(verdicts, key=GRAVEST_FIRST.index, default=INCONCLUSIVE)


def bounded_metrics() -> dict[str, Kind]:
    """The kind of each registered metric that can have a bound."""
    return {name: metric.kind for name, metric in METRICS.items() if metric.can_be_bounded}


def read_bounds(
    texts: Iterable[str], kinds: Mapping[str, Kind] | None = None
) -> dict[str, tuple[float, float]]:
    """The range that passes all of a metric's bounds. It treats a group and its reference alike."""
    kinds = kinds or bounded_metrics()
    bounds: dict[str, tuple[float, float]] = {}
    for text in texts:
        if not (match := _BOUND.fullmatch(text)):
            raise ValueError(
                f"cannot read the bound {text!r}; write a metric, < or >, and a number, as in "
                "di>=0.8"
            )
        metric, limit = match[1].lower(), float(match[2]) if match[2] else None
        require_known("metric", [metric], kinds)
        is_ratio = kinds[metric] == "ratio"
        is_own = metric in METRICS and METRICS[metric].source  # its scale is not known
        if limit is not None and not (0 < limit != 1 if is_ratio else is_own or limit < 1):
            raise ValueError(f"nothing or everything would pass the bound {text!r}")
        if is_ratio:
            limit = limit or FOUR_FIFTHS[0]
            least, most = min(limit, 1 / limit), max(limit, 1 / limit)
        else:
            limit = TOLERANCE if limit is None else limit
            least, most = -limit, limit
        earlier = bounds.get(metric, (least, most))
        bounds[metric] = max(least, earlier[0]), min(most, earlier[1])
    return bounds
