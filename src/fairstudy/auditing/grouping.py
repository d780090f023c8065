"""An audit's columns of groups: read, cut or merged, and combined."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fairstudy.auditing.options import Options
from fairstudy.config.dataset import Grouping
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.columns import regroup
from fairstudy.data.groups import combinations_of, people_in
from fairstudy.data.read import column


class Combined(NamedTuple):
    """The combinations of some columns' values."""

    of_row: np.ndarray
    table: pd.DataFrame
    people: np.ndarray
    group_people: dict[str, dict[str, int]]  # by column and value


def groups_of(table: pd.DataFrame, name: str, options: Options, notes: list[str]) -> pd.Categorical:
    source = column(table, name)
    if cut := options.cut.get(name):
        grouping = Grouping.parse({"cut": cut})
    elif merged := options.merge.get(name):
        _check_merge(source, merged, options)
        grouping = Grouping.parse({"groups": merged})
    else:
        return cells.categories(source, options.missing, [options.sensitive.get(name)], notes)
    return regroup(source, grouping, options.missing, options.decimal, notes)


def _check_merge(source: pd.Series, merged: dict[str, list[str]], options: Options) -> None:
    values = [value for held in merged.values() for value in held]
    if not all(merged.values()) or len(set(map(cells.key, values))) < len(values):
        raise FairstudyError(
            f"To merge groups of {source.name!r}, give each new group some values, and name no "
            "value twice."
        )
    sizes = cells.categories(source, options.missing, values).value_counts()
    for value in values:
        cells.require(sizes, value, "value to merge", str(source.name))


def combine(
    columns: dict[str, pd.Categorical], person: np.ndarray | None, options: Options, most: int
) -> Combined:
    of_row, table = combinations_of(columns, most)
    people = people_in(of_row, person, len(table))
    by_group = {}
    for name in columns:
        values = table[name].array
        if person is None:
            sizes = np.bincount(values.codes + 1, people, len(values.categories) + 1)[1:]
        else:  # somebody in several combinations of a group is still one person
            sizes = people_in(values.codes[of_row], person, len(values.categories))
        if options.min_group > 1 and name not in options.cut:
            table[name] = values = unnamed(values, sizes == 1)
        counted = zip(values.categories, sizes, strict=True)
        by_group[name] = {group: int(size) for group, size in counted if size}
    return Combined(of_row, table, people, by_group)


def unnamed(values: pd.Categorical, alone: np.ndarray) -> pd.Categorical:
    """A value that one person `alone` has may be their name, typed in the wrong column."""
    renamed = {old: f"(unnamed {number})" for number, old in enumerate(values.categories[alone], 1)}
    return values.rename_categories(renamed) if renamed else values
