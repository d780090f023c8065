"""The figures and tables that a page takes, section by section, and how it numbers them."""

from collections import defaultdict
from typing import NamedTuple

import pandas as pd

from fairstudy.output.terms import explained
from fairstudy.report.contents import Item, contents
from fairstudy.report.exhibit import DECLARED
from fairstudy.report.frames import Frames
from fairstudy.report.tables import on_page


class Shown(NamedTuple):
    item: Item
    number: str
    table: pd.DataFrame | None
    terms: list[str]  # a sentence on each metric in it

    @property
    def name(self) -> str:
        return f"{self.item.kind.title()} {self.number}"

    @property
    def anchor(self) -> str:
        return f"{self.item.kind}-{self.number}"


class Shelf:
    """A replication keeps the thesis's numbers. Any other page counts from 1 as it goes."""

    def __init__(self, frames: Frames) -> None:
        self._frames, self._items = frames, contents(frames.study)
        self._taken: dict[Item, Shown] = {}
        self._tables: dict[Item, pd.DataFrame] = {}
        self._sections = defaultdict(list)
        for item in sorted(self._items, key=self._position):
            self._sections[DECLARED[item.code].section[0]].append(item)

    def has(self, section: str) -> bool:
        return any(map(self._has_content, self._sections[section]))

    def take(self, section: str) -> list[Shown]:
        study, items = self._frames.study, list(filter(self._has_content, self._sections[section]))
        for item in items:
            count = 1 + sum(it.kind == item.kind for it in self._taken)
            table, metrics = (
                self._tables.get(item),
                list(DECLARED[item.code].metrics(self._frames, item)),
            )
            if table is not None:
                metrics += table.attrs["metrics"]
            if study.replication:  # its section on the method explains the thesis's metrics
                self._taken[item] = Shown(item, item.number, table, [])
            else:
                terms = [explained(name) for name in dict.fromkeys(metrics)]
                self._taken[item] = Shown(item, str(count), table, terms)
        return [self._taken[item] for item in items]

    def index(self) -> list[Shown]:
        """The tables and then the figures that were taken, each in the order of their numbers."""
        if self._frames.study.replication:
            return [self._taken[item] for item in self._items if item in self._taken]
        return sorted(self._taken.values(), key=lambda it: it.item.kind == "figure")

    def left(self) -> list[Item]:
        return [item for item in self._items if item not in self._taken]

    def _has_content(self, item: Item) -> bool:
        if item.kind == "figure":
            return True
        if item not in self._tables:
            self._tables[item] = on_page(self._frames, item)
        return not self._tables[item].empty

    def _position(self, item: Item) -> tuple[int, int]:
        datasets = self._frames.study.grid.datasets
        return DECLARED[item.code].section[1], datasets.index(item.dataset) if item.dataset else -1
