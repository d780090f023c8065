"""Discretisation and coding, as a fitted object. It never sees a label."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from pydantic import BaseModel

from fairstudy.config.dataset import Dataset, Preparing
from fairstudy.data import cells
from fairstudy.data.coded import Coded
from fairstudy.data.columns import Columns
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
        return [*self.values, *[POOL] * self.pooled, *[BLANK] * self.blank]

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

    @classmethod
    def fit(cls, table: pd.DataFrame, dataset: Dataset) -> "Preparation":
        rules, sensitive = dataset.preparation, dataset.sensitive
        features = [Feature.fit(table[name], rules, name in sensitive) for name in table.columns]
        return cls(dataset=dataset, features=features)

    def code(self, table: pd.DataFrame) -> Coded:
        """Code rows that have been through `select`."""
        codes = np.column_stack([feature.code(table[feature.name]) for feature in self.features])
        sizes = np.array([len(feature.labels) for feature in self.features])
        names = [feature.name for feature in self.features]
        return Coded(codes, sizes, sensitive_features(names, self.dataset))

    def transform(self, raw: Source) -> Coded:
        """Code raw rows, which need no label. No row is filtered out."""
        table = read_table(raw, [feature.name for feature in self.features], self.dataset.read)
        columns = Columns(table, self.dataset)
        read = {
            feature.name: (columns.categories if feature.edges is None else columns.numbers)
            for feature in self.features
        }
        return self.code(pd.DataFrame({name: reader(name) for name, reader in read.items()}))
