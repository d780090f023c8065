"""Roughly what each task costs. docs/speed.md has the measurements behind the constants."""

from collections.abc import Mapping
from typing import NamedTuple

from fairstudy.config.builtin import BUILTIN
from fairstudy.config.grid import Pipeline
from fairstudy.config.learners import candidates
from fairstudy.config.levels import NO_MITIGATION
from fairstudy.core.tasks import Task
from fairstudy.study.batches import MAIN
from fairstudy.study.inspection import Size
from fairstudy.study.recipe import ON_CODES, Recipe
from fairstudy.study.wiring.results import Wiring

# Peak bytes for each cell of a table: as it is read, as codes, and as a dense matrix.
_READING, _CODES, _MATRIX = 70, 25, 20
_FITS = {"pre": 2, "sampler": 10, "in": 10}  # what one mitigated fit costs, in plain ones
_KNOWN_LEARNERS = {it["class"] for it in BUILTIN["learners"].values()}
_QUARTER_FITS = 3  # what the four fits on quarters cost, in ordinary ones
_UNKNOWN_SECONDS = 10  # the least for a learner whose speed is not known


class Cost(NamedTuple):
    seconds: float
    peak_bytes: float


class Costs:
    def __init__(self, wiring: Wiring, sizes: Mapping[str, Size]) -> None:
        self.wiring, self.study, self.sizes = wiring, wiring.study, sizes

    def of(self, task: Task) -> Cost:
        if task.rule == "metrics":
            return self._statistics()
        about, size = task.about, self._size(task.about["dataset"])
        rows, cells = size.rows, _cells(size, size.features)
        splits, seeds = (len(about.get(key, MAIN).numbers) for key in ("splits", "seeds"))
        folds = splits * seeds * (_QUARTER_FITS if about.get("quartered") else self.study.folds)
        match task.rule:
            case "download":
                return Cost(0, 0)
            case "filter_and_split" if "sources" in task.arguments:
                return Cost(0.05 + cells * 3e-7 + splits * 0.003, cells * _READING)
            case "filter_and_split":
                return Cost(splits * seeds * (0.0003 + rows * 1e-7), cells * _CODES)
            case "encode":
                once = self.study.datasets[about["dataset"]].preparation.fit == "once"
                return Cost((splits if once else folds) * (0.01 + cells * 5e-8), cells * _READING)
            case "resample":
                return Cost(folds * (0.0001 + rows * 3e-8), cells * _CODES)
            case "count":
                each_model = (
                    3e-4 + rows * 3e-8 if self.study.measures_scores else 3e-5 + rows * 1e-9
                )
                return Cost(folds * about["models"] * each_model, cells * _CODES)
            case "describe":
                return Cost(0.2 + cells * 1e-6, cells * _READING)
            case "refit":  # enough for whichever pipeline is chosen
                each = [self._refit(size, it) for it in self.study.pipelines_on(about["dataset"])]
                return Cost(3 + max(it.seconds for it in each), max(it.peak_bytes for it in each))
        recipe: Recipe = task.arguments["recipe"]
        fits = folds * len(recipe.mitigation["strengths"]) if recipe.mitigation else folds
        if task.rule == "postprocess":
            return Cost(fits * (0.005 + rows * 5e-7), cells * _CODES)
        if task.rule == "calibrate":
            fits *= 3
        mitigation = about.get("mitigation", NO_MITIGATION)
        each = [
            self._fits(size, recipe, encoding, mitigation, fits * len(variants))
            for encoding, variants in recipe.variants.items()
        ]
        return Cost(sum(it.seconds for it in each), max(it.peak_bytes for it in each))

    def _statistics(self) -> Cost:
        """For a task that reads every model's counts."""
        study = self.study
        every = [it for name in study.grid.datasets for it in study.pipelines_on(name)]
        methods = [study.mitigations.get(it.mitigation) for it in every]
        models = sum(len(it.strengths) if it else 1 for it in methods) * study.seeds * study.folds
        return Cost(0.2 + models * 5e-5, models * 8e3)

    def _refit(self, size: Size, pipeline: Pipeline) -> Cost:
        learner = self.study.learners[pipeline.learner].model_dump()
        return self._on_matrix(size, Recipe(learner, {}), pipeline.encoding, pipeline.mitigation, 5)

    def _fits(self, size: Size, recipe: Recipe, encoding: str, mitigation: str, fits: int) -> Cost:
        if recipe.engine(encoding) != ON_CODES:
            return self._on_matrix(size, recipe, encoding, mitigation, fits)
        is_forest = recipe.learner["class"].endswith("Forest")
        trees = recipe.learner["parameters"].get("n_estimators", 10) if is_forest else 2
        cells = _cells(size, size.features)
        return Cost(fits * (1e-4 + cells * trees * 9e-10), cells * _CODES)

    def _on_matrix(
        self, size: Size, recipe: Recipe, encoding: str, mitigation: str, fits: int
    ) -> Cost:
        from fairstudy.estimators.learners import instance, takes_sparse  # slow to import
        from fairstudy.pipeline.learner import is_native

        estimator, method = instance(recipe.learner), self.wiring.methods.get(mitigation)
        around = [self.study.mitigations[mitigation].model_dump()] if method else []
        native = encoding == "numeric" and is_native(recipe.learner, estimator, around)
        tried = len(candidates(recipe.learner))
        # Three inner fits on two thirds of the rows, for each candidate. Strengths share them.
        strengths = len(recipe.mitigation["strengths"]) if recipe.mitigation else 1
        tuning = 2 * tried * fits // strengths if tried > 1 else 0
        if method and method.stage != "post":
            estimator, fits = method.set_params(estimator=estimator), fits * _FITS[method.stage]
        fits += tuning
        if native or takes_sparse(estimator) or encoding == "integer":
            cells, each, seconds = _cells(size, size.features), _READING, 5e-7
        else:
            cells, each, seconds = _cells(size, size.columns), _MATRIX, 2e-7
        least = 0 if recipe.learner["class"] in _KNOWN_LEARNERS else _UNKNOWN_SECONDS
        return Cost(max(fits * (0.02 + cells * seconds), least), cells * each)

    def _size(self, name: str) -> Size:
        if name in self.sizes:
            return self.sizes[name]
        rows = [it.rows or Size().rows for it in self.wiring.downloads(name).values()]
        return Size(sum(rows))


def _cells(size: Size, width: int) -> int:
    return size.rows * (width + 5)  # every row also has a label, a group and a fold
