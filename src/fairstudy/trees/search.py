"""Find a node's best split, by Spark MLlib's rules or with a penalty for separating groups."""

import numpy as np

from fairstudy.trees.layout import (
    LEAF,
    SPARSE,
    Fairness,
    Workspace,
    index,
    inlined,
    kernel,
)

_NEAR = 1e-11  # splits whose quick scores are this close are compared by Spark's own arithmetic
_SHORT = 14  # insertion sort is the faster one up to here


@kernel
def _gini(weight0: float, weight1: float) -> float:
    share0, share1 = weight0 / (weight0 + weight1), weight1 / (weight0 + weight1)
    return 1.0 - share0 * share0 - share1 * share1


@kernel
def _gain(left0: float, left1: float, total0: float, total1: float) -> float:
    """Gini gain in Spark's order of operations, whose rounding decides between equal splits."""
    right0, right1, total = total0 - left0, total1 - left1, total0 + total1
    return (
        _gini(total0, total1)
        - (left0 + left1) / total * _gini(left0, left1)
        - (right0 + right1) / total * _gini(right0, right1)
    )


@kernel
def _deal(order: np.ndarray, keys: np.ndarray, starts: np.ndarray, count: int) -> None:
    """Nearly sort a long list, by dealing it into as many buckets as it has items."""
    size, top = index(count), 1.0
    for i in range(size):
        top = max(top, keys[i])
    starts[: count + 2].fill(0)
    for i in range(size):
        order[size + i], keys[size + i] = order[i], keys[i]
        starts[index(count * np.sqrt(keys[i] / top)) + index(1)] += 1
    for i in range(size):
        starts[i + index(1)] += starts[i]
    for i in range(size, size + size):
        bucket = index(count * np.sqrt(keys[i] / top))
        order[starts[bucket]], keys[starts[bucket]] = order[i], keys[i]
        starts[bucket] += 1


@inlined
def _sort(order: np.ndarray, keys: np.ndarray, count: int) -> None:
    """Insertion sort by key, ties in bin order."""
    for i in range(1, count):
        bin_, key, j = order[index(i)], keys[index(i)], i
        while j:
            before = index(j - 1)
            if keys[before] < key or (keys[before] == key and order[before] < bin_):
                break
            order[index(j)], keys[index(j)] = order[before], keys[before]
            j -= 1
        order[index(j)], keys[index(j)] = bin_, key


@inlined
def _key(histogram: np.ndarray, bin_: np.uint64, column: np.void, by_rate: bool) -> float:
    if column["ordered"]:
        return float(bin_)
    weight0, weight1 = histogram[bin_ + bin_], histogram[bin_ + bin_ + index(1)]
    return weight1 / (weight0 + weight1) if by_rate else weight1


@inlined
def _order_categories(
    histogram: np.ndarray,
    column: np.void,
    by_rate: bool,
    order: np.ndarray,
    room: Workspace,
    cells: np.ndarray,
    rows: np.ndarray,
) -> int:
    """Put the column's bins that the node holds into `order`, and return how many there are."""
    keys, seen, count = room.keys, room.goes_left, 0
    if SPARSE * len(rows) < column["stop"] - column["first"]:
        for row in rows:
            bin_ = cells[row, column["feature"]] >> 1
            order[index(count)] = bin_
            count += not seen[bin_]
            seen[bin_] = True
        for position in range(index(count)):
            seen[order[position]] = False
            keys[position] = _key(histogram, index(order[position]), column, by_rate)
    else:
        for bin_ in range(index(column["first"]), index(column["stop"])):
            order[index(count)], keys[index(count)] = bin_, _key(histogram, bin_, column, by_rate)
            count += histogram[bin_ + bin_] + histogram[bin_ + bin_ + index(1)] > 0
    if count > 1:
        if count > _SHORT:
            _deal(order, keys, room.buckets, count)
        _sort(order, keys, count)
    return count


@inlined
def _list_promising(
    histogram: np.ndarray,
    total: float,
    columns: np.ndarray,
    candidates: np.ndarray,
    listed: np.ndarray,
) -> np.uint64:
    """List and count the candidates, less those whose first bin shows that they cannot split."""
    count = index(0)
    for candidate in candidates:
        first, stop = columns[candidate]["first"], columns[candidate]["stop"]
        held = histogram[index(2 * first)] + histogram[index(2 * first + 1)]
        listed[count] = candidate
        count += index((held < total) & ((held > 0) | (stop - first > 1)))
    return count


@inlined
def best_split(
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
    total = total0 + total1
    best, best_column, best_size, best0, best1 = -1.0, LEAF, 0, 0.0, 0.0
    n_promising = _list_promising(histogram, total, columns, candidates, room.promising)
    for candidate in room.promising[:n_promising]:
        column = columns[candidate]
        order, one_hot = room.orders[candidate], column["stop"] - column["first"] == 1
        if one_hot:
            prefixes, order[0] = 1, column["first"]
        else:
            prefixes = _order_categories(histogram, column, by_rate, order, room, cells, rows) - 1
        left0 = left1 = 0.0
        for position in range(prefixes):
            cell = index(2 * order[index(position)])
            left0 += histogram[cell]
            left1 += histogram[cell + index(1)]
            if one_hot and 2 * left1 >= total1:  # Spark sums the side with less of class 1 first
                left0, left1 = total0 - left0, total1 - left1
            left = left0 + left1
            # Gini gain is this score times a constant of the node.
            score = (left1 * total0 - left0 * total1) ** 2 / (left * (total - left))
            if (score < best * (1 - _NEAR)) | ((left0 == best0) & (left1 == best1)):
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


@kernel
def best_fair_split(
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
    """As `best_split`, for the gain on the label less the penalty."""
    total0, total1 = node["weight0"], node["weight1"]
    total, (penalty, group, by_bin) = total0 + total1, fairness
    whole, left_of, groups = by_bin[-2], by_bin[-1], by_bin.shape[1]
    whole.fill(0.0)
    for row in rows:
        whole[group[row]] += weights[row]
    best, best_column, best_size, best_gain = 0.0, LEAF, 0, 0.0
    for candidate in candidates:
        column = columns[candidate]
        order = room.orders[candidate]
        held = _order_categories(histogram, column, by_rate, order, room, cells, rows)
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
