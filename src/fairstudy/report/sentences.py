"""Plain sentences made from the numbers, about one group and its reference."""

from typing import Any

import pandas as pd

from fairstudy.metrics.catalogue import METRICS
from fairstudy.report import mitigation
from fairstudy.report.frames import Frames
from fairstudy.report.words import FACTOR_NAMES, joined, spoken
from fairstudy.study.effects import BETTER, UNCERTAIN, UNDEFINED, WORSE
from fairstudy.study.evidence import SMALL

_MOST_NAMED = 3
_CHANGES = {
    "encoding": "{level} instead of {baseline} encoding",
    "sampler": "{level}",
    "learner": "{level} instead of {baseline}",
    "sensitive_attribute": "{verb} {attribute}",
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


def effect_sentence(effect: Any) -> str:
    """One row of the effects table, for SPD or BCR."""
    start, label = _opening(_change(effect)), METRICS[effect.metric].label
    measure = "the gap" if effect.metric == "spd" else label
    if effect.verdict == UNDEFINED:
        return f"{start} has no defined effect on {label}."
    if effect.verdict != UNCERTAIN:
        verbs = ("narrows", "widens") if effect.metric == "spd" else ("lowers", "raises")
        size = ", a small change" if abs(effect.change) < SMALL else ""
        return f"{start} {verbs[effect.change > 0]} {measure} by {_span(effect)}{size}."
    if max(-effect.low, effect.high) < SMALL:
        return f"{start} changes {measure} by less than {SMALL}, if at all."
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
        effects = frames("effects", **subject).assign(attribute=removed)
        self.effects = effects[effects["factor"] != "mitigation"]
        self.on_spd = self.effects[self.effects["metric"] == "spd"]

    def headlines(self) -> dict[str, str]:
        sentences = {
            "One decision for everyone": self.one_decision(),
            "The gap": self.gap(),
            "Matters most": self.matters_most(),
            "Best and worst": self.best_and_worst(),
            "Metrics disagree": self.disagreement(),
            "Too uncertain": self.uncertain(),
            "Mitigation": mitigation.overview(self.frames, self.subject),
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
        rows = self.standings
        real = rows.loc[rows["gap_is_real"], "spd"]
        sides = {self.group: (real > 0).sum(), self.reference: (real < 0).sum()}
        found = [
            f"{count} of {len(rows)} configurations show a real gap against {name}"
            for name, count in sides.items()
            if count
        ]
        lead = "; ".join(found) or f"None of {len(rows)} configurations shows a gap beyond doubt"
        breaches = (rows["four_fifths"] == "breach").sum()
        return (
            f"{lead}. SPD runs from {rows['spd'].min():z.3f} to {rows['spd'].max():z.3f}; "
            f"{breaches or 'none'} surely {'break' if breaches > 1 else 'breaks'} the 80% rule."
        )

    def matters_most(self) -> str:
        real = self.on_spd[self.on_spd["verdict"].isin([BETTER, WORSE])]
        if real.empty:
            return "No choice changes the gap beyond doubt." if len(self.on_spd) else ""
        by_size = real.sort_values("change", key=abs, ascending=False)
        return " ".join(map(effect_sentence, by_size.drop_duplicates("verdict").itertuples()))

    def best_and_worst(self) -> str:
        rows = self.standings[~self.standings["one_decision"]].dropna(subset=["spd", "bcr"])
        rows = rows.sort_values("spd", key=abs, kind="stable")
        if len(rows) < 2:
            return ""
        ranked = list(rows.itertuples())
        fairest, worst, ablest = ranked[0], ranked[-1], max(ranked, key=lambda row: row.bcr)
        rivals = (~rows["behind_fairest"]).sum() - 1
        tie = f", with {rivals} more too close to tell apart" if rivals else ""
        return (
            f"Fairest: {_configuration(fairest)} (SPD {fairest.spd:z.3f}){tie}. "
            f"Least fair: {_configuration(worst)} ({worst.spd:.3f}). "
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
        if self.on_spd.empty:
            return ""
        rows = self.on_spd[self.on_spd["verdict"] == UNCERTAIN]
        rows = rows[rows[["low", "high"]].abs().max(axis=1) >= SMALL]
        if rows.empty:
            return f"No effect on the gap of {SMALL} or more is left open."
        factors = joined(FACTOR_NAMES[name].lower() for name in rows["factor"].unique())
        return (
            f"{len(rows)} of {len(self.on_spd)} effects on the gap ({factors}). They would have "
            f"to be about {rows['detectable'].median():.3f} for this data to show them."
        )

    def other_groups(self) -> list[str]:
        """The attribute's remaining groups, if it has any."""
        rows = self.frames("standings", **{k: self.subject[k] for k in ("dataset", "attribute")})
        groups = rows[rows["group"] != self.subject["group"]].groupby("group")
        if not len(groups):
            return []
        gaps = groups["spd"].median()[groups["gap_is_real"].mean() > 0.5]
        widest = gaps.sort_values(key=abs, ascending=False).head(4)
        named = [f"{spoken(name)} ({gap:.3f})" for name, gap in widest.items()]
        return [
            f"{len(gaps)} of {len(groups)} show a real gap in most configurations"
            + (f"; the median SPD is widest for {joined(named)}." if named else ".")
        ]

    def about(self, factor: str) -> list[str]:
        """Each level's effect on the gap, and on BCR."""
        rows = self.effects[self.effects["factor"] == factor]
        gap, bcr = (rows[rows["metric"] == name].itertuples() for name in ("spd", "bcr"))
        return [
            f"{effect_sentence(first)} "
            + effect_sentence(second).replace(_opening(_change(second)), "It", 1)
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
                f"{self.standings.loc[balanced, 'gap_is_real'].sum()} show a real one all the same."
            )
        return sentences

    def front(self) -> list[str]:
        front = self.standings[self.standings["pareto"]].sort_values("spd", key=abs)
        if len(front) < 2:
            return [
                f"{_configuration(row)} leads on both SPD and BCR." for row in front.itertuples()
            ]
        fairest, *_, ablest = front.itertuples()
        return [
            f"{len(front)} of {len(self.standings)} configurations are on the front. Along it, "
            f"|SPD| falls from {abs(ablest.spd):.3f} ({_configuration(ablest)}) to "
            f"{abs(fairest.spd):.3f} ({_configuration(fairest)}), and BCR from {ablest.bcr:.3f} "
            f"to {fairest.bcr:.3f}."
        ]
