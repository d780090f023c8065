"""An audit's input as arrays, one entry per row. Nothing here leaves the process."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairstudy.auditing.options import Options
from fairstudy.auditing.outcomes import UNKNOWN, Ranking, read_decisions, read_labels
from fairstudy.config.dataset import Grouping
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.columns import regroup
from fairstudy.data.groups import cells_of, intersection, reference_of
from fairstudy.data.persons import person_column, person_numbers
from fairstudy.data.read import column

MAX_STRATA = 500
MAX_AUDITED = 20_000  # groups × strata × thresholds


@dataclass(frozen=True)
class Attribute:
    name: str
    groups: list[str]
    of_cell: np.ndarray  # each cell's group, or -1
    reference: int
    is_intersection: bool


@dataclass(frozen=True)
class People:
    attributes: list[Attribute]
    cell: np.ndarray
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

        def unnamed(values: pd.Categorical, name: str) -> pd.Categorical:
            if options.min_group == 1 or name in options.cut:
                return values
            return _unnamed_if_one_persons(values, person)

        cell, cell_table = cells_of({name: unnamed(it, name) for name, it in groups.items()})
        attributes = _attributes(cell_table, cell, person, options)
        by = {name: unnamed(_groups(table, name, options, notes), name) for name in options.by}
        strata, stratum = _strata(by, len(table))
        truth = np.full(len(table), UNKNOWN, np.int8)
        if options.label:
            truth = read_labels(table, options, notes)
        level, needed, ranking = read_decisions(table, truth, options, notes)

        audited = sum(len(it.groups) for it in attributes) * (len(strata) + 1) * len(needed)
        if audited > MAX_AUDITED or len(strata) * len(cell_table) > 10 * MAX_AUDITED:
            raise FairstudyError(
                f"Groups × strata × thresholds come to more than the limit of {MAX_AUDITED:,}."
            )
        return cls(attributes, cell, strata, stratum, truth, level, needed, ranking, weight, person)

    def persons_weight(self, counted: np.ndarray, by_stratum: bool) -> np.ndarray:
        """For each row, the weight of all its person's `counted` rows, or of those in its stratum.

        Summed with the rows' own weights, it takes the place of their squares in Kish's effective
        size. A person's rows then weigh as one observation, however alike they are.
        """
        weight = np.ones(len(self.cell)) if self.weight is None else self.weight
        if self.person is None:
            return weight
        cluster = self.person
        if by_stratum:
            cluster = pd.factorize(cluster * len(self.strata) + self.stratum)[0]
        return np.bincount(cluster, weight * counted)[cluster]


def head_counts(codes: np.ndarray, person: np.ndarray | None, size: int) -> np.ndarray:
    """How many different people have each code from 0 to `size - 1`. The code -1 is left out."""
    shifted = codes.astype(np.int64) + 1
    if person is not None:
        shifted = pd.unique(person * (size + 1) + shifted) % (size + 1)
    return np.bincount(shifted, minlength=size + 1)[1:]


def _groups(table: pd.DataFrame, name: str, options: Options, notes: list[str]) -> pd.Categorical:
    if cut := options.cut.get(name):
        grouping = Grouping.parse({"cut": cut})
        return regroup(column(table, name), grouping, options.missing, options.decimal, notes)
    named = [options.sensitive.get(name)]
    return cells.categories(column(table, name), options.missing, named, notes)


def _unnamed_if_one_persons(values: pd.Categorical, person: np.ndarray | None) -> pd.Categorical:
    """A value that one person alone has may be their name, typed in the wrong column."""
    alone = head_counts(values.codes, person, len(values.categories)) == 1
    renamed = {old: f"(unnamed {number})" for number, old in enumerate(values.categories[alone], 1)}
    return values.rename_categories(renamed) if renamed else values


def _attributes(
    cell_table: pd.DataFrame, cell: np.ndarray, person: np.ndarray | None, options: Options
) -> list[Attribute]:
    rows = np.bincount(cell)

    def sizes_of(values: pd.Categorical) -> pd.Series:
        if person is None:
            return pd.Series(np.bincount(values.codes + 1, rows)[1:], values.categories)
        people = head_counts(values.codes[cell], person, len(values.categories))
        return pd.Series(people, values.categories)

    found = []
    for name, wanted in options.sensitive.items():
        values = pd.Categorical(cell_table[name]).remove_unused_categories()
        sizes = sizes_of(values)
        reference = reference_of(sizes, wanted, name)
        if sizes[reference] < options.min_group:
            raise FairstudyError(
                f"The reference group of {name!r} has fewer than {options.min_group} people. "
                "Choose another, cut a number into ranges, or lower min_group (--min-group)."
            )
        groups = list(values.categories)
        found.append(Attribute(name, groups, values.codes, groups.index(reference), False))

    if options.intersect and len(found) > 1:
        joint = intersection(cell_table)
        name, values = str(joint.name), pd.Categorical(joint)
        sizes, groups = sizes_of(values), list(values.categories)
        reference = " × ".join(it.groups[it.reference] for it in found)
        if len(sizes) > 1 and sizes.get(reference, 0) < options.min_group:
            reference = reference_of(sizes, None, name)
        if len(sizes) > 1 and sizes[reference] >= options.min_group:
            found.append(Attribute(name, groups, values.codes, groups.index(reference), True))
    return found


def _strata(named: dict[str, pd.Categorical], rows: int) -> tuple[list[str], np.ndarray]:
    if not named:
        return [], np.zeros(rows, np.int32)
    stratum, combinations = cells_of(named, most_groups=MAX_STRATA)
    return intersection(combinations.astype(object).fillna("(blank)")).tolist(), stratum
