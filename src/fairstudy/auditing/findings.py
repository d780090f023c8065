"""An audit's findings in plain sentences, the gravest first."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from fairstudy.auditing.layout import EVERYBODY, pooled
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


def findings(gaps: pd.DataFrame, bounds: dict[str, tuple[float, float]]) -> list[str]:
    return [*_pooling(gaps), *_selection(gaps, bounds["impact_ratio"][0]), *_errors(gaps, bounds)]


def _place(row: Any) -> str:
    """The attribute, and the stratum and threshold where there are any."""
    parts = [row.attribute]
    if getattr(row, "by", EVERYBODY) != EVERYBODY:
        parts.append(f"within {row.by}")
    if pd.notna(getattr(row, "threshold", None)):
        parts.append(f"at threshold {row.threshold:g}")
    return ", ".join(parts)


def _points(difference: float, lower: str = "lower", higher: str = "higher") -> str:
    return f"{100 * abs(difference):.1f} points {lower if difference > 0 else higher}"


def _pooling(gaps: pd.DataFrame) -> Iterator[str]:
    """A real pooled gap that the strata contradict, or that is gone within them."""
    if "by" not in gaps:
        return
    keys = [key for key in ("threshold", "attribute", "group") if key in gaps]
    for _, rows in gaps[gaps["metric"].isin(["spd", "conditional_spd"])].groupby(keys, sort=False):
        whole, within = pooled(rows).itertuples()
        apart = rows[rows["by"] != EVERYBODY].dropna(subset="value")
        real = apart[apart["p_adjusted"] < ALPHA]
        if not whole.p_adjusted < ALPHA or apart.empty or (real["value"] * whole.value > 0).any():
            continue
        overall = (
            f"Pooled, “{whole.group}” is selected {_points(whole.value, 'less', 'more')} often "
            f"than “{whole.reference}”"
        )
        is_smaller = not within.low_adjusted <= whole.value <= within.high_adjusted
        if whole.value * within.value < 0 and (within.p_adjusted < ALPHA or len(real)):
            opposed = (apart["value"] * whole.value < 0).sum()
            yield (
                f"Pooling reverses a gap ({_place(whole)}). {overall}, but it is the other way in "
                f"{opposed} of {len(apart)} strata; within strata it averages "
                f"{_points(within.value, 'less', 'more')}. Read the strata, not the total."
            )
        elif real.empty and within.p_adjusted >= ALPHA and is_smaller:
            yield (
                f"The gap vanishes within strata ({_place(whole)}). {overall}. Within strata it "
                f"averages {_points(within.value, 'less', 'more')}, which chance can explain."
            )


def _selection(gaps: pd.DataFrame, bound: float) -> list[str]:
    """For each attribute, its worst group, and its worst breach within a stratum."""
    impact = gaps[gaps["metric"] == "impact_ratio"]
    impact = impact.assign(gravity=impact["verdict"].map(GRAVEST_FIRST.index))
    found = []
    for _, every in impact.groupby(
        [it for it in ("threshold", "attribute") if it in gaps], sort=False
    ):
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
        return f"The data cannot show whether {rule} is met ({_place(row)})."
    verdict = {
        BREACH: f"That breaches {rule} beyond doubt.",
        INCONCLUSIVE: f"The data cannot settle whether that meets {rule}.",
        PASS: f"That meets {rule}.",
    }[row.verdict]
    return (
        f"“{row.group}” gets the favourable decision {row.value:.2f} times as often as "
        f"“{row.reference}” ({_place(row)}; 95% interval {row.low_adjusted:.2f} to "
        f"{row.high_adjusted:.2f}). {verdict}"
    )


def _errors(gaps: pd.DataFrame, bounds: dict[str, tuple[float, float]]) -> Iterator[str]:
    measured = pooled(gaps)[lambda it: it["metric"].isin(_DIFFERENCES) & it["low"].notna()]
    real = measured[measured["p_adjusted"] < ALPHA]
    surest = real[["low_adjusted", "high_adjusted"]].abs().min(axis=1).sort_values(ascending=False)
    for row in real.loc[surest.index].drop_duplicates("metric").itertuples():
        allowed = f"the allowed {100 * bounds[row.metric][1]:g} points"
        size = {
            BREACH: f"and larger than {allowed}",
            INCONCLUSIVE: f"but the data cannot settle whether it is larger than {allowed}",
            PASS: f"but within {allowed}",
        }[row.verdict]
        sentence = (
            f"For “{row.group}”, {_DIFFERENCES[row.metric]} is {_points(row.value)} than for "
            f"“{row.reference}” ({_place(row)}). The gap is real, {size}."
        )
        more = (real["metric"] == row.metric).sum() - 1
        yield f"{sentence} Other real gaps of this kind: {more}." if more else sentence
    if len(measured) and real.empty:
        yield "No gap in errors or calibration is beyond chance, which does not show there is none."
