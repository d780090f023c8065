"""The best configuration that surely meets the user's bounds, and why each other one lost."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from fairstudy.config.choice import Choice
from fairstudy.config.levels import NO_MITIGATION
from fairstudy.data.cohort import Cohort
from fairstudy.metrics.bounds import BREACH, INCONCLUSIVE, PASS, read_bounds, verdict
from fairstudy.metrics.catalogue import METRICS
from fairstudy.metrics.rates import RATES
from fairstudy.study.evidence import Evidence
from fairstudy.study.ranking import ONE_DECISION, gives_one_decision
from fairstudy.study.tally import Tally

CHOSEN, WORSE, UNSURE = "chosen", "performs worse", "may break a bound"
UNDEFINED, BREAKS, FORBIDDEN = "undefined", "breaks a bound", "uses the attribute"
OUTCOMES = [CHOSEN, WORSE, UNSURE, UNDEFINED, BREAKS, ONE_DECISION, FORBIDDEN]
# How the test part's table words the verdict on a bound.
HOLDS, OPEN, BROKEN = "holds", "is not settled", "is broken"
WORDING = {PASS: HOLDS, INCONCLUSIVE: OPEN, BREACH: BROKEN}


def candidates(tally: Tally, cohort: Cohort, choice: Choice) -> pd.DataFrame:
    """One row per configuration, with the bound and group on which it does worst.

    A bound is met if the 95% interval lies inside it. All must be met, so no allowance is needed
    for their number. The `baseline` is the best allowed configuration without mitigation.
    One that gives everyone the same decision is never chosen, and is the baseline only if all do.
    """
    evidence = [Evidence(tally, it, cohort.rows_per_person) for it in cohort.comparisons]
    checks = pd.concat(_checks(evidence, cohort, choice))
    worst = checks.sort_values(["severity", "excess"], kind="stable").groupby(level=0).tail(1)
    first = evidence[0]
    value, low, high = first.interval(first.value(choice.maximise, "shared"))
    table = first.configurations.drop(columns="criterion").assign(
        performance=value, performance_low=low, performance_high=high
    )
    table["beats_constant"] = low > _constant(tally, choice.maximise)
    table = table.join(worst.drop(columns="excess"))
    allowed = choice.attribute_at_decision | ~table["attribute_at_decision"]
    one_decision = pd.Series(gives_one_decision(tally))
    outcome = pd.Series(np.take(OUTCOMES, table.pop("severity")))
    outcome = outcome.mask(one_decision, ONE_DECISION).where(allowed, FORBIDDEN)
    outcome[(outcome == WORSE) & np.isnan(value)] = UNDEFINED
    # Of equals, the one with no or the weakest mitigation wins.
    ranked = table.sort_values(["performance", "strength"], ascending=[False, True], kind="stable")
    outcome[ranked.index[outcome[ranked.index] == WORSE][:1]] = CHOSEN
    plain = ranked.index[(allowed & (table["mitigation"] == NO_MITIGATION))[ranked.index]]
    baseline = sorted(plain, key=one_decision.get)[:1]
    table = table.assign(outcome=outcome, baseline=table.index.isin(baseline))
    table["why"] = [_why(row, choice) for row in table.itertuples()]
    return table.loc[ranked.index].sort_values(
        "outcome", key=lambda it: it.map(OUTCOMES.index), kind="stable"
    )


def _constant(tally: Tally, metric: str) -> float:
    """The performance of one decision for everybody, which meets any bound on a difference."""
    labels = tally.counts["shared"].sum(axis=(0, 1, 3))
    nobody = np.zeros_like(labels)
    refuse_all, select_all = np.column_stack([labels, nobody]), np.column_stack([nobody, labels])
    return np.nanmax(RATES[metric](np.stack([refuse_all, select_all])))


def _checks(evidence: Sequence[Evidence], cohort: Cohort, choice: Choice) -> Iterator[pd.DataFrame]:
    for name, (_, most) in read_bounds(choice.bounds).items():
        is_ratio = METRICS[name].kind == "ratio"
        limit = np.log(most) if is_ratio else most
        for found, comparison in zip(evidence, cohort.comparisons, strict=True):
            value = found.value(name)
            deviation = METRICS[name].deviation(value)
            # A bound is about one fitted model, whose decisions vary more than a mean over seeds.
            error = np.maximum(found.error(deviation), found.sampling_error(name))
            reach = found.critical() * error
            low, high = deviation[:, 0] - reach, deviation[:, 0] + reach
            excess = np.maximum(high, -low) - limit
            verdicts = verdict(low, high, -limit, limit)
            if is_ratio:  # a ratio of 0 has no logarithm, and so no interval
                verdicts[value[:, 0] == 0] = BREACH
            severity = np.select(
                [verdicts == BREACH, np.isnan(excess), verdicts == INCONCLUSIVE],
                [OUTCOMES.index(it) for it in (BREAKS, UNDEFINED, UNSURE)],
                OUTCOMES.index(WORSE),
            )
            low, high = np.exp([low, high]) if is_ratio else (low, high)
            numbers = {"value": value[:, 0], "low": low, "high": high, "excess": excess}
            yield pd.DataFrame(
                {"metric": name, **comparison.names, **numbers, "severity": severity}
            )


def _why(row: pd.Series, choice: Choice) -> str:
    label, performance = METRICS[row.metric].label, METRICS[choice.maximise].label
    found = f"{label} for {row.group} is {row.value:.3f} ({row.low:.3f} to {row.high:.3f})"
    if np.isnan(row.low):
        found = f"{label} for {row.group} is {'0' if row.value == 0 else 'not defined'}"
    return {
        CHOSEN: f"The best {performance} of those that surely meet every bound.",
        WORSE: f"It meets every bound, but its {performance} is no higher than the chosen one's.",
        UNSURE: f"{found}, which reaches past the bound.",
        UNDEFINED: f"{found}." if np.isnan(row.low) else f"Its {performance} is not defined.",
        BREAKS: f"{found}, wholly past the bound.",
        ONE_DECISION: "It gives everyone the same decision, so its lack of a gap means nothing.",
        FORBIDDEN: "It needs the sensitive attribute at decision time.",
    }[row.outcome]
