"""Time and peak memory of every stage and interface, as the table grows.

    python benchmarks/scale.py ACS.parquet [CASE ...]

ACS.parquet is ACSIncome, with the label PINCP. A case is a number of rows, `wide` (33,000 rows of
200 columns), `seeds` (33,000 rows, ten times the seeds) or `trees` (ours against scikit-learn's).
Beyond the file's own rows, people are drawn again with their age and hours jittered.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from jobs import job_costs, on_many_cores
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from study_coverage import in_memory

from fairstudy.trees import CategoricalForest, CategoricalTree
from fairstudy.trees.ensemble import warm_up

DATASET = {"label": "PINCP", "favourable": 1, "sensitive": {"SEX": {}}}
DATASET["codes"] = ["COW", "MAR", "OCCP", "POBP", "RELP", "RAC1P"]
SAMPLERS = ["without-resampling", "oversampling-multivariate"]
STUDY = {"study": "s", "seeds": 1, "grid": {"samplers": SAMPLERS}}
STUDY["datasets"] = {"d": DATASET | {"file": "t.parquet"}}
# A short list with a choice, to reach the stages that the trees do not.
CHOICE = STUDY | {"study": "c", "choose": {"bounds": "di>=0.2", "attribute_at_decision": True}}
CHOICE["grid"] = {"encodings": ["numeric"], "samplers": SAMPLERS[:1], "learners": ["LR"]}
CHOICE["grid"] |= {
    "sensitive_attribute": ["removed"],
    "mitigations": ["reweighing", "thresholds-parity"],
}
CHOICE |= {"folds": 2, "mitigations": {"reweighing": {"strengths": [1]}}}
COLUMNS = "--favourable 1 --sensitive SEX"
PIPELINE = "results/c/private/d/pipeline.zip"
PYTHON = "import fairstudy, pandas; rows = pandas.read_parquet('t.parquet'); fairstudy."
COMMANDS = {
    "init": f"-m fairstudy init t.parquet --label PINCP {COLUMNS}",
    "run": "-m fairstudy run s.yaml",
    "run again": "-m fairstudy run s.yaml",
    "run, choosing": "-m fairstudy run c.yaml",
    "predict": f"-m fairstudy predict {PIPELINE} t.parquet",
    "audit": f"-m fairstudy audit t.parquet --decision PINCP {COLUMNS} RAC1P",
    "audit()": f"-c \"{PYTHON}audit(rows, decision='PINCP', favourable=1, sensitive='SEX')\"",
    "predict()": f"-c \"{PYTHON}load_pipeline('{PIPELINE}').predict(rows)\"",
}
# A small process in between, since a child's peak memory starts at its parent's.
PEAK = """import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)"""


def table(people, rows, columns=0):
    rng = np.random.default_rng(0)
    drawn = people.sample(rows, replace=rows > len(people), random_state=0, ignore_index=True)
    if rows > len(people):
        drawn[["AGEP", "WKHP"]] += rng.integers(-5, 6, (rows, 2))
    # Further columns are shuffled copies in part: half their values still go with the row.
    sources = ["AGEP", "WKHP", "SCHL", "COW", "MAR"] * columns
    more = {
        f"x{number}": drawn[name].where(rng.random(rows) < 0.5, rng.permutation(drawn[name]))
        for number, name in enumerate(sources[: max(columns - drawn.shape[1], 0)])
    }
    return pd.concat([drawn, pd.DataFrame(more)], axis=1)


def measure(people, case):
    rows = int(case) if case.isdigit() else 33_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table(people, rows, 200 * (case == "wide")).to_parquet(folder / "t.parquet")
        for config in STUDY, CHOICE:
            seeds = {"seeds": 10 if case == "seeds" else 1}
            (folder / f"{config['study']}.yaml").write_text(yaml.safe_dump(config | seeds))
        for interface, arguments in COMMANDS.items():
            command, start = (
                [sys.executable, "-c", PEAK, *shlex.split(arguments)],
                time.perf_counter(),
            )
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            assert not done.returncode, done.stderr[-2000:]
            seconds = time.perf_counter() - start
            print(f"{case} | {interface} | {seconds:.1f} s | {done.stdout.strip()} MB", flush=True)
        for study in "s", "c":
            jobs = job_costs(folder / "results" / study)
            print(
                jobs.groupby("rule")
                .agg({"seconds": "sum", "peak_mb": "max"})
                .T.round(1)
                .to_string()
            )
            print(on_many_cores(jobs), flush=True)


def trees(people):
    """One fold: in a study, which scores while it grows, and through the estimators."""
    warm_up()
    grid = {"encodings": ["integer"], "sensitive_attribute": ["kept"]}
    run = in_memory(people, DATASET, seeds=1, grid=grid)
    (batch,), sampler = run.batches("d"), "without-resampling"
    prepared = run[run.prepared(batch)]
    X, y = prepared.codes(0, 0, 0).coded.codes, prepared.part(0).label
    held = next(iter(prepared.folds)).fold_of == 0
    pairs = {
        "DT": (DecisionTreeClassifier(max_depth=30), CategoricalTree(category_order="rate")),
        "RF": (RandomForestClassifier(10, max_depth=30), CategoricalForest(category_order="rate")),
    }
    for name, models in pairs.items():
        ways = [lambda it=it: it.fit(X[~held], y[~held]).predict(X[held]) for it in models]
        task = run.scores(batch, sampler, name, "none").task
        ways.append(lambda task=task: next(task.compute(run.store.__getitem__)["result"]))
        seconds = []
        for way in ways:
            times = []
            for _ in range(3):
                start = time.perf_counter()
                way()
                times.append(time.perf_counter() - start)
            seconds.append(min(times))
        theirs, estimator, study = seconds
        print(
            f"{name}: scikit-learn {theirs:.3f} s; estimator {estimator:.3f} s "
            f"({theirs / estimator:.1f}x); in a study {study:.3f} s ({theirs / study:.1f}x)"
        )


if __name__ == "__main__":
    acs = pd.read_parquet(sys.argv[1])
    for chosen in sys.argv[2:] or ["trees", "1000", "33000", "330000", "3300000", "wide", "seeds"]:
        trees(acs) if chosen == "trees" else measure(acs, chosen)
