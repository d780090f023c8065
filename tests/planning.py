"""What a run would do. As a program, it reads the config from standard input and prints JSON."""

import json
import sys
from collections import Counter
from pathlib import Path

from fairstudy.workflow.load import open_plan


def due(config):
    """The tasks and presenting jobs that are due, by name, and the levels of those that train."""
    plan = open_plan(config, [], is_job=False, is_dry=True)
    tasks = list(plan.schedule.costs)
    names = Counter(task.function.rpartition(".")[2] for task in tasks)
    for job in plan.export, plan.page, *plan.figures:
        if not Path(job.receipt).exists():
            names[Path(job.receipt).name.partition("-")[0]] += 1
    trained = [task.about for task in tasks if task.rule == "train"]
    keys = ("dataset", "seeds", "sampler", "learner") if trained else ()
    return names, [sorted({str(it[key]) for it in trained}) for key in keys]


if __name__ == "__main__":
    print(json.dumps(due(json.load(sys.stdin))))
