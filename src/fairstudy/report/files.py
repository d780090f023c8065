"""Where a figure or table is saved in a study's folder."""

from collections.abc import Iterable

from fairstudy.report.contents import Item


def files_of(items: Iterable[Item]) -> list[str]:
    return [f"{it.kind}s/{it.stem}.{ending}" for it in items for ending in it.endings]
