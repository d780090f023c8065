"""A dataset's columns as its config describes them: derived, grouped, numbers or categories."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pandas as pd
from pydantic import BaseModel

from fairstudy.config.dataset import Dataset, Grouping
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.notation import Notation
from fairstudy.data.read import column


class Conventions(BaseModel):
    """How a study read its columns, by their `name_key`. New rows are read in the same way."""

    notations: dict[str, Notation] = {}
    marks_as_values: dict[str, list[str]] = {}  # usual marks of a blank that are none here
    code_page: str | None = None  # a few rows are too little to tell it from


def regroup(
    source: pd.Series,
    grouping: Grouping,
    missing: list[str] | None,
    decimal: str | None,
    notes: list[str] | None = None,
) -> pd.Categorical:
    """Cut a number column, or name and merge a column's values. Blanks stay blank."""
    if grouping.cut:
        return _cut(cells.numbers(source, missing, decimal, notes), grouping)
    return _merge(cells.categories(source, missing, _named(grouping), notes), grouping)


def _cut(values: np.ndarray, grouping: Grouping) -> pd.Categorical:
    codes = np.where(np.isnan(values), -1, np.searchsorted(grouping.cut, values, "right"))
    return pd.Categorical.from_codes(codes, grouping.names or _cut_names(grouping.cut))


def _merge(old: pd.Categorical, grouping: Grouping) -> pd.Categorical:
    renamed = {cells.key(name): name for name in grouping.groups}
    if reference := getattr(grouping, "reference", None):
        spared = [name for name in old.categories if cells.key(name) == cells.key(reference)]
        renamed = {cells.key(name): name for name in spared} | renamed
    renamed |= {cells.key(code): name for name, held in grouping.groups.items() for code in held}
    names = [renamed.get(cells.key(name), grouping.others or name) for name in old.categories]
    codes, distinct = pd.factorize(pd.Index(names, dtype="str"), sort=bool(grouping.groups))
    return cells.recoded(old.codes, codes, distinct)


def _named(grouping: Grouping) -> list[str]:
    """The values that a grouping lists.

    The reference is not among them, since naming one must not change what models are trained on.
    """
    return [code for held in grouping.groups.values() for code in held]


def _cut_names(points: list[float]) -> list[str]:
    texts = [f"{point:.12g}" for point in points]
    between = [f"{low} to under {high}" for low, high in pairwise(texts)]
    return [f"under {texts[0]}", *between, f"{texts[-1]} or more"]


class Columns:
    """Looks columns up in a raw table. A derived column hides a raw one of the same name.

    How a column is written is decided when it is first read, and kept in `conventions`. Given
    the `trained` conventions, nothing is decided, so that no row changes how another is read.
    """

    def __init__(
        self, raw: pd.DataFrame, dataset: Dataset, trained: Conventions | None = None
    ) -> None:
        self.raw, self.dataset, self.is_training = raw, dataset, trained is None
        self.conventions = trained or Conventions(code_page=raw.attrs.get("code_page"))
        self.notes: list[str] = []

    def __getitem__(self, name: str) -> pd.Series:
        grouping = self.dataset.derive.get(name)
        if grouping is None:
            return column(self.raw, name)
        source = column(self.raw, grouping.source or name)
        return pd.Series(self._regroup(source, grouping), source.index, name=name)

    def categories(self, name: str) -> pd.Categorical:
        """A sensitive attribute's groups, or any other column's values."""
        if name in self.dataset.sensitive:
            grouping = self.dataset.sensitive[name]
            return self._regroup(self[grouping.source or name], grouping)
        if name == self.dataset.label:
            return self._categories(self[name], [self.dataset.favourable], self.notes)
        return self._categories(self[name])

    def numbers(self, name: str) -> np.ndarray:
        return self._accept(self._read_numbers(self[name]))

    def feature(self, name: str) -> np.ndarray | pd.Categorical:
        """Numbers if the column holds them and they are not codes, else categories."""
        dataset = self.dataset
        if name in dataset.sensitive or name in dataset.derive or name in dataset.codes:
            return self.categories(name)
        read = self._read_numbers(self[name])
        # A few stray cells, or a second unit, must not turn an amount into many categories.
        numeric = np.isfinite(read.values)
        mostly = numeric.sum() > 4 * (read.unread & ~numeric).sum()
        if read.unread.any() and not (mostly and len(np.unique(read.values[numeric])) > 10):
            return self.categories(name)
        try:
            return self._accept(read)
        except FairstudyError as error:
            raise FairstudyError(
                f"{error} If they mean a blank, list them under `missing`. If the column holds "
                "categories, list it under `codes`."
            ) from None

    def _regroup(self, source: pd.Series, grouping: Grouping) -> pd.Categorical:
        if grouping.cut:
            return _cut(self._accept(self._read_numbers(source)), grouping)
        return _merge(self._categories(source, _named(grouping), self.notes), grouping)

    def _categories(
        self, source: pd.Series, named: Iterable[str] = (), notes: list[str] | None = None
    ) -> pd.Categorical:
        if self.dataset.missing is not None:
            return cells.categories(source, self.dataset.missing)
        name, known = cells.name_key(str(source.name)), self.conventions.marks_as_values
        if self.is_training and name not in known:
            values = cells.categories(source, None, named, notes)
            known[name] = sorted(cells.blank_keys(None) & set(map(cells.key, values.categories)))
            return values
        return cells.categories(source, sorted(cells.blank_keys(None) - set(known.get(name, []))))

    def _read_numbers(self, source: pd.Series) -> cells.Numbers:
        trained = self.conventions.notations.get(cells.name_key(str(source.name)))
        if not self.is_training:
            trained = trained or Notation()
        return cells.read_numbers(source, self.dataset.missing, self.dataset.read.decimal, trained)

    def _accept(self, read: cells.Numbers) -> np.ndarray:
        values = read.checked()
        if self.is_training:
            self.conventions.notations[cells.name_key(str(read.cells.name))] = read.notation
        self.notes += read.notes
        return values
