"""Plain sentences on what the mitigations did, and on the choice."""

import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.metrics.catalogue import METRICS
from fairstudy.report.frames import Frames
from fairstudy.report.words import joined, marked, spoken
from fairstudy.study.choose import BROKEN, CHOSEN, FORBIDDEN, HOLDS, OPEN, UNSURE, WORSE
from fairstudy.study.effects import BETTER
from fairstudy.study.effects import WORSE as WIDER
from fairstudy.study.ranking import ONE_DECISION
from fairstudy.study.tally import FACTORS, described


def methods(frames: Frames, subject: dict[str, str]) -> dict[str, list[str]]:
    """The methods' names under what can be said of them."""
    names = frames.study.mitigations_on(subject["dataset"])
    if not names:
        return {}
    effects = frames("effects", **subject, factor="mitigation")
    gaps = effects.drop_duplicates(["level", "strength"])  # its own gap comes first
    scores = effects[effects["metric"] == frames.study.performance]
    points, label = frames("frontier", **subject), _label(frames.study.performance)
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


def choice(frames: Frames, dataset: str) -> list[str]:
    """What was chosen, and how it did on the test part."""
    wanted = frames.study.choose
    if wanted is None:
        return []
    table, label = frames("candidates", dataset=dataset), _label(wanted.maximise)
    allowed = table[table["outcome"] != FORBIDDEN]
    terms = joined(wanted.bounds)
    if not wanted.attribute_at_decision:
        terms += " without the attribute"
    passed_over = []
    if constant := (table["outcome"] == ONE_DECISION).sum():
        passed_over.append(
            f"{constant} of the configurations gave everyone the same decision, "
            "and cannot be chosen."
        )
    if not (table["outcome"] == CHOSEN).any():
        unsure = (table["outcome"] == UNSURE).sum()
        hope = f"; {unsure} might, which more data would settle" if unsure else ""
        return [
            f"None of {len(allowed)} configurations surely meets {terms} in every group{hope}. "
            "Nothing was saved, and the test part is unused.",
            *passed_over,
        ]
    best, meeting = table.iloc[0], allowed["outcome"].isin([CHOSEN, WORSE]).sum()
    sentences = [
        f"Chosen: {described(best)}. Of {len(allowed)} configurations, {meeting} surely "
        f"{'meet' if meeting > 1 else 'meets'} {terms}, and it has the best {label} "
        f"({best['performance']:.3f})."
    ]
    if not best["beats_constant"]:
        sentences.append("That is not surely better than giving everybody the same decision.")
    return sentences + passed_over + _on_test(frames, dataset, table)


def _on_test(frames: Frames, dataset: str, table: pd.DataFrame) -> list[str]:
    test, score = frames("test", dataset=dataset), frames.study.performance
    existing = frames.study.datasets[dataset].baseline
    baseline = (
        f"{existing.score} at the same selection rate"
        if existing
        else described(table[table["baseline"]].iloc[0])
    )
    scores = test[test["metric"] == score].set_index("pipeline")
    roles = {"chosen": "There", "baseline": "For the baseline"}
    against = (
        f", a difference of {_number(scores.loc['difference'], '+')} from the baseline ({baseline})"
    )
    if table["baseline"].iloc[0] and not existing:
        roles, against = {"chosen": "There"}, ". It has no mitigation, so it is the baseline too"
    sentences = [
        f"On {test['people'].iloc[0]:,} people of the test part, its {_label(score)} is "
        f"{_number(scores.loc['chosen'])}{against}."
    ]
    gaps = test.dropna(subset="verdict")
    ranks = gaps["verdict"].map({BROKEN: 0, OPEN: 1, HOLDS: 2}).to_numpy()
    worst = (
        gaps.iloc[ranks.argsort(kind="stable")].drop_duplicates("pipeline").set_index("pipeline")
    )
    for role, name in roles.items():
        row = worst.loc[role]
        sentences.append(
            f"{name} the bound {row['verdict']}: {METRICS[row['metric']].label} for "
            f"{spoken(row['group'])} is {_number(row)}."
        )
    if (looks := test["looks"].iloc[0]) > 1:
        sentences.append(
            f"This test part has now judged {looks} different choices, so it is no longer an "
            "independent check."
        )
    return sentences


def _label(score: str) -> str:
    return METRICS[score].label.replace("Accuracy", "accuracy")


def _number(row: pd.Series, sign: str = "") -> str:
    if pd.isna(row["value"]):
        return "undefined"
    numbers = (
        format(row[key], f"{sign}z.3f").replace("-", "−") for key in ("value", "low", "high")
    )
    return "{} ({} to {})".format(*numbers)
