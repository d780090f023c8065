"""The tasks that fit models and count their decisions."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from fairstudy.config.grid import Pipeline
from fairstudy.config.levels import NO_MITIGATION
from fairstudy.core.tasks import Result, Task
from fairstudy.study.batches import MAIN, Batch
from fairstudy.study.inputs import Models
from fairstudy.study.kinds import RecordsOf
from fairstudy.study.recipe import ON_MATRIX, Recipe
from fairstudy.study.records import Counted, Prepared, Sample, Scored
from fairstudy.study.wiring.data import DataWiring, once, only_result, working_file


class ModelWiring(DataWiring):
    @cached_property
    def methods(self) -> dict[str, Any]:
        """Each mitigation in use, not fitted."""
        names = [it for it in self.study.levels.mitigations if it != NO_MITIGATION]
        if not names:
            return {}
        from fairstudy.estimators.learners import instance  # slow, and the thesis needs none

        return {name: instance(self.study.mitigations[name].model_dump()) for name in names}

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
        return Prepared._make([batch.dataset, *results, self.encoded(batch), amounts])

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
        }
        output = working_file(f"{batch.folder}/samples/{sampler}.arrow", RecordsOf(Sample))
        about = batch._asdict() | {"sampler": sampler}
        function = "fairstudy.study.resample.resample"
        task = Task("resample", function, arguments, {"result": output}, about, (), definition)
        return task["result"]

    @once
    def scores(self, batch: Batch, sampler: str, learner: str, mitigation: str) -> Result:
        """The validation rows' scores and decisions."""
        levels = {"sampler": sampler, "learner": learner}
        # The models without mitigation also serve the methods that decide from their scores.
        if mitigation != NO_MITIGATION:
            levels["mitigation"] = mitigation
        recipe = self._recipe(learner, self.pipelines(batch, **levels), mitigation)
        if self._decides_from_scores(mitigation):
            rule, function = "postprocess", "postprocess.postprocess"
            inputs = {
                "scores": self.scores(batch, sampler, learner, NO_MITIGATION),
                "calibration": self.calibration(batch, sampler, learner),
            }
        else:
            rule = "train" if mitigation == NO_MITIGATION else "mitigate"
            function, inputs = "train.train", {"samples": self.samples(batch, sampler)}
        return self._fitting(rule, function, batch, levels, recipe, inputs)

    @once
    def calibration(self, batch: Batch, sampler: str, learner: str) -> Result:
        """Scores for each fold's training rows, from models that did not train on them."""
        levels = {"sampler": sampler, "learner": learner}
        every = self.pipelines(batch, **levels)
        recipe = self._recipe(
            learner, [it for it in every if self._decides_from_scores(it.mitigation)]
        )
        inputs = {"sampler": self.study.samplers[sampler].model_dump()}
        return self._fitting("calibrate", "calibrate.calibrate", batch, levels, recipe, inputs)

    @once
    def counts(self, batch: Batch) -> Result:
        pipelines, models = self.pipelines(batch), []
        for levels in dict.fromkeys((it.sampler, it.learner, it.mitigation) for it in pipelines):
            method = self.methods.get(levels[-1])
            aim = (method.criterion, bool(method.needs_attribute)) if method else ("parity", False)
            models.append(Models._make([*levels, *aim, self.scores(batch, *levels)]))
        return only_result(
            "count",
            "study.count.count",
            working_file(f"{batch.folder}/counts.arrow", RecordsOf(Counted)),
            batch._asdict() | {"models": len(pipelines)},
            parts=self.split(batch.dataset, batch.splits)["parts"],
            cohort=self.cohort(batch.dataset, batch.splits),
            encodings=list(dict.fromkeys(it.encoding for it in pipelines)),
            samples={it.sampler: self.samples(batch, it.sampler) for it in pipelines},
            models=models,
        )

    def _decides_from_scores(self, mitigation: str) -> bool:
        return mitigation != NO_MITIGATION and self.methods[mitigation].stage == "post"

    def _recipe(
        self, learner: str, pipelines: Iterable[Pipeline], mitigation: str = NO_MITIGATION
    ) -> Recipe:
        variants: dict[str, list[str]] = {}
        for it in pipelines:
            if it.sensitive_attribute not in variants.setdefault(it.encoding, []):
                variants[it.encoding].append(it.sensitive_attribute)
        method = self.study.mitigations.get(mitigation)
        definition = method.model_dump() if method else None
        return Recipe(self.study.learners[learner].model_dump(), variants, definition)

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


_FOLDERS = {
    "train": "scores",
    "mitigate": "mitigated",
    "calibrate": "calibration",
    "postprocess": "decisions",
}
