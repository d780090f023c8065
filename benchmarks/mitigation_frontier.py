"""Our frontiers for demographic parity against those of Fairlearn and OxonFair.

    pip install --no-deps oxonfair
    python benchmarks/mitigation_frontier.py [ACS.parquet] [--folds 5] [--rows 25000]

On Adult, COMPAS and a sample of ACSIncome, all methods get the same folds, the numeric encoding
without the attribute, and histogram boosting on one core. `costs-parity` meets the peers that
decide without the attribute, and `thresholds-parity` the one that needs it.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import logging
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd
import yaml
from fairlearn.postprocessing import ThresholdOptimizer
from fairlearn.reductions import DemographicParity, ExponentiatedGradient
from oxonfair import DataDict, FairPredictor, group_metrics
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import train_test_split

from fairstudy.api.computation import Computation
from fairstudy.config.study import Study
from fairstudy.core.resources import ROOT
from fairstudy.data.split import draw_folds, strata
from fairstudy.mitigation import FairCosts, GroupThresholds
from fairstudy.pipeline.encoder import Encoder
from fairstudy.pipeline.learner import learner_on

BOOSTING = {"class": "sklearn.ensemble.HistGradientBoostingClassifier", "parameters": {}}
STRENGTHS = 0.3, 0.6, 0.9, 1
STATED = 0.9, 0.01  # our strength and the gradient's bound, for the same small gap
GRADIENT_BOUNDS, OXONFAIR_GAPS = (0.01, 0.04), (0.01, 0.03, 0.06, 0.1)
OURS = {"gradient": "costs", "oxonfair": "costs", "optimizer": "thresholds"}  # each peer's rival


class Fold(NamedTuple):
    learner: object
    X: pd.DataFrame
    label: np.ndarray
    group: np.ndarray  # 1 for the group with the higher base rate
    held: np.ndarray


def built_in_folds(name, options):
    config = yaml.safe_load((ROOT / "config/mitigation.yaml").read_text())
    config = {key: config[key] for key in ("study", "seeds", "grid", "datasets")}
    run = Computation(Study.load(config | {"folds": options.folds}))
    prepared = run[run.prepared(run.batches(name)[0], with_amounts=True)]
    part, fold_of = prepared.part(0), next(iter(prepared.folds)).fold_of
    for fold in range(options.folds):
        table, held = prepared.table(prepared.codes(0, 0, fold)), fold_of == fold
        encoder = Encoder("numeric", False).fit(table.take(~held))
        encoder, learner = learner_on(encoder, BOOSTING, [], fold)
        label = part.label.astype(int)
        yield Fold(learner, encoder.transform(table), label, favoured(label, part.cell), held)


def acs_folds(options):
    table = pd.read_parquet(options.acs).sample(options.rows, random_state=0, ignore_index=True)
    label = table.pop("PINCP").to_numpy(int)
    group = favoured(label, table.pop("SEX").to_numpy())
    # Occupations stay numbers: there are too many for one column, and their codes go by sector.
    X = table.astype(dict.fromkeys(["RAC1P", "POBP", "RELP", "COW", "MAR"], "category"))
    fold_of = draw_folds(strata(label, group), np.arange(len(X)), options.folds, 0)
    for fold in range(options.folds):
        learner = HistGradientBoostingClassifier(random_state=fold)
        yield Fold(learner, X, label, group, fold_of == fold)


def favoured(label, attribute):
    return (attribute == pd.Series(label).groupby(attribute).mean().idxmax()).astype(int)


def decisions(fold):
    """Each method and setting, with its decisions on the held-out rows."""
    learner, held = fold.learner, fold.held
    X, y, s, new = fold.X[~held], fold.label[~held], fold.group[~held], fold.X[held]
    yield "costs", 0, clone(learner).fit(X, y).predict(new)
    for strength in STRENGTHS:
        ours = FairCosts(learner, strength=strength, random_state=learner.random_state)
        yield "costs", strength, ours.fit(X, y, sensitive_features=s).predict(new)
    for bound in GRADIENT_BOUNDS:
        peer = ExponentiatedGradient(learner, DemographicParity(difference_bound=bound))
        yield "gradient", bound, peer.fit(X, y, sensitive_features=s).predict(new, random_state=0)

    first, second = train_test_split(np.arange(len(y)), test_size=0.3, random_state=0)
    of_label, of_group = (clone(learner).fit(X.iloc[first], it[first]) for it in (y, s))
    validation = DataDict(y[second], X.iloc[second], s[second])
    peer = FairPredictor(of_label, validation, inferred_groups=of_group)
    for gap in OXONFAIR_GAPS:
        peer.fit(group_metrics.accuracy, group_metrics.demographic_parity, gap)
        yield "oxonfair", gap, np.asarray(peer.predict({"data": new}))

    known = {"sensitive_features": fold.group[held]}
    rule = GroupThresholds(learner).fit(X, y, sensitive_features=s)
    for strength in 0, *STRENGTHS:
        yield "thresholds", strength, rule.at(strength=strength).predict(new, **known)
    peer = ThresholdOptimizer(estimator=learner, predict_method="predict_proba")
    yield "optimizer", 0, peer.fit(X, y, sensitive_features=s).predict(new, random_state=0, **known)


def measured(fold):
    logging.getLogger("oxonfair").setLevel(logging.ERROR)
    label, group, rows = fold.label[fold.held], fold.group[fold.held], []
    start = time.process_time()
    for method, setting, decided in decisions(fold):
        others, reference = (decided[group == it].mean() for it in (0, 1))
        seconds, start = time.process_time() - start, time.process_time()
        accuracy = (decided == label).mean()
        rows.append((method, setting, reference - others, others / reference, accuracy, seconds))
    return pd.DataFrame(rows, columns=["method", "setting", "spd", "di", "accuracy", "seconds"])


def report(found):
    """Each peer's point against our frontier, interpolated in each fold to the peer's mean gap."""
    means = found.groupby(["method", "setting"]).mean()
    accuracy = found.reset_index().pivot(index="fold", columns=["method", "setting"])["accuracy"]
    for peer, ours in OURS.items():
        gaps = means.loc[ours, "spd"].sort_values()
        for setting, gap in means.loc[peer, "spd"].items():
            gap = np.clip(abs(gap), gaps.min(), gaps.max())
            same = [np.interp(gap, gaps, row) for row in accuracy[ours][gaps.index].to_numpy()]
            lead = same - accuracy[peer, setting]
            means.loc[(peer, setting), ["our_spd", "our_lead", "its_error"]] = (
                gap,
                lead.mean(),
                lead.sem(),
            )
    print(means.round(4).to_string(na_rep=""))
    behind = means.index[means["our_lead"] < -2 * means["its_error"]].tolist()
    print("Ahead of us by over two standard errors:", behind or "none")
    seconds = means["seconds"]
    ratio = seconds["gradient", STATED[1]] / seconds["costs", STATED[0]]
    print(f"One fit of the gradient takes {ratio:.1f} times as long as one of ours.\n", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("acs", nargs="?", help="ACSIncome, with the label PINCP")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--rows", type=int, default=25_000, help="of ACSIncome")
    parser.add_argument("--datasets", nargs="*", default=["adult", "compas"])
    options = parser.parse_args()
    datasets = {name: list(built_in_folds(name, options)) for name in options.datasets}
    if options.acs:
        datasets["acs"] = list(acs_folds(options))
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        running = {name: pool.map(measured, folds) for name, folds in datasets.items()}
        for name, results in running.items():
            found = pd.concat(dict(enumerate(results)), names=["fold"]).droplevel(1)
            print(name)
            report(found)
