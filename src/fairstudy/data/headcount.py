"""Counts of a dataset's rows and people, which no reference group or least group size changes."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from fairstudy.data.records import Part


class HeadCount(BaseModel):
    outcomes: tuple[str, str]  # unfavourable, favourable
    groups: dict[str, list[str]]  # by attribute
    cells: dict[str, list[int]]  # by attribute: each cell's group, or -1
    people: list[int]  # in each cell of the first training part
    group_people: dict[str, dict[str, int]]  # the same, by attribute and group
    block_people: list[int]  # the same, by block
    block_people_once: list[int]  # with each person in their smallest block alone
    rows_per_person: float  # as a random row sees it, which is how much rows overstate people
    rarer_label: int  # its rows, in the training part that has the fewest
    steps: dict[str, int]  # the rows left after each
    group_steps: dict[str, dict[str, list[int]]]  # the same, by attribute and group
    checksums: dict[str, str] = {}

    @property
    def cell_table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {it: pd.Categorical.from_codes(self.cells[it], self.groups[it]) for it in self.groups}
        )


def blocks(part: Part) -> np.ndarray:
    """Each row's block: its cell, divided into the rows that every encoding keeps and the rest."""
    return 2 * part.cell.astype(np.int64) + part.complete


def people_in(place: np.ndarray, person: np.ndarray, places: int) -> np.ndarray:
    """How many different people have a row in each place."""
    pairs = pd.unique(person.astype(np.int64) * places + place)
    return np.bincount(pairs % places, minlength=places)


def count_heads(
    outcomes: tuple[str, str],
    cell_table: pd.DataFrame,
    parts: list[Part],
    steps: dict[str, pd.DataFrame],
) -> HeadCount:
    """`steps` has the sensitive values of the rows left after each step."""
    person, cell, cells = parts[0].person, parts[0].cell, len(cell_table)
    block = blocks(parts[0])
    block_people = people_in(block, person, 2 * cells)
    by_size = np.argsort(block_people, kind="stable")
    smallest = by_size[pd.Series(by_size.argsort()[block]).groupby(person).min()]
    return HeadCount(
        outcomes=outcomes,
        groups={name: list(cell_table[name].cat.categories) for name in cell_table.columns},
        cells={name: cell_table[name].cat.codes.tolist() for name in cell_table.columns},
        people=people_in(cell, person, cells).tolist(),
        group_people={it: group_people(cell_table[it].array[cell], person) for it in cell_table},
        block_people=block_people.tolist(),
        block_people_once=np.bincount(smallest, minlength=2 * cells).tolist(),
        rows_per_person=np.bincount(person)[person].mean(),
        rarer_label=min(np.bincount(part.label, minlength=2).min() for part in parts),
        steps={step: len(left) for step, left in steps.items()},
        group_steps={name: _by_group(steps, name) for name in cell_table.columns},
    )


def group_people(groups: pd.Categorical, person: np.ndarray) -> dict[str, int]:
    """How many different people each group has, if it has any."""
    _blank, *people = people_in(groups.codes + np.int64(1), person, len(groups.categories) + 1)
    return {name: int(it) for name, it in zip(groups.categories, people, strict=True) if it}


def _by_group(steps: dict[str, pd.DataFrame], attribute: str) -> dict[str, list[int]]:
    """A value that one row alone has may identify somebody, and is left out."""
    first, *later = (left[attribute].value_counts(sort=False) for left in steps.values())
    return {
        group: [rows, *(int(counts.get(group, 0)) for counts in later)]
        for group, rows in first[first > 1].items()
    }
