"""A family is the tests that answer one question. Its intervals must hold all at once."""

from collections.abc import Iterable

import numpy as np
from scipy.special import ndtr

from fairstudy.core.streams import stream
from fairstudy.metrics.catalogue import ALPHA
from fairstudy.study.evidence import Evidence

_DRAWS = 4_000
_AT_ONCE = 500  # tests, to bound the memory
_OWN_SHARE = 0.15  # of each test's variance: few replicates overstate correlations


def independent_tests(members: Iterable[tuple[Evidence, np.ndarray]]) -> float:
    """How many tests Bonferroni's correction must allow for, given how these move together.

    It is found from the 95th percentile of the largest of their normal statistics (max-t).
    """
    rows = []
    for evidence, quantity in members:
        halves, buckets, _ = evidence.departures(quantity.reshape(-1, quantity.shape[-1]))
        rows.append(np.hstack([halves, buckets]))
    if not rows:
        return 1
    moves = np.vstack(rows)
    moves = moves[np.linalg.norm(moves, axis=1) > 0]  # the others are undefined or cannot vary
    moves /= np.linalg.norm(moves, axis=1, keepdims=True)
    # A test that is asked twice, or with the other sign, counts once.
    moves *= np.sign(moves.sum(axis=1, keepdims=True))
    moves = np.unique(moves.round(9), axis=0)
    if len(moves) < 2:
        return 1

    rng = np.random.default_rng(stream("families"))
    common = rng.standard_normal((moves.shape[1], _DRAWS), np.float32)
    largest = np.zeros(_DRAWS)
    for first in range(0, len(moves), _AT_ONCE):
        shared = moves[first : first + _AT_ONCE] @ common
        own = rng.standard_normal(shared.shape, np.float32)
        drawn = np.sqrt(1 - _OWN_SHARE) * shared + np.sqrt(_OWN_SHARE) * own
        largest = np.maximum(largest, abs(drawn).max(axis=0))
    level = 2 * ndtr(-np.quantile(largest, 1 - ALPHA))
    # A product of matrices differs in its last digits with the number of threads.
    return round(float(np.clip(ALPHA / level, 1, len(moves))), 4)
