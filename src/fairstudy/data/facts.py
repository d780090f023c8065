"""What the later stages need to know about a dataset: its groups, and counts of its rows."""

from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from fairstudy.config.dataset import Dataset
from fairstudy.data import cells
from fairstudy.data.groups import Comparison, intersection
from fairstudy.errors import FairstudyError, listing


class Facts(BaseModel):
    outcomes: tuple[str, str]  # unfavourable, favourable
    comparisons: list[Comparison]
    too_small: list[str]  # intersections that are not compared
    rows_per_person: float  # as a random row sees it, which is how much rows overstate people
    checksums: dict[str, str] = {}
    rows: list[tuple[str, str, str, int]]  # step, attribute, group, rows left

    @classmethod
    def load(cls, path: str) -> "Facts":
        return cls.model_validate_json(Path(path).read_bytes())


def comparisons(
    cell_table: pd.DataFrame, people: np.ndarray, dataset: Dataset, fewest: int
) -> tuple[list[Comparison], list[str]]:
    """Each group against its reference, given the training part's `people` per cell.

    The reference is the largest group unless one is named. An attribute's own groups must all
    have `fewest` people; smaller intersections are returned apart.
    """
    found, references = [], []
    for name, attribute in dataset.sensitive.items():
        sizes = _sizes(cell_table[name], people)
        if len(sizes) < 2:
            raise FairstudyError(f"Column {name!r} must have two groups. {cells.found(sizes)}")
        reference = cells.require(sizes, attribute.reference or sizes.idxmax(), "reference", name)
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


def rows_by_group(steps: dict[str, pd.DataFrame], fewest: int) -> list[tuple[str, str, str, int]]:
    """Rows left after each step. Values too rare to be a group are counted without their name."""
    rows = []
    for attribute, values in next(iter(steps.values())).items():
        named = [name for name, count in values.value_counts(sort=False).items() if count >= fewest]
        for step, left in steps.items():
            counts = left[attribute].value_counts().reindex(named, fill_value=0)
            rows += [(step, str(attribute), name, int(count)) for name, count in counts.items()]
            if not values.isin(named).all():
                rows.append((step, str(attribute), "(no group)", int(len(left) - counts.sum())))
    return rows


def _sizes(membership: pd.Series, people: np.ndarray) -> pd.Series:
    sizes = pd.Series(people).groupby(membership, observed=True).sum()
    return sizes.set_axis(sizes.index.astype("str"))
