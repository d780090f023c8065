"""Send rows down a tree."""

import numpy as np

from fairstudy.core.jit import cached_jit
from fairstudy.trees.layout import LEAF, OPTIONS, index, inlined


@inlined
def partition(cells: np.ndarray, feature: int, goes_left: np.ndarray, rows: np.ndarray) -> np.int64:
    """Move the rows that go left to the front, without a branch, and count them."""
    left = index(0)
    for position in range(index(len(rows))):
        row = rows[position]
        rows[position] = rows[left]
        rows[left] = row
        left += index(goes_left[cells[row, feature]])
    return np.int64(left)


@inlined
def _mark(goes_left: np.ndarray, column: np.void, left: np.ndarray, mark: bool) -> None:
    if column["ordered"]:  # the lower bins that the node never saw go left too
        goes_left[column["first"] : left[-1]].fill(mark)
    for bin_ in left:
        goes_left[bin_] = mark


@cached_jit(nogil=True, **OPTIONS)
def route(
    nodes: np.ndarray,
    members: np.ndarray,
    columns: np.ndarray,
    bins: np.ndarray,
    rows: np.ndarray,
    spans: np.ndarray,
    goes_left: np.ndarray,
    reached: np.ndarray,
) -> None:
    """Give each row of `bins` its leaf's place among the nodes, in a tree that was grown in full.

    `spans` has each node's part of `rows`, and starts empty but for the root's.
    """
    for place, node in enumerate(nodes):
        start, stop = spans[place, 0], spans[place, 1]
        if node["column"] == LEAF:
            for row in rows[start:stop]:
                reached[row] = place
        elif start < stop:
            column, left = columns[node["column"]], members[node["first"] : node["stop"]]
            _mark(goes_left, column, left, True)
            middle = start + partition(bins, column["feature"], goes_left, rows[start:stop])
            _mark(goes_left, column, left, False)
            spans[node["left"], 0], spans[node["left"], 1] = start, middle
            spans[node["left"] + 1, 0], spans[node["left"] + 1, 1] = middle, stop
