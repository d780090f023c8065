"""What the rules' scripts do. Each reads the plan that its run began with."""

import pickle
from pathlib import Path
from typing import TYPE_CHECKING

from fairstudy.core.resources import state_folder, write_whole
from fairstudy.workflow.job import log

if TYPE_CHECKING:
    from fairstudy.workflow.plan import Plan


def plan_file(study: str) -> Path:
    return state_folder(study) / "plan.pickle"


def load_plan(study: str) -> "Plan":
    return pickle.loads(plan_file(study).read_bytes())


def compute(plan: "Plan", rule: str, name: str) -> list[Path]:
    """Compute a job's tasks, unless an earlier attempt has. Returns their files."""
    files: list[Path] = []
    for task in plan.job(rule, name).tasks:
        log.info("computing %s", ", ".join(it.path for it in task.outputs.values()))
        plan.store.compute(task)
        files += map(plan.store.path, task.results)
    return files


def write_receipt(path: str, files: list[Path]) -> None:
    write_whole(Path(path), "".join(f"{file}\n" for file in files))
