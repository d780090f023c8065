"""The memory and time that a job asks for. They grow with its data, and double at each retry."""

from collections.abc import Callable
from typing import Any

from fairstudy.config.grid import Pipeline
from fairstudy.config.levels import NO_MITIGATION
from fairstudy.study.inspection import Size
from fairstudy.study.recipe import ON_CODES, Recipe
from fairstudy.workflow.plan import MAIN, numbers
from fairstudy.workflow.training import Training, Wildcards

_BASE_MB, _BASE_MINUTES = 600, 10
# Per cell of a table: peak bytes, and seconds for one pass or fit. docs/speed.md has measurements.
_READING, _CODES, _MATRIX = (70, 3e-6), (25, 2e-7), (20, 3e-6)
_FITS = {"pre": 2, "sampler": 10, "in": 30}  # what one mitigated fit costs, in plain ones


class JobSizes:
    """Each method gives a rule's `resources`."""

    def __init__(self, training: Training) -> None:
        self.training, self.plan, self.study = training, training.plan, training.study

    def table(self) -> dict[str, Callable]:
        """For a job that holds a dataset's table."""
        return _resources(lambda job: self._cost(job, _READING, self._size(job).features, 1))

    def codes(self) -> dict[str, Callable]:
        """For one that goes through coded rows, or scores, fold by fold."""
        return _resources(
            lambda job: self._cost(job, _CODES, self._size(job).features, self._folds(job))
        )

    def fits(self, per_fold: int = 1) -> dict[str, Callable]:
        def cost(job: Wildcards) -> tuple[float, float]:
            wanted, fits = job.get("mitigation", NO_MITIGATION), per_fold * self._folds(job)
            own = [it for it in self.training.pipelines(job) if it.mitigation == wanted]
            each = [self._fit(job, it, fits * self._strengths(it)) for it in own]
            return max(memory for memory, _ in each), sum(seconds for _, seconds in each)

        return _resources(cost)

    def refit(self) -> dict[str, Callable]:
        """Enough for whichever pipeline is chosen."""

        def cost(job: Wildcards) -> tuple[float, float]:
            each = [self._fit(job, it, 5, False) for it in self.study.pipelines_on(job.dataset)]
            return max(memory for memory, _ in each), max(seconds for _, seconds in each)

        return _resources(cost)

    def summary(self) -> dict[str, Callable]:
        """For one that reads every model's counts."""
        every = [it for name in self.study.grid.datasets for it in self.study.pipelines_on(name)]
        models = sum(map(self._strengths, every)) * self.study.seeds * self.study.folds
        return _resources(lambda _: (models * 8e3, models * 2e-3))

    def _fit(
        self, job: Wildcards, pipeline: Pipeline, fits: int, on_codes: bool = True
    ) -> tuple[float, float]:
        size, learner = self._size(job), self.study.learners[pipeline.learner].model_dump()
        method = self.training.methods.get(pipeline.mitigation)
        if method and method.stage == "post":
            method = None
        on_codes &= not method and Recipe(learner, {}).engine(pipeline.encoding) == ON_CODES
        if on_codes:
            trees = learner["parameters"].get("n_estimators", 10)
            return self._cost(job, _CODES, size.features, fits * trees)
        from fairstudy.estimators.learners import instance, takes_sparse  # slow to import

        estimator, fits = instance(learner), fits * _FITS[method.stage] if method else fits
        sparse = takes_sparse(method.set_params(estimator=estimator) if method else estimator)
        if sparse or pipeline.encoding == "integer":
            return self._cost(job, _READING, size.features, 5 * fits)
        return self._cost(job, _MATRIX, size.columns, fits)

    def _strengths(self, pipeline: Pipeline) -> int:
        method = self.study.mitigations.get(pipeline.mitigation)
        return len(method.strengths) if method else 1

    def _size(self, job: Wildcards) -> Size:
        return self.plan.inspection.sizes.get(job.dataset, Size())

    def _folds(self, job: Wildcards) -> int:
        splits, seeds = (len(numbers(job.get(key) or MAIN)) for key in ("splits", "seeds"))
        return splits * seeds * self.study.folds

    def _cost(
        self, job: Wildcards, per_cell: tuple[float, float], width: int, passes: int
    ) -> tuple[float, float]:
        cells = self._size(job).rows * (width + 5)  # every row also has a label, group and fold
        return cells * per_cell[0], cells * per_cell[1] * passes


def _resources(cost: Callable[[Any], tuple[float, float]]) -> dict[str, Callable]:
    """From a job's bytes and seconds."""

    def mem_mb(wildcards: Wildcards, attempt: int) -> int:
        return int(_BASE_MB + cost(wildcards)[0] / 1e6) * 2 ** (attempt - 1)

    def runtime(wildcards: Wildcards, attempt: int) -> int:
        return int(_BASE_MINUTES + cost(wildcards)[1] / 60) * 2 ** (attempt - 1)

    return {"mem_mb": mem_mb, "runtime": runtime}
