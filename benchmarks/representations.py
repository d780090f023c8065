"""Our fair representations against AIF360's and Fairlearn's, on Adult.

    python benchmarks/representations.py [ROWS]

Both peers estimate the gradient by differences, one evaluation per parameter. So that they get near
their optimum in the time, all three have five prototypes, 1,500 training rows and the 12 columns
most correlated with the label. Accuracy and SPD are on 16,000 held-out rows. Each peer is tried at
three weights of fairness, and decides both by itself and, like ours, through a logistic regression.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import time

import numpy as np
import pandas as pd
from aif360.algorithms.preprocessing import LFR
from aif360.datasets import BinaryLabelDataset
from fairlearn.preprocessing import PrototypeRepresentationLearner
from matrices import Rows, folds_of
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression

from fairstudy.mitigation import FairRepresentations

PROTOTYPES, COLUMNS = 5, 12


def adult(size):
    training, held_out, _ = list(folds_of("adult"))[-1]
    rows = np.random.default_rng(0).choice(len(training.X), size, replace=False)
    varies = training.X[rows].std(axis=0) > 0
    best = SelectKBest(k=COLUMNS).fit(training.X[rows][:, varies], training.label[rows])
    return [
        Rows(best.transform(X[:, varies]).astype(float), label, group)
        for X, label, group in ([it[rows] for it in training], held_out)
    ]


def ours(strength, training, held_out):
    model = FairRepresentations(LogisticRegression(), strength=strength, prototypes=PROTOTYPES)
    start = time.process_time()
    model.fit(training.X, training.label, sensitive_features=training.group)
    return time.process_time() - start, {"regression": model.predict(held_out.X)}


def aif360(weight, training, held_out):
    def dataset(rows):
        frame = pd.DataFrame(rows.X).rename(columns=str).assign(s=rows.group, y=rows.label)
        made = BinaryLabelDataset(df=frame, label_names=["y"], protected_attribute_names=["s"])
        made.features = rows.X  # without the attribute
        return made

    model = LFR([{"s": 0}], [{"s": 1}], k=PROTOTYPES, Ax=0.01, Az=weight, seed=0)
    old, new, start = dataset(training), dataset(held_out), time.process_time()
    model.fit(old)
    seconds, old, new = time.process_time() - start, model.transform(old), model.transform(new)
    regression = LogisticRegression().fit(old.features, training.label).predict(new.features)
    return seconds, {"itself": new.labels[:, 0], "regression": regression}


def fairlearn(weight, training, held_out):
    model = PrototypeRepresentationLearner(
        PROTOTYPES, reconstruct_weight=0.01 / COLUMNS, fairness_weight=weight, random_state=0
    )
    start = time.process_time()
    model.fit(training.X, training.label, sensitive_features=training.group)
    seconds, old, new = time.process_time() - start, *map(model.transform, (training.X, held_out.X))
    regression = LogisticRegression().fit(old, training.label).predict(new)
    return seconds, {"itself": model.predict(held_out.X), "regression": regression}


def measured(method, weights, training, held_out):
    rows = []
    for weight in weights:
        seconds, decisions = method(weight, training, held_out)
        for decider, decided in decisions.items():
            spd = decided[held_out.group == 1].mean() - decided[held_out.group == 0].mean()
            accuracy = (decided == held_out.label).mean()
            rows.append((method.__name__, weight, decider, seconds, spd, accuracy))
    return pd.DataFrame(rows, columns=["method", "weight", "decides", "seconds", "spd", "accuracy"])


if __name__ == "__main__":
    data = adult(int(sys.argv[1]) if sys.argv[1:] else 1500)
    own = measured(ours, np.linspace(0.01, 0.4, 40), *data).sort_values("spd")
    # The peers average the gaps over the prototypes, so their weight is 10 times our strength.
    peers = pd.concat(measured(it, (0.75, 1.5, 4), *data) for it in (aif360, fairlearn))
    # Our frontier starts at the constant classifier, and leaves out the fits that overshoot.
    reached = own[own["spd"] >= 0]
    gaps, accuracies = (
        np.r_[0, reached["spd"]],
        np.r_[1 - data[1].label.mean(), reached["accuracy"]],
    )
    peers["ours"] = np.interp(abs(peers["spd"]), gaps, accuracies)
    peers["lead"] = peers["ours"] - peers["accuracy"]
    peers["times_faster"] = peers["seconds"] / own["seconds"].mean()
    for table in own, peers:
        print(table.round(4).to_string(index=False), end="\n\n")
    print("At the same SPD, the least of our leads in accuracy, and of our speed-ups:")
    print(peers.groupby("method")[["lead", "times_faster"]].min().round(4).to_string())
