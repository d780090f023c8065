"""The memory and time that a job asks for. They grow with its data, and double at each retry."""

from collections.abc import Callable
from typing import Any

from fairstudy.workflow.plan import MAIN, numbers
from fairstudy.workflow.survey import Size
from fairstudy.workflow.training import Training, Wildcards

_BASE_MB, _BASE_MINUTES = 600, 10
# Per cell of a table: peak bytes, and seconds for one pass or fit. docs/speed.md has measurements.
_READING, _CODES, _MATRIX = (70, 3e-6), (25, 2e-7), (40, 1e-5)
_FITS = {"pre": 2, "sampler": 10, "in": 30}  # what one mitigated fit costs, in plain ones


class Needs:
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
            recipe, size = self.training.recipe(job), self._size(job)
            fits = per_fold * self._folds(job) * sum(map(len, recipe.variants.values()))
            if recipe.mitigation:
                stage = self.training.methods[job.mitigation].stage
                fits *= len(recipe.mitigation["strengths"]) * _FITS.get(stage, 1)
            if all(recipe.engine(it).endswith("trees.scorer") for it in recipe.variants):
                trees = recipe.learner["parameters"].get("n_estimators", 10)
                return self._cost(job, _CODES, size.features, fits * trees)
            return self._cost(job, _MATRIX, size.columns, fits)

        return _resources(cost)

    def refit(self) -> dict[str, Callable]:
        return _resources(
            lambda job: self._cost(job, _MATRIX, self._size(job).columns, _FITS["in"])
        )

    def summary(self) -> dict[str, Callable]:
        """For one that reads every model's counts."""
        strengths = {name: len(it.strengths) for name, it in self.study.mitigations.items()}
        pipelines = [
            it for name in self.study.grid.datasets for it in self.study.pipelines_on(name)
        ]
        configurations = sum(strengths.get(it.mitigation, 1) for it in pipelines)
        models = configurations * self.study.seeds * self.study.folds
        return _resources(lambda _: (models * 8e3, models * 2e-3))

    def _size(self, job: Wildcards) -> Size:
        return self.plan.survey.sizes.get(job.dataset, Size())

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
