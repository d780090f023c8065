"""CPU seconds for one fit of every built-in mitigation, as the table grows.

    python benchmarks/method_speed.py ACS.parquet [--rows N ...] [--methods NAME ...]

ACS.parquet is ACSIncome, with the label PINCP. Occupation and place of birth are pooled into
ranges of codes, so that the one-hot matrix has about as many columns as Adult's. Each method runs
at its highest built-in strength, on the first of LR, RF, DT and NB that it takes. A fit that would
take over `--limit` seconds, going by the last size, is not run, and its estimate is marked with ~.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import time

import numpy as np
import pandas as pd
from matrices import built_in, learner_for
from sklearn.preprocessing import scale

from fairstudy import FairstudyError
from fairstudy.config.builtin import BUILTIN

CODES, AMOUNTS = ["COW", "MAR", "OCCP", "POBP", "RELP", "RAC1P"], ["SCHL", "WKHP", "AGEP"]
WARM_UP = 500  # rows, so that no timed fit pays for imports or compilation


def acs(path):
    """The rows in random order, their labels and groups, and what the columns are."""
    people = pd.read_parquet(path).sample(frac=1, random_state=0)
    people = people.assign(OCCP=people["OCCP"] // 250, POBP=people["POBP"] // 50)
    flags = pd.get_dummies(people[CODES], columns=CODES, prefix_sep="=")
    X = np.hstack([flags, scale(people[AMOUNTS])], dtype=np.float32)
    features = [*flags.columns.str.split("=").str[0], *AMOUNTS]
    layout = {"categorical": np.arange(flags.shape[1]), "features": features}
    return X, people["PINCP"].to_numpy(), people["SEX"].to_numpy(), layout


def seconds_to_fit(name, rows, X, label, group, layout):
    learner = built_in("learners", learner_for(name), ordered=True, max_depth=10, random_state=0)
    strength = max(BUILTIN["mitigations"][name].get("strengths", [1]))
    method = built_in("mitigations", name, estimator=learner, strength=strength, **layout)
    start = time.process_time()
    method.fit(X[:rows], label[:rows], sensitive_features=group[:rows])
    return time.process_time() - start


def timings(name, sizes, limit, data):
    """The time for each size, as text."""
    seconds, last = 0, 1
    for rows in sizes:
        expected = seconds * rows / last
        if expected > limit:
            yield f"~{expected:.0f}"
            continue
        try:
            seconds, last = seconds_to_fit(name, rows, *data), rows
            yield f"{seconds:.2f}"
        except FairstudyError:
            yield "refused"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("acs")
    parser.add_argument("--rows", type=int, nargs="+", default=[3_000, 30_000, 300_000])
    parser.add_argument("--methods", nargs="+", default=list(BUILTIN["mitigations"]))
    parser.add_argument("--limit", type=float, default=60)
    options = parser.parse_args()
    data = acs(options.acs)
    print(f"{data[0].shape[1]} columns".ljust(34), *(f"{it:>9,}" for it in options.rows))
    for name in options.methods:
        list(timings(name, [WARM_UP], options.limit, data))
        found = timings(name, options.rows, options.limit, data)
        print(f"{name:28}{learner_for(name):6}", *(f"{it:>9}" for it in found), flush=True)
