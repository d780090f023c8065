"""The choice among a study's configurations, and why each other one lost."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from fairstudy.config.choice import Choice
from fairstudy.config.dataset import Dataset
from fairstudy.config.levels import NO_MITIGATION
from fairstudy.data.cohort import Cohort
from fairstudy.metrics.bounds import BREACH, INCONCLUSIVE, PASS, read_bounds, verdict
from fairstudy.metrics.catalogue import METRICS
from fairstudy.metrics.rates import RATES
from fairstudy.output import terms
from fairstudy.study.evidence import Evidence, evidence_of
from fairstudy.study.inputs import Measured
from fairstudy.study.performance import Performance
from fairstudy.study.ranking import ONE_DECISION, gives_one_decision
from fairstudy.study.tally import Tally
from fairstudy.study.today import Standing, gap_sizes, todays_standing

CHOSEN, WORSE, UNSURE = "chosen", "performs worse", "may break a bound"
LESS_FAIR, NO_FAIRER, TOO_WEAK = "is less fair", "is no fairer than today", "gives up too much"
UNDEFINED, BREAKS, FORBIDDEN = "undefined", "breaks a bound", "uses the attribute"
OUTCOMES = [CHOSEN, WORSE, LESS_FAIR, NO_FAIRER, TOO_WEAK, UNSURE, UNDEFINED, BREAKS]
OUTCOMES += [ONE_DECISION, FORBIDDEN]
# How the test part's table words the verdict on a bound.
HOLDS, OPEN, BROKEN = "holds", "is not settled", "is broken"
WORDING = {PASS: HOLDS, INCONCLUSIVE: OPEN, BREACH: BROKEN}
# What the chosen pipeline does with a feature or a setting.
READS, WITHHELD, DROPPED, TUNED = "reads", "sensitive", "dropped", "tuned"


def choose_among(name: str, measured: Measured, choice: Choice, dataset: Dataset) -> pd.DataFrame:
    """The candidates, judged on the validation folds alone."""
    tally, measure, today = Tally.measured(measured), Performance.of(choice, dataset), None
    if choice.fairest and dataset.baseline:
        (part,) = measured.parts
        kept = part.shared(set(tally.configurations["encoding"]))
        rows = measured.cohort.marked(part).counted & kept  # those that judge the candidates
        part = part._replace(measured=rows)
        today = partial(todays_standing, dataset, part, measured.cohort, measure, choice.fairest)
    table = candidates(tally, measured.cohort, choice, measure, today)
    table.insert(0, "dataset", name)
    return table


def candidates(
    tally: Tally,
    cohort: Cohort,
    choice: Choice,
    measure: Performance | None = None,
    today: Callable[[float], Standing] | None = None,
) -> pd.DataFrame:
    """One row per configuration, with the bound and group on which it does worst.

    A bound is met if the 95% interval lies inside it. All must be met, so no allowance is needed
    for their number. The `baseline` is the best allowed configuration without mitigation. It stands
    for today's model unless `today` gives that model's standing, given the baseline's rate.
    One that gives everyone the same decision is never chosen, and is the baseline only if all do.
    """
    measure = measure or Performance(choice.maximise)
    evidence = evidence_of(tally, cohort)
    table = _performances(evidence[0], measure)
    checks = pd.concat(_checks(evidence, choice))
    worst = checks.sort_values(["severity", "excess"], kind="stable").groupby(level=0).tail(1)
    table = table.join(worst.drop(columns=["excess", "severity"]))

    allowed = choice.attribute_at_decision | ~table["attribute_at_decision"]
    one_decision = pd.Series(gives_one_decision(tally))
    outcome = worst["severity"].sort_index().map(OUTCOMES.__getitem__)
    outcome = outcome.mask(one_decision, ONE_DECISION).where(allowed, FORBIDDEN)
    outcome[(outcome == WORSE) & table["performance"].isna()] = UNDEFINED
    # Of equals, the one with no or the weakest mitigation wins.
    ranked = table.sort_values(
        ["performance", "strength"], ascending=[measure.sign < 0, True]
    ).index
    plain = ranked[(allowed & (table["mitigation"] == NO_MITIGATION))[ranked]]
    baseline = sorted(plain, key=one_decision.get)[:1]

    if choice.fairest:
        values = np.array([it.value(choice.fairest)[:, 0] for it in evidence])
        gap = pd.Series(gap_sizes(choice.fairest, values).max(axis=0))
        own = table.loc[baseline[0]]
        now = today(own["selection_rate"]) if today else Standing(own["performance"], gap[own.name])
        loss = measure.sign * (now.performance - table["performance"])
        reasons = [gap.isna(), ~(loss <= choice.within), ~(gap < now.gap)]
        lost = np.select(reasons, [UNDEFINED, TOO_WEAK, NO_FAIRER], LESS_FAIR)
        outcome = outcome.mask(outcome == WORSE, lost)
        ranked = gap[ranked].sort_values(kind="stable").index
        table = table.assign(gap=gap, todays_gap=now.gap, todays_performance=now.performance)
    outcome[ranked[outcome[ranked].isin([WORSE, LESS_FAIR])][:1]] = CHOSEN
    table = table.assign(outcome=outcome, baseline=table.index.isin(baseline))
    table["why"] = [_why(row, choice) for row in table.itertuples()]
    return table.loc[ranked].sort_values(
        "outcome", key=lambda it: it.map(OUTCOMES.index), kind="stable"
    )


def _performances(evidence: Evidence, measure: Performance) -> pd.DataFrame:
    value, low, high = evidence.interval(measure.of_each(evidence))
    counts = evidence.counts("shared")[:, 0].sum(axis=1)
    # One decision for everybody meets any bound on a difference.
    labels = counts[0].sum(axis=1)
    nobody = np.zeros_like(labels)
    refuse_all, select_all = np.column_stack([labels, nobody]), np.column_stack([nobody, labels])
    constant = np.nanmax(measure.sign * measure.of_counts(np.stack([refuse_all, select_all])))
    return evidence.configurations.drop(columns="criterion").assign(
        performance=value,
        performance_low=low,
        performance_high=high,
        beats_constant=np.minimum(measure.sign * low, measure.sign * high) > constant,
        selection_rate=RATES["selection_rate"](counts),
    )


def _checks(evidence: Sequence[Evidence], choice: Choice) -> Iterator[pd.DataFrame]:
    """Without bounds, the metric to be fairest on is shown, against a limit that all meet."""
    limits = {name: most for name, (_, most) in read_bounds(choice.bounds).items()}
    for name in limits or choice.gaps:
        is_ratio, most = METRICS[name].kind == "ratio", limits.get(name, np.inf)
        limit = np.log(most) if is_ratio else most
        for found in evidence:
            value = found.value(name)
            deviation = METRICS[name].deviation(value)
            # A bound is about one fitted model, whose decisions vary more than a mean over seeds.
            error = np.maximum(found.error(deviation), found.sampling_error(name))
            reach = found.critical() * error
            low, high = deviation[:, 0] - reach, deviation[:, 0] + reach
            excess = np.maximum(high, -low) - limit if limits else abs(deviation[:, 0])
            verdicts = verdict(low, high, -limit, limit)
            if is_ratio and limits:  # a ratio of 0 has no logarithm, and so no interval
                verdicts[value[:, 0] == 0] = BREACH
            severity = np.select(
                [verdicts == BREACH, np.isnan(excess), verdicts == INCONCLUSIVE],
                [OUTCOMES.index(it) for it in (BREAKS, UNDEFINED, UNSURE)],
                OUTCOMES.index(WORSE),
            )
            low, high = np.exp([low, high]) if is_ratio else (low, high)
            numbers = {"value": value[:, 0], "low": low, "high": high, "excess": excess}
            yield pd.DataFrame(
                {"metric": name, **found.comparison.names, **numbers, "severity": severity}
            )


def _why(row: pd.Series, choice: Choice) -> str:
    label, performance = terms.heading(row.metric), terms.spelt(choice.maximise)
    found = f"{label} for {row.group} is {row.value:.3f} ({row.low:.3f} to {row.high:.3f})"
    if np.isnan(row.low):
        found = f"{label} for {row.group} is {'0' if row.value == 0 else 'not defined'}"
    best = f"The best {performance} of those that clearly meet the fairness limit."
    if choice.fairest:
        best = f"The fairest of those whose {performance} is at most {choice.within:g} worse."
    undefined = performance if np.isnan(row.performance) else "gap"
    return {
        CHOSEN: best,
        WORSE: f"It meets the limit, but its {performance} is no better than the chosen one's.",
        LESS_FAIR: "It performs well enough, but its gap is no smaller than the chosen one's.",
        NO_FAIRER: "It performs well enough, but it does not narrow the worst gap.",
        TOO_WEAK: f"Its {performance} is worse by more than the {choice.within:g} allowed.",
        UNSURE: f"{found}, which reaches past the limit.",
        UNDEFINED: f"{found}." if np.isnan(row.low) else f"Its {undefined} is not defined.",
        BREAKS: f"{found}, wholly past the limit.",
        ONE_DECISION: "It gives everyone the same decision, so its lack of a gap means nothing.",
        FORBIDDEN: "It needs the sensitive attribute at decision time.",
    }[row.outcome]
