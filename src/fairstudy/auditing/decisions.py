"""Everything that an audit learns from the confusion counts of one set of decisions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairstudy.auditing.counts import ROWS, Counts, Tally, unobserved_decisions
from fairstudy.auditing.gaps import Gap, Pairs
from fairstudy.auditing.impact import benchmarks, impact_ratios
from fairstudy.auditing.outcomes import UNKNOWN
from fairstudy.auditing.verdicts import Compared, Z
from fairstudy.auditing.withholding import Release
from fairstudy.metrics import intervals
from fairstudy.metrics.inequality import between_groups, generalised_entropy
from fairstudy.metrics.rates import FN, FP, RATES, TN, TP, divide

_WITH_INTERVALS = ("selection_rate", "base_rate", "tpr", "fpr", "ppv", "npv", "accuracy")
_CELLS = {"tp": TP, "fp": FP, "fn": FN, "tn": TN}


class Decisions:
    """Arrays here are shaped (stratum, group, ...), as the `Layout` says."""

    def __init__(self, tally: Tally, release: Release, threshold: float | None) -> None:
        self.layout, self.release, self.threshold = tally.layout, release, threshold
        people, present = self.layout.people, release.present
        self.is_plain = people.weight is None and people.person is None
        needed = people.needed[threshold]
        self.rows = tally.counts(needed, np.ones_like(present))[:, :, ROWS]
        by_decision = tally.counts(needed, present, release.decisions)
        by_outcome = tally.counts(needed, present, release.outcomes)
        self.size = self.rows.sum(axis=(-2, -1))
        self.in_decisions, self.in_outcomes = by_decision[:, :, ROWS], by_outcome[:, :, ROWS]

        no_outcomes = release.outcomes.withheld | release.few_outcomes
        shown = np.where(no_outcomes[..., None, None], 0, self.in_outcomes)
        by_attribute = np.stack([shown[:, span].sum(axis=1) for span in self.layout.spans], axis=1)
        self.unobserved = unobserved_decisions(by_attribute)[:, self.layout.attribute_number]
        never_seen = (shown[..., :UNKNOWN, :UNKNOWN].sum(axis=-2) == 0) & (
            shown[..., UNKNOWN, :UNKNOWN] > 0
        )
        unseen = self.unobserved | never_seen | no_outcomes[..., None]
        self.counts = Counts(
            np.where(
                release.decisions.withheld[..., None, None, None],
                np.nan,
                by_decision[..., :UNKNOWN],
            ),
            np.where(unseen[..., None, None, :], np.nan, by_outcome[..., :UNKNOWN, :UNKNOWN]),
        )
        self.benchmark, self.rivals = benchmarks(self.layout, self.counts)

    @property
    def is_uniform(self) -> bool:
        """Whether everybody who is shown got the same decision."""
        return not np.nansum(self.counts.decided[0, :, ROWS], axis=(0, 1)).all()

    def compared(self, other: np.ndarray) -> Compared:
        """Each group that is large enough to be judged, beside the `other` of its stratum."""
        other = np.broadcast_to(other, self.layout.shape)
        stratum, group = np.nonzero(self.release.is_large & (other != range(other.shape[1])))
        other = other[stratum, group]
        return Compared(self.threshold, stratum, group, other, other, np.ones(len(group)))

    def groups(self, labelled: bool) -> pd.DataFrame:
        at = stratum, group = np.nonzero(self.size)
        release, counts, size = self.release, self.counts[at], self.size[at]
        shown = np.where(release.decisions.withheld[at], np.nan, 1)
        outcomes_shown = np.where(release.outcomes.withheld[at], np.nan, 1)
        large = np.where(release.is_large[at], 1, np.nan)
        selection = self.counts.share("selection_rate")[0]
        whole = {
            "left_out": (size - self.in_decisions[at].sum(axis=(-2, -1))) * shown,
            "no_decision": self.rows[at][..., UNKNOWN].sum(axis=-1) * large,
            "no_outcome": self.in_outcomes[at][:, UNKNOWN].sum(axis=-1) * outcomes_shown,
        }
        reason = np.where(release.small[at], "small", "subtraction")
        columns = {"n": size.astype(int), "withheld": np.isnan(shown)}
        columns |= {"withheld_because": np.where(np.isnan(shown), reason, ""), **whole}
        columns["selection_rate"] = selection[at]
        columns["impact_ratio"] = divide(selection[at], selection[stratum, self.benchmark[at]])
        if labelled:
            table = counts.table(needs_labels=True)
            cells = {name: table[:, truth, decision] for name, (truth, decision) in _CELLS.items()}
            left_out = size - self.in_outcomes[at].sum(axis=(-2, -1))
            whole["outcomes_left_out"] = left_out * outcomes_shown
            if self.layout.people.weight is None:
                whole |= cells
            columns |= whole | cells
            columns |= {name: rate(table) for name, rate in RATES.items() if name not in columns}
            del columns["fn_of_errors"]
        for rate in _WITH_INTERVALS if labelled else _WITH_INTERVALS[:1]:
            _, columns[f"{rate}_low"], columns[f"{rate}_high"] = counts.band(rate)(Z)
            whole[f"{rate}_n"] = counts.out_of(rate)
        columns |= {name: pd.array(values, "Int64") for name, values in whole.items()}
        return pd.DataFrame(self.layout.keys(stratum, group, self.threshold) | columns)

    def gaps(self, labelled: bool) -> Iterator[tuple[Compared, Gap]]:
        is_uniform = self.is_uniform
        for compared, gap in self._gaps(labelled):
            # Equal decisions say nothing about how the groups are treated, so nothing may pass.
            yield compared, gap.without_interval() if is_uniform else gap

    def inequality(self) -> pd.DataFrame:
        """GE and its two parts, over the groups that are shown."""
        rows, layout = [], self.layout
        for span in layout.spans:
            table = self.counts[:, span].table(needs_labels=True)
            table = np.where(np.isnan(table).all(axis=(-2, -1), keepdims=True), 0, table)
            for name, alpha in ("ge", 2), ("theil", 1), ("ge0", 0):
                parts = generalised_entropy(table, alpha), between_groups(table, alpha)
                rows += [
                    (self.threshold, by, layout.attribute[span.start], name, whole, between)
                    for by, whole, between in zip(layout.strata, *parts, strict=True)
                ]
        columns = ["threshold", "by", "attribute", "metric", "value", "between"]
        frame = pd.DataFrame(rows, columns=columns)
        return frame.assign(within=frame["value"] - frame["between"])

    def _gaps(self, labelled: bool) -> Iterator[tuple[Compared, Gap]]:
        compared = self.compared(self.layout.reference)
        own, other = (self.counts[compared.stratum, it] for it in (compared.group, compared.other))
        for gap in Pairs(own, other, whole=self.is_plain).gaps(labelled):
            yield compared, gap
        if self.layout.people.strata:
            yield self._within_strata(compared.pooled())
        unshown = self.release.decisions.withheld & ~self.release.small
        compared = self.compared(self.benchmark)
        yield impact_ratios(self.layout, self.counts, compared, self.rivals, unshown, self.is_plain)

    def _within_strata(self, compared: Compared) -> tuple[Compared, Gap]:
        rate, size = np.nan_to_num(self.counts.share("selection_rate"))
        if self.layout.people.person is not None:  # somebody in several strata is still one person
            size[1:] *= np.fmin(divide(size[0], size[1:].sum(axis=0)), 1)
        sides = (it[1:, side].T for side in (compared.group, compared.other) for it in (rate, size))
        band, p_value = intervals.stratified(*sides)
        return compared, Gap("conditional_spd", band(Z)[0], band, p_value)
