"""Association in contingency tables shaped (..., rows, columns)."""

import numpy as np

from fairstudy.metrics.rates import divide


def nmi(table: np.ndarray) -> np.ndarray:
    """Mutual information over the geometric mean of the entropies: I(A; B) / √(H(A) H(B))."""
    table, rows, columns, total = _margins(table)
    mutual = _weighted_log(table, divide(table * total, rows * columns))
    entropies = _weighted_log(rows, divide(total, rows)) * _weighted_log(
        columns, divide(total, columns)
    )
    return divide(np.maximum(mutual, 0), np.sqrt(entropies))


def cramers_v(table: np.ndarray, corrected: bool = False) -> np.ndarray:
    """Cramér's V. Bergsma's correction takes away what chance gives a table of this size."""
    table, rows, columns, total = _margins(table)
    phi2 = np.nansum(divide(table**2, rows * columns), axis=(-2, -1)) - 1
    row_df, column_df = ((margin > 0).sum(axis=(-2, -1)) - 1.0 for margin in (rows, columns))
    if corrected:
        spare = total[..., 0, 0] - 1
        phi2 = phi2 - divide(row_df * column_df, spare)
        row_df, column_df = (df - divide(df**2, spare) for df in (row_df, column_df))
    return np.sqrt(divide(np.maximum(phi2, 0), np.maximum(np.minimum(row_df, column_df), 0)))


def proxy_strength(
    feature: np.ndarray, group: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """How well one column of codes stands in for another, from 0 to 1: the corrected Cramér's V."""
    if not len(feature):
        return np.nan
    if weights is not None:  # chance follows the number of people that they are worth (Kish)
        weights = weights * weights.sum() / (weights**2).sum()
    return float(cramers_v(crosstab(feature, group, weights), corrected=True))


def crosstab(
    first: np.ndarray, second: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """The contingency table of two columns of codes."""
    shape = int(first.max()) + 1, int(second.max()) + 1
    joint = first.astype(np.int64) * shape[1] + second
    return np.bincount(joint, weights, shape[0] * shape[1]).reshape(shape)


def _margins(table: np.ndarray) -> tuple[np.ndarray, ...]:
    table = np.asarray(table, float)
    return table, *(table.sum(axis=axes, keepdims=True) for axes in (-1, -2, (-2, -1)))


def _weighted_log(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    return (weights * np.log(np.where(weights > 0, values, 1))).sum(axis=(-2, -1))
