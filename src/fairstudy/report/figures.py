"""Draw a study's figure, and find the data that it is drawn from."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import pandas as pd

from fairstudy.config.metrics import using
from fairstudy.metrics.catalogue import METRICS, OF_DATA, PERFORMANCE
from fairstudy.report.contents import Item, contents
from fairstudy.report.frames import Frames
from fairstudy.study.measure import OF_ONE_GROUP

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _Watched(Frames):
    """The same frames, which note the rows that they are asked for."""

    def __init__(self, frames: Frames) -> None:
        vars(self).update(vars(frames))
        self.given: dict[str, dict[str, pd.DataFrame]] = {}  # by name, and by what was asked

    def __call__(self, name: str, **values: Any) -> pd.DataFrame:
        rows = super().__call__(name, **values)
        if name not in ("focus", "data-metrics"):  # these only say which groups there are
            self.given.setdefault(name, {})[repr(values)] = rows
        return rows


def draw(frames: Frames, item: Item) -> tuple["Figure", pd.DataFrame]:
    """The figure and the rows that it read. If these are of several tables, `table` says which."""
    watched = _Watched(frames)
    figure = resolve_name(item.code)(watched, item)
    read = {name: pd.concat(parts.values()) for name, parts in watched.given.items()}
    if "metrics" in read:  # it has a row for every fitted model, so only reported metrics are kept
        unreported = METRICS.keys() - {*frames.study.reported, *PERFORMANCE, *OF_DATA}
        unreported |= set(read["metrics"].filter(regex=OF_ONE_GROUP))
        read["metrics"] = read["metrics"].drop(columns=list(unreported), errors="ignore")
    if len(read) > 1:
        return figure, pd.concat(read, names=["table"]).reset_index(0).reset_index(drop=True)
    return figure, next(iter(read.values()), pd.DataFrame()).reset_index(drop=True)


class Gallery(Mapping[str, "Figure"]):
    """A study's figures by the names of their files. Each is drawn when it is asked for."""

    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self._items = {it.stem: it for it in contents(frames.study) if it.kind == "figure"}

    def __getitem__(self, name: str) -> "Figure":
        from fairstudy.output import drawing

        item, settings = self._items[name], self._frames.study.figures
        with drawing.for_python(settings), using(self._frames.study.own_metrics):
            return drawing.handed_over(resolve_name(item.code)(self._frames, item), settings)

    def __contains__(self, name: object) -> bool:
        return name in self._items

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {item.title}" for name, item in self._items.items())
