"""Exact nearest neighbours, faster where many columns are one-hot.

Rows that agree on all two-valued columns share a *pattern*. The distance between two patterns is
a floor for that between their rows, so most patterns can be passed over whole.
"""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors

from fairstudy.core.jit import cached_jit
from fairstudy.mitigation.base import patterns

_PAIRS = 4_000_000  # of patterns, whose distances are held at once


class PatternNeighbours(NearestNeighbors):
    """For imbalanced-learn, which asks only for indices."""

    def fit(self, X: Any, y: None = None) -> Self:
        X = _dense(X)
        self.marks_ = ((X == 0) | (X.max(axis=0) == X)).all(axis=0)
        self.rows_ = X
        return super().fit(X)

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        if X is None or return_distance or 2 * self.marks_.sum() < len(self.marks_):
            return super().kneighbors(X if X is None else _dense(X), n_neighbors, return_distance)
        order, starts, known, amounts = self._by_pattern(self.rows_)
        asked, asked_starts, wanted, asked_amounts = self._by_pattern(_dense(X))
        found = np.empty((len(asked), n_neighbors or self.n_neighbors), np.int64)
        step = _PAIRS // len(known) + 1
        for first in range(0, len(wanted), step):
            floors = euclidean_distances(wanted[first : first + step], known, squared=True)
            _search(floors, asked_starts[first:], asked_amounts, starts, amounts, found)
        return order[found][asked.argsort()]

    def _by_pattern(self, X: np.ndarray) -> tuple[np.ndarray, ...]:
        """The rows' order, where each pattern starts in it, the patterns, and the other columns."""
        codes, values = patterns(X[:, self.marks_])
        order = np.argsort(codes, kind="stable")
        amounts = np.ascontiguousarray(X[order][:, ~self.marks_], float)
        return order, np.r_[0, np.bincount(codes).cumsum()], values.astype(float), amounts


def _dense(X: Any) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


@cached_jit()
def _search(
    floors: np.ndarray,
    asked_starts: np.ndarray,
    asked: np.ndarray,
    starts: np.ndarray,
    amounts: np.ndarray,
    found: np.ndarray,
) -> None:
    best = np.empty(found.shape[1])
    for place, floor in enumerate(floors):
        nearest = floor.argmin()
        for query in range(asked_starts[place], asked_starts[place + 1]):
            best[:] = np.inf
            for turn in range(-1, len(floor)):  # the nearest pattern first, for a tight limit
                pattern = nearest if turn < 0 else turn
                if floor[pattern] >= best[-1] or turn == nearest:
                    continue
                for row in range(starts[pattern], starts[pattern + 1]):
                    distance, rank = floor[pattern], len(best) - 1
                    for column in range(amounts.shape[1]):
                        distance += (amounts[row, column] - asked[query, column]) ** 2
                    if distance >= best[rank]:
                        continue
                    while rank and best[rank - 1] > distance:
                        best[rank], found[query, rank] = best[rank - 1], found[query, rank - 1]
                        rank -= 1
                    best[rank], found[query, rank] = distance, row
