"""Counts of a dataset's rows and people, which no reference group or least group size changes."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from fairstudy.records import Record


class Census(BaseModel):
    outcomes: tuple[str, str]  # unfavourable, favourable
    groups: dict[str, list[str]]  # by attribute
    cells: dict[str, list[int]]  # by attribute: each cell's group, or -1
    people: list[int]  # in each cell of the first training part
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


def take_census(
    outcomes: tuple[str, str],
    cell_table: pd.DataFrame,
    parts: list[Record],
    steps: dict[str, pd.DataFrame],
) -> Census:
    """`steps` has the sensitive values of the rows left after each step."""
    person, cell, cells = parts[0]["person"], parts[0]["cell"], len(cell_table)
    return Census(
        outcomes=outcomes,
        groups={name: list(cell_table[name].cat.categories) for name in cell_table.columns},
        cells={name: cell_table[name].cat.codes.tolist() for name in cell_table.columns},
        people=np.bincount(np.unique(person * cells + cell) % cells, minlength=cells).tolist(),
        rows_per_person=np.bincount(person)[person].mean(),
        rarer_label=min(np.bincount(part["label"], minlength=2).min() for part in parts),
        steps={step: len(left) for step, left in steps.items()},
        group_steps={name: _by_group(steps, name) for name in cell_table.columns},
    )


def _by_group(steps: dict[str, pd.DataFrame], attribute: str) -> dict[str, list[int]]:
    """A value that one row alone has may identify somebody, and is left out."""
    first, *later = (left[attribute].value_counts(sort=False) for left in steps.values())
    return {
        group: [rows, *(int(counts.get(group, 0)) for counts in later)]
        for group, rows in first[first > 1].items()
    }
