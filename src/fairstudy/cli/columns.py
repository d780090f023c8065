"""Arguments of the form COLUMN=VALUE, where the name and the value may hold = too."""

from collections.abc import Iterator, Sequence

import pandas as pd

from fairstudy.core.errors import FairstudyError
from fairstudy.data.cells import name_key


def possible_names(texts: Sequence[str]) -> list[str]:
    """Every name that the texts could hold, to find a table's header by."""
    return [name for text in texts for name, _ in _readings(text)]


def values_by_column(
    texts: Sequence[str], table: pd.DataFrame, option: str
) -> dict[str, str | None]:
    """Split each text after the longest name that is a column of the table."""
    columns = set(map(name_key, table.columns))
    found: dict[str, tuple[str, str | None]] = {}
    for text in texts:
        readings = list(_readings(text))
        fitting = [it for it in readings if name_key(it[0]) in columns]
        name, value = fitting[-1] if fitting else readings[0]
        if found.setdefault(name_key(name), (name, value))[1] != value:
            raise FairstudyError(f"{option} names {name!r} twice, with different values.")
    return dict(found.values())


def cut_points(texts: Sequence[str], table: pd.DataFrame) -> dict[str, list[str]]:
    points = values_by_column(texts, table, "--cut")
    return {name: (it or "").split(",") for name, it in points.items()}


def merged_groups(
    merges: Sequence[list[str]], table: pd.DataFrame
) -> dict[str, dict[str, list[str]]]:
    """Each merge is COLUMN=NAME, and then the values that the new group holds."""
    found: dict[str, dict[str, list[str]]] = {}
    for head, *values in merges:
        ((column, name),) = values_by_column([head], table, "--merge").items()
        if not name or not values:
            raise FairstudyError("Write --merge as COLUMN=NAME, and then the values to merge.")
        found.setdefault(column, {}).setdefault(name, []).extend(values)
    return found


def _readings(text: str) -> Iterator[tuple[str, str | None]]:
    """From the shortest name to the longest."""
    for place, mark in enumerate(text):
        if mark == "=" and place > 0:
            yield text[:place], text[place + 1 :] or None
    yield text, None
