"""Which counts are secret.

A reader is taken to know everybody's groups, stratum, period and grade. Wherever those pick out
fewer than `min_group` people, how many of them have a favourable decision, or outcome, is a secret.
So is how many pass a stage that so few of them reach, even to a reader who knows who reached it.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from fairstudy.auditing.alternatives import Secrets, incidence
from fairstudy.auditing.layout import Layout
from fairstudy.auditing.outcomes import UNDECIDED, UNKNOWN, UNSCORED
from fairstudy.auditing.profiles import WHAT, WHO, Profiles
from fairstudy.auditing.rules import NO_STAGE
from fairstudy.core.errors import FairstudyError

MAX_SECRETS = 10_000


class Secrecy:
    """Its masks say which profiles are in the audit at all, and which in each kind of result."""

    def __init__(self, layout: Layout, profiles: Profiles, fewest: int) -> None:
        self.layout, self.profiles, self.fewest = layout, profiles, fewest
        table, ranking = profiles.table, layout.people.ranking
        self.places = layout.places(table["cell"], table["combination"])
        self.bins = ranking.shown_bins if ranking else 1
        self.is_graded = bool(ranking and ranking.is_graded)

        decided = table["level"].to_numpy() != UNDECIDED
        self.has_decisions = bool(decided.any())
        audited = decided if self.has_decisions else np.ones(len(table), bool)
        self.present = np.ones(len(table), bool)
        if not layout.people.total_is_known:  # which counts them, even if no table does
            self.present = ~self._in_lone_groups(audited)
        self.audited = audited & self.present
        self.labelled = (table["truth"].to_numpy() != UNKNOWN) & self.present
        self.scored = self.labelled & (table["bin"].to_numpy() != UNSCORED)
        # By the number of each of a funnel's later stages, the profiles that it decides on.
        self.reached = {
            number: self.audited & (rule.decides[table["level"]] < UNKNOWN)
            for number, rule in enumerate(layout.people.rules)
            if rule.is_later_stage
        }

    def few(self, basis: np.ndarray) -> np.ndarray:
        """The places with too few people among the `basis` profiles."""
        return self._heads(self.places, basis, self.layout.size) < self.fewest

    def first_small_stage(self) -> np.ndarray:
        """For each place, the first later stage to decide on only a few of it, or NO_STAGE."""
        first = np.full(self.layout.size, NO_STAGE)
        for number, reached in reversed(self.reached.items()):
            heads = self._heads(self.places, reached, self.layout.size)
            first[(heads > 0) & (heads < self.fewest)] = number
        return first

    def small_grades(self) -> np.ndarray:
        """Shaped (place, bin): the grades that too few of a group have."""
        shape = self.layout.size, self.bins
        if not self.is_graded:
            return np.zeros(shape, bool)
        grades = self._by_bin(self.places, self.profiles.table)
        return self._heads(grades, self.scored, shape[0] * shape[1]).reshape(shape) < self.fewest

    def main_places(self, places: np.ndarray) -> np.ndarray:
        return places[: sum(not it.is_intersection for it in self.layout.people.attributes)]

    def has_secrets(self) -> bool:
        table, attributes = self.profiles.table, len(self.layout.spans)
        questions = [(self.audited, False), (self.labelled, self.is_graded)]
        questions += [(reached, False) for reached in self.reached.values()]
        return any(
            len(self._small_sets(table, table, basis, attributes, by_grade)[1])
            for basis, by_grade in questions
        )

    def of_decisions(self, attributes: int, with_outcomes: bool) -> Iterator[Secrets]:
        """The secrets of a reader who has been told of only the first so many `attributes`."""
        table = self.profiles.table
        table = table.assign(
            combination=self._merged_combinations(attributes)[table["combination"]]
        )
        if not with_outcomes:
            table = table.assign(truth=UNKNOWN, bin=UNSCORED)
        held = table[self.audited].groupby(WHO + WHAT, as_index=False)["rows"].sum()
        who, what = held[WHO].drop_duplicates(), held[WHAT].drop_duplicates()
        possible = _with_rows(who.merge(what, "cross"), held)

        def secrets(basis: np.ndarray, results: list[np.ndarray], known: list) -> Secrets:
            members, reach = self._small_sets(table, possible, basis, attributes, False)
            sums = []
            for of_level in results:
                favourable = of_level[possible["level"]] == 1
                told = self._unanimous(possible, favourable, self.audited, attributes)
                sums.append(members * (favourable & ~told))
            alike = possible.groupby(known).ngroup().to_numpy()
            return _secrets(possible, alike, sparse.vstack(sums), np.tile(reach, len(sums)))

        rules = self.layout.people.rules
        true_classes = [rule.truth for rule in rules if rule.truth is not None]
        yield secrets(self.audited, [rule.decides for rule in rules] + true_classes, WHO)
        for number, reached in self.reached.items():
            decides = rules[number].decides
            yield secrets(reached, [decides], [*WHO, decides[possible["level"]] < UNKNOWN])

    def of_outcomes(self) -> Secrets:
        """The secrets of a reader who also knows everybody's decision."""
        table, attributes = self.profiles.table, len(self.layout.spans)
        held, rest = table[self.labelled], [*WHO, "level", "bin"]
        either = pd.DataFrame({"truth": [0, 1]})
        possible = _with_rows(held[rest].drop_duplicates().merge(either, "cross"), held)

        members, reach = self._small_sets(
            table, possible, self.labelled, attributes, self.is_graded
        )
        favourable = possible["truth"].to_numpy() == 1
        told = self._unanimous(possible, favourable, self.labelled, attributes)
        known = possible.groupby(rest).ngroup().to_numpy()
        return _secrets(possible, known, members * (favourable & ~told), reach)

    def _heads(self, sets: np.ndarray, basis: np.ndarray, size: int) -> np.ndarray:
        return self.profiles.head_counts(np.where(basis, sets, -1), size)

    def _in_lone_groups(self, audited: np.ndarray) -> np.ndarray:
        """The profiles of withheld groups so small that another attribute's total would tell."""
        small, found = self.few(audited), np.zeros(len(audited), bool)
        for places in self.main_places(self.places):
            withheld = (places >= 0) & small[places]
            unshown = np.where(withheld | (places < 0), 0, -1)
            if self._heads(unshown[None], audited, 1)[0] < self.fewest:
                found |= withheld
        return found

    def _merged_combinations(self, attributes: int) -> np.ndarray:
        """For each combination, the first with the same groups in the first so many attributes."""
        groups = np.column_stack(
            [it.of_combination for it in self.layout.people.attributes[:attributes]]
        )
        _, first, number = np.unique(groups, axis=0, return_index=True, return_inverse=True)
        return first[number.ravel()]

    def _by_bin(self, sets: np.ndarray, profiles: pd.DataFrame) -> np.ndarray:
        score_bin = profiles["bin"].to_numpy()
        return np.where((sets < 0) | (score_bin == UNSCORED), -1, sets * self.bins + score_bin)

    def _sets(self, profiles: pd.DataFrame, attributes: int, by_grade: bool) -> np.ndarray:
        """Each profile's groups and combination, pooled and in its stratum, numbered apart."""
        layout, combinations = self.layout, len(self.layout.people.attributes[0].of_combination)
        cell, combination = profiles["cell"].to_numpy(), profiles["combination"].to_numpy()
        places, strata = layout.places(cell, combination), layout.people.strata
        lines = [places[np.arange(len(places)) % len(layout.spans) < attributes]]
        lines.append(layout.size + combination)
        finer = list(strata.of_cell[:, cell])
        if len(finer) > 1:
            finer.append(layout.shape[0] + cell)
        lines += [layout.size + it * combinations + combination for it in finer]
        sets = np.vstack(lines)
        if by_grade:
            graded = self._by_bin(sets, profiles)
            first_graded = layout.size + (layout.shape[0] + strata.cells) * combinations
            sets = np.vstack([sets, np.where(graded < 0, -1, first_graded + graded)])
        return sets

    def _small_sets(
        self,
        table: pd.DataFrame,
        possible: pd.DataFrame,
        basis: np.ndarray,
        attributes: int,
        by_grade: bool,
    ) -> tuple[sparse.csr_array, np.ndarray]:
        """The `possible` profiles in each small set, and half a person's rows in that set."""
        sets = np.where(basis, self._sets(table, attributes, by_grade), -1)
        size = sets.max() + 2  # the last place stands for -1
        heads, rows = self.profiles.head_counts(sets, size), self.profiles.row_counts(sets, size)
        is_small = (heads > 0) & (heads < self.fewest)
        if not is_small.any():
            return sparse.csr_array((0, len(possible)), dtype=int), np.empty(0, int)
        sets = np.minimum(self._sets(possible, attributes, by_grade), size - 1)
        names, members = incidence(np.where(is_small[sets], sets, -1))
        return members, np.ceil(rows[names] / heads[names] / 2)

    def _unanimous(
        self, possible: pd.DataFrame, favourable: np.ndarray, basis: np.ndarray, attributes: int
    ) -> np.ndarray:
        """The profiles in a main group that is shown although all its people fared alike."""
        places = self.main_places(self.layout.places(possible["cell"], possible["combination"]))
        places, rows = places[:attributes], possible["rows"].to_numpy()
        hits, misses = (
            np.bincount(places.ravel() + 1, np.tile(rows * side, len(places)), self.layout.size + 1)
            for side in (favourable, ~favourable)
        )
        unanimous = ((hits[1:] == 0) | (misses[1:] == 0)) & ~self.few(basis)
        return ((places >= 0) & unanimous[places]).any(axis=0)


def _with_rows(possible: pd.DataFrame, held: pd.DataFrame) -> pd.DataFrame:
    return possible.merge(held, "left").fillna(0).astype(int)


def _secrets(
    possible: pd.DataFrame, known: np.ndarray, sums: sparse.sparray, reach: np.ndarray
) -> Secrets:
    kept = np.flatnonzero(sums.sum(axis=1))
    if len(kept) > MAX_SECRETS:
        raise FairstudyError(
            f"The groups, strata and thresholds pick out {len(kept):,} sets of people that are too "
            f"small to publish, and an audit can protect at most {MAX_SECRETS:,}. Merge groups or "
            "strata, or give --min-group 1 for an audit that you will not share."
        )
    return Secrets(possible, known, sparse.csr_array(sums)[kept], reach[kept])
