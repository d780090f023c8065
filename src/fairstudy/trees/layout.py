"""The arrays that the compiled tree code works on.

Every category of every feature has a *bin*, and a row's entry for a feature is the *cell*
``2 * bin + label``. A node's histogram, the weight in each cell, is all that the search needs.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

# Variants of a tree, as bits: one may split on the sensitive columns and one may not.
KEPT, REMOVED, BOTH = 1, 2, 3
LEAF = NO_PARENT = -1

NODE = np.dtype(
    [
        ("column", "i4"),  # LEAF, or the encoded column that is split
        ("left", "i4"),  # the right child is the next node
        ("first", "i8"),  # members[first:stop] are the bins that go left
        ("stop", "i8"),
        ("weight0", "f8"),
        ("weight1", "f8"),
        ("gain", "f8"),
    ]
)
COLUMN = np.dtype([(name, "u4") for name in ("feature", "first", "stop", "sensitive", "ordered")])
_PENDING = np.dtype(
    [(name, "i8") for name in ("node", "start", "stop", "q_start", "q_stop", "depth", "variants")]
    + [
        ("slot", "i8"),  # of its histogram
        ("probe_of", "i8"),  # NO_PARENT, or the node whose merging is all that this can change
        ("seed", "u8"),
    ]
)
SPARSE = 8  # going through a node's rows beats going through the bins, if this many times fewer

# Nothing compiled here allocates, so it can do without numba's reference counts.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
# Python never calls the inner functions, so they need no wrappers to be compiled.
_INNER: dict[str, Any] = OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
kernel = njit(**_INNER)
inlined = njit(forceinline=True, **_INNER)  # for those whose many arrays are slow to pass
index: Any = np.uint64  # unsigned, so that numba adds no test for negative indices


class Rules(NamedTuple):
    """How to grow. `draws` are the columns a node looks at, per variant; 0 means all."""

    max_depth: int
    by_rate: bool
    draws_kept: int
    draws_removed: int
    variants: int
    in_full: bool  # False grows only what can change a query row's score
    merge_leaves: bool
    hard_votes: bool


class Fairness(NamedTuple):
    """Splits lose `penalty` times their Gini gain on the rows' groups."""

    penalty: float
    group: np.ndarray
    weights: np.ndarray  # room for each bin's weight by group, then the node's and the left side's


class Workspace(NamedTuple):
    """The arrays that `grow` writes, reusable from tree to tree. The root is `nodes[0]`."""

    nodes: np.ndarray
    members: np.ndarray
    rows: np.ndarray
    pending: np.ndarray
    histograms: np.ndarray
    goes_left: np.ndarray
    orders: np.ndarray  # each column's bins, as the search last ordered them
    keys: np.ndarray
    drawn: np.ndarray
    taken: np.ndarray
    buckets: np.ndarray
    promising: np.ndarray
    parents: np.ndarray  # of each node
    mixed: np.ndarray  # the variants in which a node cannot be merged into a leaf
    votes: np.ndarray  # of each node
    reached: np.ndarray  # each query row's leaf, in either variant


def workspace(n_rows: int, columns: np.ndarray, n_bins: int, max_depth: int) -> Workspace:
    """Make room for both variants of the largest possible tree. Unused pages cost no memory."""
    widest = int((columns["stop"] - columns["first"]).max(initial=1))
    slots, n_nodes = n_rows.bit_length() + 3, 4 * n_rows + 2
    return Workspace(
        nodes=np.zeros(n_nodes, NODE),
        members=np.zeros(2 * n_rows * min(widest, max_depth) + 1, np.uint32),
        rows=np.zeros(n_rows + 1, np.uint32),
        pending=np.zeros(min(max_depth, n_rows) + 3, _PENDING),
        histograms=np.zeros((slots, 2 * n_bins)),
        goes_left=np.zeros(2 * n_bins, np.bool_),
        orders=np.zeros((len(columns), 2 * widest + 1), np.uint32),
        keys=np.zeros(2 * widest + 1),
        drawn=np.zeros((2, len(columns) + 1), np.uint32),
        taken=np.zeros(len(columns), np.bool_),
        buckets=np.zeros(widest + 2, np.uint32),
        promising=np.zeros(len(columns), np.uint32),
        parents=np.zeros(n_nodes, np.int32),
        mixed=np.zeros(n_nodes, np.uint8),
        votes=np.zeros(n_nodes),
        reached=np.zeros((n_rows, 2), np.uint32),
    )
