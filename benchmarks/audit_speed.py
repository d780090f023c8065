"""The audit against its peers on 1,000,000 rows, and the whole command at three sizes.

    python benchmarks/audit_speed.py [PYTHON]

Aequitas needs older libraries than ours, so name the Python of an environment that has it.
"""

import subprocess
import sys
import tempfile
import time
import timeit

import numpy as np
import pandas as pd

PEAK = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10)"


def people(size):
    rng = np.random.default_rng(0)
    sex, race = rng.choice(["female", "male"], size), rng.choice(list("ABCDE"), size)
    truth = rng.integers(0, 2, size)
    decision = truth ^ (rng.random(size) < 0.2)
    return pd.DataFrame({"sex": sex, "race": race, "label_value": truth, "score": decision})


def best(call, repeat=7):
    return min(timeit.repeat(call, number=1, repeat=repeat))


def aequitas():
    from aequitas.bias import Bias
    from aequitas.group import Group

    frame = people(1_000_000)
    frame["both"] = frame["sex"] + frame["race"]
    references = {"sex": "male", "race": "A", "both": "maleA"}

    def point_values():
        Bias().get_disparity_predefined_groups(Group().get_crosstabs(frame)[0], frame, references)

    print(best(lambda: Group().get_crosstabs(frame)), best(point_values))


def in_python():
    import fairlearn.metrics as fairlearn

    from fairstudy import audit

    frame = people(1_000_000)
    options = {"decision": "score", "label": "label_value", "favourable": 1}
    ours = best(lambda: audit(frame, sensitive=["sex", "race"], **options))
    print(f"fairstudy, every count metric with intervals and tests: {ours:.3f} s")
    rates = {"rate": fairlearn.selection_rate, "tpr": fairlearn.true_positive_rate}
    given = {
        "y_true": frame["label_value"],
        "y_pred": frame["score"],
        "sensitive_features": frame[["sex", "race"]],
    }
    peers = {"Fairlearn, two rates": best(lambda: fairlearn.MetricFrame(metrics=rates, **given), 1)}
    for python in sys.argv[1:]:
        printed = subprocess.check_output([python, __file__, "--aequitas"], text=True).split()
        peers["Aequitas, group rates"], peers["Aequitas, with disparities"] = map(
            float, printed[-2:]
        )
    for name, seconds in peers.items():
        print(f"{name}: {seconds:.3f} s, {seconds / ours:.1f}x ours")


def as_a_command():
    arguments = (
        "audit t.csv --decision score --label label_value --favourable 1 --sensitive sex race"
    )
    program = f"from fairstudy.cli import main; main({arguments.split()}); {PEAK}"
    for size in 1_000, 1_000_000, 10_000_000:
        with tempfile.TemporaryDirectory() as folder:
            write = [sys.executable, __file__, "--write", str(size)]  # apart, or its memory counts
            subprocess.run(write, cwd=folder, check=True)
            start = time.perf_counter()
            printed = subprocess.check_output(
                [sys.executable, "-c", program], cwd=folder, text=True
            )
            print(f"{size:,} rows: {time.perf_counter() - start:.1f} s, {printed.split()[-1]} MB")


if __name__ == "__main__":
    if "--aequitas" in sys.argv:
        aequitas()
    elif "--write" in sys.argv:
        people(int(sys.argv[-1])).to_csv("t.csv", index=False)
    else:
        as_a_command()
        in_python()
