"""Grow one binary classification tree on categorical data, by Spark MLlib's rules.

Every category of every feature has a *bin*, and a row's entry for a feature is the *cell*
``2 * bin + label``. A node's histogram, the weight in each cell, is all that the search needs.
Only the smaller child's histogram is counted; the larger child's is what remains.

These functions share a file because numba refreshes a cached function only when its own file
changes: a helper edited elsewhere would leave stale machine code behind.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from fairstudy.jit import cached_jit

# Variants of a tree, as bits: one may split on the sensitive columns and one may not.
KEPT, REMOVED, BOTH = 1, 2, 3
LEAF = -1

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
    + [("seed", "u8")]
)
_NEAR = 1e-11  # splits whose quick scores are this close are compared by Spark's own arithmetic
_SHORT = 14  # insertion sort is the faster one up to here
_SPARSE = 8  # going through a node's rows beats going through the bins, if this many times fewer

# Nothing compiled here allocates, so it can do without numba's reference counts.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_kernel = njit(**_OPTIONS)
_inline = njit(forceinline=True, **_OPTIONS)  # for those whose many arrays are slow to pass
_index: Any = np.uint64  # unsigned, so that numba adds no test for negative indices


class Rules(NamedTuple):
    """How to grow. `draws` are the columns a node looks at, per variant; 0 means all."""

    max_depth: int
    by_rate: bool
    draws_kept: int
    draws_removed: int
    variants: int
    in_full: bool  # False stops where no query row arrives, which changes no query's score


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
    order: np.ndarray
    keys: np.ndarray
    drawn: np.ndarray
    taken: np.ndarray
    buckets: np.ndarray


def workspace(n_rows: int, columns: np.ndarray, n_bins: int, max_depth: int) -> Workspace:
    """Make room for both variants of the largest possible tree. Unused pages cost no memory."""
    widest = int((columns["stop"] - columns["first"]).max(initial=1))
    slots = n_rows.bit_length() + 3
    return Workspace(
        nodes=np.zeros(4 * n_rows + 2, NODE),
        members=np.zeros(2 * n_rows * min(widest, max_depth) + 1, np.uint32),
        rows=np.zeros(n_rows + 1, np.uint32),
        pending=np.zeros(slots, _PENDING),
        histograms=np.zeros((slots, 2 * n_bins)),
        goes_left=np.zeros(2 * n_bins, np.bool_),
        order=np.zeros(2 * widest + 1, np.uint32),
        keys=np.zeros(2 * widest + 1),
        drawn=np.zeros((2, len(columns) + 1), np.uint32),
        taken=np.zeros(len(columns), np.bool_),
        buckets=np.zeros(widest + 2, np.uint32),
    )


@_kernel
def _mix(state: np.uint64) -> np.uint64:
    """Scramble 64 bits (the SplitMix64 generator's step)."""
    z = state + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@_kernel
def _gini(weight0: float, weight1: float) -> float:
    share0, share1 = weight0 / (weight0 + weight1), weight1 / (weight0 + weight1)
    return 1.0 - share0 * share0 - share1 * share1


@_kernel
def _gain(left0: float, left1: float, total0: float, total1: float) -> float:
    """Gini gain in Spark's order of operations, whose rounding decides between equal splits."""
    right0, right1, total = total0 - left0, total1 - left1, total0 + total1
    return (
        _gini(total0, total1)
        - (left0 + left1) / total * _gini(left0, left1)
        - (right0 + right1) / total * _gini(right0, right1)
    )


@_kernel
def _deal(order: np.ndarray, keys: np.ndarray, starts: np.ndarray, count: int) -> None:
    """Nearly sort a long list, by dealing it into as many buckets as it has items."""
    size, top = _index(count), 1.0
    for i in range(size):
        top = max(top, keys[i])
    starts[: count + 2].fill(0)
    for i in range(size):
        order[size + i], keys[size + i] = order[i], keys[i]
        starts[_index(count * np.sqrt(keys[i] / top)) + _index(1)] += 1
    for i in range(size):
        starts[i + _index(1)] += starts[i]
    for i in range(size, size + size):
        bucket = _index(count * np.sqrt(keys[i] / top))
        order[starts[bucket]], keys[starts[bucket]] = order[i], keys[i]
        starts[bucket] += 1


@_inline
def _sort(order: np.ndarray, keys: np.ndarray, count: int) -> None:
    """Insertion sort by key, ties in bin order."""
    for i in range(1, count):
        bin_, key, j = order[_index(i)], keys[_index(i)], i
        while j:
            before = _index(j - 1)
            if keys[before] < key or (keys[before] == key and order[before] < bin_):
                break
            order[_index(j)], keys[_index(j)] = order[before], keys[before]
            j -= 1
        order[_index(j)], keys[_index(j)] = bin_, key


@_inline
def _key(histogram: np.ndarray, bin_: np.uint64, column: np.void, by_rate: bool) -> float:
    if column["ordered"]:
        return float(bin_)
    weight0, weight1 = histogram[bin_ + bin_], histogram[bin_ + bin_ + _index(1)]
    return weight1 / (weight0 + weight1) if by_rate else weight1


@_inline
def _order_categories(
    histogram: np.ndarray,
    column: np.void,
    by_rate: bool,
    room: Workspace,
    cells: np.ndarray,
    rows: np.ndarray,
) -> int:
    """Put the column's bins that the node holds into `order`, and return how many there are."""
    order, keys, seen, count = room.order, room.keys, room.goes_left, 0
    if _SPARSE * len(rows) < column["stop"] - column["first"]:
        for row in rows:
            bin_ = cells[row, column["feature"]] >> 1
            order[_index(count)] = bin_
            count += not seen[bin_]
            seen[bin_] = True
        for position in range(_index(count)):
            seen[order[position]] = False
            keys[position] = _key(histogram, _index(order[position]), column, by_rate)
    else:
        for bin_ in range(_index(column["first"]), _index(column["stop"])):
            order[_index(count)], keys[_index(count)] = bin_, _key(histogram, bin_, column, by_rate)
            count += histogram[bin_ + bin_] + histogram[bin_ + bin_ + _index(1)] > 0
    if count > 1:
        if count > _SHORT:
            _deal(order, keys, room.buckets, count)
        _sort(order, keys, count)
    return count


@_inline
def _best_split(
    histogram: np.ndarray,
    total0: float,
    total1: float,
    columns: np.ndarray,
    candidates: np.ndarray,
    by_rate: bool,
    room: Workspace,
    cells: np.ndarray,
    rows: np.ndarray,
) -> tuple[int, int, float]:
    """Return the first best split: its column, how many ordered bins go left, and its gain."""
    total, order = total0 + total1, room.order
    best, best_column, best_size, best0, best1 = -1.0, LEAF, 0, 0.0, 0.0
    for candidate in candidates:
        column = columns[candidate]
        one_hot = column["stop"] - column["first"] == 1
        if one_hot:
            cell = _index(2 * column["first"])
            held = histogram[cell] + histogram[cell + _index(1)]
            prefixes = int((held > 0) & (held < total))
            order[0] = column["first"]
        else:
            prefixes = _order_categories(histogram, column, by_rate, room, cells, rows) - 1
        left0 = left1 = 0.0
        for position in range(prefixes):
            cell = _index(2 * order[_index(position)])
            left0 += histogram[cell]
            left1 += histogram[cell + _index(1)]
            if one_hot and 2 * left1 >= total1:  # Spark sums the side with less of class 1 first
                left0, left1 = total0 - left0, total1 - left1
            left = left0 + left1
            # Gini gain is this score times a constant of the node.
            score = (left1 * total0 - left0 * total1) ** 2 / (left * (total - left))
            if score < best * (1 - _NEAR) or (left0 == best0 and left1 == best1):
                continue
            if score > best * (1 + _NEAR) or _gain(left0, left1, total0, total1) > _gain(
                best0, best1, total0, total1
            ):
                best, best_column, best_size = score, int(candidate), position + 1
                best0, best1 = left0, left1
        if (best0 == total0 and best1 == 0) or (best0 == 0 and best1 == total1):
            break  # both sides are pure: nothing can beat it
    gain = 0.0 if best_column == LEAF else _gain(best0, best1, total0, total1)
    return (best_column if gain > 0 else LEAF), best_size, gain


@_kernel
def _best_fair_split(
    histogram: np.ndarray,
    node: np.void,
    columns: np.ndarray,
    candidates: np.ndarray,
    by_rate: bool,
    room: Workspace,
    cells: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    fairness: Fairness,
) -> tuple[int, int, float]:
    """As `_best_split`, for the gain on the label less the penalty."""
    total0, total1 = node["weight0"], node["weight1"]
    total, (penalty, group, by_bin), order = total0 + total1, fairness, room.order
    whole, left_of, groups = by_bin[-2], by_bin[-1], by_bin.shape[1]
    whole.fill(0.0)
    for row in rows:
        whole[group[row]] += weights[row]
    best, best_column, best_size, best_gain = 0.0, LEAF, 0, 0.0
    for candidate in candidates:
        column = columns[candidate]
        held = _order_categories(histogram, column, by_rate, room, cells, rows)
        if held < 2:
            continue
        for position in range(held):
            by_bin[order[position]].fill(0.0)
        for row in rows:
            by_bin[cells[row, column["feature"]] >> 1, group[row]] += weights[row]
        left_of.fill(0.0)
        left0 = left1 = 0.0
        for position in range(held - 1):
            left0 += histogram[2 * order[position]]
            left1 += histogram[2 * order[position] + 1]
            left, spread = left0 + left1, 0.0
            for member in range(groups):
                left_of[member] += by_bin[order[position], member]
                spread += (left_of[member] * total - whole[member] * left) ** 2
            gain = _gain(left0, left1, total0, total1)
            score = gain - penalty * spread / (left * (total - left) * total**2)
            if score > best + _NEAR:
                best, best_column, best_size, best_gain = score, int(candidate), position + 1, gain
    return best_column, best_size, best_gain


@_inline
def _draw_columns(
    seed: np.uint64, columns: np.ndarray, rules: Rules, drawn: np.ndarray, taken: np.ndarray
) -> None:
    """Fill `drawn[0]` (kept) and `drawn[1]` (removed) from the start of one shuffle."""
    kept = removed = 0
    while kept < rules.draws_kept or removed < rules.draws_removed:
        seed = _mix(seed)
        column = ((seed >> np.uint64(32)) * np.uint64(len(columns))) >> np.uint64(32)
        if taken[column]:
            continue
        taken[column] = True
        drawn[0, _index(kept)] = drawn[1, _index(removed)] = column
        kept += 1
        removed += not columns[column]["sensitive"]
    for position in range(kept):
        taken[drawn[0, position]] = False


@_inline
def _partition(
    cells: np.ndarray, feature: int, goes_left: np.ndarray, rows: np.ndarray
) -> np.int64:
    """Move the rows that go left to the front, without a branch, and count them."""
    left = _index(0)
    for position in range(_index(len(rows))):
        row = rows[position]
        rows[position] = rows[left]
        rows[left] = row
        left += _index(goes_left[cells[row, feature]])
    return np.int64(left)


@_inline
def _count(
    histogram: np.ndarray, cells: np.ndarray, weights: np.ndarray, rows: np.ndarray, sign: float
) -> None:
    """Add the rows to the histogram, or with a negative sign take them out."""
    for row in rows:
        weight = sign * weights[row]
        for feature in range(cells.shape[1]):
            histogram[cells[row, feature]] += weight


@_kernel
def _is_sparse(histogram: np.ndarray, cells: np.ndarray, rows: np.ndarray) -> bool:
    return _SPARSE * len(rows) * cells.shape[1] < len(histogram)


@_inline
def _clear(histogram: np.ndarray, cells: np.ndarray, rows: np.ndarray) -> None:
    """Empty the histogram of these rows. One that is not in use is always empty."""
    if _is_sparse(histogram, cells, rows):
        for row in rows:
            for feature in range(cells.shape[1]):
                histogram[cells[row, feature]] = 0.0
    else:
        for cell in range(len(histogram)):
            histogram[cell] = 0.0


@_kernel
def _is_open(node: np.void, depth: int, queries: int, rules: Rules) -> bool:
    return (
        (node["weight0"] > 0)
        & (node["weight1"] > 0)
        & (depth < rules.max_depth)
        & (rules.in_full | (queries > 0))
    )


@_inline
def _close(node: np.void, variants: int, queries: np.ndarray, scores: np.ndarray) -> None:
    """Make the node a leaf and give its share of class 1 to the query rows that reached it."""
    node["column"] = LEAF
    share = node["weight1"] / (node["weight0"] + node["weight1"])
    for query in queries:
        scores[query, 0] += share * (variants & KEPT)
        scores[query, 1] += share * (variants >> 1)


@_kernel
def _plant_root(
    cells: np.ndarray, weights: np.ndarray, room: Workspace, n_queries: int, variants: int
) -> None:
    """List the rows that have weight, and make them the first pending node."""
    n_rows = 0
    for row in range(len(weights)):
        room.rows[_index(n_rows)] = row
        n_rows += weights[row] > 0
    histogram, root, task = room.histograms[0], room.nodes[0], room.pending[0]
    for cell in range(len(histogram)):
        histogram[cell] = 0.0
    _count(histogram, cells, weights, room.rows[:n_rows], 1.0)
    root["weight0"] = root["weight1"] = 0.0
    for row in room.rows[:n_rows]:
        label = cells[row, 0] & 1
        root["weight0"] += weights[row] * (1 - label)
        root["weight1"] += weights[row] * label
    task["node"] = task["start"] = task["q_start"] = task["depth"] = 0
    task["stop"], task["q_stop"], task["variants"] = n_rows, n_queries, variants


@cached_jit(nogil=True, **_OPTIONS)
def grow(
    cells: np.ndarray,
    weights: np.ndarray,
    columns: np.ndarray,
    rules: Rules,
    root_seed: np.uint64,
    queries: np.ndarray,
    scores: np.ndarray,
    room: Workspace,
    fairness: Fairness | None,
) -> tuple[int, int]:
    """Grow a tree into `room`, and return how many nodes and members it used.

    Each row in `queries` gets its leaf's share of class 1 added to `scores[row, variant]`;
    the label in a query's cells is never read. Sums of `weights` must be exact in floating point.
    `fairness` is for one variant at a time; without it, numba leaves its code out.
    """
    nodes, members, rows, pending, histograms, goes_left, order, _, drawn, taken, _ = room
    _plant_root(cells, weights, room, len(queries), rules.variants)
    pending[0]["seed"] = root_seed
    if not _is_open(nodes[0], 0, len(queries), rules):
        _close(nodes[0], rules.variants, queries, scores)
        return 1, 0
    width = histograms.shape[1]
    visible = 0
    for position in range(len(columns)):
        drawn[0, position] = drawn[1, visible] = position
        visible += not columns[position]["sensitive"]
    kept = drawn[0, : rules.draws_kept or len(columns)]
    removed = drawn[1, : rules.draws_removed or visible]

    n_nodes, n_members, top = 1, 0, 0
    while top >= 0:
        task, histogram = pending[top], histograms[top]
        node, variants, seed = nodes[task["node"]], task["variants"], task["seed"]
        start, stop, q_start, q_stop = task["start"], task["stop"], task["q_start"], task["q_stop"]
        total0, total1, own = node["weight0"], node["weight1"], rows[start:stop]

        if rules.draws_kept:
            _draw_columns(seed, columns, rules, drawn, taken)
        candidates = kept if variants & KEPT else removed
        if fairness is None:
            chosen, size, gain = _best_split(
                histogram, total0, total1, columns, candidates, rules.by_rate, room, cells, own
            )
        else:
            chosen, size, gain = _best_fair_split(
                histogram, node, columns, candidates, rules.by_rate,
                room, cells, weights, own, fairness,
            )  # fmt: skip
        # Both variants share the subtree for as long as they choose the same column.
        if variants == BOTH:
            if chosen != LEAF and columns[chosen]["sensitive"]:
                parted = True
            elif rules.draws_kept and not (len(kept) == len(removed) and kept[-1] == removed[-1]):
                parted = chosen != _best_split(
                    histogram, total0, total1, columns, removed, rules.by_rate, room, cells, own
                )[0]  # fmt: skip
            else:
                parted = False
            if parted:
                top += 1
                pending[top], nodes[n_nodes] = task, node
                pending[top]["variants"] = KEPT
                task["variants"], task["node"] = REMOVED, n_nodes
                n_nodes += 1
                for cell in range(width):
                    histograms[top, cell] = histogram[cell]
                continue
        if chosen == LEAF:
            _close(node, variants, queries[q_start:q_stop], scores)
            _clear(histogram, cells, own)
            top -= 1
            continue

        column = columns[chosen]
        _order_categories(histogram, column, rules.by_rate, room, cells, own)
        left0 = left1 = 0.0
        for position in range(size):
            members[n_members + position] = order[position]
            cell = _index(2 * order[position])
            goes_left[cell] = goes_left[cell + _index(1)] = True
            left0 += histogram[cell]
            left1 += histogram[cell + _index(1)]
        left, right = nodes[n_nodes], nodes[n_nodes + 1]
        left["weight0"], left["weight1"] = left0, left1
        right["weight0"], right["weight1"] = total0 - left0, total1 - left1
        node["column"], node["left"], node["gain"] = chosen, n_nodes, gain
        node["first"], node["stop"] = n_members, n_members + size

        depth = task["depth"] + 1
        feature, asking = column["feature"], queries[q_start:q_stop]
        q_middle = q_start + _partition(cells, feature, goes_left, asking)
        left_open = _is_open(left, depth, q_middle - q_start, rules)
        right_open = _is_open(right, depth, q_stop - q_middle, rules)
        middle = start
        if left_open or right_open:
            middle += _partition(cells, feature, goes_left, own)
        for position in range(size):
            cell = _index(2 * order[position])
            goes_left[cell] = goes_left[cell + _index(1)] = False

        # The larger child takes over this slot. The smaller goes on top: the stack stays short.
        small_side = int(stop - middle < middle - start)
        small_rows = rows[middle:stop] if small_side else rows[start:middle]
        small_open, large_open = (right_open, left_open) if small_side else (left_open, right_open)
        if not large_open:
            _clear(histogram, cells, own)
        small = histograms[top + large_open]
        if small_open:
            _count(small, cells, weights, small_rows, 1.0)
        if large_open and small_open and not _is_sparse(histogram, cells, small_rows):
            for cell in range(width):
                histogram[cell] -= small[cell]
        elif large_open:
            _count(histogram, cells, weights, small_rows, -1.0)
        top -= 1
        for side, is_open in ((1 - small_side, large_open), (small_side, small_open)):
            q_from, q_to = (q_middle, q_stop) if side else (q_start, q_middle)
            if not is_open:
                _close(nodes[n_nodes + side], variants, queries[q_from:q_to], scores)
                continue
            top += 1
            child = pending[top]
            child["start"], child["stop"] = (middle, stop) if side else (start, middle)
            child["q_start"], child["q_stop"] = q_from, q_to
            child["node"], child["depth"], child["variants"] = n_nodes + side, depth, variants
            # A node's seed depends on its path alone, so skipping other nodes cannot change it.
            child["seed"] = _mix(seed ^ np.uint64(side + 1))
        n_nodes += 2
        n_members += size
    return n_nodes, n_members


@cached_jit(nogil=True, **_OPTIONS)
def route(
    nodes: np.ndarray,
    members: np.ndarray,
    columns: np.ndarray,
    bins: np.ndarray,
    rows: np.ndarray,
    spans: np.ndarray,
    goes_left: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Give each row of `bins` its leaf's share of class 1, in a tree that was grown in full.

    `spans` has each node's part of `rows`, and starts empty but for the root's.
    """
    for place, node in enumerate(nodes):
        start, stop = spans[place, 0], spans[place, 1]
        if node["column"] == LEAF:
            for row in rows[start:stop]:
                shares[row] = node["weight1"] / (node["weight0"] + node["weight1"])
        elif start < stop:
            column, left = columns[node["column"]], members[node["first"] : node["stop"]]
            # An ordered column also sends left the lower bins that the node never saw.
            lower = goes_left[column["first"] : left[-1] * column["ordered"]]
            for mark in True, False:
                lower.fill(mark)
                for bin_ in left:
                    goes_left[bin_] = mark
                if mark:
                    own = rows[start:stop]
                    middle = start + _partition(bins, column["feature"], goes_left, own)
            spans[node["left"], 0], spans[node["left"], 1] = start, middle
            spans[node["left"] + 1, 0], spans[node["left"] + 1, 1] = middle, stop
