"""Sentences on what each choice does to the gaps of one dataset."""

from functools import cached_property
from typing import Any

import pandas as pd

from fairstudy.config.levels import NO_SAMPLER
from fairstudy.metrics.catalogue import METRICS
from fairstudy.output.names import level
from fairstudy.output.terms import capital, spelt
from fairstudy.report.frames import Frames
from fairstudy.report.mitigation import without_one_decision
from fairstudy.report.words import amount, joined, share_of
from fairstudy.study.effects import BETTER, COMPUTING, NEGLIGIBLE, UNCERTAIN, UNDEFINED, WORSE

_LIKELY = 0.2  # the two-sided p-value, not adjusted, below which a possible harm is told
_MOST_TOLD, _MOST_NAMED = 3, 8  # groups that get a sentence of their own, or a place in a list


class Changes:
    def __init__(self, frames: Frames, dataset: str) -> None:
        self.frames, self.dataset = frames, dataset
        self.primary, self.margin = frames.study.intervals.primary, frames.study.intervals.margin
        self.effects = without_one_decision(frames, dataset)
        self.on_gap = self.effects[self.effects["metric"] == self.primary]
        self.of_factors = self.on_gap[self.on_gap["factor"] != "mitigation"]
        self.has_groups = len(self.on_gap.drop_duplicates(["attribute", "group"])) > 1

    def named(self, effect: Any) -> str:
        """The change that a row of the effects is about."""
        if effect.factor == "sensitive_attribute":
            # Removal takes all of a dataset's attributes away, not this row's alone.
            attributes = joined(self.frames.study.datasets[self.dataset].sensitive)
            if effect.level == "removed":
                return f"hiding {attributes} from the model"
            return f"showing {attributes} to the model"
        name = level(effect.factor, effect.level)
        if effect.factor == "mitigation":
            return f"{name} at strength {effect.strength:g}"
        if effect.baseline == NO_SAMPLER:
            return name
        return f"{name} instead of {level(effect.factor, effect.baseline)}"

    def sentence(self, effect: Any, subject: str = "") -> str:
        """One row of the effects, on the gap or on performance."""
        start = subject or capital(self.named(effect))
        measure, verbs = spelt(effect.metric), ("lowers", "raises")
        if METRICS[effect.metric].kind != "score":
            measure, verbs = self.gap_of(effect), ("narrows", "widens")
        numbers = effect.change, effect.low, effect.high
        if effect.verdict == UNDEFINED:
            return f"{start} has no defined effect on {measure}."
        if effect.verdict == NEGLIGIBLE:
            most = amount(effect.metric, self.margin)
            return f"{start} makes no change that matters to {measure} (less than {most})."
        if effect.verdict == UNCERTAIN:
            found = amount(effect.metric, *numbers, sign="+")
            return f"{start} has an effect on {measure} that is too uncertain to call: {found}."
        if effect.change < 0:
            numbers = -effect.change, -effect.high, -effect.low
        return f"{start} {verbs[effect.change > 0]} {measure} by {amount(effect.metric, *numbers)}."

    def gap_of(self, effect: Any) -> str:
        return f"the gap for {self.frames.group(effect)}" if self.has_groups else "the gap"

    @cached_property
    def narrowest(self) -> Any:
        """The effect that narrows a gap most, or None."""
        real = self.on_gap[self.on_gap["verdict"] == BETTER]
        return next(real.sort_values("change").itertuples()) if len(real) else None

    def matters_most(self) -> str:
        if best := self.narrowest:
            return self.sentence(best)
        verdicts = set(self.on_gap["verdict"])
        if WORSE in verdicts:
            return "No choice clearly narrows the gap, and at least one widens it."
        if verdicts == {NEGLIGIBLE}:
            return "No choice makes a change that matters to the gap."
        return "No choice clearly changes the gap." if verdicts else ""

    def harm(self, **choice: Any) -> list[str]:
        """Every group whose gap a choice widens, with the worst such choice.

        A small group's harm is hard to prove, so one that only seems likely is told too.
        """
        rows = self.on_gap
        for key, wanted in choice.items():
            rows = rows[rows[key] == wanted]
        is_likely = (rows["change"] > self.margin) & (rows["p_value"] < _LIKELY)
        rows = rows.assign(is_sure=rows["verdict"] == WORSE)
        rows = rows[is_likely | rows["is_sure"]].sort_values(["is_sure", "change"], ascending=False)
        harms = list(rows.drop_duplicates(["attribute", "group"]).itertuples())
        sentences = [
            f"{capital(self.named(it))} {'widens' if it.is_sure else 'may widen'} "
            f"{self.gap_of(it)} by {amount(it.metric, it.change, it.low, it.high)}."
            for it in harms[:_MOST_TOLD]
        ]
        if others := [self.frames.group(it) for it in harms[_MOST_TOLD:]]:
            sentences.append(f"The gap may also widen for {joined(others, _MOST_NAMED)}.")
        return sentences

    def on_performance(self, effect: Any, metric: str) -> Any:
        """What the same change does to a metric of everybody."""
        rows = self.effects[self.effects["metric"] == metric]
        rows = rows[(rows["factor"] == effect.factor) & (rows["level"] == effect.level)]
        if effect.factor == "mitigation":
            rows = rows[rows["strength"] == effect.strength]
        return next(rows.itertuples())

    def about(self, factor: str) -> list[str]:
        """Each level's effect on the gaps, and on balanced accuracy."""
        found = []
        for _, rows in self.on_gap[self.on_gap["factor"] == factor].groupby("level", sort=False):
            effects = list(rows.itertuples())
            told = [it for it in effects if it.verdict != UNCERTAIN or not self.has_groups]
            sentences = [self.sentence(it, "It" if at else "") for at, it in enumerate(told)]
            if untold := [self.frames.group(it) for it in effects if it not in told]:
                start = "It" if told else capital(self.named(effects[0]))
                groups = joined(untold, _MOST_NAMED) if told else "any group"
                sentences.append(f"{start} has no clear effect on the gap for {groups}.")
            sentences.append(self.sentence(self.on_performance(effects[0], "bcr"), "It"))
            found.append(" ".join(sentences))
        return found

    def disagreements(self) -> list[str]:
        """Changes that are fairer by one reported metric and less fair by another."""
        rows = self.effects[self.effects["metric"].isin(self.frames.study.reported)]
        rows = rows[(rows["factor"] != "mitigation") & rows["verdict"].isin([BETTER, WORSE])]
        found = []
        for _, own in rows.groupby(["attribute", "group", "factor", "level"], sort=False):
            fairer, less = (
                [spelt(name) for name in own.loc[own["verdict"] == verdict, "metric"]]
                for verdict in (BETTER, WORSE)
            )
            if fairer and less:
                effect = next(own.itertuples())
                whom = f" to {self.frames.group(effect)}" if self.has_groups else ""
                sentence = (
                    f"{capital(self.named(effect))} is fairer{whom} by {joined(fairer)}, but less "
                    f"fair by {joined(less)}."
                )
                found.append((-len(fairer) * len(less), sentence))
        return [sentence for _, sentence in sorted(found)]

    def disagreement(self) -> str:
        if self.of_factors.empty:
            return ""
        first, *more = self.disagreements() or ["The metrics never significantly disagree."]
        return f"{first} They disagree in {len(more)} more." if more else first

    def uncertain(self) -> str:
        rows = self.on_gap[self.on_gap["verdict"] == UNCERTAIN]
        if rows.empty:
            return ""
        verb, effects = (
            "is" if len(rows) == 1 else "are",
            share_of(len(rows), len(self.on_gap), "effect"),
        )
        sentences = [
            f"{capital(effects)} on a gap {verb} too uncertain to call, which does not mean that "
            "there is none."
        ]
        if computable := (rows["settled_by"] == COMPUTING).sum():
            sentences.append(f"A larger intervals.budget would probably settle {computable}.")
        if len(needed := rows["people_needed"].dropna()):
            sentences.append(_more_people(needed))
        return " ".join(sentences)


def _more_people(needed: pd.Series) -> str:
    middle = needed.quantile(0.5, interpolation="higher")
    settled = "one" if len(needed) == 1 else f"half of the {len(needed)} that need more data"
    return f"A training set of about {middle:,.0f} people would settle {settled}."
