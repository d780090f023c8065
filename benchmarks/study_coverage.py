"""How often a study's intervals cover the truth, and how often nothing is called something.

    python benchmarks/study_coverage.py [TRIALS]

Each trial draws fresh people from a known population and runs the real pipeline on them. The true
value of an effect is the one in the counts of as many other, independent trials pooled.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

from fairstudy.api.computation import Computation
from fairstudy.config.study import Study
from fairstudy.metrics.catalogue import ALPHA, THESIS_METRICS
from fairstudy.study.analyse import count_tests
from fairstudy.study.batches import MAIN
from fairstudy.study.effects import effects
from fairstudy.study.evidence import Evidence
from fairstudy.study.tally import Tally

DATASET = {
    "label": "y",
    "favourable": 1,
    "sensitive": {"s": {"reference": "a"}},
    "split": {"share": 0},
    "preparation": {"fit": "once"},
}
SAMPLERS = ["without-resampling", "undersampling-label", "undersampling-multivariate"]
# In a fair population the group is independent of everything, so every pipeline's true gap is 0.
SCENARIOS = {
    "fair, 700 people": {"people": 700, "bias": 0, "noise": 1},
    "fair, 4,000 people": {"people": 4000, "bias": 0, "noise": 1},
    "fair, nearly perfect classifier": {"people": 700, "bias": 0, "noise": 0.05},
    "fair, a group of about 30": {"people": 700, "bias": 0, "noise": 1, "minority": 0.045},
    "biased, 700 people": {"people": 700, "bias": 0.8, "noise": 1},
    "biased, 4,000 people": {"people": 4000, "bias": 0.8, "noise": 1},
}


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


def trial(seed, scenario, seeds=5):
    run = in_memory(population(seed, **scenario), seeds=seeds, grid={"samplers": SAMPLERS})
    return run.tally("d"), run[run.cohort("d", MAIN)].comparisons[0]


def rates(trials, others, fair):
    tally, comparison = others[0]
    pooled = {scope: sum(other.counts[scope] for other, _ in others) for scope in tally.counts}
    truth = Evidence(Tally(tally.models, pooled), comparison)
    true = effects(truth, THESIS_METRICS)
    # What a fair population makes exactly null: any change in a gap between the groups.
    null = true["metric"].str.contains("^spd|^di$|npi|difference|ratio") & fair
    true_change = true["change"].mask(null, 0)
    true_gap = 0 if fair else truth.value("spd")[:, 0]
    found = []
    for tally, comparison in trials:
        evidence = Evidence(tally, comparison, count_tests(tally, len(THESIS_METRICS), 1))
        ours, gap = effects(evidence, THESIS_METRICS), evidence.value("spd")
        ours, alone = ours.dropna(subset="low"), evidence.interval(gap, adjusted=False)
        target = true_change[ours.index]
        covered = target.between(ours["low_alone"], ours["high_alone"])
        row = {
            "effect covered": covered.mean(),
            "all covered at once": target.between(ours["low"], ours["high"]).all(),
            "gap covered": np.mean((alone.low <= true_gap) & (true_gap <= alone.high)),
        }
        if fair:
            row["null effect called real"] = (ours["p_value"][null] < ALPHA).mean()
            row["any, adjusted"] = (ours["p_adjusted"][null] < ALPHA).any()
            row["fair gap called real"] = np.mean(evidence.p_value(gap) < ALPHA)
        found.append(row | covered.groupby(ours["metric"]).mean().add_prefix("by ").to_dict())
    means = pd.DataFrame(found).mean()
    by_metric = means.filter(regex="^by ")
    return means.drop(by_metric.index).to_dict() | {"worst metric covered": by_metric.min()}


if __name__ == "__main__":
    count, table = int(sys.argv[1]) if sys.argv[1:] else 100, {}
    with ProcessPoolExecutor() as pool:
        for name, scenario in SCENARIOS.items():
            done = list(pool.map(partial(trial, scenario=scenario), range(2 * count), chunksize=10))
            table[name] = rates(done[:count], done[count:], fair=not scenario["bias"])
    print((100 * pd.DataFrame(table).T).round(1).to_string())
