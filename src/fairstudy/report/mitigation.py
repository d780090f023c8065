"""Plain sentences on what the mitigations did."""

import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.report.frames import Frames
from fairstudy.report.words import marked
from fairstudy.study.effects import BETTER
from fairstudy.study.effects import WORSE as WIDER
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
