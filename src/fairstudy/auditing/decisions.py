"""Everything that an audit learns from the confusion counts of one set of decisions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairstudy.auditing.counts import ROWS, Counts, Tally, seen_after, unobserved_decisions
from fairstudy.auditing.gaps import Gap, Pairs
from fairstudy.auditing.impact import benchmarks, impact_ratios
from fairstudy.auditing.outcomes import UNKNOWN
from fairstudy.auditing.practice import hiring_facts
from fairstudy.auditing.publication import View
from fairstudy.auditing.rules import NO_STAGE, NOT_REACHED, Rule
from fairstudy.auditing.verdicts import Compared, Z, stacked
from fairstudy.auditing.withholding import Release
from fairstudy.metrics import intervals
from fairstudy.metrics.inequality import between_groups, generalised_entropy
from fairstudy.metrics.rates import FN, FP, RATES, TN, TP, divide

_WITH_INTERVALS = ("selection_rate", "base_rate", "tpr", "fpr", "ppv", "npv", "accuracy")
_CELLS = {"tp": TP, "fp": FP, "fn": FN, "tn": TN}


class Decisions:
    """Arrays here are shaped (stratum, group, ...), as the `Layout` says."""

    def __init__(self, tally: Tally, release: Release, rule: Rule, blind: bool = False) -> None:
        """It is `blind` if another rule decided whose outcomes came to be known."""
        self.tally, self.layout, self.release, self.rule = tally, tally.layout, release, rule
        people, traits = self.layout.people, (tally.truths(rule), tally.decisions(rule))
        self.is_plain = people.weight is None and people.person is None
        reached = traits[1] != NOT_REACHED
        by_decision = tally.counts(*traits, reached & release.present, release.decisions)
        by_outcome = tally.counts(*traits, reached & release.present, release.outcomes)
        self.in_decisions, self.in_outcomes = by_decision[:, :, ROWS], by_outcome[:, :, ROWS]
        # With all who did not reach it, so that no row's presence tells who did.
        everybody = traits[0], np.minimum(traits[1], UNKNOWN), np.ones_like(reached)
        self.rows = tally.counts(*everybody)[:, :, ROWS]
        self.size = self.rows.sum(axis=(-2, -1))
        self.withheld, self.small = release.decisions.withheld, release.small
        self.size_withheld = self.withheld  # for a later stage, whose size is an earlier result
        if "stage" in rule.keys:
            self._withhold_small_stages()

        no_outcomes = release.outcomes.withheld | release.few_outcomes | self.withheld
        shown = np.where(no_outcomes[..., None, None], 0, self.in_outcomes)
        self.seen = seen_after(shown[0, self.layout.spans[0]].sum(axis=0))
        by_attribute = np.stack([shown[:, span].sum(axis=1) for span in self.layout.spans], axis=1)
        self.unobserved = unobserved_decisions(by_attribute)[:, self.layout.attribute_number]
        never_seen = (shown[..., :UNKNOWN, :UNKNOWN].sum(axis=-2) == 0) & (
            shown[..., UNKNOWN, :UNKNOWN] > 0
        )
        unseen = self.unobserved | never_seen | no_outcomes[..., None] | blind
        self.counts = Counts(
            np.where(self.withheld[..., None, None, None], np.nan, by_decision[..., :UNKNOWN]),
            np.where(unseen[..., None, None, :], np.nan, by_outcome[..., :UNKNOWN, :UNKNOWN]),
        )
        self.benchmark, self.rivals = benchmarks(self.layout, self.counts)

    def _withhold_small_stages(self) -> None:
        """A stage that decides on too few is withheld, and so is all that it would follow from."""
        release = self.release
        number = [it.keys for it in self.layout.people.rules].index(self.rule.keys)
        is_beyond = (release.untold_from != NO_STAGE) & (release.untold_from < number)
        few = release.few_reached.get(number, False) & ~self.withheld
        self.size_withheld = self.withheld | is_beyond
        self.withheld, self.small = self.size_withheld | few, self.small | few

    @property
    def is_uniform(self) -> bool:
        """Whether everybody who is shown got the same decision."""
        return not np.nansum(self.counts.decided[0, :, ROWS], axis=(0, 1)).all()

    def compared(self, other: np.ndarray) -> Compared:
        """Each group that is large enough to be judged, beside the `other` of its stratum."""
        compared = Compared.of(self.rule.keys, self.release.is_large, other)
        people = self.layout.people
        # The classes are one question, and chance gets a try at each.
        return (
            compared._replace(tests=compared.tests * len(people.rules))
            if people.has_classes
            else compared
        )

    def groups(self, labelled: bool) -> pd.DataFrame:
        at = stratum, group = np.nonzero(self.size)
        release, counts, size = self.release, self.counts[at], self.size[at]
        shown = np.where(self.withheld[at], np.nan, 1)
        outcomes_shown = np.where(release.outcomes.withheld[at], np.nan, shown)
        large = np.where(release.is_large[at], 1, np.nan)
        selection = self.counts.share("selection_rate")[0]
        whole = {
            "left_out": self._left_out(release.decisions)[at] * shown,
            "no_decision": self.rows[at][..., UNKNOWN].sum(axis=-1) * large,
            "no_outcome": self.in_outcomes[at][:, UNKNOWN].sum(axis=-1) * outcomes_shown,
        }
        if "stage" in self.rule.keys:  # who is still waiting tells of the earlier stages' decisions
            whole["no_decision"] = self.in_decisions[at][..., UNKNOWN].sum(axis=-1) * shown
        if self.rule.is_later_stage:
            known = np.where(self.size_withheld[at], np.nan, 1)
            whole["n"] = self.in_decisions[at].sum(axis=(-2, -1)) * known
        reason = np.where(self.small[at], "small", "subtraction")
        columns = {"n": size.astype(int), "withheld": np.isnan(shown)}
        columns |= {"withheld_because": np.where(np.isnan(shown), reason, ""), **whole}
        columns["selection_rate"] = selection[at]
        whole["selected"] = columns["selected"] = counts.selected()
        if not self.layout.people.has_classes:
            others = self.layout.reference[group], self.benchmark[at]
            reference, highest = (self.counts[stratum, it] for it in others)
            columns |= hiring_facts(counts, reference, highest, self._highest_in_doubt()[at])
        if labelled:
            table = counts.table(needs_labels=True)
            cells = {name: table[:, truth, decision] for name, (truth, decision) in _CELLS.items()}
            whole["outcomes_left_out"] = self._left_out(release.outcomes)[at] * outcomes_shown
            if self.layout.people.weight is None:
                whole |= cells
            columns |= whole | cells
            columns |= {name: rate(table) for name, rate in RATES.items() if name not in columns}
            del columns["fn_of_errors"]
        for rate in _WITH_INTERVALS if labelled else _WITH_INTERVALS[:1]:
            _, columns[f"{rate}_low"], columns[f"{rate}_high"] = counts.band(rate)(Z)
            whole[f"{rate}_n"] = counts.out_of(rate)
        columns |= {name: pd.array(values, "Int64") for name, values in whole.items()}
        return pd.DataFrame(self.layout.keys(stratum, group, self.rule.keys) | columns)

    def _highest_in_doubt(self) -> np.ndarray:
        """Whether a large group of the same table is withheld, and could be the most selected."""
        layout = self.layout
        unshown = self.withheld & ~self.small & layout.answered
        by_attribute = np.column_stack([unshown[:, span].any(axis=1) for span in layout.spans])
        return by_attribute[:, layout.attribute_number]

    def _left_out(self, view: View) -> np.ndarray:
        """Of all a group's rows, whether or not they reached this rule."""
        none = np.zeros(len(self.release.present), int)
        kept = self.tally.counts(none, none, self.release.present, view)
        return self.size - kept[:, :, ROWS, 0, 0]

    def gaps(self, labelled: bool) -> Iterator[tuple[Compared, Gap]]:
        is_uniform = self.is_uniform
        for compared, gap in self._gaps(labelled):
            # Equal decisions say nothing about how the groups are treated, so nothing may pass.
            yield compared, gap.without_interval() if is_uniform else gap

    def inequality(self) -> pd.DataFrame:
        """GE and its two parts, over the groups that are shown."""
        parts, layout, strata = [], self.layout, np.arange(self.layout.shape[0])
        for span in layout.spans:
            table = self.counts[:, span].table(needs_labels=True)
            table = np.where(np.isnan(table).all(axis=(-2, -1), keepdims=True), 0, table)
            for name, alpha in ("ge", 2), ("theil", 1), ("ge0", 0):
                keys = layout.keys(strata, np.full_like(strata, span.start), self.rule.keys)
                del keys["group"]
                whole, between = generalised_entropy(table, alpha), between_groups(table, alpha)
                keys |= {"metric": np.full(len(strata), name), "value": whole}
                parts.append(keys | {"between": between, "within": whole - between})
        return stacked(parts)

    def _gaps(self, labelled: bool) -> Iterator[tuple[Compared, Gap]]:
        compared = self.compared(self.layout.reference)
        own, other = (self.counts[compared.stratum, it] for it in (compared.group, compared.other))
        for gap in Pairs(own, other, whole=self.is_plain).gaps(labelled):
            yield compared, gap
        if self.layout.people.strata.by:
            yield self._within_strata(compared.pooled())
        if self.layout.people.has_classes:  # none is favourable, so nobody is the most favoured
            return
        compared, doubt = self.compared(self.benchmark), self._highest_in_doubt()
        yield impact_ratios(self.layout, self.counts, compared, self.rivals, doubt, self.is_plain)

    def _within_strata(self, compared: Compared) -> tuple[Compared, Gap]:
        rate, size = np.nan_to_num(self.counts.share("selection_rate"))
        by = self.layout.people.strata.of_by
        if self.layout.people.person is not None:  # somebody in several strata is still one person
            size[by] *= np.fmin(divide(size[0], size[by].sum(axis=0)), 1)
        sides = (it[by, side].T for side in (compared.group, compared.other) for it in (rate, size))
        band, p_value = intervals.stratified(*sides)
        return compared, Gap("conditional_spd", band(Z)[0], band, p_value)
