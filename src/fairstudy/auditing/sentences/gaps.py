"""Sentences on the gaps in decisions, errors and scores, the gravest first."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from fairstudy.auditing.layout import EVERYBODY, keys_in, pooled
from fairstudy.auditing.sentences.words import against_bound, each_attribute, place, points, rows_of
from fairstudy.metrics.bounds import BREACH, GRAVEST_FIRST, INCONCLUSIVE, PASS
from fairstudy.metrics.catalogue import ALPHA

# The differences that get a sentence, as what is higher or lower for the group.
_DIFFERENCES = {
    "tpr_difference": "the share of deserving cases decided favourably (TPR)",
    "fpr_difference": "the share of undeserving cases decided favourably (FPR)",
    "ppv_difference": "the share of favourable decisions that prove right (PPV)",
    "npv_difference": "the share of unfavourable decisions that prove right (NPV)",
    "accuracy_difference": "accuracy",
    "calibration_difference": "the share of favourable outcomes at the same score",
    "auc_difference": "the score's AUC",
}
_OF_CLASSES = {
    "tpr_difference": "the share of true cases of {} that get that class",
    "fpr_difference": "the share of other cases that wrongly get the class {}",
    "ppv_difference": "the share of decisions for {} that prove right",
    "npv_difference": "the share of decisions against {} that prove right",
    "accuracy_difference": "accuracy in telling {} from the other classes",
}


def findings(gaps: pd.DataFrame, bounds: dict[str, tuple[float, float]]) -> list[str]:
    return [*_pooling(gaps), *_selection(gaps, bounds["impact_ratio"][0]), *_errors(gaps, bounds)]


def _pooling(gaps: pd.DataFrame) -> Iterator[str]:
    """A real pooled gap that the strata contradict, or that is gone within them."""
    if "by" not in gaps:
        return
    keys = keys_in(gaps, "attribute", "group")
    for _, rows in gaps[gaps["metric"].isin(["spd", "conditional_spd"])].groupby(keys, sort=False):
        whole, within = rows_of(pooled(rows))
        apart = rows[rows["by"] != EVERYBODY].dropna(subset="value")
        real = apart[apart["p_adjusted"] < ALPHA]
        if not whole.p_adjusted < ALPHA or apart.empty or (real["value"] * whole.value > 0).any():
            continue
        selected = f"gets the class “{whole.kind}”" if "class" in gaps else "is selected"
        overall = (
            f"Pooled, “{whole.group}” {selected} {points(whole.value, 'less', 'more')} often "
            f"than “{whole.reference}”"
        )
        is_smaller = not within.low_adjusted <= whole.value <= within.high_adjusted
        if whole.value * within.value < 0 and (within.p_adjusted < ALPHA or len(real)):
            opposed = (apart["value"] * whole.value < 0).sum()
            yield (
                f"Pooling reverses a gap ({place(whole)}). {overall}, but it is the other way in "
                f"{opposed} of {len(apart)} strata; within strata it averages "
                f"{points(within.value, 'less', 'more')}. Read the strata, not the total."
            )
        elif real.empty and within.p_adjusted >= ALPHA and is_smaller:
            yield (
                f"The gap vanishes within strata ({place(whole)}). {overall}. Within strata it "
                f"averages {points(within.value, 'less', 'more')}, which chance can explain."
            )


def _selection(gaps: pd.DataFrame, bound: float) -> list[str]:
    """For each attribute, its worst group, and its worst breach within a stratum."""
    impact = gaps[gaps["metric"] == "impact_ratio"]
    impact = impact.assign(gravity=impact["verdict"].map(GRAVEST_FIRST.index))
    found = []
    for every in each_attribute(impact):
        rows, strata = pooled(every), every.drop(pooled(every).index)
        breaches = strata[strata["verdict"] == BREACH]
        tally = ", ".join(f"{n} {name}" for name, n in rows["verdict"].value_counts().items())
        for part, others in (
            (rows, f"Verdicts on all groups: {tally}."),
            (breaches, f"Breaches within strata: {len(breaches)}."),
        ):
            for worst in part.sort_values(["gravity", "value"]).head(1).itertuples():
                sentence = _impact(worst, f"the {bound:.0%} rule")
                found.append((worst.gravity, f"{sentence} {others}" if len(part) > 1 else sentence))
    return [sentence for _, sentence in sorted(found, key=lambda it: it[0])]


def _impact(row: Any, rule: str) -> str:
    if pd.isna(row.low_adjusted):
        return f"The data cannot show whether {rule} is met ({place(row)})."
    verdict = {
        BREACH: f"That breaches {rule} beyond doubt.",
        INCONCLUSIVE: f"The data cannot settle whether that meets {rule}.",
        PASS: f"That meets {rule}.",
    }[row.verdict]
    return (
        f"“{row.group}” gets the favourable decision {row.value:.2f} times as often as "
        f"“{row.reference}” ({place(row)}; 95% interval {row.low_adjusted:.2f} to "
        f"{row.high_adjusted:.2f}). {verdict}"
    )


def _errors(gaps: pd.DataFrame, bounds: dict[str, tuple[float, float]]) -> Iterator[str]:
    measured = pooled(gaps)[lambda it: it["metric"].isin(_DIFFERENCES) & it["low"].notna()]
    real = measured[measured["p_adjusted"] < ALPHA]
    surest = real[["low_adjusted", "high_adjusted"]].abs().min(axis=1).sort_values(ascending=False)
    for row in rows_of(real.loc[surest.index].drop_duplicates("metric")):
        allowed = f"the allowed {100 * bounds[row.metric][1]:g} points"
        size, rate = against_bound(row.verdict, allowed), _DIFFERENCES[row.metric]
        if "class" in gaps:
            rate = _OF_CLASSES[row.metric].format(f"“{row.kind}”")
        sentence = (
            f"For “{row.group}”, {rate} is {points(row.value)} than for "
            f"“{row.reference}” ({place(row)}). The gap is real, {size}."
        )
        more = (real["metric"] == row.metric).sum() - 1
        yield f"{sentence} Other real gaps of this kind: {more}." if more else sentence
    if len(measured) and real.empty:
        yield "No gap in errors or calibration is beyond chance, which does not show there is none."
