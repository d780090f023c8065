"""What the later stages need to know about a dataset: its groups, and counts of its rows."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from fairstudy.config.builtin import is_public
from fairstudy.config.dataset import Dataset
from fairstudy.core.errors import FairstudyError, listing
from fairstudy.data.groups import Attribute, Comparison
from fairstudy.data.headcount import HeadCount, blocks
from fairstudy.data.records import Part
from fairstudy.data.release import exposed_blocks


class Cohort(BaseModel):
    outcomes: tuple[str, str]  # unfavourable, favourable
    comparisons: list[Comparison]
    too_small: list[str]  # intersections that are not compared
    rows_per_person: float
    checksums: dict[str, str] = {}
    rows: list[tuple[str, str, str, int]]  # step, attribute, group, rows left
    protected: int = 1  # no outcome is published of fewer people than this
    unmeasured: list[int] = []  # the blocks left out of every measurement, to keep it so

    def marked(self, part: Part) -> Part:
        """The training part, with a mark on the rows whose outcomes may be `measured`."""
        return part._replace(measured=~np.isin(blocks(part), self.unmeasured))


def cohort_of(heads: HeadCount, dataset: Dataset, fewest: int) -> Cohort:
    """Which groups are compared. No model depends on it."""
    if heads.rarer_label < fewest:
        raise FairstudyError(
            f"The training set needs at least {fewest} rows with each value of {dataset.label!r}."
        )
    compared, too_small = _comparisons(heads, dataset, fewest)
    protected = 1 if is_public(dataset) else fewest
    return Cohort(
        outcomes=heads.outcomes,
        comparisons=compared,
        too_small=too_small,
        rows_per_person=heads.rows_per_person,
        checksums=heads.checksums,
        rows=_rows_by_group(heads, dataset, fewest),
        protected=protected,
        unmeasured=_unmeasured(heads, compared, protected),
    )


def _comparisons(
    heads: HeadCount, dataset: Dataset, fewest: int
) -> tuple[list[Comparison], list[str]]:
    """Each group against its reference.

    An attribute's own groups must all have `fewest` people; smaller intersections are set apart.
    """
    combinations, attributes = heads.combinations, []
    for name, sensitive in dataset.sensitive.items():
        attribute = Attribute.of(combinations[name], heads.group_people[name], sensitive.reference)
        sizes = pd.Series(attribute.people)
        if len(small := sizes[sizes < fewest]):
            # A value that one person alone has may identify them.
            named = listing(small.index.where(small > 1, "a group of one person").unique())
            raise FairstudyError(
                f"Groups of {name!r} with fewer than {fewest} people in the training set are too "
                f"small for the folds: {named}. Merge them with `groups`, or use a `cut`."
            )
        attributes.append(attribute)
    found = [it for attribute in attributes for it in attribute.comparisons(fewest)]
    if len(dataset.attributes) == len(dataset.sensitive):
        return found, []
    joint = Attribute.intersecting(attributes, combinations, np.array(heads.people))
    large = joint.large(fewest)
    if joint.reference not in large or len(large) < 2:
        raise FairstudyError(
            f"The intersection needs {fewest} people in {joint.reference!r} and in one more "
            "group. Merge groups, or set `intersect: false`."
        )
    return found + joint.comparisons(fewest), [it for it in joint.groups if it not in large]


def _unmeasured(heads: HeadCount, compared: list[Comparison], fewest: int) -> list[int]:
    """The blocks whose few people could be found by subtraction. No compared group may vanish."""
    groups = {(it.attribute, it.reference): it.reference_cells for it in compared}
    groups |= {(it.attribute, it.group): it.group_cells for it in compared}
    people = np.array(heads.block_people)
    sure = np.select([people == 0, people < fewest], [-1, heads.block_people_once], people)
    exposed = exposed_blocks(list(groups.values()), sure, fewest)
    left = np.where(exposed, 0, people).reshape(-1, 2)
    for (attribute, group), combinations in groups.items():
        if not left[combinations].any():
            raise FairstudyError(
                f"The group {group!r} of {attribute!r} is so small that a reader could work out "
                "some of its people's outcomes by subtracting other published counts. Merge it "
                "with another group under `groups`."
            )
    return np.flatnonzero(exposed).tolist()


def _rows_by_group(
    heads: HeadCount, dataset: Dataset, fewest: int
) -> list[tuple[str, str, str, int]]:
    """Rows left after each step. Values too rare to be a group are counted without their name."""
    rows = []
    for attribute, groups in heads.group_steps.items():
        named = {group: left for group, left in groups.items() if left[0] >= fewest}
        if dataset.person:  # many rows may be one person's
            people = heads.group_people[attribute]
            named = {group: left for group, left in named.items() if people.get(group, 0) >= fewest}
        rest = np.array(list(heads.steps.values())) - np.sum(list(named.values()), axis=0)
        named |= {"(no group)": rest.tolist()} if rest.any() else {}
        for place, step in enumerate(heads.steps):
            rows += [(step, attribute, group, left[place]) for group, left in named.items()]
    return rows
