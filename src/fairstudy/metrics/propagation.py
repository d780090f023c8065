"""An interval for any function of two groups' confusion counts, from those of their rates."""

from collections.abc import Callable, Sequence

import numpy as np

from fairstudy.metrics.intervals import Band, Ends
from fairstudy.metrics.registry import Metric

# Independent proportions that, with a group's size, fix all that a metric may read of it.
FREE_RATES = {"decisions": ("selection_rate",), "labels": ("base_rate", "tpr", "fpr")}
_SMALL_STEP = 1e-4


def propagated(
    metric: Metric, value: np.ndarray, sizes: Sequence[np.ndarray], bands: Sequence[Band]
) -> Band:
    """Each rate goes to the ends of its interval in turn, and the moves add in squares (MOVER).

    `sizes` are the group's and the reference's, and `bands` are their `FREE_RATES` in that order.
    A ratio moves on the log scale. For a difference of rates this is Newcombe's interval.
    """

    def deviation(rates: np.ndarray) -> np.ndarray:
        sides = zip(sizes, np.split(rates, 2), strict=True)
        return metric.deviation(metric.compute(np.stack([_table(*it) for it in sides], axis=-3)))

    def band(z: np.ndarray | float) -> Ends:
        rates, *ends = np.stack([np.broadcast_arrays(*it(z)) for it in bands], axis=1)
        centre = deviation(rates)
        moves = np.array([_moves(deviation, rates, ends, at) for at in range(len(rates))])
        below = np.linalg.norm(moves.min(axis=1).clip(max=0), axis=0)
        above = np.linalg.norm(moves.max(axis=1).clip(min=0), axis=0)
        low, high = centre - below, centre + above
        if metric.kind == "ratio":
            return value, np.exp(low), np.exp(high)
        return (value, 1 - high, 1 - low) if metric.kind == "score" else (value, low, high)

    return band


def _moves(
    function: Callable[[np.ndarray], np.ndarray], rates: np.ndarray, ends: list[np.ndarray], at: int
) -> list[np.ndarray]:
    """To each end, and along the slope: an absolute gap may pass through zero on the way."""
    moves, centre = [], function(rates)
    for end in ends:
        for share in 1, _SMALL_STEP:
            moved = rates.copy()
            moved[at] += share * (end[at] - rates[at])
            moves.append((function(moved) - centre) / share)
    return moves


def _table(size: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Counts shaped (..., truth, decision). A selection rate alone is the same for both truths."""
    base, tpr, fpr = rates if len(rates) > 1 else (np.zeros_like(rates[0]), rates[0], rates[0])
    people, selected = np.stack([1 - base, base], axis=-1), np.stack([fpr, tpr], axis=-1)
    shares = people[..., None] * np.stack([1 - selected, selected], axis=-1)
    return size[..., None, None] * shares
