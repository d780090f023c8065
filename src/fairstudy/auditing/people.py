"""An audit's input as arrays, one entry per row. Nothing here leaves the process."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairstudy.auditing.grouping import Combined, combine, groups_of
from fairstudy.auditing.options import Options
from fairstudy.auditing.outcomes import Ranking
from fairstudy.auditing.rules import Rule, read_outcomes
from fairstudy.auditing.strata import Strata
from fairstudy.core.errors import FairstudyError
from fairstudy.data.groups import MAX_GROUPS, Attribute, reference_of
from fairstudy.data.persons import person_column, person_numbers
from fairstudy.data.read import column

MAX_AUDITED = 20_000  # groups × strata × rules


@dataclass(frozen=True)
class People:
    attributes: list[Attribute]
    combination: np.ndarray
    strata: Strata
    weight: np.ndarray | None
    person: np.ndarray | None  # None if each row is a different person
    # The rest are as in `Outcomes`.
    truth: np.ndarray
    level: np.ndarray
    rules: list[Rule]
    ranking: Ranking | None
    rankings: dict[str, Ranking]
    total_is_known: bool

    @classmethod
    def of(
        cls, table: pd.DataFrame, weight: np.ndarray | None, options: Options, notes: list[str]
    ) -> "People":
        """What had to be decided about the table is added to `notes`."""
        groups = {name: groups_of(table, name, options, notes) for name in options.sensitive}
        person = None if options.count else _persons(table, groups, options, notes)
        combined = combine(groups, person, options, MAX_GROUPS)
        attributes = _attributes(combined, options)
        strata = Strata.of(table, person, options, notes)
        outcomes = read_outcomes(table, weight, person, options, notes)

        audited = sum(len(it.groups) for it in attributes) * (len(strata) + 1) * len(outcomes.rules)
        if audited > MAX_AUDITED or strata.cells * len(combined.table) > 10 * MAX_AUDITED:
            raise FairstudyError(
                "Groups × strata × thresholds (or models, stages or classes) come to more than "
                f"the limit of {MAX_AUDITED:,}."
            )
        return cls(attributes, combined.of_row, strata, weight, person, **vars(outcomes))

    @property
    def levels(self) -> int:
        """How many there are, with UNDECIDED."""
        return len(self.rules[0].decides)

    @property
    def has_classes(self) -> bool:
        return self.rules[0].truth is not None

    @property
    def weights(self) -> np.ndarray:
        return np.ones(len(self.combination)) if self.weight is None else self.weight

    def persons_weight(self, counted: np.ndarray, division: int = 0) -> np.ndarray:
        """For each row, the weight of its person's `counted` rows in its stratum of a division.

        Summed with the rows' own weights, it takes the place of their squares in Kish's effective
        size. A person's rows then weigh as one observation, however alike they are.
        """
        if self.person is None:
            return self.weights
        cluster = self.person
        if division:
            stratum = self.strata.of_cell[division - 1][self.strata.cell]
            cluster = pd.factorize(cluster * (len(self.strata) + 1) + stratum)[0]
        return np.bincount(cluster, self.weights * counted)[cluster]


def _persons(
    table: pd.DataFrame, groups: dict[str, pd.Categorical], options: Options, notes: list[str]
) -> np.ndarray | None:
    skip = [it for it in options.columns_in_use() if it not in options.over]  # dates are evidence
    key = person_column(table, options.person, groups, skip)
    person = person_numbers(column(table, key)) if key else None
    if person is None or person.max() + 1 == len(person):
        return None
    notes.append(
        f"Rows with the same {key!r} are one person's. Intervals and withholding count "
        f"the {person.max() + 1:,} people, not their {len(person):,} rows."
    )
    return person


def _attributes(combined: Combined, options: Options) -> list[Attribute]:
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
