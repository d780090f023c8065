"""What the later stages need to know about a dataset: its groups, and counts of its rows."""

from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from fairstudy.config.dataset import Dataset
from fairstudy.data.census import Census
from fairstudy.data.groups import Comparison, intersection, reference_of
from fairstudy.errors import FairstudyError, listing


class Facts(BaseModel):
    outcomes: tuple[str, str]  # unfavourable, favourable
    comparisons: list[Comparison]
    too_small: list[str]  # intersections that are not compared
    rows_per_person: float
    checksums: dict[str, str] = {}
    rows: list[tuple[str, str, str, int]]  # step, attribute, group, rows left

    @classmethod
    def of(cls, census: Census, dataset: Dataset, fewest: int) -> "Facts":
        if census.rarer_label < fewest:
            raise FairstudyError(
                f"The training part needs at least {fewest} rows with each value of "
                f"{dataset.label!r}."
            )
        compared, too_small = _comparisons(census.cell_table, census.people, dataset, fewest)
        return cls(
            outcomes=census.outcomes,
            comparisons=compared,
            too_small=too_small,
            rows_per_person=census.rows_per_person,
            checksums=census.checksums,
            rows=_rows_by_group(census, fewest),
        )

    @classmethod
    def load(cls, path: str) -> "Facts":
        return cls.model_validate_json(Path(path).read_bytes())


def _comparisons(
    cell_table: pd.DataFrame, people: list[int], dataset: Dataset, fewest: int
) -> tuple[list[Comparison], list[str]]:
    """Each group against its reference, given the training part's `people` per cell.

    An attribute's own groups must all have `fewest` people; smaller intersections are set apart.
    """
    found, references = [], []
    for name, attribute in dataset.sensitive.items():
        sizes = _sizes(cell_table[name], people)
        reference = reference_of(sizes, attribute.reference, name)
        if len(small := sizes[sizes < fewest]):
            # A value that one person alone has may identify them.
            named = listing(small.index.where(small > 1, "one of a single person").unique())
            raise FairstudyError(
                f"Groups of {name!r} with fewer than {fewest} people in the training part are too "
                f"small for the folds: {named}. Merge them with `groups`, or use a `cut`."
            )
        references.append(reference)
        found += [
            Comparison.of(cell_table[name], g, reference) for g in sizes.index.drop(reference)
        ]
    if len(dataset.attributes) == len(dataset.sensitive):
        return found, []
    joint = intersection(cell_table)
    sizes = _sizes(joint, people)
    large, reference = sizes.index[sizes >= fewest], " × ".join(references)
    if reference not in large or len(large) < 2:
        raise FairstudyError(
            f"The intersection needs {fewest} people in {reference!r} and in one more group."
        )
    found += [Comparison.of(joint, group, reference) for group in large.drop(reference)]
    return found, list(sizes.index.difference(large))


def _rows_by_group(census: Census, fewest: int) -> list[tuple[str, str, str, int]]:
    """Rows left after each step. Values too rare to be a group are counted without their name."""
    rows = []
    for attribute, groups in census.group_steps.items():
        named = {group: left for group, left in groups.items() if left[0] >= fewest}
        rest = np.array(list(census.steps.values())) - np.sum(list(named.values()), axis=0)
        named |= {"(no group)": rest.tolist()} if rest.any() else {}
        for place, step in enumerate(census.steps):
            rows += [(step, attribute, group, left[place]) for group, left in named.items()]
    return rows


def _sizes(membership: pd.Series, people: list[int]) -> pd.Series:
    sizes = pd.Series(people).groupby(membership, observed=True).sum()
    return sizes.set_axis(sizes.index.astype("str"))
