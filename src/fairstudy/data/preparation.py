"""Discretisation and coding, as a fitted object. It never sees a label."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np
import pandas as pd
from pydantic import BaseModel

from fairstudy.config.dataset import Dataset, Preparing, Reading
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.coded import Coded, Table
from fairstudy.data.columns import Columns, Conventions
from fairstudy.data.read import Source, read_table
from fairstudy.data.select import sensitive_features

POOL, BLANK = "Pool", "(missing)"


@dataclass(frozen=True)
class Feature:
    """One feature's categories: bins or named values, then the pool, then blanks."""

    name: str
    edges: list[float] | None  # upper edges, closed on the right; None for categories
    values: list[str]
    pooled: bool
    blank: bool

    @property
    def labels(self) -> list[str]:
        return [*self.values, *compress([POOL, BLANK], [self.pooled, self.blank])]

    @classmethod
    def fit(cls, column: pd.Series, rules: Preparing, sensitive: bool) -> "Feature":
        name, blank = str(column.name), rules.missing == "category" and bool(column.hasnans)
        if isinstance(column.dtype, pd.CategoricalDtype):
            rows = column.value_counts(sort=False)
            common = rows >= max(1, 0 if sensitive else rules.pool_below)
            return cls(name, None, list(rows.index[common]), bool(rows[~common].any()), blank)
        known = column.dropna().to_numpy()
        edges = np.unique(known)
        if len(edges) > rules.bins:
            edges = np.unique(np.quantile(known, np.arange(1, rules.bins + 1) / rules.bins))
        # The last bin is open: its edge would be one person's value.
        cuts = [f"{edge:.6g}" for edge in edges[:-1]]
        between = [f"({low}, {high}]" for low, high in pairwise(cuts)]
        names = [f"≤ {cuts[0]}", *between, f"> {cuts[-1]}"] if cuts else ["any"] * len(edges)
        return cls(name, edges.tolist(), names, False, blank)

    def unfamiliar(self, column: pd.Series) -> np.ndarray:
        """Mark the categories that were rare or unseen in training, and any new blank."""
        rare = self.edges is None and self.code(column) >= len(self.values)
        return np.where(column.isna(), not self.blank, rare)

    def code(self, column: pd.Series) -> np.ndarray:
        """Unseen values join the pool if there is one, and otherwise no category."""
        size = len(self.labels)
        if self.edges is not None:
            codes = np.searchsorted(self.edges[:-1], column.to_numpy()) if self.edges else size
        else:
            known = {cells.key(value): code for code, value in enumerate(self.values)}
            unseen = len(self.values) if self.pooled else size
            table = [known.get(cells.key(value), unseen) for value in column.cat.categories]
            codes = np.array([*table, size])[column.cat.codes]
        return np.where(column.isna(), size - self.blank, codes).astype(np.uint16)


class Preparation(BaseModel):
    """Save it with `model_dump_json()`, and load it with `model_validate_json()`."""

    dataset: Dataset
    features: list[Feature]
    conventions: Conventions = Conventions()

    @classmethod
    def fit(cls, table: pd.DataFrame, dataset: Dataset) -> "Preparation":
        rules, sensitive = dataset.preparation, dataset.sensitive
        features = [Feature.fit(table[name], rules, name in sensitive) for name in table.columns]
        conventions = Conventions.model_validate_json(table.attrs.get("conventions", "{}"))
        return cls(dataset=dataset, features=features, conventions=conventions)

    def code(self, table: pd.DataFrame) -> Coded:
        """Code rows that have been through `select`."""
        codes = np.column_stack([feature.code(table[feature.name]) for feature in self.features])
        sizes = np.array([len(feature.labels) for feature in self.features])
        names = [feature.name for feature in self.features]
        return Coded(codes, sizes, sensitive_features(names, self.dataset))

    def table(self, rows: pd.DataFrame) -> Table:
        return Table(self.code(rows), *amounts_of(rows))

    def transform(self, raw: Source) -> Coded:
        """Code raw rows, which need no label. No row is filtered out."""
        return self.code(self.read(raw, self.dataset.read))

    def read(self, raw: Source, reading: Reading, with_sensitive: bool = True) -> pd.DataFrame:
        """Raw rows as `select` gives them. Without the sensitive features, those are blank."""
        own = self.dataset.read
        decimal = {"read": own.model_copy(update={"decimal": reading.decimal or own.decimal})}
        table = self.raw_table(raw, reading)
        columns = Columns(table, self.dataset.model_copy(update=decimal), self.conventions)
        hidden = sensitive_features([it.name for it in self.features], self.dataset)
        found = {}
        for feature, skip in zip(self.features, hidden & (not with_sensitive), strict=True):
            reader = columns.categories if feature.edges is None else columns.numbers
            blank = pd.Series(
                np.nan, columns.raw.index, "category" if feature.edges is None else float
            )
            found[feature.name] = blank if skip else reader(feature.name)
        rows = pd.DataFrame(found)
        rows.attrs["notes"] = [*table.attrs["notes"], *dict.fromkeys(columns.notes)]
        return rows

    def raw_table(self, raw: Source, reading: Reading) -> pd.DataFrame:
        """A table under its header or, if the study's file had none, laid out like that one."""
        names, own = [it.name for it in self.features], self.dataset.read
        code_page = {"encoding": own.encoding or self.conventions.code_page}
        own, reading = own.model_copy(update=code_page), reading.model_copy(update=code_page)
        if own.names and not isinstance(raw, pd.DataFrame):
            with suppress(FairstudyError):
                table = read_table(raw, [], own)
                first, known = (set(map(cells.name_key, it)) for it in (table.iloc[0], own.names))
                if 2 * len(first & known) < len(known):
                    return table
        return read_table(
            raw, names, reading.model_copy(update={"comment": own.comment, "names": None})
        )


def amounts_of(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The columns that hold numbers, and which features they are."""
    features = np.flatnonzero([not isinstance(it, pd.CategoricalDtype) for it in rows.dtypes])
    return rows.iloc[:, features].to_numpy(float), features
