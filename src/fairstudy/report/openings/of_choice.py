"""The first page of a study that chooses a model: is it fairer than the one in use?"""

from typing import Any

import pandas as pd

from fairstudy.config.choice import COST, Choice
from fairstudy.config.levels import NO_MITIGATION
from fairstudy.output import names
from fairstudy.output.opening import MOST_BARS, Bar, Chart, Opening
from fairstudy.output.terms import capital, explained, spelt
from fairstudy.report.choice import rival_is, search, unmitigated
from fairstudy.report.openings import caveats
from fairstudy.report.openings.of_effects import groups_chart, levelling_down
from fairstudy.report.sentences import Narrator
from fairstudy.report.words import NEEDS_ATTRIBUTE, amount, joined, limits, share_of, spoken, value
from fairstudy.study import choose
from fairstudy.study.differences import ALIKE, FAIRER, LESS_FAIR
from fairstudy.study.tally import FACTORS
from fairstudy.study.today import gap_sizes

_LIMIT = {  # the gravest first
    choose.BROKEN: "breaks the fairness limit",
    choose.OPEN: "may or may not meet the fairness limit",
    choose.HOLDS: "meets the fairness limit",
}
_GROUP, _ENDS = ["attribute", "group"], ["value", "low", "high"]
_MOST_NAMED = 6


def _question(wanted: Choice, rival: str) -> str:
    if wanted.fairest:
        return f"Is there a fairer model that performs about as well as {rival}?"
    return f"Is there a model that meets the fairness limit, and is it fairer than {rival}?"


def nothing_chosen(narrator: Narrator) -> Opening:
    study, gaps = narrator.frames.study, narrator.gaps
    wanted, given = study.choose, study.datasets[narrator.dataset]
    assert wanted
    table, rival = (
        narrator.frames("candidates", dataset=narrator.dataset),
        names.rival(given.baseline),
    )
    headline = "No model was chosen, because none clearly meets the fairness limit."
    if wanted.fairest:
        headline = f"No better alternative to {rival} was found."
    rate = f"{unmitigated(table).selection_rate:.0%}"
    unknown = [caveats.cut_off(given), caveats.scope(given, wanted.gaps)]
    if unsure := (table["outcome"] == choose.UNSURE).sum():
        allowed = (table["outcome"] != choose.FORBIDDEN).sum()
        which = capital(share_of(unsure, allowed, "candidate"))
        unknown.insert(0, f"{which} might meet the limit, which more data would settle.")
    return Opening(
        subject=study.titles[narrator.dataset],
        question=_question(wanted, rival),
        answer=[
            headline,
            search(table, wanted, rival),
            rival_is(table, given.baseline),
            f"The best model without mitigation gives the favourable decision to {rate} of people.",
            *map(explained, dict.fromkeys([*wanted.gaps, gaps.primary])),
        ],
        is_alarming=not wanted.fairest,
        chart=groups_chart(gaps),
        affected=[*gaps.people(), *narrator.changes.harm()],
        cost=["Nothing changes: no model was saved, and the test set is still unused."],
        unknown=unknown,
    )


class Tested:
    """The chosen model and its rival on the test set."""

    def __init__(self, narrator: Narrator) -> None:
        frames, dataset = narrator.frames, narrator.dataset
        assert frames.study.choose
        self.narrator, self.frames, self.wanted = narrator, frames, frames.study.choose
        self.given, self.test = frames.study.datasets[dataset], frames("test", dataset=dataset)
        self.candidates = frames("candidates", dataset=dataset)
        self.chosen = self.candidates.iloc[0]
        self.rival, self.people = names.rival(self.given.baseline), self.test["people"].iloc[0]
        self.is_own_rival = self.chosen.baseline and not self.given.baseline
        self.is_compared = not self.is_own_rival and not self.given.baseline_lacks_cut_off
        self.gaps = self.test.dropna(subset="group")  # each metric's worst group comes first
        groups = frames("selections", dataset=dataset).dropna(subset="selection_rate")
        self.groups = groups if self.is_compared else groups[groups["pipeline"] == "chosen"]

    def opening(self) -> Opening:
        limit, comparison = self._limit("chosen"), self._comparison()
        headline = self._search() if self.wanted.fairest else comparison
        if limit:
            headline += f" On the test set it {_LIMIT[limit]}."
        answer = [headline, f"The chosen model is {names.described(self.chosen)}."]
        if not self.is_own_rival:
            answer.append(rival_is(self.candidates, self.given.baseline))
        answer += [self._rates(), *map(self._gap, self.wanted.gaps)]
        if limit:
            answer.append(f"The limit is a {limits(self.wanted.bounds)}.")
        if self.is_compared and (other := self._limit("baseline")):
            answer.append(f"{capital(self.rival)} {_LIMIT[other]}.")
        return Opening(
            subject=self.frames.study.titles[self.narrator.dataset],
            question=_question(self.wanted, self.rival),
            answer=answer,
            is_alarming=limit == choose.BROKEN or LESS_FAIR in self._verdicts().values(),
            chart=self._chart(),
            affected=[*self._moved(), *self._shortfall(), *self._harm()],
            cost=self._cost(),
            unknown=self._unknown(),
        )

    def _row(self, pipeline: str, metric: str) -> Any:
        rows = self.test[(self.test["pipeline"] == pipeline) & (self.test["metric"] == metric)]
        return rows.iloc[0]

    def _limit(self, pipeline: str) -> str:
        verdicts = set(self.gaps.loc[self.gaps["pipeline"] == pipeline, "verdict"])
        return next((it for it in _LIMIT if it in verdicts), "")

    def _verdicts(self) -> dict[str, str]:
        """By metric, how the chosen model's worst gap compares with its rival's."""
        rows = self.test[self.test["verdict"].isin([FAIRER, LESS_FAIR, ALIKE])]
        return dict(zip(rows["metric"], rows["verdict"], strict=True))

    def _comparison(self) -> str:
        if self.is_own_rival:
            return f"No mitigation is needed: the chosen model is {self.rival}."
        if not self.is_compared:
            return "The chosen model cannot be compared with the current one, which has no cut-off."
        if not (verdicts := self._verdicts()):
            return f"Whether the chosen model is fairer than {self.rival} was not tested."
        fairer, less = (
            [spelt(name) for name, it in verdicts.items() if it == verdict]
            for verdict in (FAIRER, LESS_FAIR)
        )
        if not fairer and not less:
            return f"The chosen model is not clearly fairer than {self.rival}."
        words = f"The chosen model is {FAIRER if fairer else LESS_FAIR} than {self.rival}"
        if len(fairer or less) < len(self.wanted.gaps):
            words += f" by {joined(fairer or less)}"
        return f"{words}, but less fair by {joined(less)}." if fairer and less else f"{words}."

    def _search(self) -> str:
        """Whether the test set bears out that the choice is fairer, and about as good."""
        score, within = self.wanted.maximise, self.wanted.within
        ends = self._row("difference", score)[["low", "high"]].to_numpy(float)
        least, most = sorted(ends if score == COST else -ends)
        verdict, start = self._verdicts()[str(self.wanted.fairest)], "the chosen model"
        if verdict == LESS_FAIR:
            return f"No better alternative: {start} proved less fair than {self.rival}."
        if least > within:
            return (
                f"No better alternative: {start}'s {spelt(score)} proved more than "
                f"{amount(score, within)} worse than that of {self.rival}."
            )
        if verdict == ALIKE:
            return f"Not confirmed: {start} is not clearly fairer than {self.rival}."
        start = f"Yes: {start} is fairer than {self.rival}"
        if most <= within:
            return f"{start}, and loses at most {amount(score, within)} of {spelt(score)}."
        return f"{start}, though its {spelt(score)} may be up to {amount(score, most)} worse."

    def _rates(self) -> str:
        chosen, other = (self._row(it, "selection_rate").value for it in ("chosen", "baseline"))
        start = (
            f"The chosen model gives the favourable decision to {chosen:.0%} of the "
            f"{self.people:,} people in the test set"
        )
        return f"{start}, and {self.rival} to {other:.0%}." if self.is_compared else f"{start}."

    def _gap(self, metric: str) -> str:
        def worst(pipeline: str) -> str:
            rows = self.gaps[(self.gaps["pipeline"] == pipeline) & (self.gaps["metric"] == metric)]
            gravity = rows["verdict"].map({it: at for at, it in enumerate(_LIMIT)})
            row = rows.loc[gravity.sort_values(kind="stable").index[0]]
            return f"{value(metric, *row[_ENDS])} for {self.frames.group(row)}"

        words = f"Its {spelt(metric)} is {worst('chosen')}"
        if self.is_compared:
            words += f", against {worst('baseline')} under {self.rival}"
        return f"{words}. {explained(metric)}"

    def _chart(self) -> Chart:
        """The largest groups, the worst off first."""
        series = names.roles(self.given.baseline)
        groups = [rows for _, rows in self.groups.groupby(_GROUP)]
        groups.sort(key=lambda rows: -rows["n"].iloc[0])
        room = MOST_BARS // (2 if self.is_compared else 1)
        groups[:room] = sorted(
            groups[:room], key=lambda it: (it["attribute"].iloc[0], it["selection_rate"].min())
        )
        bars = [
            Bar(
                f"{self.frames.group(it)}, {it.n:,} people",
                it.selection_rate,
                f"{it.selection_rate:.0%}",
                it.selection_rate_low,
                it.selection_rate_high,
                series[it.pipeline].removeprefix("the "),
            )
            for rows in groups
            for it in rows.sort_values("pipeline").itertuples()
        ]
        note = "On the test set. Each line is a 95% interval."
        return Chart("Who gets the favourable decision", bars, note)

    def _moved(self) -> list[str]:
        """Who gains and who loses by the change of model."""
        if not self.is_compared:
            return []
        selected = self.groups.assign(count=self.groups["n"] * self.groups["selection_rate"])
        both = selected.pivot(index=[*_GROUP, "n"], columns="pipeline", values="count")
        both = both.reindex(columns=["chosen", "baseline"]).dropna()
        moved = (both["chosen"] - both["baseline"]).round().rename("change").reset_index()
        moved = moved.sort_values("change", key=abs, ascending=False)
        moved["dataset"] = self.narrator.dataset
        sentences = []
        for verb, sign in ("rise", 1), ("fall", -1):
            counts = [
                f"by {abs(it.change):,.0f} of {it.n:,} people for {self.frames.group(it)}"
                for it in moved[sign * moved["change"] > 0].itertuples()
            ]
            if counts:
                sentences.append(
                    f"Compared with {self.rival}, favourable decisions {verb} "
                    f"{joined(counts, _MOST_NAMED)}."
                )
        return sentences

    def _shortfall(self) -> list[str]:
        """The largest that remains under the chosen model, in people."""
        groups = self.groups[self.groups["pipeline"] == "chosen"].set_index(_GROUP)
        pairs = self.gaps[[*_GROUP, "reference"]].drop_duplicates().to_numpy()
        found = []
        for attribute, *sides in pairs:
            rows = groups.reindex([(attribute, it) for it in sides]).dropna(subset="n")
            if len(rows) == 2:
                behind, ahead = rows.sort_values("selection_rate").reset_index().itertuples()
                lacking = round(behind.n * (ahead.selection_rate - behind.selection_rate))
                sentence = (
                    f"Of the {behind.n:,.0f} people whose {attribute} is {behind.group}, the "
                    f"chosen model selects {lacking:,} fewer than it would at its rate for "
                    f"{spoken(ahead.group)}."
                )
                found.append((lacking, sentence))
        return [sentence for lacking, sentence in sorted(found)[-1:] if lacking]

    def _harm(self) -> list[str]:
        sentences = []
        for metric in self.wanted.gaps if self.is_compared else []:
            if wider := [self.frames.group(it) for it in self._wider(metric).itertuples()]:
                sentences.append(
                    f"By {spelt(metric)}, the gap in the test set is wider than under {self.rival} "
                    f"for {joined(wider, _MOST_NAMED)}."
                )
        if self.chosen.mitigation != NO_MITIGATION:
            method, strength = self.chosen.mitigation, self.chosen.strength
            sentences += self.narrator.changes.harm(level=method, strength=strength)
            setting = self.chosen[[*FACTORS, "mitigation", "strength"]]
            sentences += levelling_down(self.narrator, **setting)
        return sentences

    def _wider(self, metric: str) -> pd.DataFrame:
        rows = self.gaps[self.gaps["metric"] == metric]
        sizes = rows.assign(size=gap_sizes(metric, rows["value"].to_numpy(float)))
        both = sizes.pivot_table("size", _GROUP, "pipeline").reindex(columns=["chosen", "baseline"])
        margin = self.frames.study.intervals.margin
        wider = both[both["chosen"] > both["baseline"] + margin].reset_index()
        return wider.assign(dataset=self.narrator.dataset)

    def _cost(self) -> list[str]:
        score = self.wanted.maximise
        chosen, other, change = (
            self._row(it, score) for it in ("chosen", "baseline", "difference")
        )
        words = f"Its {spelt(score)} is {value(score, *chosen[_ENDS])}"
        if not self.is_own_rival:
            same_rate = "" if self.is_compared else ", cut so as to select as many people"
            words += (
                f", against {value(score, other.value)} for {self.rival}{same_rate}: a change of "
                f"{amount(score, *change[_ENDS], sign='+')}"
            )
        sentences = [f"{words}. {explained(score)}"]
        if score == "accuracy" and (errors := round(-change.value * self.people)):
            chance = ", which may be chance" if change.low <= 0 <= change.high else ""
            sentences.append(
                f"Among the {self.people:,} people, wrong decisions "
                f"{'rise' if errors > 0 else 'fall'} by {abs(errors):,}{chance}."
            )
        if not self.chosen.beats_constant:
            sentences.append("It is not clearly better than giving everyone the same decision.")
        if self.chosen.attribute_at_decision:
            sentences.append(f"It {NEEDS_ATTRIBUTE}.")
        return sentences

    def _unknown(self) -> list[str]:
        sentences = []
        if (looks := self.test["looks"].iloc[0]) > 1:
            sentences.append(
                f"This test set has now judged {looks} different choices, so it is no longer an "
                "independent check."
            )
        rows = self.gaps[
            (self.gaps["pipeline"] == "chosen") & (self.gaps["verdict"] == choose.OPEN)
        ]
        if unsettled := dict.fromkeys(self.frames.group(it) for it in rows.itertuples()):
            sentences.append(
                "The test set is too small to show whether the limit is met for "
                f"{joined(unsettled, _MOST_NAMED)}."
            )
        if self.given.baseline_lacks_cut_off:
            sentences.append("The current model gets no verdict, since its cut-off is not given.")
        return [
            *sentences,
            caveats.cut_off(self.given),
            caveats.scope(self.given, self.wanted.gaps),
        ]
