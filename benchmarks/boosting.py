"""Boosting on one-hot columns and on whole categories: time, quality and peak memory.

    python benchmarks/boosting.py adult
    python benchmarks/boosting.py ACS.parquet [ROWS ...]

The first times the training stage of five folds of Adult, for three libraries. The second runs a
whole study of two folds on ACSIncome, on one core. One-hot columns are left out where they would
not fit in memory.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from jobs import job_costs
from scale import DATASET, PEAK, table
from sklearn.metrics import roc_auc_score

from fairstudy.api.computation import Computation
from fairstudy.config.study import Study

FORMATS = {"one-hot": False, "native": True}
LEARNERS = {
    "GB": {"class": "sklearn.ensemble.HistGradientBoostingClassifier"},
    "XGBoost": {"class": "xgboost.XGBClassifier", "parameters": {"n_jobs": 1}},
    "LightGBM": {"class": "lightgbm.LGBMClassifier", "parameters": {"n_jobs": 1, "verbose": -1}},
}
SAMPLER = "without-resampling"
GRID = {"encodings": ["numeric"], "samplers": [SAMPLER], "sensitive_attribute": ["removed"]}
MOST_ONE_HOT_ROWS = 100_000


def adult():
    learners = {
        f"{name}-{form}": learner | {"native_categories": native}
        for name, learner in LEARNERS.items()
        for form, native in FORMATS.items()
    }
    grid = GRID | {"datasets": ["adult"], "learners": list(learners)}
    run = Computation(
        Study.load({"study": "s", "seeds": 1, "learners": learners, "grid": grid}), {}
    )
    batch = run.batches("adult")[0]
    label = run[run.prepared(batch, with_amounts=True)].part(0).label
    run[run.samples(batch, SAMPLER)]
    for name in LEARNERS:
        seconds = {}
        for form in FORMATS:
            task = run.scores(batch, SAMPLER, f"{name}-{form}", "none").task
            next(task.compute(run.store.__getitem__)["result"])  # the imports are not timed
            start = time.process_time()
            folds = list(task.compute(run.store.__getitem__)["result"])
            seconds[form] = time.process_time() - start
            accuracy = np.mean([np.mean((it.scores > 0.5) == label[it.rows]) for it in folds])
            auc = np.mean([roc_auc_score(label[it.rows], it.scores) for it in folds])
            print(
                f"{name} | {form} | {seconds[form]:.2f} s | accuracy {accuracy:.4f} | AUC {auc:.4f}"
            )
        print(
            f"{name}: native is {seconds['one-hot'] / seconds['native']:.1f}x as fast", flush=True
        )


def study(folder, native):
    """The seconds on the clock, the CPU seconds of training, the peak in MB, and the accuracy."""
    name = "native" if native else "one-hot"
    config = {"study": name, "seeds": 1, "folds": 2, "grid": GRID | {"learners": ["GB"]}}
    config["datasets"] = {"d": DATASET | {"file": "t.parquet"}}
    config["learners"] = {"GB": {"native_categories": native}}
    config["intervals"] = {"budget": 4}  # the least: more fits take longer, but no more memory
    (folder / "s.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-c", PEAK, "-m", "fairstudy", "run", "s.yaml", "--cores", "1"]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert not done.returncode, done.stderr[-2000:]
    seconds, results = time.perf_counter() - start, folder / "results" / name
    training = job_costs(results).query("rule == 'train'")["seconds"].sum()
    accuracy = pd.read_parquet(results / "metrics.parquet")["accuracy"].mean()
    return seconds, training, int(done.stdout), accuracy


def acs(people, rows):
    with tempfile.TemporaryDirectory() as name:
        table(people, rows).to_parquet(Path(name, "t.parquet"))
        found = []
        for form, native in FORMATS.items():
            if native or rows <= MOST_ONE_HOT_ROWS:
                seconds, training, peak, accuracy = study(Path(name), native)
                found.append(np.array([training, peak]))
                print(
                    f"{rows:,} rows | {form} | {seconds:.0f} s, {training:.1f} s of training | "
                    f"{peak:,} MB | accuracy {accuracy:.4f}",
                    flush=True,
                )
    if len(found) == 2:
        print(
            "One-hot takes {:.1f}x the training time and {:.1f}x the memory".format(
                *found[0] / found[1]
            )
        )


if __name__ == "__main__":
    if sys.argv[1] == "adult":
        adult()
    else:
        for size in sys.argv[2:] or ["33000", "3300000"]:
            acs(pd.read_parquet(sys.argv[1]), int(size))
