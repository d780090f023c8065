"""What is stored is not what is a job: a job takes as many tasks as make it worth starting."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from fairstudy.core.tasks import Task
from fairstudy.workflow.costs import Cost

_LEAST_SECONDS, _MOST_SECONDS = 2, 8  # of work in a job of several tasks
_START_SECONDS = 0.5  # to start a job
# A job that needs these rules' results may compute them itself, if that is quicker than waiting.
_FEEDERS = "filter_and_split", "encode", "resample", "count"
_BASE_MB, _BASE_MINUTES, _TIME_MARGIN = 600, 10, 20
Thing = TypeVar("Thing")


@dataclass(eq=False)
class Job:
    rule: str
    name: str
    tasks: list[Task]
    cost: Cost
    after: list["Job"] = field(default_factory=list)

    # Each attempt asks for twice the memory and time of the one before.
    def mem_mb(self, attempt: int) -> int:
        return int(_BASE_MB + self.cost.peak_bytes / 1e6) * 2 ** (attempt - 1)

    def runtime(self, attempt: int) -> int:
        return int(_BASE_MINUTES + _TIME_MARGIN * self.cost.seconds / 60) * 2 ** (attempt - 1)


def packs(things: Sequence[Thing], seconds: Callable[[Thing], float]) -> list[list[Thing]]:
    """Neighbours together, in at least two packs if there is work enough for two cores."""
    room = min(max(sum(map(seconds, things)) / 2, _LEAST_SECONDS), _MOST_SECONDS)
    found: list[list[Thing]] = []
    filled = 0.0
    for thing in things:
        if not found or filled + seconds(thing) / 2 > room:
            found.append([])
            filled = 0
        found[-1].append(thing)
        filled += seconds(thing)
    return found


class Schedule:
    """The jobs that compute the `missing` tasks, which come each after what it needs."""

    def __init__(self, missing: Sequence[Task], cost_of: Callable[[Task], Cost]) -> None:
        self.costs = {task: cost_of(task) for task in missing}
        self.job_of: dict[Task, Job] = {}
        self.jobs: list[Job] = []
        rules = list(dict.fromkeys(task.rule for task in missing))
        cheap = [
            rule
            for rule in _FEEDERS
            if sum(self.costs[it].seconds for it in missing if it.rule == rule) < _START_SECONDS
        ]
        needed = {it for task in missing for it in task.needs}
        own = [task for task in missing if task.rule not in cheap or task not in needed]
        for rule in rules:
            for number, tasks in enumerate(self._packs([it for it in own if it.rule == rule]), 1):
                each = [self.costs[task] for task in tasks]
                cost = Cost(sum(it.seconds for it in each), max(it.peak_bytes for it in each))
                self.jobs.append(Job(rule, _name(tasks, number), tasks, cost))
                self.job_of |= dict.fromkeys(tasks, self.jobs[-1])
        for job in self.jobs:
            before = self.jobs_for(it for task in job.tasks for it in task.needs)
            job.after = [it for it in before if it is not job]
        for job in list(self.jobs):
            follows_training = job.rule == "metrics" and [it.rule for it in job.after] == ["train"]
            if follows_training and job.cost.seconds < _START_SECONDS:
                self._append(job, job.after[0])

    def jobs_for(self, tasks: Iterable[Task]) -> list[Job]:
        """The jobs that must end before these tasks' results can be had."""
        found = []
        for task in dict.fromkeys(tasks):
            if task in self.job_of:
                found.append(self.job_of[task])
            elif task in self.costs:
                found += self.jobs_for(task.needs)
        return list(dict.fromkeys(found))

    def _append(self, short: Job, before: Job) -> None:
        """Let the one job that a short one waits for do its tasks too."""
        before.tasks += short.tasks
        self.job_of |= dict.fromkeys(short.tasks, before)
        self.jobs.remove(short)
        for job in self.jobs:
            job.after = list(dict.fromkeys(before if it is short else it for it in job.after))

    def _packs(self, tasks: list[Task]) -> list[list[Task]]:
        return packs(tasks, lambda task: self.costs[task].seconds)


def _name(tasks: Sequence[Task], number: int) -> str:
    """The levels that all its tasks share, and a number."""
    shared: list[object] = []
    for key in "dataset", "sampler", "learner", "mitigation":
        levels = {task.about.get(key) for task in tasks}
        if len(levels) == 1 and None not in levels:
            shared += levels
    return "_".join([*map(str, shared), str(number)])
