"""Plain sentences on what was chosen, what it does, and how it did on the test part."""

import numpy as np
import pandas as pd

from fairstudy.config.choice import COST, Choice
from fairstudy.config.dataset import Dataset
from fairstudy.metrics.catalogue import METRICS
from fairstudy.report.frames import Frames
from fairstudy.report.words import joined, spoken
from fairstudy.study import account, choose, differences
from fairstudy.study.performance import performance_label
from fairstudy.study.ranking import ONE_DECISION
from fairstudy.study.tally import described

_LIMIT = {
    choose.BROKEN: "breaks the fairness limit",
    choose.OPEN: "may or may not meet the fairness limit",
    choose.HOLDS: "meets the fairness limit",
}


def choice(frames: Frames, dataset: str) -> list[str]:
    wanted, given = frames.study.choose, frames.study.datasets[dataset]
    if wanted is None:
        return []
    table, passed_over = frames("candidates", dataset=dataset), []
    if constant := (table["outcome"] == ONE_DECISION).sum():
        passed_over.append(
            f"{constant} of the configurations gave everyone the same decision, "
            "and cannot be chosen."
        )
    if not (table["outcome"] == choose.CHOSEN).any():
        rate = table.loc[table["baseline"], "selection_rate"].mean()
        return [_none_chosen(table, wanted), _rate(given, "The baseline", rate), *passed_over]

    test, best = frames("test", dataset=dataset), table.iloc[0]
    sentences = [_answer(test, wanted)] if wanted.fairest else []
    sentences.append(_chosen(table, wanted))
    if not best["beats_constant"]:
        sentences.append("That is not surely better than giving everybody the same decision.")
    sentences.append(_rate(given, "It", best["selection_rate"]))
    sentences.append(_account(frames("steps", dataset=dataset)))
    return sentences + passed_over + _on_test(test, table, wanted, given)


def _terms(wanted: Choice) -> str:
    terms = joined(wanted.bounds)
    return terms if wanted.attribute_at_decision else f"{terms} without the attribute"


def _none_chosen(table: pd.DataFrame, wanted: Choice) -> str:
    allowed = (table["outcome"] != choose.FORBIDDEN).sum()
    unsure = (table["outcome"] == choose.UNSURE).sum()
    hope = f"; {unsure} might, which more data would settle" if unsure else ""
    if wanted.fairest:
        also = f", and surely meets {_terms(wanted)}{hope}" if wanted.bounds else ""
        found = (
            f"No better alternative: none of {allowed} configurations is fairer than today's model "
            f"{_within(table, wanted)}{also}."
        )
    else:
        found = (
            f"None of {allowed} configurations surely meets {_terms(wanted)} in every group{hope}."
        )
    return f"{found} Nothing was saved, and the test part is unused."


def _within(table: pd.DataFrame, wanted: Choice) -> str:
    return (
        f"with {performance_label(wanted.maximise)} within {wanted.within:g} of today's "
        f"{table['todays_performance'].iloc[0]:.3f}"
    )


def _chosen(table: pd.DataFrame, wanted: Choice) -> str:
    best, allowed = table.iloc[0], (table["outcome"] != choose.FORBIDDEN).sum()
    meeting = table["outcome"].isin([choose.CHOSEN, choose.WORSE, choose.LESS_FAIR]).sum()
    start = f"Chosen: {described(best)}. Of {allowed} configurations, {meeting}"
    label = performance_label(wanted.maximise)
    if not wanted.fairest:
        return (
            f"{start} surely {'meet' if meeting > 1 else 'meets'} {_terms(wanted)}, and it has the "
            f"best {label} ({best['performance']:.3f})."
        )
    metric, gaps = METRICS[wanted.fairest], best[["gap", "todays_gap"]].to_numpy(float)
    gap, todays = np.exp(-gaps) if metric.kind == "ratio" else gaps
    return (
        f"{start} {'are' if meeting > 1 else 'is'} fairer than today's model "
        f"{_within(table, wanted)}. It is the fairest: its worst {metric.label} is {gap:.3f} "
        f"against today's {todays:.3f}, and its {label} is {best['performance']:.3f}."
    )


def _answer(test: pd.DataFrame, wanted: Choice) -> str:
    """Whether the test part bears out that the choice is fairer, and about as good."""
    changes = test[test["pipeline"] == "difference"].set_index("metric")
    ends = changes.loc[wanted.maximise, ["low", "high"]].to_numpy(float)
    least, most = sorted(ends if wanted.maximise == COST else -ends)
    label, verdict = performance_label(wanted.maximise), changes.at[wanted.fairest, "verdict"]
    if verdict == differences.LESS_FAIR:
        return (
            "No better alternative: on the test part, the best candidate is less fair than today."
        )
    if least > wanted.within:
        return (
            "No better alternative: on the test part, the best candidate's "
            f"{label} is more than {wanted.within:g} worse than today's."
        )
    if verdict == differences.ALIKE:
        return (
            "No better alternative is confirmed: the test part does not show that the best "
            "candidate is fairer than today's model."
        )
    if most <= wanted.within:
        return f"There is a fairer alternative, with {label} within {wanted.within:g} of today's."
    return f"There is a fairer alternative, though its {label} may be up to {most:.3f} worse."


def _rate(dataset: Dataset, subject: str, rate: float) -> str:
    start = f"{subject} gives the favourable decision to {rate:.0%} of people"
    if dataset.follows_baseline:
        return f"{start}, as today's cut-off does."
    if dataset.decision:
        return f"{start}, under the stated decision."
    other = "`baseline.threshold` or `decision`" if dataset.baseline else "`decision`"
    return (
        f"{start}, since scores are cut at the default of 0.5. The results hold at that share "
        f"only; the dataset's {other} sets another."
    )


def _account(steps: pd.DataFrame) -> str:
    names = steps.groupby("role")["name"].agg(joined)
    features = (steps["role"] != account.TUNED).sum()
    words = f"It reads {(steps['role'] == account.READS).sum()} of the {features} features."
    if account.WITHHELD in names:
        words += f" It leaves out {names[account.WITHHELD]} as sensitive."
    if account.DROPPED in names:
        words += f" It drops {names[account.DROPPED]}, as most closely tied to the groups."
    if account.TUNED in names:
        words += f" Tuning set {names[account.TUNED]}."
    return words


def _on_test(test: pd.DataFrame, table: pd.DataFrame, wanted: Choice, given: Dataset) -> list[str]:
    scores = test[test["metric"] == wanted.maximise].set_index("pipeline")
    roles = {"chosen": "The chosen pipeline", "baseline": "The baseline"}
    against = f", a difference of {_number(scores.loc['difference'], '+')} from the baseline"
    against += f" ({_baseline(test, table, given)})"
    if table["baseline"].iloc[0] and not given.baseline:
        del roles["baseline"]
        against = ". It has no mitigation, so it is the baseline too"
    sentences = [
        f"On {test['people'].iloc[0]:,} people of the test part, its "
        f"{performance_label(wanted.maximise)} is {_number(scores.loc['chosen'])}{against}."
    ]
    gaps = test.dropna(subset="group")
    gravity = gaps["verdict"].map({it: at for at, it in enumerate(_LIMIT)})
    worst = gaps.loc[gravity.sort_values(kind="stable").index].drop_duplicates("pipeline")
    for _, row in worst.sort_index().iterrows():
        if row["pipeline"] in roles:
            found = f"{METRICS[row['metric']].label} for {spoken(row['group'])} is {_number(row)}"
            judged = f" {_LIMIT[row['verdict']]}" if row["verdict"] else ""
            sentences.append(f"{roles[row['pipeline']]}{judged}: {found}.")
    if given.baseline_lacks_cut_off:
        sentences.append("Today's score gets no verdict, since its cut-off is not given.")
    elif "baseline" in roles:
        changes = test[(test["pipeline"] == "difference") & test["metric"].isin(wanted.gaps)]
        sentences += [_change_in_gap(row) for _, row in changes.iterrows()]
    if (looks := test["looks"].iloc[0]) > 1:
        sentences.append(
            f"This test part has now judged {looks} different choices, so it is no longer an "
            "independent check."
        )
    return sentences


def _baseline(test: pd.DataFrame, table: pd.DataFrame, given: Dataset) -> str:
    if not given.baseline:
        return described(table[table["baseline"]].iloc[0])
    rate = test.query("pipeline == 'baseline' and metric == 'selection_rate'")["value"].item()
    if given.baseline.threshold is None:
        return f"{given.baseline.score}, cut so as to select {rate:.0%}"
    return f"{given.baseline.score} cut at {given.baseline.threshold:g}, which selects {rate:.0%}"


def _change_in_gap(row: pd.Series) -> str:
    metric = METRICS[row["metric"]]
    words = {
        differences.FAIRER: "is fairer than the baseline",
        differences.LESS_FAIR: "is less fair than the baseline",
        differences.ALIKE: "does not clearly differ from the baseline",
    }[row["verdict"]]
    scale = " on the log scale" if metric.kind == "ratio" else ""
    return (
        f"By {metric.label}, the chosen pipeline {words}: the change in the worst gap is "
        f"{_number(row, '+')}{scale}."
    )


def _number(row: pd.Series, sign: str = "") -> str:
    if pd.isna(row["value"]):
        return "undefined"
    numbers = (
        format(row[key], f"{sign}z.3f").replace("-", "−") for key in ("value", "low", "high")
    )
    return "{} ({} to {})".format(*numbers)
