"""Decide what an audit publishes, taking all of its outputs as one release.

docs/privacy.md states the rule and its limits.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from fairstudy.auditing.alternatives import Secrets, protect
from fairstudy.auditing.profiles import WHO
from fairstudy.auditing.publication import (
    Counted,
    DecisionCounts,
    OutcomeCounts,
    ScoreCounts,
    TotalCounts,
    View,
)
from fairstudy.auditing.rules import NO_STAGE
from fairstudy.auditing.secrecy import Secrecy

# The price of leaving a row out of a group's figures. Withholding a finer group costs 1 to 3.
_FINER_SCORES, _BREACH, _MAIN_SCORES, _MAIN = 1, 20, 100, 400
_TIE = 0.005  # less than a change costs, so that the few themselves are left out before others


class Release(NamedTuple):
    """The arrays of groups are shaped (stratum, group, ...)."""

    is_large: np.ndarray  # the groups of at least `min_group` people
    small: np.ndarray  # those with decisions for fewer
    present: np.ndarray  # the profiles that are not left out of every table
    decisions: View
    outcomes: View
    few_outcomes: np.ndarray  # the groups that are told only how many outcomes are blank
    scores: View
    small_grades: np.ndarray
    few_reached: dict[int, np.ndarray]  # by later stage: the groups of whom it decides on too few
    untold_from: np.ndarray  # the stage from which a group's funnel is withheld, or NO_STAGE
    in_doubt: np.ndarray  # rows whose decisions and outcomes no other figure may depend on


class Withholding:
    """It starts by withholding the small groups alone."""

    def __init__(self, secrecy: Secrecy) -> None:
        self.secrecy, self.layout, self.profiles = secrecy, secrecy.layout, secrecy.profiles
        withheld = secrecy.few(secrecy.audited)
        few_outcomes = secrecy.few(secrecy.labelled & secrecy.audited)
        few_scores = secrecy.few(secrecy.scored)
        self.decisions = DecisionCounts(self.layout, withheld)
        self.outcomes = OutcomeCounts(self.layout, withheld, few_outcomes)
        self.scores = ScoreCounts(self.layout, withheld | few_scores, secrecy.small_grades())
        self.moved = np.zeros(len(self.profiles.table), int)  # rows that could have been otherwise

    def protect(self, selection_breaches: np.ndarray, breaches: np.ndarray) -> None:
        """Publish less, until no secret follows. The places in a breach stay shown.

        Each attribute's decisions are settled before the next attribute's, and all decisions before
        any outcome. So a further attribute or a label takes nothing from an earlier table.
        """
        secrecy, attributes = self.secrecy, len(self.layout.spans)
        number = np.tile(self.layout.attribute_number, self.layout.shape[0])
        of_decisions: list[Counted] = [self.decisions]
        if self.layout.people.total_is_known:
            of_decisions.append(TotalCounts(self.layout))
        if secrecy.has_decisions:
            small_stage = secrecy.first_small_stage()
            self.decisions.untold_from = np.where(selection_breaches, NO_STAGE, small_stage)
            self._set_prices(self.decisions, selection_breaches, _BREACH, _MAIN)
            for latest in range(attributes):
                self.decisions.in_force = number <= latest
                self.moved[:] = 0
                for secrets in secrecy.of_decisions(latest + 1, with_outcomes=False):
                    self._protect(secrets, of_decisions, [*WHO, "level"])
                self.decisions.price[number == latest] = np.inf
        if not secrecy.labelled.any() or self.layout.people.has_classes:
            return

        self._set_prices(self.outcomes, breaches, _BREACH, _MAIN)
        self._set_prices(self.scores, np.ones_like(breaches), _FINER_SCORES, _MAIN_SCORES)
        self.outcomes.withheld |= self.decisions.withheld
        self.scores.withheld |= self.decisions.withheld
        published, alike = [self.outcomes, self.scores], [*WHO, "level", "truth", "bin"]
        self._protect(secrecy.of_outcomes(), published, alike)
        if secrecy.has_decisions:  # outcomes and scores could give decisions away too
            for secrets in secrecy.of_decisions(attributes, with_outcomes=True):
                self._protect(secrets, [*of_decisions, *published], alike)
            self.outcomes.leave_out_both_decisions(self.profiles, secrecy.present)

    def release(self) -> Release:
        secrecy, shape = self.secrecy, self.layout.shape

        def view(counted: Counted, basis: np.ndarray, also_withheld: np.ndarray) -> View:
            found = counted.view(self.profiles, secrecy.present, basis, secrecy.fewest)
            return found._replace(withheld=found.withheld | also_withheld)

        decisions = view(self.decisions, secrecy.audited, np.zeros(shape, bool))
        outcomes = view(self.outcomes, secrecy.labelled & secrecy.audited, decisions.withheld)
        if self.layout.people.has_classes:  # their levels hold the true classes too
            outcomes = decisions
        scores = view(self.scores, secrecy.scored, outcomes.withheld)
        return Release(
            ~secrecy.few(np.ones_like(secrecy.present)).reshape(shape),
            secrecy.few(secrecy.audited).reshape(shape),
            secrecy.present,
            decisions,
            outcomes,
            self.outcomes.few.reshape(shape),
            scores,
            self.scores.small.reshape(*shape, -1),
            {stage: secrecy.few(it).reshape(shape) for stage, it in secrecy.reached.items()},
            self.decisions.untold_from.reshape(shape),
            self._rows_in_doubt(decisions.withheld.ravel()),
        )

    def _set_prices(
        self, counted: Counted, in_breach: np.ndarray, finer_price: float, main_price: float
    ) -> None:
        """Withhold the smallest groups, references last, and leave out as few rows as will do."""
        layout, is_main = self.layout, self.layout.is_main.ravel()
        rows = self.profiles.row_counts(self.secrecy.places, layout.size)
        share = rows / len(self.profiles.of_row)
        is_reference = np.tile(layout.reference == np.arange(layout.shape[1]), layout.shape[0])
        counted.stays_shown = is_main | in_breach
        leaving_out = np.where(is_main, main_price, finer_price) + _TIE * (1 - share)
        counted.price = np.where(counted.stays_shown, leaving_out, 1 + share + is_reference)

    def _protect(self, secrets: Secrets, published: Sequence[Counted], alike: list[str]) -> None:
        """`alike` are the columns that the secrets' profiles share with the true ones."""
        moved = secrets.profiles[alike].assign(moved=protect(secrets, published))
        found = self.profiles.table[alike].merge(moved, "left")["moved"].fillna(0)
        self.moved = np.maximum(self.moved, found.to_numpy(int))

    def _rows_in_doubt(self, withheld: np.ndarray) -> np.ndarray:
        main = self.secrecy.main_places(self.secrecy.places)
        unshown = ((main >= 0) & withheld[main]).any(axis=0)
        most = np.where(unshown, self.profiles.table["rows"], self.moved)
        if not most.any():
            return np.empty(0, int)
        rows = np.flatnonzero((most > 0)[self.profiles.of_row])
        profile = self.profiles.of_row[rows]
        return rows[pd.Series(profile).groupby(profile).cumcount().to_numpy() < most[profile]]
