"""Which rows belong together, how many people they are, and which groups are compared with which.

Rows are sorted into the *combinations* of sensitive values that occur. Any group of any attribute
is a set of combinations, so all counting is done once, by combination. Stored records call a
combination a cell.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairstudy.core.errors import FairstudyError
from fairstudy.data.cells import found, name_key, require

MAX_GROUPS = 200
MAX_COMBINATIONS = 2_000
_JOINT = " × "
_NON_ANSWER = re.compile(
    r"\b(decline[ds]?|refused?|refusal|withheld|missing|blank|opt(ed)? out"
    r"|(un|not )(answered|available|applicable|collected|declared|disclosed|given|identified"
    r"|known|provided|recorded|reported|specified|stated)"
    r"|no (answer|response|reply|data|information)|non ?(response|disclosure)"
    r"|(prefers?|preferred|rather|choose|chose) not|(not|don'?t) (wish|want|know)"
    r"|(did not|didn'?t) (answer|disclose|respond|say|self identify)"
    r"|keine angabe|unbekannt|non renseigné|prefiero no|prefiro não)\b"
)


def combinations_of(
    attributes: dict[str, pd.Categorical], most_groups: int = MAX_GROUPS
) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's combination, and each one's value of every attribute (missing where blank)."""
    combination, possible = np.zeros(len(next(iter(attributes.values()))), np.int32), 1
    codes: dict[str, np.ndarray] = {}
    for number, (name, values) in enumerate(attributes.items(), 1):
        if len(values.categories) > most_groups:
            raise FairstudyError(
                f"Column {name!r} has {len(values.categories):,} groups; the limit is "
                f"{most_groups}. Cut a number into ranges, or merge codes."
            )
        span = len(values.categories) + 1  # a blank is one more value
        combination *= span
        combination += values.codes
        combination += 1
        occurring = np.arange(possible * span)
        # Dropping those that do not occur takes a pass over the rows, so it waits until it must.
        if len(occurring) > MAX_COMBINATIONS or number == len(attributes):
            combination, occurring = renumbered(combination)
        if (possible := len(occurring)) > MAX_COMBINATIONS:
            raise FairstudyError(
                f"The groups form {len(occurring):,} combinations; the limit is "
                f"{MAX_COMBINATIONS:,}."
            )
        before, code = np.divmod(occurring, span)
        codes = {earlier: it[before] for earlier, it in codes.items()} | {name: code - 1}
    return combination, pd.DataFrame(
        {it: pd.Categorical.from_codes(codes[it], attributes[it].categories) for it in attributes}
    )


def renumbered(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Small whole numbers renumbered from 0 without gaps, and the old number of each new one."""
    codes = codes.astype(np.intp, copy=False)
    occurs = np.zeros(codes.max(initial=-1) + 1, bool)
    occurs[codes] = True
    return (np.cumsum(occurs, dtype=np.int32) - 1).take(codes), np.flatnonzero(occurs)


def intersection(combinations: pd.DataFrame) -> pd.Series:
    """The name of each combination; missing if any part is."""
    names = [_JOINT.join(map(str, parts)) for parts in combinations.itertuples(index=False)]
    named = pd.Series(names, combinations.index, name=_JOINT.join(combinations.columns))
    return named.where(combinations.notna().all(axis=1))


def people_in(place: np.ndarray, person: np.ndarray | None, places: int) -> np.ndarray:
    """How many different people have a row in each place. Rows in the place -1 are left out.

    Without `person`, each row is a different person.
    """
    shifted = place + np.int64(1)
    if person is not None:
        shifted = pd.unique(person.astype(np.int64) * (places + 1) + shifted) % (places + 1)
    return np.bincount(shifted, minlength=places + 1)[1:]


def group_people(groups: pd.Categorical, person: np.ndarray | None) -> dict[str, int]:
    """How many different people each group has, if it has any."""
    people = people_in(groups.codes, person, len(groups.categories))
    return {name: int(it) for name, it in zip(groups.categories, people, strict=True) if it}


def is_non_answer(name: str) -> bool:
    """Whether a group, or any part of an intersection, is of people who did not say."""
    return bool(_NON_ANSWER.search(name_key(name)))


def reference_of(sizes: pd.Series, wanted: str | None, attribute: str) -> str:
    """The group that the others are compared with: the one wanted, or the largest that answered."""
    if len(sizes) < 2:
        raise FairstudyError(f"Column {attribute!r} must have two groups. {found(sizes)}")
    if wanted:
        return require(sizes, wanted, "reference", attribute)
    answered = sizes[[not is_non_answer(name) for name in sizes.index]]
    return str((answered if len(answered) else sizes).idxmax())


@dataclass(frozen=True)
class Comparison:
    """One group against its attribute's reference group."""

    attribute: str
    group: str
    reference: str
    group_cells: list[int]
    reference_cells: list[int]

    @property
    def names(self) -> dict[str, str]:
        return {"attribute": self.attribute, "group": self.group, "reference": self.reference}

    def arrange(self, counts: np.ndarray) -> np.ndarray:
        """Merge (..., combination, truth, decision) into the three groups that metrics expect."""
        rest = np.setdiff1d(range(counts.shape[-3]), self.group_cells + self.reference_cells)
        parts = (self.group_cells, self.reference_cells, rest.astype(int))
        return np.stack([counts[..., part, :, :].sum(axis=-3) for part in parts], axis=-3)


@dataclass(frozen=True)
class Attribute:
    """The groups of one sensitive column, or of the intersection of several."""

    name: str
    people: dict[str, int]  # by group
    of_combination: np.ndarray  # each one's place in `groups`, or -1
    reference: str
    is_intersection: bool = False

    @classmethod
    def of(
        cls, membership: pd.Series, people: Mapping[str, int], wanted: str | None
    ) -> "Attribute":
        """`membership` has each combination's group, and `wanted` may name the reference."""
        name = str(membership.name)
        reference = reference_of(pd.Series(people, dtype=int), wanted, name)
        return cls(name, dict(people), pd.Index(list(people)).get_indexer(membership), reference)

    @classmethod
    def intersecting(
        cls, parts: Sequence["Attribute"], combinations: pd.DataFrame, people: np.ndarray
    ) -> "Attribute":
        """From the `people` in each combination. The parts' references may share nobody."""
        joint = intersection(combinations)
        codes, groups = pd.factorize(joint, sort=True)
        sizes = np.bincount(codes + 1, people)[1:].astype(int).tolist()
        reference = _JOINT.join(it.reference for it in parts)
        return cls(str(joint.name), dict(zip(groups, sizes, strict=True)), codes, reference, True)

    @property
    def groups(self) -> list[str]:
        return list(self.people)

    def large(self, fewest: int) -> list[str]:
        """The groups of at least so many people."""
        return [group for group, people in self.people.items() if people >= fewest]

    def comparisons(self, fewest: int) -> list[Comparison]:
        """Each large group against the reference."""

        def combinations(group: str) -> list[int]:
            return np.flatnonzero(self.of_combination == self.groups.index(group)).tolist()

        in_reference = combinations(self.reference)
        return [
            Comparison(self.name, group, self.reference, combinations(group), in_reference)
            for group in self.large(fewest)
            if group != self.reference
        ]
