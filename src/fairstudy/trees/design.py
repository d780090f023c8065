"""Lay coded rows out for the grower: distinct rows only, and the columns a split may use."""

from dataclasses import dataclass

import numpy as np

from fairstudy.data.coded import Coded
from fairstudy.trees.layout import COLUMN, Fairness


@dataclass(frozen=True)
class Design:
    """`cells[inverse[i]]` is row i of the data. Feature j's bins start at `offsets[j]`."""

    cells: np.ndarray
    inverse: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, codes: np.ndarray, sizes: np.ndarray, labels: np.ndarray) -> "Design":
        """Merge equal rows. They come out sorted, so the input's order changes no tree."""
        offsets = np.concatenate([[0], np.cumsum(sizes + 1)])  # the extra bin is "no category"
        key, span = labels.astype(np.int64), 2
        for column, size in zip(codes.T, sizes.tolist(), strict=True):
            if span * (size + 1) >= 2**63:
                key, span = np.unique(key, return_inverse=True)[1], len(key)
            key, span = key * (size + 1) + column, span * (size + 1)
        keys, inverse = np.unique(key, return_inverse=True)  # return_index would sort more slowly
        distinct = np.empty(len(keys), np.intp)
        distinct[inverse] = np.arange(len(key))
        dtype = np.uint16 if offsets[-1] < 2**15 else np.uint32
        cells: np.ndarray = np.ascontiguousarray(codes, dtype).take(distinct, axis=0)
        cells += offsets[:-1].astype(dtype)
        cells *= 2
        cells += labels[distinct, None].astype(dtype)
        return cls(cells, inverse, offsets)

    def columns(self, coded: Coded, encoding: str) -> np.ndarray:
        """The bins that each encoded column covers: a whole feature's, or one category's."""
        if encoding == "one-hot":
            features, first = coded.indicators()
            widths = np.ones_like(first)
        else:
            features, widths = np.arange(len(coded.sizes)), coded.sizes + 1
            first = np.zeros_like(features)
        columns = np.zeros(len(features), COLUMN)
        columns["feature"], columns["sensitive"] = features, coded.sensitive[features]
        columns["first"] = self.offsets[features] + first
        columns["stop"] = columns["first"] + widths
        return columns

    def fairness(self, penalty: float) -> Fairness:
        """The last feature as the group that splits are not to separate."""
        group = (self.cells[:, -1] >> 1) - self.offsets[-2]
        groups = int(group.max()) + 1
        # The largest Gini impurity is 1/2 for the label, and 1 - 1/groups for the group.
        scale = groups / (2 * max(groups - 1, 1))
        return Fairness(penalty * scale, group, np.zeros((self.offsets[-1] + 2, groups)))
