"""An audit's input as arrays, one entry per person. Nothing here leaves the process."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairstudy.auditing.options import Options
from fairstudy.config.dataset import Grouping
from fairstudy.data import cells
from fairstudy.data.columns import regroup
from fairstudy.data.groups import cells_of, intersection, reference_of
from fairstudy.data.read import column
from fairstudy.errors import FairstudyError

UNKNOWN = 2  # beside 0, unfavourable, and 1, favourable
MAX_STRATA = 500
MAX_AUDITED = 20_000  # groups × strata × thresholds


@dataclass(frozen=True)
class Attribute:
    name: str
    groups: list[str]
    of_cell: np.ndarray  # each cell's group, or -1
    reference: int

    def merge(self, counts: np.ndarray) -> np.ndarray:
        """From (stratum, cell, ...) to (stratum, group, ...)."""
        merged = np.zeros((len(counts), len(self.groups) + 1, *counts.shape[2:]))
        np.add.at(merged.swapaxes(0, 1), self.of_cell, counts.swapaxes(0, 1))
        return merged[:, :-1]


@dataclass(frozen=True)
class People:
    attributes: list[Attribute]
    cell: np.ndarray
    strata: list[str]  # empty without `by`
    stratum: np.ndarray
    truth: np.ndarray
    decisions: dict[float | None, np.ndarray]  # by threshold
    score: np.ndarray | None  # from 0 to 1, and higher is favourable
    is_probability: bool
    weight: np.ndarray | None

    @classmethod
    def of(cls, table: pd.DataFrame, options: Options) -> "People":
        def numbers(name: str) -> np.ndarray:
            return cells.numbers(column(table, name), options.missing, options.decimal)

        cell, cell_table = cells_of(
            {name: _groups(table, name, options) for name in options.sensitive}
        )
        attributes = _attributes(cell_table, np.bincount(cell), options)
        unknown = np.full(len(table), UNKNOWN, np.int8)
        truth, score, is_probability = unknown, None, False
        decisions: dict[float | None, np.ndarray] = {}
        if options.label:
            favourable = options.favourable_label or options.favourable
            truth = _outcome(table, options.label, favourable, options)
        if options.score:
            score, rising = numbers(options.score), options.higher_is == "favourable"
            if np.isnan(score).all():
                raise FairstudyError(f"Column {options.score!r} holds no score.")
            low, high = np.nanmin(score), np.nanmax(score)
            for threshold in options.threshold:  # a score on the threshold counts as high
                decisions[threshold] = np.where(
                    np.isnan(score), unknown, (score >= threshold) == rising
                )
            is_probability = bool(low >= 0 and high <= 1)
            score = score if is_probability else (score - low) / ((high - low) or 1)
            score = score if rising else 1 - score
        if options.decision:
            decisions[None] = _outcome(table, options.decision, options.favourable, options)

        weight = numbers(options.weight) if options.weight else None
        if weight is not None and not ((weight >= 0).all() and weight.any()):
            raise FairstudyError(
                f"Column {options.weight!r} needs a weight of 0 or more in every row, not all 0."
            )
        strata, stratum = _strata(table, options)
        audited = (
            sum(len(it.groups) for it in attributes) * (len(strata) + 1) * (len(decisions) or 1)
        )
        if audited > MAX_AUDITED or len(strata) * len(cell_table) > 10 * MAX_AUDITED:
            raise FairstudyError(
                f"Groups × strata × thresholds come to more than the limit of {MAX_AUDITED:,}."
            )
        decisions = decisions or {None: unknown}
        return cls(
            attributes, cell, strata, stratum, truth, decisions, score, is_probability, weight
        )

    def tally(self, decision: np.ndarray) -> np.ndarray:
        """Shaped (stratum, cell, kind, truth, decision), with everybody as stratum 0.

        The kinds are people, their weights, and their squared weights.
        """
        shape = len(self.strata) or 1, len(self.attributes[0].of_cell), 3, 3
        place = (self.stratum * shape[1] + self.cell) * 9 + (3 * self.truth + decision)
        people = np.bincount(place, minlength=np.prod(shape))
        if self.weight is None:
            kinds = [people] * 3
        else:
            powers = self.weight > 0, self.weight, self.weight**2
            kinds = [np.bincount(place, weights, len(people)) for weights in powers]
        counts = np.stack([kind.reshape(shape) for kind in kinds], axis=2)
        return np.concatenate([counts.sum(0, keepdims=True), counts]) if self.strata else counts


def _outcome(
    table: pd.DataFrame, name: str, favourable: str | None, options: Options
) -> np.ndarray:
    values = cells.categories(column(table, name), options.missing)
    lone = len(values.categories) == 1 and cells.opposites(values.categories[0], favourable)
    good = None if lone else cells.favourable_of(values, favourable or "", name, fewest=1)
    return np.array([*(values.categories == good), UNKNOWN], np.int8).take(values.codes)


def _groups(table: pd.DataFrame, name: str, options: Options) -> pd.Categorical:
    if cut := options.cut.get(name):
        grouping = Grouping.parse({"cut": cut})
        return regroup(column(table, name), grouping, options.missing, options.decimal)
    return _unnamed_if_unique(cells.categories(column(table, name), options.missing), options)


def _unnamed_if_unique(values: pd.Categorical, options: Options) -> pd.Categorical:
    """A value that one person alone has may be their name, typed in the wrong column."""
    alone = np.bincount(values.codes + 1, minlength=len(values.categories) + 1)[1:] == 1
    names = values.categories[alone & (options.min_group > 1)]
    renamed = {old: f"(unnamed {number})" for number, old in enumerate(names, 1)}
    return values.rename_categories(renamed) if renamed else values


def _attributes(cell_table: pd.DataFrame, people: np.ndarray, options: Options) -> list[Attribute]:
    def attribute(membership: pd.Series, wanted: str | None) -> Attribute:
        values, name = pd.Categorical(membership).remove_unused_categories(), str(membership.name)
        sizes = pd.Series(np.bincount(values.codes + 1, people)[1:], values.categories)
        reference = reference_of(sizes, wanted, name)
        if sizes[reference] < options.min_group:
            raise FairstudyError(
                f"The reference group of {name!r} has fewer than {options.min_group} people. "
                "Choose another, cut a number into ranges, or lower min_group (--min-group)."
            )
        groups = list(values.categories)
        return Attribute(name, groups, values.codes, groups.index(reference))

    found = [attribute(cell_table[name], wanted) for name, wanted in options.sensitive.items()]
    if options.intersect and len(found) > 1:
        joint, reference = (
            intersection(cell_table),
            " × ".join(it.groups[it.reference] for it in found),
        )
        sizes = pd.Series(people).groupby(joint).sum()
        if len(sizes) > 1 and sizes.max() >= options.min_group:
            enough = sizes.get(reference, 0) >= options.min_group
            found.append(attribute(joint, reference if enough else None))
    return found


def _strata(table: pd.DataFrame, options: Options) -> tuple[list[str], np.ndarray]:
    if not options.by:
        return [], np.zeros(len(table), np.int32)
    named = {name: _groups(table, name, options) for name in options.by}
    stratum, combinations = cells_of(named, most_groups=MAX_STRATA)
    return intersection(combinations.astype(object).fillna("(blank)")).tolist(), stratum
