"""Bounds on fairness metrics, as users write them: `di>=0.8`, `spd<=0.1`."""

import re
from collections.abc import Iterable, Sequence

from fairstudy.core.errors import require_known
from fairstudy.metrics.catalogue import FOUR_FIFTHS, METRICS

RATIOS = [name for name, metric in METRICS.items() if metric.kind == "ratio"]
DIFFERENCES = [n for n, it in METRICS.items() if it.rates and it.kind in ("difference", "index")]
TOLERANCE = 0.1  # for a difference; a convention, like the 80% rule for ratios
_BOUND = re.compile(r"\s*(\w+)\s*(?:[<>=:≤≥]=?\s*(\d*\.?\d+))?\s*")


def read_bounds(
    texts: Iterable[str], ratios: Sequence[str] = RATIOS, differences: Sequence[str] = DIFFERENCES
) -> dict[str, tuple[float, float]]:
    """The range that passes all of a metric's bounds. It treats a group and its reference alike."""
    bounds: dict[str, tuple[float, float]] = {}
    for text in texts:
        if not (match := _BOUND.fullmatch(text)):
            raise ValueError(
                f"cannot read the bound {text!r}; write a metric, < or >, and a number"
            )
        metric, limit = match[1].lower(), float(match[2]) if match[2] else None
        require_known("metric", [metric], [*ratios, *differences])
        if limit is not None and not (0 < limit != 1 if metric in ratios else limit < 1):
            raise ValueError(f"nothing or everything would pass the bound {text!r}")
        if metric in ratios:
            limit = limit or FOUR_FIFTHS[0]
            least, most = min(limit, 1 / limit), max(limit, 1 / limit)
        else:
            limit = TOLERANCE if limit is None else limit
            least, most = -limit, limit
        earlier = bounds.get(metric, (least, most))
        bounds[metric] = max(least, earlier[0]), min(most, earlier[1])
    return bounds
