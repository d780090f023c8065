"""From coded rows to the matrix that a scikit-learn classifier reads."""

from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, eye_array, hstack, vstack

from fairstudy.data.coded import Table


class Encoder:
    """The first step of a model: it writes coded rows out as a matrix.

    The numeric encoding is one-hot but for amounts, which are filled in and standardised. For a
    learner that reads categories itself, `with_categories` keeps them whole.

    A blank amount becomes the median, and a further column marks it. Once fitted, `features` has
    each column's feature and `categorical` the columns that are not amounts.

    Parameters
    ----------
    encoding : {"integer", "one-hot", "numeric"}
    with_sensitive : bool
        Whether the sensitive features are among the columns.

    Examples
    --------
    >>> from fairstudy.data.coded import Coded
    >>> coded = Coded(np.array([[0], [2]]), sizes=np.array([3]), sensitive=np.array([False]))
    >>> table = Table.of_codes(coded)
    >>> Encoder("one-hot", with_sensitive=True).fit(table).transform(table).tolist()
    [[1, 0, 0], [0, 0, 1]]
    """

    # Each column of categories: its feature, and the first and the stop of the codes that it holds.
    blocks: list[tuple[int, int, int]] | None = None

    def __init__(self, encoding: str, with_sensitive: bool) -> None:
        self.encoding, self.with_sensitive = encoding, with_sensitive

    def fit(self, table: Table) -> Self:
        """Learn the columns, and the amounts' medians and scales, from the training rows."""
        coded = table.coded
        self.fitted_rows, self.sizes = len(coded.codes), coded.sizes
        allowed = np.ones_like(coded.sensitive) if self.with_sensitive else ~coded.sensitive
        self.amounts = np.empty(0, int)
        if self.encoding == "numeric":
            self.amounts = np.flatnonzero(allowed[table.features])
        self.coded = np.setdiff1d(np.flatnonzero(allowed), table.features[self.amounts])
        self._fit_amounts(table.amounts[:, self.amounts])
        owners = self.coded
        if self.encoding != "integer":
            owners = np.repeat(owners, np.where(self.sizes == 2, 1, self.sizes)[owners])
        self._lay_out(owners, np.r_[len(allowed) + self.marked, table.features[self.amounts]])
        return self

    def with_categories(self, most: int) -> Self:
        """A copy that writes a frame, with each categorical feature in a column of that type.

        A column holds at most `most` categories, of which the last means "none of these". A
        feature with more is spread over several columns, so that no two categories merge.
        """
        native, step = copy(self), most - 1
        native.blocks = [
            (feature, first, min(first + step, size))
            for feature, size in zip(
                self.coded.tolist(), self.sizes[self.coded].tolist(), strict=True
            )
            for first in range(0, size, step)
        ]
        owners = np.array([feature for feature, _, _ in native.blocks], int)
        native._lay_out(owners, self.features[len(self.categorical) - len(self.marked) :])
        return native

    def transform(self, table: Table, sparse: bool = False) -> Any:
        """The rows as a matrix. `sparse` is for the two encodings that have one-hot columns."""
        if self.blocks is not None:
            columns = [_categories(table.coded.codes[:, at], *span) for at, *span in self.blocks]
            columns += list(self._amounts(table).T)
            # LightGBM would take a number for a place, also after a column has been dropped.
            return pd.DataFrame({f"x{place}": it for place, it in enumerate(columns)})
        categories = table.coded.of_features(self.coded)
        if self.encoding == "integer" or (self.encoding == "one-hot" and not sparse):
            return categories.matrix(self.encoding)
        if not sparse:
            return np.hstack([categories.matrix("one-hot"), self._amounts(table)])
        blocks = map(_sparse_one_hot, categories.codes.T, categories.sizes)
        return hstack([*blocks, csr_array(self._amounts(table))], format="csr")

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An encoder in an earlier file holds scikit-learn's imputer and scaler."""
        vars(self).update(state)
        if steps := vars(self).pop("scaler", None):
            self.medians = self.means = self.scales = np.empty(0)
            if len(self.amounts):
                imputer, scaler = steps
                self.medians = imputer.statistics_
                self.means, self.scales = scaler.mean_, scaler.scale_

    def _lay_out(self, of_categories: np.ndarray, of_amounts: np.ndarray) -> None:
        """From each column's feature. Among the amounts' columns, the blanks' marks come first."""
        self.features = np.r_[of_categories, of_amounts]
        self.categorical = np.arange(len(of_categories) + len(self.marked))

    def _fit_amounts(self, values: np.ndarray) -> None:
        """On a small table, scikit-learn's imputer and scaler take as long as a learner's fit."""
        blank = np.isnan(values)
        self.marked = np.flatnonzero(blank.any(axis=0))
        known = (column[~np.isnan(column)] for column in values.T)
        self.medians = np.array([np.median(it) if len(it) else 0.0 for it in known])
        filled = np.where(blank, self.medians, values)
        self.means = filled.mean(axis=0)
        self.scales = np.where(np.ptp(filled, axis=0) > 0, filled.std(axis=0), 1.0)

    def _amounts(self, table: Table) -> np.ndarray:
        values = table.amounts[:, self.amounts]
        blank = np.isnan(values)
        scaled = (np.where(blank, self.medians, values) - self.means) / self.scales
        return np.hstack([blank[:, self.marked], scaled], dtype=np.float32)


def _categories(codes: np.ndarray, first: int, stop: int) -> pd.Categorical:
    """The codes from `first` to `stop`, counted from 0, and one more category for all others."""
    others = stop - first
    within = np.where((first <= codes) & (codes < stop), codes - first, others)
    return pd.Categorical.from_codes(within, pd.RangeIndex(others + 1))


def _sparse_one_hot(codes: np.ndarray, size: int) -> csr_array:
    """One feature's columns. `OneHotEncoder` is slower, since it looks the codes up again."""
    identity = eye_array(size, dtype=np.float32, format="csr")
    no_category = csr_array((1, size), dtype=np.float32)
    row_of_code = vstack([identity, no_category], format="csr")
    if size == 2:  # two categories need only one column
        row_of_code = row_of_code[:, 1:]
    return row_of_code[codes]
