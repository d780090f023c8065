"""How a figure or table is declared, and one numbered instance of it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from platformdirs import user_cache_path

if TYPE_CHECKING:
    import pandas as pd

    from fairstudy.config.study import Study
    from fairstudy.report.frames import Frames

Make = TypeVar("Make", bound=Callable[..., Any])
DECLARED: dict[str, Exhibit] = {}  # by the dotted name of the function that makes each


@dataclass(frozen=True, kw_only=True)
class Exhibit:
    """Declares the function below it, `make(frames, item)`, to be a figure or a table.

    A figure's function returns a matplotlib figure. A table's returns a data frame, with any
    remark that belongs under it in `attrs["note"]`. In LaTeX, a column `x` is printed with the
    interval in `x_low` and `x_high`, or with the standard deviations in `attrs["sd"]["x"]`, which
    are keyed as the rows are.

    Exhibits that have the same rank, in a chapter or in a section, take turns by dataset.
    """

    kind: Literal["figure", "table"]
    topic: str  # in its file's name
    title: str
    caption: str | Callable[[Study], str]
    number: tuple[str, int]  # its chapter, and its rank there among those of its kind
    section: tuple[str, int]  # a `show(...)` in the pages' templates, and its rank there
    frames: tuple[str, ...]  # all that it reads
    per: Literal["study", "dataset", "attribute"] = "study"
    # Whether a study has it, given a dataset's name, or "" if there is one per study.
    when: Callable[[Study, str], bool] = lambda study, dataset: True
    # The metrics to explain beside it, other than those that a table's headers and cells name.
    metrics: Callable[[Frames, Item], Sequence[str]] = lambda frames, item: ()
    seconds: float | None = None  # of CPU time, roughly, if not the usual for its kind

    # How the page shows a table. Its files hold the whole.
    on_page: Callable[[pd.DataFrame, Study], pd.DataFrame] = lambda table, study: table
    decimals: int = 4
    explore: bool = False  # it can be sorted and filtered, as can any long table
    template: str | None = None  # in place of a plain table

    def __call__(self, make: Make) -> Make:
        DECLARED[f"{make.__module__}.{make.__name__}"] = self
        return make


class Item(NamedTuple):
    """One figure or table of one study."""

    kind: str
    number: str  # in its file's name, and on a replication's page
    topic: str
    title: str
    caption: str
    dataset: str | None
    attribute: str | None
    frames: tuple[str, ...]
    seconds: float
    code: str  # the dotted name of the function that makes it
    endings: tuple[str, ...] = ()  # of its files

    @property
    def name(self) -> str:
        return f"{self.kind.title()} {self.number}"

    @property
    def stem(self) -> str:
        """The file name. Tables of our own chapters, B and C, are named by topic alone."""
        if self.kind == "table" and self.number[0] in "BC":
            return self.topic
        return "-".join(filter(None, [self.kind, self.number, self.topic, self.dataset]))

    @property
    def caption_file(self) -> Path | None:
        """Snakemake's own report takes a caption only from a file, so one is kept in the cache."""
        text = self.caption.encode()
        file = user_cache_path("fairstudy") / "captions" / f"{hashlib.sha256(text).hexdigest()}.rst"
        try:
            if not file.exists() or file.stat().st_size != len(text):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text)
        except OSError:
            return None
        return file


def varies(study: Study, dataset: str) -> bool:
    """Whether the main grid has anything to compare."""
    return any(len(levels) > 1 for levels in study.grid.factors.values())


def replicates(study: Study, dataset: str) -> bool:
    return study.replication is not None


def has_thesis_figures(study: Study, dataset: str) -> bool:
    return replicates(study, dataset) or study.figures.thesis


def mitigated(study: Study, dataset: str) -> bool:
    return bool(study.mitigations_on(dataset))
