"""A dataset's columns as its config describes them: derived, grouped, numbers or categories."""

from itertools import pairwise

import numpy as np
import pandas as pd

from fairstudy.config.dataset import Dataset, Grouping
from fairstudy.data import cells
from fairstudy.data.read import column
from fairstudy.errors import FairstudyError


def regroup(
    source: pd.Series, grouping: Grouping, missing: list[str] | None, decimal: str | None
) -> pd.Categorical:
    """Cut a number column, or name and merge a column's values. Blanks stay blank."""
    if grouping.cut:
        values = cells.numbers(source, missing, decimal)
        codes = np.where(np.isnan(values), -1, np.searchsorted(grouping.cut, values, "right"))
        return pd.Categorical.from_codes(codes, grouping.names or _cut_names(grouping.cut))
    old = cells.categories(source, missing)
    renamed = {cells.key(name): name for name in grouping.groups}
    if reference := getattr(grouping, "reference", None):
        spared = [name for name in old.categories if cells.key(name) == cells.key(reference)]
        renamed = {cells.key(name): name for name in spared} | renamed
    renamed |= {cells.key(code): name for name, held in grouping.groups.items() for code in held}
    names = [renamed.get(cells.key(name), grouping.others or name) for name in old.categories]
    codes, distinct = pd.factorize(pd.Index(names, dtype="str"), sort=bool(grouping.groups))
    return cells.recoded(old.codes, codes, distinct)


def _cut_names(points: list[float]) -> list[str]:
    texts = [f"{point:.12g}" for point in points]
    between = [f"{low} to under {high}" for low, high in pairwise(texts)]
    return [f"under {texts[0]}", *between, f"{texts[-1]} or more"]


class Columns:
    """Looks columns up in a raw table. A derived column hides a raw one of the same name."""

    def __init__(self, raw: pd.DataFrame, dataset: Dataset) -> None:
        self.raw, self.dataset = raw, dataset

    def __getitem__(self, name: str) -> pd.Series:
        grouping = self.dataset.derive.get(name)
        if grouping is None:
            return column(self.raw, name)
        source = column(self.raw, grouping.source or name)
        return pd.Series(self._regroup(source, grouping), source.index, name=name)

    def categories(self, name: str) -> pd.Categorical:
        """A sensitive attribute's groups, or any other column's values."""
        grouping = self.dataset.sensitive.get(name)
        if grouping is None:
            return cells.categories(self[name], self.dataset.missing)
        return self._regroup(self[grouping.source or name], grouping)

    def numbers(self, name: str) -> np.ndarray:
        return cells.numbers(self[name], self.dataset.missing, self.dataset.read.decimal)

    def feature(self, name: str) -> np.ndarray | pd.Categorical:
        """Numbers if the column holds them and they are not codes, else categories."""
        dataset = self.dataset
        if name in dataset.sensitive or name in dataset.derive or name in dataset.codes:
            return self.categories(name)
        values, unread = cells.try_numbers(self[name], dataset.missing, dataset.read.decimal)
        if not unread.any():
            return values
        # A few stray cells must not turn an amount into thousands of categories.
        read = np.isfinite(values)
        if read.sum() > 4 * unread.sum() and len(np.unique(values[read])) > 10:
            try:
                return self.numbers(name)
            except FairstudyError as error:
                raise FairstudyError(
                    f"{error} Or list their marks under `missing`, or the column under `codes`."
                ) from None
        return self.categories(name)

    def _regroup(self, source: pd.Series, grouping: Grouping) -> pd.Categorical:
        return regroup(source, grouping, self.dataset.missing, self.dataset.read.decimal)
