"""Counts of a dataset's rows and people, which no reference group or least group size changes."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from fairstudy.data.groups import group_people, people_in
from fairstudy.data.records import Part


class HeadCount(BaseModel):
    outcomes: tuple[str, str]  # unfavourable, favourable
    groups: dict[str, list[str]]  # by attribute
    cells: dict[str, list[int]]  # by attribute: each combination's group, or -1
    people: list[int]  # in each combination of the first training part
    group_people: dict[str, dict[str, int]]  # the same, by attribute and group
    block_people: list[int]  # the same, by block
    block_people_once: list[int]  # with each person in their smallest block alone
    rows_per_person: float  # as a random row sees it, which is how much rows overstate people
    rarer_label: int  # its rows, in the training part that has the fewest
    steps: dict[str, int]  # the rows left after each
    group_steps: dict[str, dict[str, list[int]]]  # the same, by attribute and group
    checksums: dict[str, str] = {}

    @property
    def combinations(self) -> pd.DataFrame:
        return pd.DataFrame(
            {it: pd.Categorical.from_codes(self.cells[it], self.groups[it]) for it in self.groups}
        )


def blocks(part: Part) -> np.ndarray:
    """Each row's block: its combination, split by whether every encoding keeps the row."""
    return 2 * part.cell.astype(np.int64) + part.complete


def count_heads(
    outcomes: tuple[str, str],
    combinations: pd.DataFrame,
    parts: list[Part],
    steps: dict[str, pd.DataFrame],
) -> HeadCount:
    """`steps` has the sensitive values of the rows left after each step."""
    person, combination, count = parts[0].person, parts[0].cell, len(combinations)
    block = blocks(parts[0])
    block_people = people_in(block, person, 2 * count)
    by_size = np.argsort(block_people, kind="stable")
    smallest = by_size[pd.Series(by_size.argsort()[block]).groupby(person).min()]
    return HeadCount(
        outcomes=outcomes,
        groups={name: list(combinations[name].cat.categories) for name in combinations.columns},
        cells={name: combinations[name].cat.codes.tolist() for name in combinations.columns},
        people=people_in(combination, person, count).tolist(),
        group_people={
            it: group_people(combinations[it].array[combination], person) for it in combinations
        },
        block_people=block_people.tolist(),
        block_people_once=np.bincount(smallest, minlength=2 * count).tolist(),
        rows_per_person=np.bincount(person)[person].mean(),
        rarer_label=min(np.bincount(part.label, minlength=2).min() for part in parts),
        steps={step: len(left) for step, left in steps.items()},
        group_steps={name: _by_group(steps, name) for name in combinations.columns},
    )


def _by_group(steps: dict[str, pd.DataFrame], attribute: str) -> dict[str, list[int]]:
    """A value that one row alone has may identify somebody, and is left out."""
    first, *later = (left[attribute].value_counts(sort=False) for left in steps.values())
    return {
        group: [rows, *(int(counts.get(group, 0)) for counts in later)]
        for group, rows in first[first > 1].items()
    }
