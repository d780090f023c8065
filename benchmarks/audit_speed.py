"""The audit against its peers on 1,000,000 rows, the command at three sizes, and the additions.

    python benchmarks/audit_speed.py [PYTHON] [--additions [ROWS]]

Aequitas needs older libraries than ours, so name the Python of an environment that has it.
`--additions` runs only those: three models, five controls, and so on, with their peak memory.
"""

import resource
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


ADDITIONS = {
    "three decision columns": {"decision": ["d0", "d1", "d2"], "label": "y", "favourable": 1},
    "three scores": {"score": ["r0", "r1", "r2"], "threshold": 0.5, "label": "y", "favourable": 1},
    "five controls": {
        "decision": "d0",
        "favourable": 1,
        "control": ["x0", "x1", "x2", "job", "grade"],
    },
    "an amount": {"amount": "r0"},
    "an amount, five controls": {"amount": "r0", "control": ["x0", "x1", "x2", "job", "grade"]},
    "twelve months": {"decision": "d0", "favourable": 1, "over": "on=month"},
}


def with_more_columns(size):
    """Three models, three numbers, a job of 500 kinds, a grade of 10, and a date."""
    rng, table = np.random.default_rng(1), people(size).rename(columns={"label_value": "y"})
    for it in range(3):
        table[f"x{it}"] = rng.normal(size=size)
        table[f"r{it}"] = 1 / (
            1 + np.exp(0.5 - table["y"] - table[f"x{it}"] - rng.normal(size=size))
        )
        table[f"d{it}"] = (table[f"r{it}"] >= 0.5) * 1
    for name, kinds in ("job", 500), ("grade", 10):
        table[name] = pd.Series(rng.integers(kinds, size=size)).map(f"{name} {{}}".format)
    return table.assign(on=np.datetime64("2024-01-01") + rng.integers(0, 366, size))


def one_addition(name, size):
    """In a process of its own, whose peak memory includes the table."""
    from fairstudy import audit

    table, start = with_more_columns(size), time.process_time()
    audit(table, sensitive=["sex", "race"], higher_is="favourable", **ADDITIONS[name])
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{name}, {size:,} rows: {seconds:.1f} CPU seconds, {peak >> 10:,} MB")


def additions(size=1_000_000):
    for name in ADDITIONS:
        subprocess.run([sys.executable, __file__, "--one", name, str(size)], check=True)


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
    elif "--one" in sys.argv:
        one_addition(sys.argv[-2], int(sys.argv[-1]))
    elif "--additions" in sys.argv:
        additions(*map(int, sys.argv[sys.argv.index("--additions") + 1 :]))
    else:
        as_a_command()
        additions()
        in_python()
