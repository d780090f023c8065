"""Plain sentences on what the mitigations did."""

import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.metrics.catalogue import METRICS
from fairstudy.report.frames import Frames
from fairstudy.report.words import joined, marked
from fairstudy.study.effects import BETTER
from fairstudy.study.effects import WORSE as WIDER
from fairstudy.study.leagues import ANY, BEST, SHORT, TIED
from fairstudy.study.performance import performance_label
from fairstudy.study.tally import FACTORS


def methods(frames: Frames, subject: dict[str, str]) -> dict[str, list[str]]:
    """The methods' names under what can be said of them."""
    names = frames.study.mitigations_on(subject["dataset"])
    if not names:
        return {}
    effects = frames("effects", **subject, factor="mitigation")
    gaps = effects.drop_duplicates(["level", "strength"])  # its own gap comes first
    scores = effects[effects["metric"] == frames.study.performance]
    points, label = frames("frontier", **subject), performance_label(frames.study.performance)
    # One decision for everyone closes any gap, which is no credit to the method.
    useful = points.loc[(points["mitigation"] == NO_MITIGATION) & ~points["one_decision"], FACTORS]
    constant = points[points["one_decision"]].merge(useful)[["mitigation", "strength"]]
    settings = pd.MultiIndex.from_frame(gaps[["level", "strength"]])
    gaps = gaps[~settings.isin(pd.MultiIndex.from_frame(constant))]
    others = frames("effects", dataset=subject["dataset"], factor="mitigation")
    others = others.drop_duplicates(["attribute", "group", "level", "strength"])
    others = others.drop(effects.index, errors="ignore")
    found = {
        "surely narrowed the targeted gap": gaps.loc[gaps["verdict"] == BETTER, "level"],
        "surely widened the gap": gaps.loc[gaps["verdict"] == WIDER, "level"],
        "surely widened another group's gap": others.loc[others["verdict"] == WIDER, "level"],
        "had no effect on the gap that this data can show": set(gaps["level"])
        - set(gaps.loc[gaps["verdict"].isin([BETTER, WIDER]), "level"]),
        f"surely lowered {label}": scores.loc[scores["verdict"] == WIDER, "level"],
        "levelled down": points.loc[points["levels_down"], "mitigation"],
        "gave everyone the same decision": constant["mitigation"],
    }
    needs_attribute = points.groupby("mitigation")["attribute_at_decision"].all()
    return {
        claim: [marked(name, needs_attribute[name]) for name in names if name in set(among)]
        for claim, among in found.items()
    }


def overview(frames: Frames, subject: dict[str, str]) -> str:
    counts = [f"{len(names)} {claim}" for claim, names in methods(frames, subject).items() if names]
    total = len(frames.study.mitigations_on(subject["dataset"]))
    if not total:
        return ""
    return f"Of {total} methods, at one strength or more: {'; '.join(counts)}."


def best_methods(frames: Frames, dataset: str) -> list[str]:
    """For the gap that most methods target: those that cannot be told from the best, by name."""
    if not frames.study.mitigations_on(dataset):
        return []
    table = frames("leagues", dataset=dataset)
    table = table[table["metric"] == table["metric"].mode()[0]]
    if (table["pipeline"] == ANY).any():
        table = table[table["pipeline"] == ANY]
    label, sentences = performance_label(frames.study.performance), []
    for (needs, target), league in table.groupby(["attribute_at_decision", "target"]):
        best = league.iloc[0]
        start = (
            f"At {target} ({METRICS[best['metric']].label} within {best['limit']:.3f}), deciding "
            f"{'with' if needs else 'without'} the attribute"
        )
        if best["standing"] == SHORT:
            sentences.append(f"{start}, no method gets there.")
            continue
        words = (
            f"{start}, {best['mitigation']} on {best['learner']} has the best {label} "
            f"({best['performance']:.3f}, against {best['without']:.3f} without it)"
        )
        rivals = league.iloc[1:]
        if len(tied := rivals.loc[rivals["standing"].isin([BEST, TIED]), "mitigation"]):
            words += f"; {joined(tied)} cannot be told from it"
        sentences.append(f"{words}.")
    return sentences
