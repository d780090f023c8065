"""Means and quantiles of amounts, with intervals that allow for weights, persons and skew."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

from fairstudy.metrics.intervals import Band, Ends, wilson
from fairstudy.metrics.rates import divide

_LEAST_FREEDOM = 0.5  # with less, as when one weight dwarfs the others, there is no interval


class Means(NamedTuple):
    """Each field has an entry for each of some sets of rows."""

    mean: np.ndarray
    deviation: np.ndarray  # the rows' standard deviation
    variance: np.ndarray  # of the mean
    third: np.ndarray  # the mean's third central moment
    size: np.ndarray  # the equally weighted people that the set is worth (Kish)

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        member_of: np.ndarray,
        sets: int,
        weight: np.ndarray,
        person: np.ndarray | None,
    ) -> "Means":
        """A person's rows in one set are one observation."""
        total = np.bincount(member_of, weight, sets)
        mean = divide(np.bincount(member_of, weight * values, sets), total)
        departure = values - mean[member_of]
        pull = weight * departure
        spread = divide(np.bincount(member_of, pull * departure, sets), total)
        if person is not None:
            observation, pairs = pd.factorize(person.astype(np.int64) * sets + member_of)
            pull, weight = (np.bincount(observation, it) for it in (pull, weight))
            member_of = pairs % sets
        size = divide(total**2, np.bincount(member_of, weight * weight, sets))
        unbias = size / np.where(size > 1, size - 1, np.nan)
        squares = pull * pull
        variance = divide(np.bincount(member_of, squares, sets), total**2) * unbias
        third = divide(np.bincount(member_of, squares * pull, sets), total**3) * unbias**2
        return cls(mean, np.sqrt(spread * unbias), variance, third, size)

    def at(self, index: object) -> "Means":
        return Means(*(it[index] for it in self))  # type: ignore[call-overload]

    def band(self) -> Band:
        return skewed(self.mean, self.variance, self.third, self.size - 1)


def skewed(value: np.ndarray, variance: np.ndarray, third: np.ndarray, freedom: np.ndarray) -> Band:
    """Student's interval, lengthened toward the long tail by Johnson's correction for skew."""

    def band(z: np.ndarray | float) -> Ends:
        t = -stdtrit(np.where(freedom >= _LEAST_FREEDOM, freedom, np.nan), ndtr(-np.asarray(z)))
        reach = t * np.sqrt(variance)
        shift = np.nan_to_num(divide(third, variance)) * (2 * t**2 + 1) / 6
        return value, value - reach + np.minimum(shift, 0), value + reach + np.maximum(shift, 0)

    return band


def standardised(difference: Band, values: np.ndarray, everybody: Means) -> Band:
    """A difference over the standard deviation of everybody's `values`, which is uncertain too."""
    scale = np.where(everybody.deviation > 0, everybody.deviation, np.nan)
    kurtosis = np.mean(np.square(np.square((values - everybody.mean) / scale)))
    relative_error = np.sqrt(np.maximum(kurtosis - 1, 0) / (4 * everybody.size))

    def band(z: np.ndarray | float) -> Ends:
        value, low, high = (it / scale for it in difference(z))
        more = value * z * relative_error
        return value, value - np.hypot(value - low, more), value + np.hypot(high - value, more)

    return band


def quantiles(values: np.ndarray, weight: np.ndarray | None, shares: Sequence[float]) -> np.ndarray:
    """The value under which each share of the weight lies; midway, if it falls between two."""
    order = np.argsort(values)
    return Ordered.of(values[order], None if weight is None else weight[order]).at(np.array(shares))


class Ordered(NamedTuple):
    """Values in rising order, with the share of all weight up to each."""

    values: np.ndarray
    reached: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, weight: np.ndarray | None) -> "Ordered":
        running = np.arange(1, len(values) + 1) if weight is None else np.cumsum(weight)
        return cls(values, running / running[-1])

    def rank(self, shares: np.ndarray) -> np.ndarray:
        return np.minimum(np.searchsorted(self.reached, shares), len(self.values) - 1)

    def at(self, shares: np.ndarray) -> np.ndarray:
        below, above = (self.values[self.rank(shares + it)] for it in (-1e-12, 1e-12))
        return (below + above) / 2

    def ends(self, share: float, size: float, z: np.ndarray, fewest: int) -> np.ndarray:
        """A quantile's interval from ranks (Woodruff's), whatever the distribution.

        An end is unbounded if it would be the value of one of the `fewest` at either extreme.
        """
        _, low, high = wilson(np.array(share), np.array(size))(z)
        reach = z * np.sqrt(share * (1 - share) / size)
        shares = np.stack([np.minimum(low, share - reach), np.maximum(high, share + reach)])
        margin = (fewest - 0.5) / size
        found = self.values[self.rank(shares)]
        return np.select([shares < margin, shares > 1 - margin], [-np.inf, np.inf], found)
