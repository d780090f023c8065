"""Sentences on what the mitigations did on one dataset."""

import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.output.names import level
from fairstudy.output.terms import spelt
from fairstudy.report.frames import Frames
from fairstudy.report.words import NEEDS_ATTRIBUTE, joined, marked, value
from fairstudy.study.effects import BETTER, NEGLIGIBLE, WORSE
from fairstudy.study.equal_gaps import CLOSED, HALF
from fairstudy.study.leagues import ANY, BEST, SHORT, TIED
from fairstudy.study.tally import FACTORS

_AIMS = {HALF: "halve the best unmitigated model's gap", CLOSED: "close the gap"}


def _one_decision(frames: Frames, dataset: str) -> pd.DataFrame:
    """The settings that made a useful pipeline give everyone the same decision."""
    points = frames("frontier", dataset=dataset)
    useful = points.loc[(points["mitigation"] == NO_MITIGATION) & ~points["one_decision"], FACTORS]
    return points[points["one_decision"]].merge(useful)[["mitigation", "strength"]]


def without_one_decision(frames: Frames, dataset: str) -> pd.DataFrame:
    """The effects. One decision for everyone closes any gap, which is no credit to a method."""
    effects = frames("effects", dataset=dataset)
    if not frames.study.mitigations_on(dataset):
        return effects
    settings = pd.MultiIndex.from_frame(effects[["level", "strength"]])
    return effects[~settings.isin(pd.MultiIndex.from_frame(_one_decision(frames, dataset)))]


def methods(frames: Frames, dataset: str) -> dict[str, list[str]]:
    """The methods' names, under what is true of them at one strength or more."""
    names, score = frames.study.mitigations_on(dataset), frames.study.performance
    if not names:
        return {}
    effects = without_one_decision(frames, dataset).query("factor == 'mitigation'")
    # The gap that a method targets comes first.
    gaps = effects.drop_duplicates(["attribute", "group", "level", "strength"])
    verdicts = gaps.groupby("level")["verdict"].agg(set)
    points, scores = frames("frontier", dataset=dataset), effects[effects["metric"] == score]
    wider = gaps[gaps["verdict"] == WORSE]
    found = {"Narrowed the gap that they target": gaps.loc[gaps["verdict"] == BETTER, "level"]}
    for _, rows in wider.groupby(["attribute", "group"], sort=False):
        found[f"Widened the gap for {frames.group(rows.iloc[0])}"] = rows["level"]
    found |= {
        "Made no change that matters to the gap": [
            name for name, it in verdicts.items() if it == {NEGLIGIBLE}
        ],
        "Had no clear effect on the gap": [
            name for name, it in verdicts.items() if it != {NEGLIGIBLE} and not it & {BETTER, WORSE}
        ],
        f"Lowered {spelt(score)}": scores.loc[scores["verdict"] == WORSE, "level"],
        "Levelled down (narrowed some gap only by harming the better-off group)": points.loc[
            points["levels_down"], "mitigation"
        ],
        "Gave everyone the same decision": _one_decision(frames, dataset)["mitigation"],
    }
    needs = points.groupby("mitigation")["attribute_at_decision"].all()
    named = {it: marked(level("mitigation", it), needs[it]) for it in names}
    claims = {claim: [named[it] for it in names if it in set(of)] for claim, of in found.items()}
    return {claim: those for claim, those in claims.items() if those}


def findings(frames: Frames, dataset: str) -> list[str]:
    found = [f"{claim}: {', '.join(names)}." for claim, names in methods(frames, dataset).items()]
    if any("†" in sentence for sentence in found):
        found.append(f"A method marked † {NEEDS_ATTRIBUTE}.")
    return found


def best_methods(frames: Frames, dataset: str) -> list[str]:
    """For the gap that most methods target: those that cannot be told from the best, by name."""
    if len(frames.study.mitigations_on(dataset)) < 2:
        return []
    table = frames("leagues", dataset=dataset)
    table = table[table["metric"] == table["metric"].mode()[0]]
    if (table["pipeline"] == ANY).any():
        table = table[table["pipeline"] == ANY]
    if table["limit"].isna().all():
        gap = spelt(table["metric"].iloc[0])
        return [f"The methods cannot be ranked, since some group's {gap} is not defined."]
    # If the gap is small, closing it asks for no more than halving it.
    halved = table.loc[table["target"] == HALF, "limit"].max()
    table = table[(table["target"] == HALF) | (table["limit"] < halved)]
    score, sentences = frames.study.performance, []
    for (needs, target), rivals in table.groupby(["attribute_at_decision", "target"]):
        best, others = rivals.iloc[0], rivals.iloc[1:]
        aim = (
            f"To {_AIMS[target]} (to a {spelt(best.metric)} of at most "
            f"{value(best.metric, best.limit)}) {'with' if needs else 'without'} the sensitive "
            "attribute"
        )
        if best.standing == SHORT:
            sentences.append(f"{aim}, no method is enough.")
            continue
        words = (
            f"{aim}, {level('mitigation', best.mitigation)} on {level('learner', best.learner)} "
            f"keeps the best {spelt(score)}: {value(score, best.performance)}, against "
            f"{value(score, best.without)} without it."
        )
        if len(tied := others.loc[others["standing"].isin([BEST, TIED]), "mitigation"]):
            words += f" Not clearly behind it: {joined(level('mitigation', it) for it in tied)}."
        sentences.append(words)
    return sentences
