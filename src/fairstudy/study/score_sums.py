"""From one model's scores to the sums that metrics/scores.py lays out.

Ranks and bins are found within the model, since two models' scores are not on one scale. AUC and
the calibration gap are not sums over people, so each person gets the amount by which they move the
figure, and these amounts add up to it exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fairstudy.data.groups import Comparison
from fairstudy.data.records import Part
from fairstudy.metrics import scores as at
from fairstudy.metrics.ranks import placements
from fairstudy.metrics.scores import SHOWN_BINS, SLOTS, SUMS, Bins


class Groups(NamedTuple):
    """The groups that have a row of sums. Row 0, before them, is everybody's."""

    row_of: dict[tuple[str, str], int]  # by attribute and name
    cells: dict[int, list[int]]
    reference_of: dict[int, int]

    @classmethod
    def of(cls, comparisons: Sequence[Comparison]) -> "Groups":
        found = cls({}, {}, {})
        for it in comparisons:
            reference = found._add(it.attribute, it.reference, it.reference_cells)
            found.reference_of[found._add(it.attribute, it.group, it.group_cells)] = reference
        return found

    def arrange(self, sums: np.ndarray, pair: Comparison) -> np.ndarray:
        """From (..., row, sum), the three groups that metrics expect."""
        group, other = (self.row_of[pair.attribute, it] for it in (pair.group, pair.reference))
        arranged = sums[..., [group, other, 0], :]
        if self.reference_of.get(group) != other:  # it was summed against the reference alone
            arranged[..., at.OVERLAP] = 0
        return arranged

    def _add(self, attribute: str, name: str, cells: list[int]) -> int:
        row = self.row_of.setdefault((attribute, name), len(self.row_of) + 1)
        self.cells[row] = cells
        return row


@dataclass(frozen=True)
class ScoreTally:
    """Sums shaped (scope, configuration, replicate, row, sum), for own and for shared rows."""

    groups: Groups
    pooled: np.ndarray  # with one replicate
    halves: np.ndarray
    buckets: np.ndarray

    def of_configurations(self, keep: np.ndarray) -> "ScoreTally":
        pooled, halves, buckets = (it[:, keep] for it in (self.pooled, self.halves, self.buckets))
        return replace(self, pooled=pooled, halves=halves, buckets=buckets)


class Summer:
    """Sums shaped (set, row, sum), for a training part that is divided into sets of people."""

    def __init__(self, part: Part, groups: Groups, sets: int, set_of: np.ndarray) -> None:
        self.part, self.groups, self.sets = part, groups, sets
        self.place = 2 * set_of.astype(np.intp) + part.label  # in (set, truth)
        self.holds = np.zeros((len(groups.cells) + 1, part.cells), bool)
        self.holds[0] = True
        for row, cells in groups.cells.items():
            self.holds[row, cells] = True

    def sums(self, rows: np.ndarray, scores: np.ndarray, are_chances: bool) -> np.ndarray:
        sums = np.zeros((self.sets, len(self.holds), SUMS))
        if not len(rows):
            return sums
        order = np.argsort(scores)
        rows, scores = rows.take(order), scores.take(order)
        place, cell = self.place.take(rows), self.part.cell.take(rows)
        bins = Bins.of(scores, len(self.place))
        sizes = np.diff(np.searchsorted(scores, bins.edges, "right"), prepend=0, append=len(rows))
        entry = place * len(sizes) + np.repeat(np.arange(len(sizes)), sizes)

        shape = self.sets, 2, len(sizes)
        people, totals = np.zeros((2, len(self.holds), *shape))
        for row, holds in enumerate(self.holds):
            own = np.flatnonzero(holds.take(cell)) if row else slice(None)
            entries, own_scores, size = entry[own], scores[own], people[row].size
            people[row] = np.bincount(entries, minlength=size).reshape(shape)
            totals[row] = np.bincount(entries, own_scores, size).reshape(shape)
            by_truth = people[row].sum(axis=-1)
            if by_truth.any(axis=0).all():
                sums[:, row, at.RANKED] = by_truth
                sums[:, row, at.AREA] = self._areas(own_scores, place[own])
        for row, reference in self.groups.reference_of.items():
            sums[:, row, [*at.EXCESS, *at.OVERLAP]] = _against(people[row], people[reference])

        by_row, into_slots = sums.swapaxes(0, 1), _slots(bins, sizes)
        by_row[..., at.PEOPLE], by_row[..., at.SCORE] = people.sum(axis=-1), totals.sum(axis=-1)
        by_row[..., at.CURVE] = (people @ into_slots).reshape(*by_row.shape[:2], -1)
        if are_chances:
            by_row[..., at.MISS] = (totals.sum(axis=-2) - people[..., 1, :]) @ into_slots
            by_row[..., at.FORECAST[0]] = people.sum(axis=(-2, -1))
        sums[0, 0, at.GRADED] = np.count_nonzero((scores > 0) & (scores < 1))
        return sums

    def _areas(self, ordered: np.ndarray, place: np.ndarray) -> np.ndarray:
        """A class's mean carries half of the AUC, so a person's departure from it counts twice."""
        level = np.zeros(len(ordered), np.intp)
        np.cumsum(ordered[1:] > ordered[:-1], out=level[1:])
        entry = 2 * level + (place & 1)
        counts = np.bincount(entry, minlength=2 * level[-1] + 2).reshape(-1, 2)
        placed = placements(counts).take(entry)
        return np.bincount(place, 2 * placed - placed.mean(), 2 * self.sets).reshape(-1, 2)


def _against(group: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Each set's part in Mantel and Haenszel's sum and weight, from people by (set, truth, bin)."""
    own, other = group.sum(axis=0), reference.sum(axis=0)
    size = np.maximum((own + other).sum(axis=0), 1)
    own_share, other_share = own.sum(axis=0) / size, other.sum(axis=0) / size
    surprise = np.arange(2)[:, None] - (own[1] + other[1]) / size
    excess = (reference * own_share - group * other_share) * surprise
    weight = reference * own_share**2 + group * other_share**2
    return np.column_stack([excess.sum(axis=(1, 2)), weight.sum(axis=(1, 2))])


def _slots(bins: Bins, sizes: np.ndarray) -> np.ndarray:
    """Mark each bin's slot. A grade has one to itself, as near to its middle rank as can be."""
    order = np.arange(len(sizes))
    if bins.is_graded:
        middle = (SLOTS * (sizes.cumsum() - sizes / 2) / sizes.sum()).astype(int)
        slot = order + np.maximum.accumulate(middle - order).clip(max=SLOTS - len(sizes))
    else:
        slot = order // bins.per_shown * (SLOTS // SHOWN_BINS)
    return np.identity(SLOTS)[slot]
