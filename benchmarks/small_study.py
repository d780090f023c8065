"""Eighty trees and forests on 1,000 rows, through each interface and against an earlier checkout.

    python benchmarks/small_study.py ACS.parquet [EARLIER_CHECKOUT]

Each time is the median of five runs in fresh folders, with the trees already compiled.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pandas as pd
import yaml
from scale import STUDY, table

import fairstudy
from fairstudy.core.resources import ROOT

RUNS = 5


def by_command(rows, checkout):
    with tempfile.TemporaryDirectory() as folder:
        rows.to_parquet(Path(folder, "t.parquet"))
        Path(folder, "study.yaml").write_text(yaml.safe_dump(STUDY))
        command = [sys.executable, "-m", "fairstudy", "run"]
        environment = os.environ | {"PYTHONPATH": str(Path(checkout, "src").resolve())}
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - start


def in_python(rows):
    start = time.perf_counter()
    result = fairstudy.run(STUDY, data={"d": rows})
    assert len(result.metrics) == 80 and result.tables and result.summary
    return time.perf_counter() - start


if __name__ == "__main__":
    people = table(pd.read_parquet(sys.argv[1]), 1_000)
    ways = {"fairstudy run": lambda: by_command(people, ROOT)}
    ways["fairstudy.run, warm"] = lambda: in_python(people)
    for earlier in sys.argv[2:]:
        ways["earlier fairstudy run"] = lambda it=earlier: by_command(people, it)
    # The ways take turns, and the first round only warms up.
    times = [{name: way() for name, way in ways.items()} for _ in range(RUNS + 1)][1:]
    seconds = {name: median(it[name] for it in times) for name in ways}
    for name, own in seconds.items():
        print(f"{name}: {own:.2f} s, {max(seconds.values()) / own:.1f}x the slowest")
