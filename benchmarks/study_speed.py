"""The thesis study against scikit-learn (and Spark), side by side on this machine's cores.

    python benchmarks/study_speed.py training whole spark

The baseline makes the same fits as the study, including those on quarters of the people that
estimate the errors. It is timed on some of the seeds and splits, and scaled up to all of them.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
from jobs import job_costs, on_many_cores
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from fairstudy.api.computation import Computation
from fairstudy.config.files import read_study
from fairstudy.config.study import Study
from fairstudy.core.records import Records
from fairstudy.core.resources import ROOT
from fairstudy.study.batches import MAIN, Span
from fairstudy.study.resample import classes
from fairstudy.trees.ensemble import warm_up

SEEDS, SPLITS = 2, 2  # what the baseline is timed on
CONFIG = read_study("thesis").config
STUDY = Study.load(CONFIG)
GRID = STUDY.grid
RUNS = {}  # prepared datasets, which the baseline gets for nothing


def thesis(**changes):
    return Computation(Study.load(CONFIG | changes))


def prepared(run, dataset, splits=MAIN):
    return run[run.prepared(run.batches(dataset, splits)[0])]


def quartered(run, dataset):
    """A few seeds of the fits on quarters, and how many times as many the study makes."""
    batches = run.quartered(dataset)
    whole = run[run.prepared(batches[0])]
    timed = list(whole.folds)[:SEEDS]
    seeds = sum(len(batch.seeds.numbers) for batch in batches)
    return whole._replace(folds=Records(timed)), seeds / len(timed)


def fitting(run, dataset, sampler, learner):
    """A function that gives the models one by one. Their samples are drawn beforehand."""
    task = run.scores(run.batches(dataset)[0], sampler, learner, "none").task
    run[task.arguments]
    return lambda: task.compute(run.store.__getitem__)["result"]


def peer(learner):
    if learner == "DT":
        return DecisionTreeClassifier(max_depth=30)
    return RandomForestClassifier(10, max_depth=30, max_features="sqrt")


def scikit_loop(job):
    """Resample, fit and predict, and nothing else. Returns the seconds in each learner."""
    key, name = job
    run, sampler, seconds = RUNS[key], STUDY.samplers[name], defaultdict(float)
    for codes, encoding in product(run.encoded, GRID.encodings):
        part, coded = run.part(codes.split), codes.coded
        label, keep = part.label, part.usable(encoding)
        matrices = [coded.matrix(encoding, kept).astype(np.float32) for kept in (True, False)]
        assigned = run.folds.where(split=codes.split)
        for trains in (folds.training(fold) for folds in assigned for fold in folds.numbers):
            rows = np.flatnonzero(trains & keep)
            if sampler.path:
                balanced = classes(part, sampler.balance)[rows]
                rows = resolve_name(sampler.path)().fit_resample(rows[:, None], balanced)[0][:, 0]
            for matrix in matrices:
                training, validation = matrix[rows], matrix[~trains & keep]
                for learner in GRID.learners:
                    start = time.perf_counter()
                    peer(learner).fit(training, label[rows]).predict(validation)
                    seconds[learner] += time.perf_counter() - start
    return seconds


def training():
    """Fitting and predicting alone, on one core, over the whole grid for one seed."""
    warm_up()
    rows = []
    for dataset in GRID.datasets:
        run = thesis(seeds=1)
        RUNS[dataset] = prepared(run, dataset)
        for sampler in GRID.samplers:
            theirs = scikit_loop((dataset, sampler))
            for learner in GRID.learners:
                models = fitting(run, dataset, sampler, learner)
                start = time.perf_counter()
                fits = len(list(models()))
                rows.append((dataset, learner, fits, theirs[learner], time.perf_counter() - start))
    table = pd.DataFrame(rows, columns=["dataset", "learner", "fits", "scikit-learn", "ours"])
    table = table.groupby(["dataset", "learner"]).sum()
    table.loc[("all", ""), :] = table.sum()
    per_fit = 1000 * table[["scikit-learn", "ours"]].div(table["fits"], axis=0)
    print("Milliseconds per fit and prediction")
    print(per_fit.assign(ratio=per_fit["scikit-learn"] / per_fit["ours"]).round(2))


def baseline(keys):
    start = time.perf_counter()
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(scikit_loop, product(keys, GRID.samplers)))
    return time.perf_counter() - start


def cold_run(*options):
    """The whole workflow, with nothing compiled and nothing cached but the raw files."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "snakemake", "--cores", "8", "-s", ROOT / "Snakefile"]
        environment = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/numba"}
        start = time.perf_counter()
        subprocess.run(
            [*command, *options], cwd=folder, env=environment, check=True, capture_output=True
        )
        seconds, results = time.perf_counter() - start, Path(folder, "results/thesis")
        jobs = job_costs(results)
        print(jobs.groupby("rule").agg({"seconds": ["size", "sum"], "peak_mb": "max"}))
        print("Estimated seconds by cores:", on_many_cores(jobs))
        print(f"{sum(file.lstat().st_size for file in results.rglob('*')) / 1e6:.0f} MB on disk")
    return seconds


def whole():
    """Cold runs of the workflow, against the bare loop spread over the same cores."""
    repeats = STUDY.replication
    drawn = [name for name in GRID.datasets if STUDY.datasets[name].split.drawn]
    for name in GRID.datasets:
        RUNS[name] = prepared(thesis(seeds=SEEDS), name)
        RUNS[name, "quarters"], scale = quartered(thesis(), name)  # the same scale for all
    for name in drawn:
        RUNS[name, "splits"] = prepared(thesis(), name, Span(1, SPLITS))
    main = baseline(GRID.datasets) * STUDY.seeds / SEEDS
    quarters = baseline([(name, "quarters") for name in GRID.datasets]) * scale
    print(f"scikit-learn: {main:.0f} s for the folds, and {quarters:.0f} s for the quarters")
    main += quarters
    more = baseline([(name, "splits") for name in drawn]) * repeats.splits / SPLITS
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as config:
        print("replication: null", file=config, flush=True)
        alone = cold_run("--configfile", config.name)
    both = cold_run()
    for name, theirs, ours in ("main grid", main, alone), ("with splits", main + more, both):
        print(f"{name}: scikit-learn {theirs:.0f} s, ours {ours:.0f} s, {theirs / ours:.1f}x")


def spark():
    """One unsampled fold of each dataset, encoding and learner, on one core."""
    import spark_peer

    warm_up()
    session, rows = spark_peer.session(), []
    for dataset in reversed(GRID.datasets):  # the small ones first, to warm Java up
        for encoding, learner in product(GRID.encodings, GRID.learners):
            only = {"encodings": [encoding], "sensitive_attribute": ["kept"]}
            run = thesis(seeds=1, grid=GRID.model_dump() | only)
            models = fitting(run, dataset, "without-resampling", learner)
            loaded = spark_peer.first_fold(session, prepared(run, dataset), encoding)
            if not rows:
                spark_peer.fit_and_predict(learner, *loaded)
            start = time.perf_counter()
            spark_peer.fit_and_predict(learner, *loaded)
            middle = time.perf_counter()
            next(models())
            rows.append((dataset, learner, middle - start, time.perf_counter() - middle))
    table = pd.DataFrame(rows, columns=["dataset", "learner", "spark", "ours"])
    table = 1000 * table.groupby(["dataset", "learner"]).mean()
    table.loc[("all", ""), :] = table.mean()
    print(table.assign(ratio=table["spark"] / table["ours"]).round(1))


if __name__ == "__main__":
    for part in sys.argv[1:] or ["training", "whole"]:
        {"training": training, "whole": whole, "spark": spark}[part]()
