"""Poisson bootstrap counts for a forest's trees."""

import math
from collections.abc import Iterator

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
    rows: np.ndarray,
    uniform: np.ndarray,
    cumulative: np.ndarray,
    guide: np.ndarray,
    counts: np.ndarray,
) -> bool:
    """Turn each uniform number into its row's count, and say whether any is above zero."""
    total = np.uint64(0)
    for place in range(len(rows)):
        row = np.uint64(rows[place])
        table = np.uint64(min(means[row], _TABULATED) - 1)
        count = np.uint64(guide[table, np.uint64(uniform[place] >> (32 - _GUIDE_BITS))])
        while uniform[place] >= cumulative[table, count]:
            count += np.uint64(1)
        counts[row] = count
        total += count
    return bool(total > 0)


def bootstraps(means: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Poisson counts for the whole numbers in `means`, never all zero, in one reused array."""
    rows, large = (means > 0).nonzero()[0], (means > _TABULATED).nonzero()[0]
    if not len(rows):
        raise ValueError("Sample weights must not all be zero.")
    counts = np.zeros(len(means))
    while True:
        uniform = rng.bit_generator.random_raw((len(rows) + 1) // 2).view(np.uint32)
        drew_any = _invert(means, rows, uniform, _CUMULATIVE, _GUIDE, counts)
        if len(large):
            counts[large] = rng.poisson(means[large])
        if drew_any:  # only a handful of rows can all be missed
            yield counts
