"""Sentences on the gaps of one dataset's models without mitigation."""

from typing import Any

import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.metrics.bounds import BREACH, PASS
from fairstudy.metrics.catalogue import METRICS
from fairstudy.output.names import described
from fairstudy.output.terms import capital, spelt
from fairstudy.report.frames import Frames
from fairstudy.report.words import joined, share_of, spoken, value
from fairstudy.study.extremes import LARGEST_PAIR
from fairstudy.study.ranking import pareto
from fairstudy.study.tally import FACTORS

_GROUP = ["attribute", "group"]
_MOST_TOLD, _MOST_NAMED = 3, 8  # that get a sentence of their own, or a place in a list


def by_worst_group(standings: pd.DataFrame) -> pd.DataFrame:
    """Each configuration's row for its widest gap. An undefined one might be that gap."""
    widest_first = standings.sort_values("gap", ascending=False, na_position="first")
    rows = widest_first.drop_duplicates(FACTORS).sort_index()
    gap = rows["gap"].mask(rows["one_decision"])
    return rows.assign(pareto=pareto(gap.to_numpy(), 1 - rows["bcr"].to_numpy()))


def median_row(rows: pd.DataFrame, column: str) -> pd.Series:
    """Undefined values come last, and count only if there are no others."""
    return rows.iloc[rows[column].to_numpy().argsort(kind="stable")[rows[column].count() // 2]]


class Gaps:
    def __init__(self, frames: Frames, dataset: str) -> None:
        self.frames, self.dataset = frames, dataset
        self.primary = frames.study.intervals.primary
        standings = frames("standings", dataset=dataset).assign(mitigation=NO_MITIGATION)
        self.worst = by_worst_group(standings)
        # One decision for everyone leaves no gap, and says nothing of the groups.
        useful = standings[~standings["one_decision"]]
        self.groups = [rows for _, rows in useful.groupby(_GROUP, sort=False)]
        self.groups.sort(key=lambda it: (-it["gap_is_real"].sum(), -it["gap"].fillna(0).median()))

    def one_decision(self) -> str:
        rows = self.worst[self.worst["one_decision"]]
        if rows.empty:
            return ""
        named = joined((described(row) for row in rows.itertuples()), 1)
        return (
            f"{capital(share_of(len(rows), len(self.worst)))} gave everyone the same decision: "
            f"{named}. Such a model has no gap and no use, so it is not ranked, and it can make a "
            "choice seem to narrow the gap."
        )

    def gap(self) -> str:
        """Whether there is one, and against whom, for the group that most often has one."""
        if not self.groups:
            return ""
        rows, metric = self.groups[0], METRICS[self.primary]
        real, first = rows.loc[rows["gap_is_real"], self.primary], rows.iloc[0]
        if real.empty:
            return f"{capital(share_of(0, len(rows)))} showed a clear gap between groups."
        sides = self.frames.group(first), spoken(first.reference)
        if metric.rates != ("selection_rate",):
            models = capital(share_of(len(real), len(rows)))
            return f"{models} showed a gap in {spelt(self.primary)} between {joined(sides)}."
        is_behind = real < 1 if metric.kind == "ratio" else real > 0
        counts = {sides: is_behind.sum(), sides[::-1]: (~is_behind).sum()}
        return " ".join(
            f"{capital(share_of(count, len(rows)))} gave the favourable decision less often to "
            f"{behind} than to {ahead}."
            for (behind, ahead), count in counts.items()
            if count
        )

    def size(self) -> str:
        if not self.groups:
            return ""
        rows, name = self.groups[0], self.primary
        middle = median_row(rows, name)
        found = value(name, *(middle[name + end] for end in ("", "_low", "_high")))
        start = f"The {spelt(name)} for {self.frames.group(middle)} is {found}"
        if rows[name].count() < 2:
            return f"{start}."
        least, most = value(name, rows[name].min()), value(name, rows[name].max())
        return f"{start} in the typical model, and runs from {least.split()[0]} to {most}."

    def four_fifths(self) -> str:
        verdicts = self.frames("standings", dataset=self.dataset).groupby(FACTORS)["four_fifths"]
        found = verdicts.agg(set)
        broke, met = sum(BREACH in it for it in found), sum(it == {PASS} for it in found)
        return (
            "The 80% rule asks that a group and the reference group each be selected at least four "
            f"fifths as often as the other: {share_of(broke, len(found))} clearly broke it, and "
            f"{met or 'none'} clearly met it."
        )

    def people(self) -> list[str]:
        """How many favourable decisions each group lacks, in its typical model."""
        real = [rows for rows in self.groups if rows["spd_is_real"].mean() > 0.5]
        if self.groups and not real:
            middle = median_row(self.groups[0], "spd")
            return [f"No group is clearly worse off in most models. {self._shortfall(middle)}"]
        middles = [median_row(rows, "spd") for rows in real]
        sentences = [self._shortfall(it) for it in middles[:_MOST_TOLD]]
        if others := [self.frames.group(it) for it in middles[_MOST_TOLD:]]:
            sentences.append(f"Most models also show a gap for {joined(others, _MOST_NAMED)}.")
        return sentences

    def _shortfall(self, row: Any) -> str:
        side, behind, ahead = "group", row.group, row.reference
        shares = [row.spd, row.spd_low, row.spd_high]
        if row.spd < 0:
            side, behind, ahead = "reference", ahead, behind
            shares = [-row.spd, -row.spd_high, -row.spd_low]
        keys = {"dataset": self.dataset, "attribute": row.attribute, "group": row.group}
        labels = self.frames("data-metrics", **keys)
        size = (labels[f"{side}_favourable"] + labels[f"{side}_unfavourable"]).min()
        noun = "rows" if self.frames.study.datasets[self.dataset].person else "people"
        lacking, low, high = (f"{size * it:z,.0f}".replace("-", "−") for it in shares)
        return (
            f"Of the {size:,} {noun} in the training set whose {row.attribute} is {behind}, the "
            f"typical model gives the favourable decision to about {lacking} fewer ({low} to "
            f"{high}) than it would at the rate for {spoken(ahead)}."
        )

    def largest_gaps(self) -> list[str]:
        """Between any two groups, for each attribute that has more than two."""
        found, standings = [], self.frames("standings", dataset=self.dataset)
        for attribute, groups in standings.groupby("attribute", sort=False)["group"]:
            if groups.nunique() < 2:
                continue
            keys = {"attribute": attribute, "gap": LARGEST_PAIR, "mitigation": NO_MITIGATION}
            it = median_row(self.frames("extremes", dataset=self.dataset, **keys), "value")
            if pd.notna(it.value):
                found.append(
                    f"In the typical model, the largest gap between any two groups of {attribute} "
                    f"is between {spoken(it.group)} and {spoken(it.against)}: "
                    f"{value(self.primary, it.value, it.low, it.high)}."
                )
        return found

    def best_and_worst(self) -> list[str]:
        rows = self.worst[~self.worst["one_decision"]].dropna(subset=["gap", "bcr"])
        if len(rows) < 2:
            return []
        ranked = list(rows.sort_values("gap", kind="stable").itertuples())
        fairest, ablest = self._standing(ranked[0]), max(ranked, key=lambda row: row.bcr)
        # With several groups, that two models are close was not tested on their worst ones.
        if len(self.groups) == 1 and (rivals := (~rows["behind_fairest"]).sum() - 1):
            fairest += f"; {rivals} more cannot be told apart from it"
        if ablest is ranked[0]:
            first = [f"The fairest model also performs best: {fairest}."]
        else:
            first = [f"The fairest model is {fairest}."]
            first.append(f"The model that performs best is {self._standing(ablest)}.")
        return [*first, f"The least fair model is {self._standing(ranked[-1])}."]

    def _standing(self, row: Any) -> str:
        whose = f" for {self.frames.group(row)}" if len(self.groups) > 1 else ""
        gap = value(self.primary, getattr(row, self.primary))
        return (
            f"{described(row)}, with a {spelt(self.primary)} of {gap}{whose} and a balanced "
            f"accuracy of {value('bcr', row.bcr)}"
        )

    def against_data(self) -> list[str]:
        if not self.groups:
            return []
        rows, sentences = self.groups[0], []
        is_balanced = rows["sample_spd"].abs() < 1e-12
        whose = f" for {self.frames.group(rows.iloc[0])}" if len(self.groups) > 1 else ""
        if len(others := rows.loc[~is_balanced, "against_sample"]):
            wider, narrower = ((others == it).sum() or "none" for it in ("larger", "smaller"))
            sentences.append(
                f"Of the models whose training labels have a gap{whose} ({len(others)} in all), "
                f"{wider} clearly widened it and {narrower} clearly narrowed it."
            )
        if is_balanced.any():
            real = rows.loc[is_balanced, "spd_is_real"].sum() or "none"
            sentences.append(
                f"Of those trained on a sample with no gap{whose} ({is_balanced.sum()} in all), "
                f"{real} showed a clear gap in their decisions."
            )
        return sentences

    def proxies(self) -> list[str]:
        """For the groups that the other features give away most."""
        rows = self.frames("proxies", dataset=self.dataset).dropna(subset=["auc", "association"])
        rows = rows[~rows["sensitive"]].sort_values(["auc", "association"], ascending=False)
        sentences = []
        for _, own in list(rows.groupby(_GROUP, sort=False))[:_MOST_TOLD]:
            first = own.iloc[0]
            ties = (f"{it.feature} ({it.association:.2f})" for it in own.head(3).itertuples())
            sentences.append(
                f"The other features tell {self.frames.group(first)} from "
                f"{spoken(first.reference)} with an area under the ROC curve of {first.auc:.2f} "
                f"and a balanced error rate (the ε of ε-fairness) of {first.epsilon:.2f}; for "
                f"both, 0.5 is chance. Most associated with the group: {joined(ties)}."
            )
        return sentences
