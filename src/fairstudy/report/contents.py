"""Which figures and tables a study has, and their numbers. The thesis's keep the thesis's."""

import pkgutil
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

from fairstudy.config.study import Study
from fairstudy.report import exhibits
from fairstudy.report.exhibit import DECLARED, Exhibit, Item

__all__ = ["Item", "contents"]

_THESIS_CHAPTERS, _THESIS_DATASETS = ("3", "4", "5", "A"), 3
_USUAL_SECONDS = {"figure": 0.2, "table": 0.01}


class _Place(NamedTuple):
    """Sorts into the order of numbering."""

    is_figure: bool
    chapter: str
    is_late: bool  # datasets past the thesis's three come afterwards, so that they move no number
    rank: int
    dataset_at: int
    attribute_at: int
    module: str  # and within a module, as declared


def contents(study: Study) -> list[Item]:
    """The tables and then the figures, each in the order of their numbers."""
    for module in pkgutil.iter_modules(exhibits.__path__, f"{exhibits.__name__}."):
        import_module(module.name)
    placed = [it for code, exhibit in DECLARED.items() for it in _instances(study, code, exhibit)]
    used: Counter[tuple[str, str]] = Counter()
    items = []
    for place, item in sorted(placed, key=lambda pair: pair[0]):
        used[item.kind, place.chapter] += 1
        items.append(item._replace(number=f"{place.chapter}.{used[item.kind, place.chapter]}"))
    return items


def _instances(study: Study, code: str, exhibit: Exhibit) -> Iterator[tuple[_Place, Item]]:
    """An exhibit's items, not yet numbered."""
    chapter, rank = exhibit.number
    endings = (*study.figures.endings, "csv") if exhibit.kind == "figure" else ("csv", "tex")
    caption = exhibit.caption if isinstance(exhibit.caption, str) else exhibit.caption(study)
    datasets = [""] if exhibit.per == "study" else study.grid.datasets
    for dataset_at, dataset in enumerate(datasets):
        if not exhibit.when(study, dataset):
            continue
        is_late = chapter in _THESIS_CHAPTERS and dataset_at >= _THESIS_DATASETS
        attributes = study.datasets[dataset].attributes if exhibit.per == "attribute" else [None]
        for attribute_at, attribute in enumerate(attributes):
            title = study.titles.get(dataset) if len(datasets) > 1 else None
            about = [title, attribute if len(attributes) > 1 else None]
            item = Item(
                kind=exhibit.kind,
                number="",
                topic=exhibit.topic,
                title=": ".join(filter(None, [exhibit.title, ", ".join(filter(None, about))])),
                caption=" ".join(caption.split()),
                dataset=dataset or None,
                attribute=attribute,
                frames=exhibit.frames,
                seconds=exhibit.seconds or _USUAL_SECONDS[exhibit.kind],
                code=code,
                endings=endings,
            )
            is_figure, module = exhibit.kind == "figure", code.rpartition(".")[0]
            yield _Place(is_figure, chapter, is_late, rank, dataset_at, attribute_at, module), item
