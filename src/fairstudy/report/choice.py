"""Sentences on which model was chosen, why, and what it does."""

import numpy as np
import pandas as pd

from fairstudy.config.choice import Choice
from fairstudy.config.dataset import Baseline
from fairstudy.metrics.catalogue import METRICS
from fairstudy.output import names
from fairstudy.output.terms import capital, spelt
from fairstudy.report.frames import Frames
from fairstudy.report.words import amount, joined, limits, share_of, value
from fairstudy.study import choose
from fairstudy.study.ranking import ONE_DECISION


def reasons(frames: Frames, dataset: str) -> list[str]:
    """What the validation folds showed, on which the choice was made."""
    wanted, given = frames.study.choose, frames.study.datasets[dataset]
    assert wanted
    table, rival = frames("candidates", dataset=dataset), names.rival(given.baseline)
    sentences = [search(table, wanted, rival)]
    if is_made(table):
        sentences += [_why_chosen(table, wanted, rival), _account(frames("steps", dataset=dataset))]
    if constant := (table["outcome"] == ONE_DECISION).sum():
        sentences.append(f"{constant} gave everyone the same decision, and cannot be chosen.")
    if forbidden := (table["outcome"] == choose.FORBIDDEN).sum():
        sentences.append(
            f"{forbidden} more would need the sensitive attribute to decide, which this study "
            "does not allow."
        )
    return sentences


def rival_is(table: pd.DataFrame, baseline: Baseline | None) -> str:
    model = names.cut(baseline) if baseline else names.described(unmitigated(table))
    return f"{capital(names.rival(baseline))} is {model}."


def is_made(candidates: pd.DataFrame) -> bool:
    return bool((candidates["outcome"] == choose.CHOSEN).any())


def unmitigated(candidates: pd.DataFrame) -> pd.Series:
    """The best of those without mitigation."""
    return candidates[candidates["baseline"]].iloc[0]


def search(table: pd.DataFrame, wanted: Choice, rival: str) -> str:
    """How many of the candidates did what was asked."""
    meeting = table["outcome"].isin([choose.CHOSEN, choose.WORSE, choose.LESS_FAIR]).sum()
    allowed, asked = (table["outcome"] != choose.FORBIDDEN).sum(), []
    if wanted.fairest:
        asked.append(
            f"had a smaller gap than {rival}, with {spelt(wanted.maximise)} within "
            f"{amount(wanted.maximise, wanted.within)} of its "
            f"{value(wanted.maximise, table['todays_performance'].iloc[0])}"
        )
    if wanted.bounds:
        asked.append(f"clearly met the fairness limit in every group ({limits(wanted.bounds)})")
    return f"{capital(share_of(meeting, allowed, 'candidate'))} {', and '.join(asked)}."


def _why_chosen(table: pd.DataFrame, wanted: Choice, rival: str) -> str:
    best, score = table.iloc[0], spelt(wanted.maximise)
    start, performance = (
        f"Of those, {names.described(best)}",
        value(wanted.maximise, best.performance),
    )
    if not wanted.fairest:
        return f"{start} has the best {score}, {performance}."
    gaps = best[["gap", "todays_gap"]].to_numpy(float)
    if METRICS[wanted.fairest].kind == "ratio":
        gaps = np.exp(-gaps)
    gap, todays = (value(wanted.fairest, it) for it in gaps)
    return (
        f"{start} is the fairest: its worst {spelt(wanted.fairest)} is {gap}, against {todays} for "
        f"{rival}, and its {score} is {performance}."
    )


def _account(steps: pd.DataFrame) -> str:
    named = steps.groupby("role")["name"].agg(joined)
    features = (steps["role"] != choose.TUNED).sum()
    words = f"It reads {(steps['role'] == choose.READS).sum()} of the {features} features."
    if choose.WITHHELD in named:
        words += f" It leaves out {named[choose.WITHHELD]} as sensitive."
    if choose.DROPPED in named:
        words += f" It drops {named[choose.DROPPED]}, as most closely tied to the groups."
    if choose.TUNED in named:
        words += f" Tuning set {named[choose.TUNED]}."
    return words
