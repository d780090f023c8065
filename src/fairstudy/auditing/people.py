"""An audit's input as arrays, one entry per row. Nothing here leaves the process."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from fairstudy.auditing.options import Options
from fairstudy.auditing.outcomes import UNKNOWN, Ranking, read_decisions, read_labels
from fairstudy.config.dataset import Grouping
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.columns import regroup
from fairstudy.data.groups import (
    MAX_GROUPS,
    Attribute,
    combinations_of,
    intersection,
    people_in,
    reference_of,
)
from fairstudy.data.persons import person_column, person_numbers
from fairstudy.data.read import column

MAX_STRATA = 500
MAX_AUDITED = 20_000  # groups × strata × thresholds


class _Combined(NamedTuple):
    """The combinations of some columns' values."""

    of_row: np.ndarray
    table: pd.DataFrame
    people: np.ndarray
    group_people: dict[str, dict[str, int]]  # by column and value


@dataclass(frozen=True)
class People:
    attributes: list[Attribute]
    combination: np.ndarray
    strata: list[str]  # empty without `by`
    stratum: np.ndarray
    truth: np.ndarray
    level: np.ndarray  # how many of the thresholds decide favourably, or UNDECIDED
    needed: dict[float | None, int]  # by threshold: the least level that is favourable
    ranking: Ranking | None
    weight: np.ndarray | None
    person: np.ndarray | None  # None if each row is a different person

    @classmethod
    def of(
        cls, table: pd.DataFrame, weight: np.ndarray | None, options: Options, notes: list[str]
    ) -> "People":
        """What had to be decided about the table is added to `notes`."""
        groups = {name: _groups(table, name, options, notes) for name in options.sensitive}
        key = person_column(table, options.person, groups, options.columns_in_use())
        person = person_numbers(column(table, key)) if key else None
        if person is not None and person.max() + 1 == len(person):
            person = None
        if person is not None:
            notes.append(
                f"Rows with the same {key!r} are one person's. Intervals and withholding count "
                f"the {person.max() + 1:,} people, not their {len(person):,} rows."
            )
        combined = _combine(groups, person, options, MAX_GROUPS)
        attributes = _attributes(combined, options)
        by = {name: _groups(table, name, options, notes) for name in options.by}
        strata, stratum = [], np.zeros(len(table), np.int32)
        if by:
            stratum, values, *_ = _combine(by, person, options, MAX_STRATA)
            strata = intersection(values.astype(object).fillna("(blank)")).tolist()
        truth = np.full(len(table), UNKNOWN, np.int8)
        if options.label:
            truth = read_labels(table, options, notes)
        level, needed, ranking = read_decisions(table, truth, options, notes)

        audited = sum(len(it.groups) for it in attributes) * (len(strata) + 1) * len(needed)
        if audited > MAX_AUDITED or len(strata) * len(combined.table) > 10 * MAX_AUDITED:
            raise FairstudyError(
                f"Groups × strata × thresholds come to more than the limit of {MAX_AUDITED:,}."
            )
        return cls(
            attributes,
            combined.of_row,
            strata,
            stratum,
            truth,
            level,
            needed,
            ranking,
            weight,
            person,
        )

    def persons_weight(self, counted: np.ndarray, by_stratum: bool) -> np.ndarray:
        """For each row, the weight of all its person's `counted` rows, or of those in its stratum.

        Summed with the rows' own weights, it takes the place of their squares in Kish's effective
        size. A person's rows then weigh as one observation, however alike they are.
        """
        weight = np.ones(len(self.combination)) if self.weight is None else self.weight
        if self.person is None:
            return weight
        cluster = self.person
        if by_stratum:
            cluster = pd.factorize(cluster * len(self.strata) + self.stratum)[0]
        return np.bincount(cluster, weight * counted)[cluster]


def _groups(table: pd.DataFrame, name: str, options: Options, notes: list[str]) -> pd.Categorical:
    if cut := options.cut.get(name):
        grouping = Grouping.parse({"cut": cut})
        return regroup(column(table, name), grouping, options.missing, options.decimal, notes)
    named = [options.sensitive.get(name)]
    return cells.categories(column(table, name), options.missing, named, notes)


def _combine(
    columns: dict[str, pd.Categorical], person: np.ndarray | None, options: Options, most: int
) -> _Combined:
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
            table[name] = values = _unnamed(values, sizes == 1)
        counted = zip(values.categories, sizes, strict=True)
        by_group[name] = {group: int(size) for group, size in counted if size}
    return _Combined(of_row, table, people, by_group)


def _unnamed(values: pd.Categorical, alone: np.ndarray) -> pd.Categorical:
    """A value that one person `alone` has may be their name, typed in the wrong column."""
    renamed = {old: f"(unnamed {number})" for number, old in enumerate(values.categories[alone], 1)}
    return values.rename_categories(renamed) if renamed else values


def _attributes(combined: _Combined, options: Options) -> list[Attribute]:
    found, fewest = [], options.min_group
    for name, wanted in options.sensitive.items():
        attribute = Attribute.of(combined.table[name], combined.group_people[name], wanted)
        if attribute.reference not in attribute.large(fewest):
            raise FairstudyError(
                f"The reference group of {name!r} has fewer than {fewest} people. "
                "Choose another, cut a number into ranges, or lower min_group (--min-group)."
            )
        found.append(attribute)
    if not options.intersect or len(found) < 2:
        return found

    joint = Attribute.intersecting(found, combined.table, combined.people)
    if len(joint.groups) < 2:
        return found
    if joint.reference not in joint.large(fewest):
        joint = replace(joint, reference=reference_of(pd.Series(joint.people), None, joint.name))
    return [*found, joint] if joint.reference in joint.large(fewest) else found
