"""A finished study's jobs, from their logs: what they cost, and what more cores would do.

python benchmarks/jobs.py results/STUDY
"""

import re
import sys
from pathlib import Path

import pandas as pd

# Each step waits for the one before it. Rules that are not listed run beside these.
_STEPS = [
    "download",
    "filter_and_split",
    "encode resample",
    "train mitigate calibrate",
    "postprocess",
    "count",
    "metrics",
    "refit",
    "figures export",
    "html_report",
]


def job_costs(results):
    rows = [
        (log.relative_to(results).parts[1].removesuffix(".log"), *map(float, found.groups()))
        for log in results.glob("logs/**/*.log")
        if (found := re.search(r"cpu_seconds=(\S+) peak_mb=(\d+)", log.read_text()))
    ]
    return pd.DataFrame(rows, columns=["rule", "seconds", "peak_mb"])


def on_many_cores(jobs, cores=(2, 100, 1000)):
    """Seconds if each step takes its longest job, or its share of the cores. No time in a queue.

    The rules beside the steps need cores too, so it is never less than all work shared evenly.
    """
    steps = [jobs.loc[jobs["rule"].isin(step.split()), "seconds"] for step in _STEPS]
    chain = {n: sum(max(it.max(), it.sum() / n) for it in steps if len(it)) for n in cores}
    return {n: round(max(chain[n], jobs["seconds"].sum() / n)) for n in cores}


if __name__ == "__main__":
    found = job_costs(Path(sys.argv[1]))
    print(
        found.groupby("rule").agg(
            jobs=("seconds", "size"), seconds=("seconds", "sum"), peak_mb=("peak_mb", "max")
        )
    )
    print(f"{found['seconds'].sum():.0f} CPU seconds. By cores:", on_many_cores(found))
