"""Poisson bootstrap counts for a forest's trees."""

import math

import numpy as np

from fairstudy.core.jit import cached_jit

_TABULATED = 64  # larger means are rare, and go to numpy's sampler, which is ten times slower
_GUIDE_BITS = 10


def _tables() -> tuple[np.ndarray, np.ndarray]:
    """Per mean: the cumulative distribution in 32 bits, and where to start searching it."""
    outcomes = np.arange(3 * _TABULATED)
    means = np.arange(1, _TABULATED + 1)[:, None]
    log_factorials = np.array([math.lgamma(outcome + 1) for outcome in outcomes])
    mass = np.exp(outcomes * np.log(means) - means - log_factorials)
    cumulative = np.rint(mass.cumsum(axis=1) * 2.0**32).astype(np.int64)
    slices = np.arange(2**_GUIDE_BITS) << (32 - _GUIDE_BITS)
    guide = np.array([np.searchsorted(row, slices, side="right") for row in cumulative], np.uint8)
    return cumulative, guide


_CUMULATIVE, _GUIDE = _tables()


@cached_jit(nogil=True)
def _invert(
    means: np.ndarray,
    uniform: np.ndarray,
    cumulative: np.ndarray,
    guide: np.ndarray,
    counts: np.ndarray,
) -> None:
    for row in range(len(means)):
        table = np.uint64(min(means[row], _TABULATED) - 1)
        count = np.uint64(guide[table, np.uint64(uniform[row] >> (32 - _GUIDE_BITS))])
        while uniform[row] >= cumulative[table, count]:
            count += np.uint64(1)
        counts[row] = count


def poisson(means: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw one Poisson count for each of the positive whole numbers in `means`."""
    counts = np.empty(len(means))
    uniform = rng.bit_generator.random_raw((len(means) + 1) // 2).view(np.uint32)
    _invert(means, uniform, _CUMULATIVE, _GUIDE, counts)
    large = np.flatnonzero(means > _TABULATED)
    if len(large):
        counts[large] = rng.poisson(means[large])
    return counts
