"""What each resampling and training job does: its slice of the pipelines, and its code."""

from functools import cached_property
from typing import Any

from fairstudy.config.grid import Pipeline
from fairstudy.config.levels import NO_MITIGATION
from fairstudy.config.trees import is_ours
from fairstudy.core.fingerprint import fingerprint
from fairstudy.study.recipe import ON_MATRIX, Recipe
from fairstudy.workflow.plan import MAIN, Plan

Wildcards = Any  # a job's dataset, splits and seeds, and any sampler, learner and mitigation


def shared_keys(sampler: str, learner: str, mitigation: str, method: Any) -> dict[str, Any]:
    """What all the models in one file of scores have in common."""
    return {
        "sampler": sampler,
        "learner": learner,
        "mitigation": mitigation,
        "criterion": method.criterion if method else "parity",
        "attribute_at_decision": bool(method and method.needs_attribute),
    }


class Training:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.study = plan, plan.study

    @cached_property
    def methods(self) -> dict[str, Any]:
        """Each mitigation in use, not fitted."""
        names = self.study.levels.mitigations[1:]
        if not names:
            return {}
        from fairstudy.estimators.learners import (
            instance,  # slow to import, and the thesis needs none
        )

        return {name: instance(self.study.mitigations[name].model_dump()) for name in names}

    def pipelines(self, job: Wildcards) -> list[Pipeline]:
        """Those that have the job's sampler, learner and mitigation, as far as it names them."""
        main = job["splits"] == MAIN
        every = self.study.pipelines_on(job["dataset"]) if main else self.plan.pinned.pipelines()
        named = {key: level for key in Pipeline._fields if (level := job.get(key))}
        return [it for it in every if all(getattr(it, key) == named[key] for key in named)]

    def encodings(self, job: Wildcards) -> list[str]:
        return list(dict.fromkeys(it.encoding for it in self.pipelines(job)))

    def sampled(self, job: Wildcards) -> list[str]:
        """Also those that share another's rows, so that a new learner on one redraws nothing."""
        drops = self.study.datasets[job["dataset"]].preparation.missing == "drop"
        spare = ["one-hot", "numeric"] + ["integer"] * (not drops)
        return list(dict.fromkeys([*self.study.grid.encodings, *spare, *self.encodings(job)]))

    def samplers(self, job: Wildcards) -> list[str]:
        return list(dict.fromkeys(it.sampler for it in self.pipelines(job)))

    def recipe(self, job: Wildcards, calibrating: bool = False) -> Recipe:
        variants: dict[str, list[str]] = {}
        for it in self.pipelines(job):
            wanted = self._stage(it) == "post" or not calibrating
            if wanted and it.sensitive_attribute not in variants.setdefault(it.encoding, []):
                variants[it.encoding].append(it.sensitive_attribute)
        method = self.study.mitigations.get(job.get("mitigation"))
        learner = self.study.learners[job.learner].model_dump()
        return Recipe(learner, variants, method.model_dump() if method else None)

    def code(self, script: str, job: Wildcards, calibrating: bool = False) -> str:
        recipe = self.recipe(job, calibrating)
        engines = {recipe.engine(encoding) for encoding in recipe.variants}
        loads: list[str | None] = [f"{engine}.scorer" for engine in sorted(engines)]
        loads += [recipe.learner["class"]] * (ON_MATRIX in engines)
        loads += [recipe.mitigation["class"]] if recipe.mitigation else []
        loads += [self.study.samplers[job.sampler].path] * calibrating
        settings = [it["parameters"] for it in (recipe.learner, recipe.mitigation) if it]
        if calibrating:
            settings.append(self.study.samplers[job.sampler].parameters)
        return fingerprint(script, *loads, parameters=settings, outputs=self.plan.out)

    def inputs(self, job: Wildcards) -> dict[str, str]:
        """The rows that a job reads."""
        part, batch = self.plan.part, self.plan.batch
        files = {"parts": f"{part}/parts.arrow", "encoded": f"{batch}/encoded.arrow"}
        if "numeric" in self.encodings(job):
            files["amounts"] = f"{part}/amounts.arrow"
        return {name: path.format(**job) for name, path in files.items()}

    def scored(self, job: Wildcards) -> dict[str, dict[str, Any]]:
        """A batch's files of scores, each with its `shared_keys`."""
        files = {}
        for it in self.pipelines(job):
            method, stage = self.methods.get(it.mitigation), self._stage(it)
            folder = {None: "scores", "post": "decisions"}.get(stage, "mitigated")
            name = "/".join([folder, it.sampler, it.learner, *[it.mitigation] * bool(method)])
            keys = shared_keys(it.sampler, it.learner, it.mitigation, method)
            files[f"{self.plan.batch.format(**job)}/{name}.arrow"] = keys
        return files

    def scores(self) -> list[str]:
        """Every file of scores on the main split."""
        return [
            file
            for dataset in self.study.grid.datasets
            for seeds in self.plan.batches[MAIN]
            for file in self.scored({"dataset": dataset, "splits": MAIN, "seeds": seeds})
        ]

    def kept(self) -> list[str]:
        """Beside the results: what `scored_rows` reads, and the marks of the first two rules."""
        tables = [self.plan.in_part("table.parquet", name) for name in self.study.grid.datasets]
        return [*self.scores(), *tables, self.plan.memory, self.plan.compiled]

    def trees(self) -> dict[str, dict[str, Any]]:
        learners = self.definitions()["learner"]
        return {name: it for name, it in learners.items() if is_ours(it["class"])}

    def definitions(self) -> dict[str, dict[str, Any]]:
        """All that a chosen pipeline can be made of."""
        levels = self.study.levels
        return {
            kind: {
                name: getattr(self.study, f"{kind}s")[name].model_dump()
                for name in getattr(levels, f"{kind}s")
                if (kind, name) != ("mitigation", NO_MITIGATION)
            }
            for kind in ("sampler", "learner", "mitigation")
        }

    def _stage(self, pipeline: Pipeline) -> str | None:
        return (
            self.methods[pipeline.mitigation].stage
            if pipeline.mitigation != NO_MITIGATION
            else None
        )
