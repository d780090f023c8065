"""The tasks that fit models and count their decisions."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from fairstudy.config.grid import Pipeline
from fairstudy.config.levels import AT_HALF, LINK, NO_MITIGATION, OperatingPoint
from fairstudy.core.tasks import Result, Task
from fairstudy.pipeline.steps import without_last
from fairstudy.study.batches import MAIN, Batch, splits_folder
from fairstudy.study.kinds import Json, RecordsOf
from fairstudy.study.recipe import ON_MATRIX, Recipe
from fairstudy.study.records import Prepared, Sample, Scored
from fairstudy.study.wiring.data import DataWiring, once, only_result, working_file


class ModelWiring(DataWiring):
    @cached_property
    def methods(self) -> dict[str, Any]:
        """Each mitigation in use, not fitted. A chain's last method stands for the chain."""
        names = [it for it in self.study.levels.mitigations if it != NO_MITIGATION]
        if not names:
            return {}
        from fairstudy.estimators.learners import instance  # slow, and the thesis needs none

        names += [part for name in names for part in name.split(LINK)]
        return {
            it: instance(self.study.mitigations[it].model_dump()) for it in dict.fromkeys(names)
        }

    def pipelines(self, batch: Batch, **levels: str) -> list[Pipeline]:
        """Those of the batch that have these levels."""
        if batch.splits == MAIN:
            every = self.study.pipelines_on(batch.dataset)
        else:
            every = self.study.published_grid.pipelines()
        return [it for it in every if all(getattr(it, key) == levels[key] for key in levels)]

    def prepared(self, batch: Batch, with_amounts: bool = False) -> Any:
        amounts = self.amounts(batch.dataset, batch.splits) if with_amounts else None
        results: list[Any] = [self.split(batch.dataset, batch.splits)["parts"], self.folds(batch)]
        results += [self.encoded(batch), amounts]
        return Prepared._make([batch.dataset, *results, batch.quartered])

    @once
    def samples(self, batch: Batch, sampler: str) -> Result:
        """Every learner gets the same samples."""
        definition = self.study.samplers[sampler].model_dump()
        has_integer = any(it.encoding == "integer" for it in self.pipelines(batch, sampler=sampler))
        may_drop = self.study.datasets[batch.dataset].preparation.missing == "drop"
        arguments = {
            "name": batch.dataset,
            "parts": self.split(batch.dataset, batch.splits)["parts"],
            "folds": self.folds(batch),
            "sampler": definition,
            "drops_rows": has_integer and may_drop,
            "quartered": batch.quartered,
        }
        output = working_file(f"{batch.folder}/samples/{sampler}.arrow", RecordsOf(Sample))
        about = batch._asdict() | {"sampler": sampler}
        function = "fairstudy.study.resample.resample"
        task = Task("resample", function, arguments, {"result": output}, about, (), definition)
        return task["result"]

    @once
    def point(self, name: str) -> OperatingPoint:
        """Where the dataset's scores are cut. Today's rate is itself a result."""
        dataset = self.study.datasets[name]
        if not dataset.follows_baseline:
            return dataset.decision.point if dataset.decision else AT_HALF
        rate: Any = only_result(
            "filter_and_split",
            "study.operating.todays_rate",
            working_file(f"{splits_folder(name, MAIN)}/rate.json", Json()),
            {"dataset": name},
            baseline=dataset.baseline,
            parts=self.split(name, MAIN)["parts"],
        )
        return OperatingPoint(rate=rate)

    @once
    def scores(self, batch: Batch, sampler: str, learner: str, mitigation: str) -> Result:
        """The validation rows' scores and decisions."""
        model, point = self._model_of(mitigation), self.point(batch.dataset)
        is_rule = self._decides_from_scores(mitigation)
        inputs = {"scores": self.trained(batch, sampler, learner, model)}
        if not is_rule and point == AT_HALF:
            return inputs["scores"]
        if is_rule or point.rate is not None:
            inputs["calibration"] = self.calibration(batch, sampler, learner, model)
        levels = {"sampler": sampler, "learner": learner, "mitigation": mitigation}
        rule = self.study.mitigations[mitigation].model_dump() if is_rule else None
        variants = _variants(self.pipelines(batch, **levels))
        recipe = Recipe(self.study.learners[learner].model_dump(), variants, rule, point)
        function = "postprocess.postprocess"
        return self._fitting("postprocess", function, batch, levels, recipe, inputs)

    @once
    def trained(self, batch: Batch, sampler: str, learner: str, model: str) -> Result:
        """The validation rows' scores, for all the pipelines that share the `model`."""
        levels, pipelines = self._sharing(batch, sampler, learner, model)
        rule = "train" if model == NO_MITIGATION else "mitigate"
        recipe, inputs = self._recipe(batch, pipelines), {"samples": self.samples(batch, sampler)}
        scores_are_read = (
            not batch.quartered
            or self.study.measures_scores
            or self.point(batch.dataset) != AT_HALF
            or any(self._decides_from_scores(it.mitigation) for it in pipelines)
        )
        function = "train.train" if scores_are_read else "train.train_for_decisions"
        return self._fitting(rule, function, batch, levels, recipe, inputs)

    @once
    def calibration(
        self, batch: Batch, sampler: str, learner: str, model: str = NO_MITIGATION
    ) -> Result:
        """Scores for each fold's training rows, from models that did not train on them."""
        levels, pipelines = self._sharing(batch, sampler, learner, model)
        inputs: dict[str, Any] = {"sampler": self.study.samplers[sampler].model_dump()}
        if self.point(batch.dataset).rate is None:
            pipelines = [it for it in pipelines if self._decides_from_scores(it.mitigation)]
        else:
            inputs["samples"] = self.samples(batch, sampler)
        recipe = self._recipe(batch, pipelines)
        return self._fitting("calibrate", "calibrate.calibrate", batch, levels, recipe, inputs)

    def _decides_from_scores(self, mitigation: str) -> bool:
        return mitigation != NO_MITIGATION and self.methods[mitigation].stage == "post"

    def _aim(self, mitigation: str) -> tuple[str, bool]:
        """The gap that its last method aims at, and whether any needs the attribute to decide."""
        if mitigation == NO_MITIGATION:
            return "parity", False
        methods = [self.methods[name] for name in mitigation.split(LINK)]
        return methods[-1].criterion, any(it.needs_attribute for it in methods)

    def _model_of(self, mitigation: str) -> str:
        """What gives the scores. For `a+rule` that is `a+`: `a` at its greatest strength alone."""
        if not self._decides_from_scores(mitigation):
            return mitigation
        before, link, _ = mitigation.rpartition(LINK)
        return before + link or NO_MITIGATION

    def _sharing(
        self, batch: Batch, sampler: str, learner: str, model: str
    ) -> tuple[dict[str, str], list[Pipeline]]:
        """The levels that name a model, and the pipelines that decide from its scores."""
        levels = {"sampler": sampler, "learner": learner}
        every = self.pipelines(batch, **levels)
        if model != NO_MITIGATION:
            levels["mitigation"] = model
        return levels, [it for it in every if self._model_of(it.mitigation) == model]

    def _recipe(self, batch: Batch, pipelines: Sequence[Pipeline]) -> Recipe:
        """The model that these pipelines share."""
        first = pipelines[0]
        recipe = Recipe(self.study.learners[first.learner].model_dump(), _variants(pipelines))
        model = self._model_of(first.mitigation)
        if model == NO_MITIGATION:
            return recipe
        definition = self.study.mitigations[first.mitigation].model_dump()
        is_whole = model == first.mitigation
        recipe = recipe._replace(mitigation=definition if is_whole else without_last(definition))
        methods = [self.methods[name] for name in model.removesuffix(LINK).split(LINK)]
        if any(it.get_params(deep=False).keys() & OperatingPoint._fields for it in methods):
            return recipe._replace(point=self.point(batch.dataset))
        return recipe

    def _fitting(
        self,
        rule: str,
        function: str,
        batch: Batch,
        levels: dict[str, str],
        recipe: Recipe,
        inputs: dict[str, Any],
    ) -> Result:
        path = "/".join([batch.folder, _FOLDERS[rule], *levels.values()])
        output = working_file(f"{path}.arrow", RecordsOf(Scored))
        prepared = self.prepared(batch, with_amounts="numeric" in recipe.variants)
        engines = sorted({recipe.engine(encoding) for encoding in recipe.variants})
        definitions = [recipe.mitigation, inputs.get("sampler")]
        if ON_MATRIX in engines:  # on codes, our trees' classes are not used
            definitions.append(recipe.learner)
        task = Task(
            rule,
            f"fairstudy.study.{function}",
            {"recipe": recipe, "prepared": prepared, **inputs},
            {"result": output},
            about=batch._asdict() | levels,
            loads=tuple(f"{engine}.scorer" for engine in engines),
            definitions=definitions,
        )
        return task["result"]


def _variants(pipelines: Iterable[Pipeline]) -> dict[str, list[str]]:
    variants: dict[str, list[str]] = {}
    for it in pipelines:
        if it.sensitive_attribute not in variants.setdefault(it.encoding, []):
            variants[it.encoding].append(it.sensitive_attribute)
    return variants


_FOLDERS = {
    "train": "scores",
    "mitigate": "mitigated",
    "calibrate": "calibration",
    "postprocess": "decisions",
}
