"""Intervals for how two models differ on the same people."""

import numpy as np

from fairstudy.metrics.intervals import Band, Ends
from fairstudy.metrics.rates import divide


def change_in_rate(gained: np.ndarray, lost: np.ndarray, size: np.ndarray) -> Band:
    """From the shares that only the second, or only the first, counts (Bonett and Price)."""
    up, down = ((share * size + 1) / (size + 2) for share in (gained, lost))
    error = np.sqrt((up + down - (up - down) ** 2) / (size + 2))
    return _around(gained - lost, up - down, error)


def change_in_ratio(
    own: np.ndarray, size: np.ndarray, other: np.ndarray, others: np.ndarray
) -> Band:
    """The change in a group's selection rate over another's, by the delta method.

    `own` and `other` are the groups' shares, shaped (..., first decision, second decision).
    """

    def rates(shares: np.ndarray) -> np.ndarray:
        return np.stack([shares[..., 1, :].sum(axis=-1), shares[..., 1].sum(axis=-1)])

    def smoothed(shares: np.ndarray, people: np.ndarray) -> np.ndarray:
        people = people[..., None, None]
        return (shares * people + 0.5) / (people + 2)

    sides = (smoothed(own, size), size), (smoothed(other, others), others)
    ratios, variance = rates(sides[0][0]) / rates(sides[1][0]), np.zeros(np.shape(size))
    for shares, people in sides:
        first, second = (ratios / rates(shares))[..., None, None]
        pull = second * np.array([0, 1]) - first * np.array([[0], [1]])
        mean = (shares * pull).sum(axis=(-2, -1))
        variance += divide((shares * pull**2).sum(axis=(-2, -1)) - mean**2, people)
    before, after = divide(rates(own), rates(other))
    return _around(after - before, after - before, np.sqrt(variance))


def _around(value: np.ndarray, centre: np.ndarray, error: np.ndarray) -> Band:
    def band(z: np.ndarray | float) -> Ends:
        return value, np.minimum(centre - z * error, value), np.maximum(centre + z * error, value)

    return band
