"""Which groups' sums of an amount may be published, so that subtraction finds nobody's.

An amount has no bounds to reason from, so this is linear algebra on who is in which group, and it
never looks at the amounts. A *block* is the rows that share all their groups, stratum and period.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fairstudy.auditing.layout import Layout
from fairstudy.core.errors import FairstudyError
from fairstudy.data.groups import people_in, renumbered
from fairstudy.data.release import ZERO, exposed_by, thin_columns

MAX_ENTRIES = 4_000_000  # groups × blocks, if any block is small


class Sums(NamedTuple):
    rows: np.ndarray  # those that figures may use
    small: np.ndarray  # shaped (stratum, group), like `withheld`
    withheld: np.ndarray


def publishable(layout: Layout, rows: np.ndarray, fewest: int, kept: np.ndarray) -> Sums:
    """A few rows leave every table if the `kept` places would expose them. Others give way."""
    blocks = _Blocks(layout, rows, fewest)
    small = blocks.heads() < fewest
    if (blocks.people >= fewest).all():
        return Sums(rows, small.reshape(layout.shape), small.reshape(layout.shape))
    if layout.size * len(blocks.people) > MAX_ENTRIES:
        raise FairstudyError(
            "The groups, strata and periods pick out too many small sets of people to protect. "
            "Merge groups or strata, or give --min-group 1 for an audit that you will not share."
        )
    is_kept = kept.ravel()
    while True:
        heads, members = blocks.heads(), blocks.members()
        shown = is_kept & (heads >= fewest)
        main = np.vstack([np.ones(members.shape[1]), members[shown]])
        exposed = exposed_by(main, blocks.people, fewest)
        if not exposed.any():
            break
        blocks = _Blocks(layout, blocks.rows[~exposed[blocks.of_row]], fewest)

    span = _Span(blocks.people, fewest)
    for known in main:
        span.admits(known, always=True)
    stratum, group = np.unravel_index(np.arange(layout.size), layout.shape)
    for place in np.lexsort((-heads, layout.attribute_number[group], layout.division[stratum])):
        if not is_kept[place] and heads[place] >= fewest:
            shown[place] = span.admits(members[place])
    return Sums(blocks.rows, small.reshape(layout.shape), ~shown.reshape(layout.shape))


class _Blocks:
    def __init__(self, layout: Layout, rows: np.ndarray, fewest: int) -> None:
        everybody, self.layout, self.rows = layout.people, layout, rows
        combinations = len(everybody.attributes[0].of_combination)
        code = everybody.strata.cell[rows] * combinations + everybody.combination[rows]
        self.of_row, codes = renumbered(code)
        self.places = layout.places(*np.divmod(codes, combinations))
        self.person = None if everybody.person is None else everybody.person[rows]
        self.people = people_in(self.of_row, self.person, len(codes))
        if self.person is not None:  # somebody in several small blocks counts in only one
            is_small = self.people < fewest
            few = np.flatnonzero(is_small[self.of_row])
            first = few[~pd.Series(self.person[few]).duplicated().to_numpy()]
            own = np.bincount(self.of_row[first], minlength=len(codes))
            self.people = np.where(is_small, own, self.people)

    def heads(self) -> np.ndarray:
        """The people in each place."""
        size = self.layout.size
        if self.person is None:
            return np.sum([np.bincount(it + 1, self.people, size + 1)[1:] for it in self.places], 0)
        return np.sum([people_in(it[self.of_row], self.person, size) for it in self.places], 0)

    def members(self) -> np.ndarray:
        found = np.zeros((self.layout.size + 1, len(self.people)))  # the last line is for -1
        found[self.places, np.arange(len(self.people))] = 1
        return found[:-1]


class _Span:
    """All that follows from the sums published so far, by Gram and Schmidt's elimination."""

    def __init__(self, people: np.ndarray, fewest: int) -> None:
        self.is_large, self.people, self.fewest = people >= fewest, people, fewest
        self.with_large = np.empty((0, len(people)))  # orthonormal on the large blocks
        self.small_only = np.empty((0, len(people)))  # the combinations in which those cancel

    def admits(self, members: np.ndarray, always: bool = False) -> bool:
        """Add a sum, unless that would let a reader isolate too few people."""
        rest = members - (self.with_large @ (members * self.is_large)) @ self.with_large
        if (length := np.linalg.norm(rest[self.is_large])) > ZERO:
            self.with_large = np.vstack([self.with_large, rest / length])
            return True
        rest = np.where(self.is_large, 0, rest)
        rest -= (self.small_only @ rest) @ self.small_only
        if (length := np.linalg.norm(rest)) <= ZERO:
            return True
        wider = np.vstack([self.small_only, rest / length])
        touched = np.linalg.norm(wider, axis=0) > ZERO
        if not always and thin_columns(wider[:, touched], self.people[touched], self.fewest).any():
            return False
        self.small_only = wider
        return True
