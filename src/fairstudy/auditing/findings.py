"""An audit's findings in plain sentences, the gravest first."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from fairstudy.auditing.decisions import EVERYBODY
from fairstudy.auditing.verdicts import BREACH, INCONCLUSIVE, PASS
from fairstudy.metrics.catalogue import ALPHA

if TYPE_CHECKING:
    from fairstudy.auditing.result import Audit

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
_STRONG_PROXY = 0.5


def pooled(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[frame["by"] == EVERYBODY] if "by" in frame else frame


def findings(audit: "Audit") -> list[str]:
    gaps = audit.gaps
    return [
        *_reversals(gaps),
        *_selection(gaps, audit.options.bounds()["impact_ratio"][0]),
        *_errors(gaps),
        *_cautions(audit),
    ]


def _place(row: Any) -> str:
    """The attribute, and the stratum and threshold where there are any."""
    parts = [row.attribute]
    if getattr(row, "by", EVERYBODY) != EVERYBODY:
        parts.append(f"within {row.by}")
    if pd.notna(getattr(row, "threshold", None)):
        parts.append(f"at threshold {row.threshold:g}")
    return ", ".join(parts)


def _reversals(gaps: pd.DataFrame) -> Iterator[str]:
    if "by" not in gaps:
        return
    keys = [key for key in ("threshold", "attribute", "group") if key in gaps]
    for _, rows in gaps[gaps["metric"].isin(["spd", "conditional_spd"])].groupby(keys, sort=False):
        whole, within = pooled(rows).itertuples()
        apart = rows[rows["by"] != EVERYBODY].dropna(subset="value")
        opposed = apart[apart["value"] * whole.value < 0]
        sure = opposed[opposed["p_adjusted"] < ALPHA]
        overall = whole.value * within.value < 0 and min(whole.p_value, within.p_value) < ALPHA
        if overall or len(sure) or len(opposed) == len(apart) > 1:
            yield (
                f"Pooling reverses a gap ({_place(whole)}). Pooled, “{whole.group}” is selected "
                f"{_points(whole.value, 'less', 'more')} often than “{whole.reference}”, but it "
                f"is the other way in {len(opposed)} of {len(apart)} strata; within strata it "
                f"averages {_points(within.value, 'less', 'more')}. Read the strata, not the total."
            )


def _points(difference: float, lower: str = "lower", higher: str = "higher") -> str:
    return f"{100 * abs(difference):.1f} points {lower if difference > 0 else higher}"


def _selection(gaps: pd.DataFrame, bound: float) -> Iterator[str]:
    impact = gaps[gaps["metric"] == "impact_ratio"]
    keys, rule = [key for key in ("threshold", "attribute") if key in gaps], f"the {bound:.0%} rule"
    for _, every in impact.groupby(keys, sort=False):
        rows, strata = pooled(every), every.drop(pooled(every).index)
        breaches = strata[strata["verdict"] == BREACH]
        for part in filter(len, (rows, breaches)):
            ranked = part.sort_values("value").sort_values("verdict", kind="stable")  # breach first
            worst = next(ranked.itertuples())
            if pd.isna(worst.value):
                yield f"Impact ratios are undefined ({_place(worst)}): too few were selected."
                continue
            verdict = {
                BREACH: f"That breaches {rule} beyond doubt.",
                INCONCLUSIVE: f"The data cannot settle whether that meets {rule}.",
                PASS: f"That meets {rule}.",
            }[worst.verdict]
            tally = ", ".join(f"{n} {name}" for name, n in ranked["verdict"].value_counts().items())
            scope = "Verdicts on all groups" if part is rows else "Breaches within strata"
            yield (
                f"“{worst.group}” gets the favourable decision {worst.value:.2f} times as often as "
                f"“{worst.reference}” ({_place(worst)}; 95% interval {worst.low:.2f} to "
                f"{worst.high:.2f}). {verdict}"
                + f" {scope}: {tally if part is rows else len(part)}."
                * (len(part) > 1)
            )


def _errors(gaps: pd.DataFrame) -> Iterator[str]:
    measured = pooled(gaps)[lambda it: it["metric"].isin(_DIFFERENCES) & it["value"].notna()]
    real = measured[measured["p_adjusted"] < ALPHA]
    surest = real[["low_adjusted", "high_adjusted"]].abs().min(axis=1).sort_values(ascending=False)
    for row in real.loc[surest.index].drop_duplicates("metric").itertuples():
        more = (real["metric"] == row.metric).sum() - 1
        yield (
            f"For “{row.group}”, {_DIFFERENCES[row.metric]} is {_points(row.value)} than for "
            f"“{row.reference}” ({_place(row)}). The gap is real; against its bound the verdict is "
            f"{row.verdict}." + f" Other real gaps of this kind: {more}." * bool(more)
        )
    if len(measured) and real.empty:
        yield "No gap in errors or calibration is beyond chance, which does not show there is none."


def _cautions(audit: "Audit") -> Iterator[str]:
    groups = pooled(audit.groups)
    if "base_rate" in groups:
        ends = groups.groupby("attribute", sort=False).agg(
            {"base_rate_low": "max", "base_rate_high": "min"}
        )
        if len(differing := ends.index[ends["base_rate_low"] > ends["base_rate_high"]]):
            yield (
                f"Base rates differ by {', '.join(differing)}. So no imperfect decision rule can "
                "give these groups both equal predictive values and equal error rates."
            )
    if audit.selective_labels:
        yield (
            "Outcomes are known mostly or only after one of the two decisions. Selection rates use "
            "every row; rates that need the unseen outcomes, such as TPR and FPR, are undefined."
        )
    for row in audit.proxies[audit.proxies["with_attribute"] >= _STRONG_PROXY].head(1).itertuples():
        yield f"“{row.feature}” could stand in for {row.attribute} (V = {row.with_attribute:.2f})."
    small = audit.groups[audit.groups["withheld"]].drop(columns="threshold", errors="ignore")
    if len(small):
        yield (
            f"Groups with fewer than {audit.options.min_group} people are withheld and not judged: "
            f"{len(small.drop_duplicates())} of them."
        )
    if blanks := [f"{n:,} {name}" for name, n in audit.rows.to_numpy()[1:] if n]:
        yield f"Of {audit.rows['count'][0]:,} rows: {'; '.join(blanks)}."
