"""Everything that an audit learns from the confusion counts of one set of decisions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairstudy.auditing.counts import PEOPLE, Counts, unobserved_decisions
from fairstudy.auditing.gaps import Gap, Pairs
from fairstudy.auditing.people import UNKNOWN, People
from fairstudy.auditing.verdicts import Z
from fairstudy.metrics import intervals
from fairstudy.metrics.inequality import between_groups, generalised_entropy
from fairstudy.metrics.rates import FN, FP, RATES, TN, TP, divide

EVERYBODY = "(all)"
_BENCHMARK_SIZE = 5  # whatever min_group is, smaller groups set no standard while larger ones exist
_WITH_INTERVALS = ("selection_rate", "base_rate", "tpr", "fpr", "ppv", "npv", "accuracy")


class Decisions:
    """Arrays here are shaped (stratum, group, ...), with all attributes' groups on one axis."""

    def __init__(self, people: People, threshold: float | None, min_group: int) -> None:
        self.people, self.min_group = people, min_group
        self.by_cell = people.tally(people.decisions[threshold])
        self.tally = np.concatenate([it.merge(self.by_cell) for it in people.attributes], axis=1)
        self.unobserved = unobserved_decisions(self.by_cell)
        self.counts = Counts.of(self.tally, min_group, self.unobserved[:, None])
        self.size = self.tally[:, :, PEOPLE].sum(axis=(-2, -1))

        sizes = [len(it.groups) for it in people.attributes]
        starts = np.cumsum([0, *sizes[:-1]])
        self.spans = [slice(start, start + size) for start, size in zip(starts, sizes, strict=True)]
        self.reference = np.repeat(starts + [it.reference for it in people.attributes], sizes)
        self.rivals = np.repeat(sizes, sizes)  # the groups in each group's attribute
        self.attribute = np.repeat([it.name for it in people.attributes], sizes)
        self.group = np.array([name for it in people.attributes for name in it.groups])
        self.threshold, self.strata = threshold, np.array([EVERYBODY, *people.strata])
        self.benchmark = self._benchmarks()

    def keys(
        self, stratum: np.ndarray, group: np.ndarray, other: np.ndarray | None = None
    ) -> pd.DataFrame:
        keys = {"threshold": self.threshold, "by": self.strata[stratum]}
        keys |= {"attribute": self.attribute[group], "group": self.group[group]}
        return pd.DataFrame(
            keys if other is None else keys | {"reference": self.group[other], "tests": 1}
        )

    def compared(self, other: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The stratum, group and other group of each comparison that may be shown."""
        other = np.broadcast_to(other, self.size.shape)
        stratum, group = np.nonzero(
            (self.size >= self.min_group) & (other != range(other.shape[1]))
        )
        return stratum, group, other[stratum, group]

    def groups(self, labelled: bool) -> pd.DataFrame:
        at = stratum, group = np.nonzero(self.size)
        counts, people = self.counts[at], self.tally[at][:, PEOPLE]
        shown = np.where(self.size[at] < self.min_group, np.nan, 1)
        selection = self.counts.share("selection_rate")[0]
        columns = {
            "n": self.size[at].astype(int),
            "withheld": np.isnan(shown),
            "no_decision": people[..., UNKNOWN].sum(axis=-1) * shown,
            "no_outcome": people[:, UNKNOWN].sum(axis=-1) * shown,
            "selection_rate": selection[at],
            "impact_ratio": divide(selection[at], selection[stratum, self.benchmark[at]]),
        }
        table = counts.table(needs_labels=True)
        if labelled:
            cells = {"tp": TP, "fp": FP, "fn": FN, "tn": TN}
            columns |= {
                name: table[:, truth, decision] for name, (truth, decision) in cells.items()
            }
            columns |= {name: rate(table) for name, rate in RATES.items() if name not in columns}
            del columns["fn_of_errors"]
        for rate in _WITH_INTERVALS if labelled else _WITH_INTERVALS[:1]:
            _, columns[f"{rate}_low"], columns[f"{rate}_high"] = counts.band(rate)(Z)
        whole = ["no_decision", "no_outcome"]
        whole += ["tp", "fp", "fn", "tn"] * (labelled and self.people.weight is None)
        values = pd.DataFrame(columns).astype(dict.fromkeys(whole, "Int64"))
        return pd.concat([self.keys(stratum, group), values], axis=1)

    def gaps(self, labelled: bool) -> Iterator[tuple[pd.DataFrame, Gap]]:
        stratum, group, other = self.compared(self.reference)
        keys = self.keys(stratum, group, other)
        for gap in self._pairs(stratum, group, other).gaps(labelled):
            yield keys, gap
        if self.people.strata:
            pooled = stratum == 0
            apart = self.counts.share("selection_rate")
            sides = (
                np.nan_to_num(it[1:, side[pooled]].T) for side in (group, other) for it in apart
            )
            band, p_value = intervals.stratified(*sides)
            yield keys[pooled], Gap("conditional_spd", band(Z)[0], band, p_value)
        stratum, group, other = self.compared(self.benchmark)
        gap = self._pairs(stratum, group, other).gap("di")._replace(metric="impact_ratio")
        yield self.keys(stratum, group, other).assign(tests=np.ceil(self.rivals[group] / 2)), gap

    def inequality(self) -> pd.DataFrame:
        """GE and its two parts, over the groups that are shown."""
        rows = []
        for span in self.spans:
            table = self.counts[:, span].table(needs_labels=True)
            table = np.where(np.isnan(table).all(axis=(-2, -1), keepdims=True), 0, table)
            for name, alpha in ("ge", 2), ("theil", 1), ("ge0", 0):
                parts = generalised_entropy(table, alpha), between_groups(table, alpha)
                rows += [
                    (self.threshold, by, self.attribute[span.start], name, whole, between)
                    for by, whole, between in zip(self.strata, *parts, strict=True)
                ]
        columns = ["threshold", "by", "attribute", "metric", "value", "between"]
        frame = pd.DataFrame(rows, columns=columns)
        return frame.assign(within=frame["value"] - frame["between"])

    def _pairs(self, stratum: np.ndarray, group: np.ndarray, other: np.ndarray) -> Pairs:
        weighted = self.people.weight is not None
        return Pairs(self.counts[stratum, group], self.counts[stratum, other], weighted)

    def _benchmarks(self) -> np.ndarray:
        """For each group, its attribute's most selected group in the same stratum."""
        rate = self.counts.share("selection_rate")[0]
        decided = self.counts.decided[:, :, PEOPLE].sum(axis=(-2, -1))
        rank = np.nan_to_num(rate + 2 * (decided >= _BENCHMARK_SIZE), nan=-1)
        benchmark = np.empty(rate.shape, int)
        for span in self.spans:
            benchmark[:, span] = span.start + rank[:, span].argmax(axis=1, keepdims=True)
        return benchmark
