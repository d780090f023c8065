"""How often a study's intervals cover the truth, and how often nothing is called something.

    python benchmarks/study_coverage.py ACS.parquet [SAMPLES] [PART_OF_A_SETTING'S_NAME...]

Each trial draws people from a population, real or simulated, and runs the real study on them. The
true value of an effect or a gap is the one in the counts of all the trials pooled, and zero in a
fair population. "sd" is the standard deviation of an estimate across the trials.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.stats import binom

from fairstudy.api.computation import Computation
from fairstudy.config.study import Study
from fairstudy.metrics.catalogue import ALPHA, METRICS, REPORTED, THESIS_METRICS
from fairstudy.study.batches import MAIN
from fairstudy.study.effects import BETTER, WORSE, effects, factor_changes
from fairstudy.study.evidence import Evidence
from fairstudy.study.families import independent_tests
from fairstudy.study.frontier import mitigation_changes
from fairstudy.study.tally import Tally

DATASET = {
    "label": "y",
    "favourable": 1,
    "sensitive": {"s": {"reference": "a"}},
    "split": {"share": 0},
    "preparation": {"fit": "once"},
}
GAPS = ["spd", "di", "tpr_difference", "tnr_difference", "equalised_odds"]
SAMPLERS = ["without-resampling", "undersampling-label", "undersampling-multivariate"]
LINEAR = {"learners": ["LR"], "encodings": ["numeric"], "samplers": ["without-resampling"]}
STUDIES = {
    "default grid": {"seeds": 10},
    "default grid, one seed": {"seeds": 1},
    "trees": {"seeds": 5, "grid": {"samplers": SAMPLERS, "encodings": ["one-hot"]}},
    "logistic regression": {"seeds": 4, "grid": LINEAR},
    "mitigation": {
        "seeds": 1,
        "grid": LINEAR
        | {"sensitive_attribute": ["removed"], "mitigations": ["reweighing", "thresholds-parity"]},
        "mitigations": {"reweighing": {"strengths": 1}, "thresholds-parity": {"strengths": 0.5}},
    },
}
# In a fair population the group is independent of everything, so every pipeline's true gap is 0.
SIMULATED = {
    "fair": {"bias": 0, "noise": 1},
    "fair, nearly perfect classifier": {"bias": 0, "noise": 0.05},
    "fair, a group of about 30": {"bias": 0, "noise": 1, "minority": 0.045},
    "biased": {"bias": 0.8, "noise": 1},
}
SETTINGS = [
    ("ACSIncome", 2000, "default grid"),
    ("ACSIncome", 2000, "default grid, one seed"),
    *(
        (table, people, study)
        for table in ("ACSIncome", "Adult")
        for people in (700, 2000)
        for study in ("trees", "logistic regression", "mitigation")
        if (table, people, study) != ("ACSIncome", 2000, "trees")  # the default grid has them
    ),
    *((name, 700, "trees") for name in SIMULATED),
    ("fair", 700, "mitigation"),
    ("fair", 150, "trees"),  # too few to train on a quarter
    ("fair", 4000, "trees"),
    ("biased", 150, "trees"),
    ("biased", 4000, "trees"),
]


def population(seed, people, bias, noise, minority=0.25):
    """Group b has, with `bias`, both lower features and worse labels for the same features."""
    rng = np.random.default_rng(seed)
    in_b = rng.random(people) < minority
    x = rng.normal(size=(people, 5))
    x[:, 0] -= bias * in_b
    x = np.digitize(x, [-0.7, 0, 0.7])
    merit = x[:, :3] @ [0.9, 0.6, 0.3] - 2.2 - bias * in_b
    y = merit + noise * rng.logistic(size=people) > 0
    return pd.DataFrame(x).add_prefix("x").assign(s=np.where(in_b, "b", "a"), y=y.astype(int))


def in_memory(frame, dataset=DATASET, **config):
    """A study of one frame, "d", whose results are computed as they are asked for."""
    study = Study.load({"study": "s", "datasets": {"d": dataset | {"file": "frame:d"}}} | config)
    return Computation(study, {"d": frame})


@cache
def real(name, acs):
    """A table with the label `y` and the attribute `s`, in random order."""
    if name == "ACSIncome":
        table = pd.read_parquet(acs).drop(columns=["OCCP", "POBP"])
        label, is_male = table.pop("PINCP"), table.pop("SEX") == 1
    else:
        run = Computation(Study.load({"study": "s"}))
        split = run.split("adult", MAIN)
        (part,) = run[split["parts"]]
        table = run[split["table"]].iloc[part.rows].copy()
        label, is_male = part.label.astype(int), table.pop("sex") == "Male"
    table = table.assign(s=np.where(is_male, "a", "b"), y=label)
    return table.sample(frac=1, random_state=1, ignore_index=True)


def sample(number, name, people, acs):
    """Samples of a real table share nobody, as long as the table lasts."""
    if name in SIMULATED:
        return population(number, people, **SIMULATED[name])
    table = real(name, acs)
    if (number + 1) * people <= len(table):
        return table.iloc[number * people : (number + 1) * people]
    return table.sample(people, random_state=number)


def trial(number, setting, acs):
    name, people, study = setting
    run = in_memory(sample(number, name, people, acs).reset_index(drop=True), **STUDIES[study])
    return run.tally("d"), run[run.cohort("d", MAIN)].comparisons[0]


def estimates(tally, comparison):
    """Each effect and each configuration's gaps, with whether its family calls it real."""
    evidence = Evidence(tally, comparison)
    plain = Evidence(tally.where(mitigation=["none"]), comparison)
    found = [effects(factor_changes(plain, THESIS_METRICS))]
    found.append(effects(mitigation_changes(evidence, REPORTED)))
    table = pd.concat([it for it in found if len(it)])
    rows = [table.assign(real=table["p_adjusted"] < ALPHA, value=table["change"], kind="effect")]
    for metric in GAPS:
        gap = METRICS[metric].deviation(evidence.value(metric))
        value, low, high = evidence.interval(gap)
        together = evidence.interval(gap, independent_tests([(evidence, gap)]))
        columns = {"value": value, "low_alone": low, "high_alone": high, "metric": metric}
        is_real = (together.low > 0) | (together.high < 0)
        rows.append(pd.DataFrame(columns).assign(real=is_real, kind="gap", level=range(len(gap))))
    return pd.concat(rows, ignore_index=True)


def rates(trials, is_fair):
    tally, comparison = trials[0]
    pooled = {scope: sum(it.counts[scope] for it, _ in trials) for scope in tally.counts}
    truth = estimates(Tally(tally.models, pooled), comparison)
    compares = truth["metric"].map(lambda name: METRICS[name].kind != "score" and name != "ge")
    is_null = compares & is_fair
    every = pd.concat(
        estimates(*it).assign(trial=number, true=truth["value"].mask(is_null, 0), null=is_null)
        for number, it in enumerate(trials)
    ).dropna(subset=["low_alone", "true"])
    every["covered"] = every["true"].between(every["low_alone"], every["high_alone"])
    each = every.groupby(level=0)["covered"].agg(["mean", "sum", "size"]).join(truth)
    each = each[each["size"] >= len(trials) / 2]  # the others are mostly undefined
    worst = each.loc[each["mean"].idxmin()]
    found = {
        "intervals": len(each),
        "mean covered": 100 * each["mean"].mean(),
        "worst effect": 100 * each.loc[each["kind"] == "effect", "mean"].min(),
        "worst gap": 100 * each.loc[each["kind"] == "gap", "mean"].min(),
        "surely under 90": (binom.cdf(each["sum"], each["size"], 0.9) < ALPHA).sum(),
        "worst is": f"{worst['level']} {worst['metric']}",
    }
    if is_fair:
        by_family = every[every["null"]].groupby(["kind", "metric", "trial"])["real"].any()
        found["false finding"] = 100 * by_family.groupby(["kind", "metric"]).mean().max()
    on_spd = every[(every["kind"] == "effect") & (every["metric"] == "spd")]
    by_effect = on_spd.assign(reach=on_spd["high"] - on_spd["value"]).groupby(level=0)
    found["half-width in sd"] = (by_effect["reach"].median() / by_effect["value"].std()).median()
    removal = on_spd.loc[on_spd["level"] == "removed", "verdict"]
    found["removal found"] = 100 * removal.isin([BETTER, WORSE]).mean()
    return found


if __name__ == "__main__":
    acs, wanted = sys.argv[1], sys.argv[3:]
    count = int(sys.argv[2]) if sys.argv[2:] else 100
    with ProcessPoolExecutor() as pool:
        for setting in SETTINGS:
            name = ", ".join(map(str, setting))
            if not wanted or any(part in name for part in wanted):
                done = list(pool.map(partial(trial, setting=setting, acs=acs), range(count)))
                found = rates(done, is_fair=setting[0].startswith("fair"))
                print(
                    f"{name}\n{pd.DataFrame([found]).round(1).to_string(index=False)}", flush=True
                )
