"""Our frontier for demographic parity against Fairlearn's two methods, on Adult.

    python benchmarks/mitigation_frontier.py

All use the same five folds, the numeric encoding without sex, and
histogram boosting, on one core.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import yaml
from fairlearn.postprocessing import ThresholdOptimizer
from fairlearn.reductions import DemographicParity, ExponentiatedGradient
from sklearn.ensemble import HistGradientBoostingClassifier

from fairstudy.api.computation import Computation
from fairstudy.config.study import Study
from fairstudy.core.resources import ROOT
from fairstudy.mitigation import GroupThresholds
from fairstudy.pipeline.encoder import Encoder

CONFIG = yaml.safe_load((ROOT / "config/mitigation.yaml").read_text()) | {"folds": 5}
RUN = Computation(Study.load(CONFIG))
ADULT = RUN[RUN.prepared(RUN.batches("adult")[0], with_amounts=True)]
STRENGTHS, BOUNDS = np.linspace(0.05, 1, 20), (0.01, 0.06)


def one_fold(fold):
    part, held = ADULT.part(0), next(iter(ADULT.folds)).fold_of == fold
    table = ADULT.table(ADULT.codes(0, 0, fold))
    matrix = Encoder("numeric", False).fit(table.take(~held)).transform(table)
    X, y, known = (
        matrix[~held],
        part.label[~held] * 1,
        {"sensitive_features": part.cell[~held]},
    )
    new, sex = matrix[held], part.cell[held]
    learner, rows = HistGradientBoostingClassifier(random_state=fold), []

    def note(method, setting, decided, start):
        gap = decided[sex == 1].mean() - decided[sex == 0].mean()
        accuracy = (decided == part.label[held]).mean()
        rows.append((method, setting, fold, gap, accuracy, time.process_time() - start))

    start = time.process_time()
    fitted = GroupThresholds(learner, random_state=fold).fit(X, y, **known)
    for strength in STRENGTHS:
        note(
            "ours",
            strength,
            fitted.at(strength=strength).predict(new, sensitive_features=sex),
            start,
        )
    start = time.process_time()
    peer = ThresholdOptimizer(estimator=learner, predict_method="predict_proba").fit(X, y, **known)
    note("ThresholdOptimizer", 0, peer.predict(new, sensitive_features=sex, random_state=0), start)
    for bound in BOUNDS:
        start = time.process_time()
        peer = ExponentiatedGradient(learner, DemographicParity(difference_bound=bound))
        note(
            "ExponentiatedGradient",
            bound,
            peer.fit(X, y, **known).predict(new, random_state=0),
            start,
        )
    return pd.DataFrame(rows, columns=["method", "setting", "fold", "spd", "accuracy", "seconds"])


if __name__ == "__main__":
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        found = pd.concat(pool.map(one_fold, range(CONFIG["folds"])))
    means = found.groupby(["method", "setting"]).mean().drop(columns="fold")
    ours = found[found["method"] == "ours"].pivot(
        index="fold", columns="setting", values="accuracy"
    )
    gaps, peers = means.loc["ours", "spd"], means.drop(index="ours")
    for key, row in peers.iterrows():
        # Ours at the same mean gap, in each fold, less theirs.
        same = ours.apply(
            lambda it, gap=row["spd"]: np.interp(abs(gap), gaps[::-1], it[::-1]), axis=1
        )
        lead = (
            same - found.set_index(["method", "setting", "fold"]).sort_index().loc[key, "accuracy"]
        )
        peers.loc[key, ["ours", "lead", "error"]] = same.mean(), lead.mean(), lead.sem()
    print(means.loc["ours"].round(4), peers.round(4).to_string(), sep="\n\n")
    cost = means.loc["ours", "seconds"].max() / peers.loc["ExponentiatedGradient", "seconds"]
    print("\nOur 20 points as a share of one ExponentiatedGradient fit:", cost.round(2).tolist())
