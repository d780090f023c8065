"""Plain sentences made from the numbers, about one group and its reference."""

from typing import Any

import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.metrics.catalogue import METRICS
from fairstudy.report import mitigation
from fairstudy.report.frames import Frames
from fairstudy.report.words import FACTOR_NAMES, joined, size_of, spoken
from fairstudy.study.effects import BETTER, COMPUTING, NEGLIGIBLE, UNCERTAIN, UNDEFINED, WORSE
from fairstudy.study.extremes import LARGEST_PAIR

_MOST_NAMED = 3
_LIKELY = 0.2  # the two-sided p-value, not adjusted, below which a possible harm is told
_CHANGES = {
    "encoding": "{level} instead of {baseline} encoding",
    "sampler": "{level}",
    "learner": "{level} instead of {baseline}",
    "sensitive_attribute": "{verb} {attribute}",
    "mitigation": "{level} at strength {strength:g}",
}


def _change(effect: Any) -> str:
    verb = "removing" if effect.level == "removed" else "keeping"
    return _CHANGES[effect.factor].format(verb=verb, **effect._asdict())


def _opening(words: str) -> str:
    return words[:1].upper() + words[1:]


def _span(effect: Any) -> str:
    ends = sorted((abs(effect.low), abs(effect.high)))
    return f"{abs(effect.change):.3f} ({ends[0]:.3f} to {ends[1]:.3f})"


def _configuration(row: Any) -> str:
    return f"{row.classifier}, {row.encoding}, {row.sampler}"


def effect_sentence(effect: Any, margin: float) -> str:
    """One row of the effects table, for the primary metric or for performance."""
    start, metric = _opening(_change(effect)), METRICS[effect.metric]
    measure = metric.label if metric.kind == "score" else "the gap"
    if effect.verdict == UNDEFINED:
        return f"{start} has no defined effect on {metric.label}."
    if effect.verdict == NEGLIGIBLE:
        return f"{start} makes no change that matters to {measure} (less than {margin:g})."
    if effect.verdict != UNCERTAIN:
        verbs = ("lowers", "raises") if metric.kind == "score" else ("narrows", "widens")
        scale = " on the log scale" if metric.kind == "ratio" else ""
        return f"{start} {verbs[effect.change > 0]} {measure} by {_span(effect)}{scale}."
    ends = f"{effect.low:+.3f} to {effect.high:+.3f}".replace("-", "−")
    return f"{start} has an effect on {measure} that is too uncertain to call ({ends})."


class Narrator:
    def __init__(self, frames: Frames, subject: dict[str, str]) -> None:
        self.frames, self.subject = frames, subject
        self.heading = frames.heading(subject)
        self.group, self.reference = spoken(subject["group"]), spoken(subject["reference"])
        self.standings = frames("standings", **subject)
        # Removal takes all of a dataset's attributes away, not this one alone.
        removed = joined(frames.study.datasets[subject["dataset"]].sensitive)
        self.attribute = {key: subject[key] for key in ("dataset", "attribute")}
        self.all_effects = frames("effects", **self.attribute).assign(attribute=removed)
        effects = self.all_effects[self.all_effects["group"] == subject["group"]]
        self.effects = effects[effects["factor"] != "mitigation"]
        self.primary, self.margin = frames.study.intervals.primary, frames.study.intervals.margin
        self.label = METRICS[self.primary].label
        self.on_gap = self.effects[self.effects["metric"] == self.primary]

    def headlines(self) -> dict[str, str]:
        sentences = {
            "One decision for everyone": self.one_decision(),
            "The gap": self.gap(),
            "Matters most": self.matters_most(),
            "Harm": self.harm(),
            "Largest gap": self.largest_gap(),
            "Best and worst": self.best_and_worst(),
            "Metrics disagree": self.disagreement(),
            "Too uncertain": self.uncertain(),
            "Mitigation": mitigation.overview(self.frames, self.subject),
            "Best methods": " ".join(mitigation.best_methods(self.frames, self.subject["dataset"])),
        }
        return {label: sentence for label, sentence in sentences.items() if sentence}

    def one_decision(self) -> str:
        rows = self.standings[self.standings["one_decision"]]
        if rows.empty:
            return ""
        named = [_configuration(row) for row in rows.head(_MOST_NAMED).itertuples()]
        if len(rows) > _MOST_NAMED:
            named.append(f"{len(rows) - _MOST_NAMED} more")
        return (
            f"{len(rows)} of {len(self.standings)} configurations gave everyone the same decision "
            f"({'; '.join(named)}). Such a model has no gap and no use, so it is not ranked, and "
            "it can make a choice seem to narrow the gap."
        )

    def gap(self) -> str:
        rows, metric = self.standings, METRICS[self.primary]
        real = rows.loc[rows["gap_is_real"], self.primary]
        sides = {"": len(real)}
        if metric.rates in (("selection_rate",), ("tpr",)):  # of these, a group would want more
            behind = real < 1 if metric.kind == "ratio" else real > 0
            sides = {f" against {self.group}": behind.sum()}
            sides[f" against {self.reference}"] = (~behind).sum()
        found = [
            f"{count} of {len(rows)} configurations show a real gap{side}"
            for side, count in sides.items()
            if count
        ]
        lead = "; ".join(found) or f"None of {len(rows)} configurations shows a gap beyond doubt"
        breaches, values = (rows["four_fifths"] == "breach").sum(), rows[self.primary]
        return (
            f"{lead}. {self.label} runs from {values.min():z.3f} to {values.max():z.3f}; "
            f"{breaches or 'none'} surely {'break' if breaches > 1 else 'breaks'} the 80% rule."
        )

    def matters_most(self) -> str:
        real = self.on_gap[self.on_gap["verdict"].isin([BETTER, WORSE])]
        if real.empty:
            return "No choice changes the gap beyond doubt." if len(self.on_gap) else ""
        by_size = real.sort_values("change", key=abs, ascending=False).drop_duplicates("verdict")
        return " ".join(effect_sentence(it, self.margin) for it in by_size.itertuples())

    def harm(self) -> str:
        """What widens any group's gap, other than what `matters_most` speaks of.

        A small group's harm is hard to prove, so one that only seems likely is told too.
        """
        rows = self.all_effects[self.all_effects["metric"] == self.primary]
        rows = rows.drop(self.on_gap.index)
        is_likely = (rows["change"] > self.margin) & (rows["p_value"] < _LIKELY)
        rows = rows[is_likely | (rows["verdict"] == WORSE)]
        rows = rows.assign(is_sure=rows["verdict"] == WORSE)
        rows = rows.sort_values(["is_sure", "change"], ascending=False).drop_duplicates("group")
        sentences = []
        for it in rows.itertuples():
            ends = f"{it.low:+.3f} to {it.high:+.3f}".replace("-", "−")
            sentences.append(
                f"{_opening(_change(it))} {'widens' if it.is_sure else 'may widen'} the gap for "
                f"{spoken(it.group)}, by {it.change:.3f} ({ends})."
            )
        return " ".join(sentences)

    def largest_gap(self) -> str:
        """Between any two groups, where there are more than two."""
        if self.frames("standings", **self.attribute)["group"].nunique() < 2:
            return ""
        rows = self.frames("extremes", **self.attribute, gap=LARGEST_PAIR, mitigation=NO_MITIGATION)
        rows = rows.dropna(subset="value").sort_values("value")
        if rows.empty:
            return ""
        it = rows.iloc[len(rows) // 2]
        return (
            f"In the median configuration, the largest gap is between {spoken(it['group'])} and "
            f"{spoken(it['against'])}: {self.label} is {it['value']:.3f} ({it['low']:.3f} to "
            f"{it['high']:.3f})."
        )

    def best_and_worst(self) -> str:
        rows = self.standings[~self.standings["one_decision"]].dropna(subset=["gap", "bcr"])
        rows = rows.assign(value=rows[self.primary]).sort_values("gap", kind="stable")
        if len(rows) < 2:
            return ""
        ranked = list(rows.itertuples())
        fairest, worst, ablest = ranked[0], ranked[-1], max(ranked, key=lambda row: row.bcr)
        rivals = (~rows["behind_fairest"]).sum() - 1
        tie = f", with {rivals} more too close to tell apart" if rivals else ""
        return (
            f"Fairest: {_configuration(fairest)} ({self.label} {fairest.value:z.3f}){tie}. "
            f"Least fair: {_configuration(worst)} ({worst.value:.3f}). "
            f"Best BCR: {_configuration(ablest)} ({ablest.bcr:.3f})."
        )

    def disagreements(self) -> list[str]:
        """Changes that are surely fairer by one reported metric and surely less fair by another."""
        reported = self.effects[self.effects["metric"].isin(self.frames.study.reported)]
        found = []
        for _, rows in reported.groupby(["factor", "level"], sort=False):
            fairer, less = (
                [METRICS[name].label for name in rows.loc[rows["verdict"] == verdict, "metric"]]
                for verdict in (BETTER, WORSE)
            )
            if fairer and less:
                change = _opening(_change(next(rows.itertuples())))
                sentence = (
                    f"{change} is fairer by {joined(fairer)} but less fair by {joined(less)}."
                )
                found.append((-len(fairer) * len(less), sentence))
        return [sentence for _, sentence in sorted(found)]

    def disagreement(self) -> str:
        if self.effects.empty:
            return ""
        first, *more = self.disagreements() or ["On no choice do they conflict beyond doubt."]
        return f"{first} They conflict on {len(more)} more." if more else first

    def uncertain(self) -> str:
        if self.on_gap.empty:
            return ""
        rows = self.on_gap[self.on_gap["verdict"] == UNCERTAIN]
        if rows.empty:
            return f"No effect on the gap of {self.margin:g} or more is left open."
        factors = joined(FACTOR_NAMES[name].lower() for name in rows["factor"].unique())
        sentences = [f"{len(rows)} of {len(self.on_gap)} effects on the gap ({factors})."]
        if computable := (rows["settled_by"] == COMPUTING).sum():
            sentences.append(
                f"More computing would probably settle {computable}: raise intervals.budget."
            )
        if len(needed := rows["people_needed"].dropna()):
            ends = dict.fromkeys(f"{it:,.0f}" for it in (needed.min(), needed.max()))
            sentences.append(
                f"Only more people would settle {len(needed)}: about {' to '.join(ends)} in the "
                "training part."
            )
        return " ".join(sentences)

    def other_groups(self) -> list[str]:
        """The attribute's remaining groups, if it has any."""
        rows = self.frames("standings", **self.attribute)
        groups = rows[rows["group"] != self.subject["group"]].groupby("group")
        if not len(groups):
            return []
        gaps = groups[list(dict.fromkeys([self.primary, "gap"]))].median()
        gaps = gaps[groups["gap_is_real"].mean() > 0.5]
        widest = gaps.nlargest(4, "gap")[self.primary]
        named = [f"{spoken(name)} ({gap:.3f})" for name, gap in widest.items()]
        return [
            f"{len(gaps)} of {len(groups)} show a real gap in most configurations"
            + (f"; the median {self.label} is furthest out for {joined(named)}." if named else ".")
        ]

    def about(self, factor: str) -> list[str]:
        """Each level's effect on the gap, and on BCR."""
        rows = self.effects[self.effects["factor"] == factor]
        gap, bcr = (rows[rows["metric"] == name].itertuples() for name in (self.primary, "bcr"))
        return [
            f"{effect_sentence(first, self.margin)} "
            + effect_sentence(second, self.margin).replace(_opening(_change(second)), "It", 1)
            for first, second in zip(gap, bcr, strict=True)
        ]

    def proxies(self) -> list[str]:
        rows = self.frames("proxies", **self.subject)
        ties = rows[~rows["sensitive"]].nlargest(3, "association").dropna(subset="association")
        if ties.empty or pd.isna(auc := rows["auc"].iloc[0]):
            return []
        closest = joined(f"{row.feature} ({row.association:.2f})" for row in ties.itertuples())
        return [
            f"The other features tell {self.group} from {self.reference} "
            f"with an AUC of {auc:.2f}, where 0.5 is chance and 1 is certainty. "
            f"Their balanced error rate in doing so (the ε of ε-fairness) is "
            f"{rows['epsilon'].iloc[0]:.2f}, where 0.5 is chance. "
            f"Most associated with it: {closest}."
        ]

    def against_data(self) -> list[str]:
        balanced = self.standings["sample_spd"].abs() < 1e-12
        others = self.standings.loc[~balanced & ~self.standings["one_decision"], "against_sample"]
        sentences = []
        if len(others):
            counts = {name: (others == name).sum() for name in ("larger", "smaller", "alike")}
            sentences.append(
                f"Of {len(others)} configurations trained on a sample with a gap, "
                f"{counts['larger']} surely widen it and {counts['smaller']} surely narrow it; "
                f"for {counts['alike']} it is too uncertain to call."
            )
        if balanced.any():
            sentences.append(
                f"Of {balanced.sum()} trained on a sample with no gap, "
                f"{self.standings.loc[balanced, 'spd_is_real'].sum()} show a real one all the same."
            )
        return sentences

    def front(self) -> list[str]:
        front = self.standings[self.standings["pareto"]].sort_values("gap")
        if len(front) < 2:
            return [
                f"{_configuration(row)} leads on both {self.label} and BCR."
                for row in front.itertuples()
            ]
        fairest, *_, ablest = front.itertuples()
        return [
            f"{len(front)} of {len(self.standings)} configurations are on the front. Along it, "
            f"{size_of(self.primary)} falls from {ablest.gap:.3f} ({_configuration(ablest)}) to "
            f"{fairest.gap:.3f} ({_configuration(fairest)}), and BCR from {ablest.bcr:.3f} "
            f"to {fairest.bcr:.3f}."
        ]
