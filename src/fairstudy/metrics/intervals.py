"""Intervals and tests for proportions that hold up for small groups and zero counts.

Everything works on arrays. A *band* is a function from a normal quantile z to (value, low, high),
so that one definition gives an interval at any level and, by inversion, a test. Given several
quantiles along a first axis, it returns the ends for each.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import gammaln, ndtr, stdtrit
from scipy.stats import hypergeom

from fairstudy.metrics.rates import divide

Ends = tuple[np.ndarray, np.ndarray, np.ndarray]
Band = Callable[[np.ndarray | float], Ends]
_EXACT_BELOW = 400  # above this variance of a table's cell, the normal tail is as good


def wilson(share: np.ndarray, size: np.ndarray) -> Band:
    def band(z: np.ndarray | float) -> Ends:
        pull = divide(np.asarray(z) ** 2, size)
        reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        low, high = ((share + pull / 2 + way * reach) / (1 + pull) for way in (-1, 1))
        return share, np.where(share == 0, 0, low), np.where(share == 1, 1, high)

    return band


def student(mean: np.ndarray, error: np.ndarray, freedom: np.ndarray) -> Band:
    def band(z: np.ndarray | float) -> Ends:
        reach = -stdtrit(freedom, ndtr(-np.asarray(z))) * error
        return mean, mean - reach, mean + reach

    return band


def combined(*terms: tuple[float, Band]) -> Band:
    """A weighted sum of independent estimates, each keeping its asymmetry (Newcombe; MOVER)."""

    def band(z: np.ndarray | float) -> Ends:
        ends = np.array(
            [weight * np.array(np.broadcast_arrays(*term(z))) for weight, term in terms]
        )
        value, sides = ends[:, 0], np.sort(ends[:, 1:], axis=1)
        with np.errstate(invalid="ignore"):
            below, above = (np.sqrt(((value - sides[:, end]) ** 2).sum(axis=0)) for end in (0, 1))
            return value.sum(axis=0), value.sum(axis=0) - below, value.sum(axis=0) + above

    return band


def quotient(above: Band, below: Band) -> Band:
    """The ratio of two independent positive estimates (Donner and Zou's MOVER)."""

    def band(z: np.ndarray | float) -> Ends:
        (a, a_low, a_high), (b, b_low, b_high) = above(z), below(z)
        a_low, b_low = np.maximum(a_low, 0), np.maximum(b_low, 0)

        def lower(
            top: np.ndarray, least: np.ndarray, base: np.ndarray, most: np.ndarray
        ) -> np.ndarray:
            spread = least * (2 * top - least)
            root = np.sqrt(np.maximum((top * base) ** 2 - spread * most * (2 * base - most), 0))
            return np.where(spread == 0, 0, spread / (top * base + root))

        with np.errstate(divide="ignore", invalid="ignore"):
            return divide(a, b), lower(a, a_low, b, b_high), 1 / lower(b, b_low, a, a_high)

    return band


def _search(
    too_low: Callable[[np.ndarray], np.ndarray], shape: tuple[int, ...], low: float, high: float
) -> np.ndarray:
    """Where `too_low` turns false, to 35 bits. For few roots, many points a round are faster."""
    bits = 5 if np.prod(shape) < 100 else 1
    points = np.expand_dims(np.arange(1, 2**bits), tuple(range(1, len(shape) + 1)))
    start, step = np.full(shape, low), high - low
    for _ in range(35 // bits):
        step /= 2**bits
        start += step * too_low(start + step * points).sum(axis=0)
    return start + step / 2


def score_ratio(p1: np.ndarray, n1: np.ndarray, p2: np.ndarray, n2: np.ndarray) -> Band:
    """Miettinen and Nurminen's score interval for p1 / p2."""

    def statistic(ratio: np.ndarray) -> np.ndarray:
        b, c = n1 * ratio + p1 * n1 + n2 + p2 * n2 * ratio, p1 * n1 + p2 * n2
        q2 = 2 * c / (b + np.sqrt(np.maximum(b**2 - 4 * (n1 + n2) * ratio * c, 0)))
        q1 = ratio * q2
        variance = q1 * (1 - q1) / n1 + ratio**2 * q2 * (1 - q2) / n2
        excess = p1 - ratio * p2  # with everybody selected, it and the variance vanish together
        return np.where(excess == 0, 0, excess / np.sqrt(abs(variance) / (1 - 1 / (n1 + n2))))

    def band(z: np.ndarray | float) -> Ends:
        z = np.broadcast_arrays(z, p1)[0]
        target = np.stack([z, -z])
        with np.errstate(divide="ignore", invalid="ignore"):
            low, high = np.exp(
                _search(lambda log: statistic(np.exp(log)) > target, target.shape, -25.0, 25.0)
            )
        return divide(p1, p2), np.where(p1 == 0, 0, low), np.where(p2 == 0, np.inf, high)

    return band


def inverted_test(band: Band, null: float) -> np.ndarray:
    """The two-sided p-value: the level at which the interval just reaches `null`."""

    def excludes(z: np.ndarray) -> np.ndarray:
        _, low, high = band(z)
        return (low > null) | (high < null)

    return 2 * ndtr(-_search(excludes, np.shape(band(1.0)[0]), 0.0, 12.0))


def equal_proportions(
    p1: np.ndarray, n1: np.ndarray, p2: np.ndarray, n2: np.ndarray, whole: bool
) -> np.ndarray:
    """Fisher's exact test on `whole` counts, else the score test."""
    with np.errstate(divide="ignore", invalid="ignore"):
        size, hits = n1 + n2, p1 * n1 + p2 * n2
        variance = n1 * n2 * hits * (size - hits) / (size**2 * (size - 1))
        z = np.where(p1 == p2, 0, abs(p1 * n1 - n1 * hits / size) / np.sqrt(variance))
    p_value, exact = 2 * ndtr(-z), whole & (variance < _EXACT_BELOW)
    if exact.any():
        table = (np.rint(value[exact]).astype(int) for value in (p1 * n1, size, hits, n1))
        p_value[exact] = _fisher(*table)
    return p_value


def _fisher(x: np.ndarray, size: np.ndarray, hits: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """The chance of all counts that are no likelier than `x` hits among those `drawn`."""
    is_high = x * size > drawn * hits  # then count the misses, so that x is in the lower tail
    x, hits = np.where(is_high, drawn - x, x), np.where(is_high, size - hits, hits)

    def log_chance(count: np.ndarray) -> np.ndarray:  # up to a constant
        table = count, hits - count, drawn - count, size - hits - drawn + count
        return -gammaln(np.array(table) + 1).sum(axis=0)

    # Halve the range between the mode and the first impossible count.
    likelier = np.maximum((drawn + 1) * (hits + 1) // (size + 2), x)
    as_rare, limit = np.minimum(drawn, hits) + 1, log_chance(x) + 1e-7
    while (as_rare - likelier > 1).any():
        middle = (likelier + as_rare) // 2
        is_rare = (log_chance(middle) <= limit) & (middle > likelier)
        likelier, as_rare = np.where(is_rare, likelier, middle), np.where(is_rare, middle, as_rare)
    tails = hypergeom.cdf(x, size, hits, drawn) + hypergeom.sf(as_rare - 1, size, hits, drawn)
    return np.where(log_chance(likelier) <= limit, 1, np.minimum(tails, 1))


def stratified(
    p1: np.ndarray, n1: np.ndarray, p2: np.ndarray, n2: np.ndarray
) -> tuple[Band, np.ndarray]:
    """p2 − p1 within the strata on the last axis (Mantel and Haenszel), and its test."""
    weight = np.nan_to_num(divide(n1 * n2, n1 + n2))
    p1, p2, total = np.nan_to_num(p1), np.nan_to_num(p2), weight.sum(axis=-1)
    excess = (weight * (p2 - p1)).sum(axis=-1)

    def variance(share: np.ndarray, size: np.ndarray) -> np.ndarray:
        smooth = (share * size + 1) / (size + 2)  # so that a zero count still has width
        return np.nan_to_num(divide(weight**2 * smooth * (1 - smooth), size))

    error = divide(np.sqrt((variance(p1, n1) + variance(p2, n2)).sum(axis=-1)), total)
    pooled = np.nan_to_num(divide(p1 * n1 + p2 * n2, n1 + n2))
    freedom = np.maximum(n1 + n2 - 1, (n1 + n2) / 2)  # an effective size can be under 1
    spread = np.nan_to_num(divide(n1 * n2 * pooled * (1 - pooled), freedom)).sum(axis=-1)
    z = np.nan_to_num(divide(np.maximum(abs(excess) - 0.5, 0), np.sqrt(spread)))
    return student(divide(excess, total), error, np.array(np.inf)), 2 * ndtr(-z)
