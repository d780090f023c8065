"""Grow one binary classification tree on categorical data.

Only the smaller child's histogram is counted; the larger child's is what remains. Loops over rows
add a comparison to a count instead of branching on it, since such a branch cannot be predicted.

A node that no query row reaches matters only if its parent may yet be merged into a leaf. Such a
*probe* waits until its sibling is grown, and stops as soon as that merging is ruled out.
"""

import numpy as np

from fairstudy.core.jit import cached_jit
from fairstudy.trees.layout import (
    BOTH,
    KEPT,
    LEAF,
    NO_PARENT,
    OPTIONS,
    REMOVED,
    SPARSE,
    Fairness,
    Rules,
    Workspace,
    index,
    inlined,
    kernel,
)
from fairstudy.trees.leaves import add_votes, note_split
from fairstudy.trees.routing import partition
from fairstudy.trees.search import best_fair_split, best_split


@kernel
def _mix(state: np.uint64) -> np.uint64:
    """Scramble 64 bits (the SplitMix64 generator's step)."""
    z = state + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inlined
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
        drawn[0, index(kept)] = drawn[1, index(removed)] = column
        kept += 1
        removed += not columns[column]["sensitive"]
    for position in range(kept):
        taken[drawn[0, position]] = False


@inlined
def _count(
    histogram: np.ndarray, cells: np.ndarray, weights: np.ndarray, rows: np.ndarray, sign: float
) -> None:
    """Add the rows to the histogram, or with a negative sign take them out."""
    for row in rows:
        weight = sign * weights[row]
        for feature in range(cells.shape[1]):
            histogram[cells[row, feature]] += weight


@kernel
def _is_sparse(histogram: np.ndarray, cells: np.ndarray, rows: np.ndarray) -> bool:
    return SPARSE * len(rows) * cells.shape[1] < len(histogram)


@inlined
def _clear(histogram: np.ndarray, cells: np.ndarray, rows: np.ndarray) -> None:
    """Empty the histogram of these rows. One that is not in use is always empty."""
    if _is_sparse(histogram, cells, rows):
        for row in rows:
            for feature in range(cells.shape[1]):
                histogram[cells[row, feature]] = 0.0
    else:
        for cell in range(len(histogram)):
            histogram[cell] = 0.0


@kernel
def _can_split(node: np.void, depth: int, rules: Rules) -> bool:
    return (node["weight0"] > 0) & (node["weight1"] > 0) & (depth < rules.max_depth)


@inlined
def _close(room: Workspace, place: int, variants: int, queries: np.ndarray) -> None:
    """Make the node at `place` the leaf of the query rows that reached it."""
    room.nodes[index(place)]["column"] = LEAF
    for query in queries:
        if variants & KEPT:
            room.reached[query, 0] = place
        if variants & REMOVED:
            room.reached[query, 1] = place


@kernel
def _plant_root(
    cells: np.ndarray, weights: np.ndarray, room: Workspace, n_queries: int, variants: int
) -> None:
    """List the rows that have weight, and make them the first pending node."""
    n_rows = 0
    for row in range(len(weights)):
        room.rows[index(n_rows)] = row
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
    task["node"] = task["start"] = task["q_start"] = task["depth"] = task["slot"] = room.mixed[
        0
    ] = 0
    task["probe_of"] = room.parents[0] = NO_PARENT
    task["stop"], task["q_stop"], task["variants"] = n_rows, n_queries, variants


@cached_jit(nogil=True, **OPTIONS)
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

    Each row in `queries` gets its leaf's vote added to `scores[row, variant]`;
    the label in a query's cells is never read. Sums of `weights` must be exact in floating point.
    `fairness` is for one variant at a time; without it, numba leaves its code out.
    """
    nodes, members, rows, pending, histograms, goes_left = room[:6]
    drawn, taken, parents, mixed = room.drawn, room.taken, room.parents, room.mixed
    _plant_root(cells, weights, room, len(queries), rules.variants)
    pending[0]["seed"] = root_seed
    width = histograms.shape[1]
    visible = 0
    for position in range(len(columns)):
        drawn[0, position] = drawn[1, visible] = position
        visible += not columns[position]["sensitive"]
    kept = drawn[0, : rules.draws_kept or len(columns)]
    removed = drawn[1, : rules.draws_removed or visible]

    n_nodes, n_members, top = 1, 0, 0
    if not _can_split(nodes[0], 0, rules):
        _close(room, 0, rules.variants, queries)
        top -= 1
    while top >= 0:
        task = pending[top]
        place, slot, probe_of = task["node"], task["slot"], task["probe_of"]
        node, histogram, variants, seed = (
            nodes[place],
            histograms[slot],
            task["variants"],
            task["seed"],
        )
        start, stop, q_start, q_stop = task["start"], task["stop"], task["q_start"], task["q_stop"]
        total0, total1, own = node["weight0"], node["weight1"], rows[start:stop]
        if probe_of != NO_PARENT:
            variants &= ~np.int64(mixed[probe_of])
            if not variants:
                top -= 1
                continue
            _count(histogram, cells, weights, own, 1.0)

        if rules.draws_kept:
            _draw_columns(seed, columns, rules, drawn, taken)
        candidates = kept if variants & KEPT else removed
        if fairness is None:
            chosen, size, gain = best_split(
                histogram, total0, total1, columns, candidates, rules.by_rate, room, cells, own
            )
        else:
            chosen, size, gain = best_fair_split(
                histogram, node, columns, candidates, rules.by_rate,
                room, cells, weights, own, fairness,
            )  # fmt: skip
        # Both variants share the subtree for as long as they choose the same column.
        if variants == BOTH:
            if chosen != LEAF and columns[chosen]["sensitive"]:
                parted = True
            elif rules.draws_kept and not (len(kept) == len(removed) and kept[-1] == removed[-1]):
                parted = chosen != best_split(
                    histogram, total0, total1, columns, removed, rules.by_rate, room, cells, own
                )[0]  # fmt: skip
            else:
                parted = False
            if parted:
                top += 1
                pending[top], nodes[n_nodes] = task, node
                pending[top]["variants"] = KEPT
                task["variants"], task["node"] = REMOVED, n_nodes
                parents[n_nodes], mixed[n_nodes] = parents[place], 0
                n_nodes += 1
                if probe_of != NO_PARENT:  # each counts its own histogram
                    _clear(histogram, cells, own)
                    continue
                pending[top]["slot"] = slot + 1
                for cell in range(width):
                    histograms[slot + 1, cell] = histogram[cell]
                continue
        if chosen == LEAF:
            _close(room, place, variants, queries[q_start:q_stop])
            _clear(histogram, cells, own)
            top -= 1
            continue

        column, order = columns[chosen], room.orders[chosen]
        left0 = left1 = 0.0
        for position in range(size):
            members[n_members + position] = order[position]
            cell = index(2 * order[position])
            goes_left[cell] = goes_left[cell + index(1)] = True
            left0 += histogram[cell]
            left1 += histogram[cell + index(1)]
        left, right = nodes[n_nodes], nodes[n_nodes + 1]
        left["weight0"], left["weight1"] = left0, left1
        right["weight0"], right["weight1"] = total0 - left0, total1 - left1
        node["column"], node["left"], node["gain"] = chosen, n_nodes, gain
        node["first"], node["stop"] = n_members, n_members + size
        note_split(room, place, n_nodes, variants, rules)

        depth = task["depth"] + 1
        feature, asking = column["feature"], queries[q_start:q_stop]
        q_middle = q_start + partition(cells, feature, goes_left, asking)
        left_splits, right_splits = _can_split(left, depth, rules), _can_split(right, depth, rules)
        left_open = left_splits & (rules.in_full | (q_middle > q_start))
        right_open = right_splits & (rules.in_full | (q_stop > q_middle))
        probe_of = place if probe_of == NO_PARENT else probe_of
        may_merge = variants & ~np.int64(mixed[probe_of]) != 0
        middle = start
        if left_open or right_open or (may_merge and (left_splits or right_splits)):
            middle += partition(cells, feature, goes_left, own)
        for position in range(size):
            cell = index(2 * order[position])
            goes_left[cell] = goes_left[cell + index(1)] = False

        # The larger child takes over this slot. The smaller goes on top: the stack stays short.
        small_side = int(stop - middle < middle - start)
        small_rows = rows[middle:stop] if small_side else rows[start:middle]
        small_open, large_open = (right_open, left_open) if small_side else (left_open, right_open)
        if not large_open:
            _clear(histogram, cells, own)
        small = histograms[slot + large_open]
        if small_open:
            _count(small, cells, weights, small_rows, 1.0)
        if large_open and small_open and not _is_sparse(histogram, cells, small_rows):
            for cell in range(width):
                histogram[cell] -= small[cell]
        elif large_open:
            _count(histogram, cells, weights, small_rows, -1.0)
        top -= 1
        # A probe goes below its sibling.
        first = 1 - small_side if large_open == small_open else int(left_open)
        for side in (first, 1 - first):
            q_from, q_to = (q_middle, q_stop) if side else (q_start, q_middle)
            is_open, splits = (right_open, right_splits) if side else (left_open, left_splits)
            if not (is_open or (splits and may_merge)):
                _close(room, n_nodes + side, variants, queries[q_from:q_to])
                continue
            top += 1
            child = pending[top]
            child["start"], child["stop"] = (middle, stop) if side else (start, middle)
            child["q_start"], child["q_stop"] = q_from, q_to
            child["node"], child["depth"], child["variants"] = n_nodes + side, depth, variants
            child["slot"] = slot + (large_open & small_open & (side == small_side))
            child["probe_of"] = NO_PARENT if is_open else probe_of
            # A node's seed depends on its path alone, so skipping other nodes cannot change it.
            child["seed"] = _mix(seed ^ np.uint64(side + 1))
        n_nodes += 2
        n_members += size
    add_votes(room, n_nodes, queries, rules, scores)
    return n_nodes, n_members
