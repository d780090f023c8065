"""The tasks that count a batch's decisions."""

from dataclasses import replace
from typing import Any

from fairstudy.config.trees import is_ours
from fairstudy.core.tasks import Task
from fairstudy.study.batches import MAIN, Batch
from fairstudy.study.inputs import Counting, Models, Spread
from fairstudy.study.kinds import RecordsOf
from fairstudy.study.records import Counted
from fairstudy.study.wiring.data import once, working_file
from fairstudy.study.wiring.models import ModelWiring


class CountWiring(ModelWiring):
    def with_own_metrics(self, task: Task) -> Task:
        """The same task, in which the study's own metrics are known. Its key follows their code."""
        own = self.study.own_metrics
        if not own:
            return task
        paths = [it.function for it in own.values() if isinstance(it.function, str)]
        return replace(
            task,
            function="fairstudy.config.metrics.call_using",
            arguments={"metrics": own, "function": task.function, "arguments": task.arguments},
            loads=(*task.loads, task.function, *paths),
        )

    @once
    def counting(self, batch: Batch) -> Task:
        """Its results are the `counts` of each model, the `spread` that gives errors, or both."""
        arguments: dict[str, Any] = {"batch": self.decisions(batch)}
        counts = {"counts": working_file(f"{batch.folder}/counts.arrow", RecordsOf(Counted))}
        spread = {"spread": working_file(f"{batch.folder}/spread.arrow", RecordsOf(Spread))}
        if batch.quartered:
            function, outputs = "compare_halves", spread
            arguments["quarters"] = self.folds(batch)
        elif batch.splits == MAIN:
            function, outputs = "count_in_buckets", counts | spread
        else:
            function, outputs = "count", counts
        about = batch._asdict() | {"models": len(self.pipelines(batch))}
        return Task("count", f"fairstudy.study.count.{function}", arguments, outputs, about)

    def decisions(self, batch: Batch) -> Counting:
        pipelines, models = self.pipelines(batch), []
        for levels in dict.fromkeys((it.sampler, it.learner, it.mitigation) for it in pipelines):
            aim = self._aim(levels[-1])
            scores = self.scores(batch, *levels), self._gives_chances(levels[1])
            models.append(Models._make([*levels, *aim, *scores]))
        return Counting._make(
            [
                self.split(batch.dataset, batch.splits)["parts"],
                self.cohort(batch.dataset, batch.splits),
                list(dict.fromkeys(it.encoding for it in pipelines)),
                {it.sampler: self.samples(batch, it.sampler) for it in pipelines},
                models,
                batch.splits == MAIN and self.study.measures_scores,
            ]
        )

    @once
    def _gives_chances(self, learner: str) -> bool:
        """Whether its scores are probabilities. An SVM's are margins, on a scale of 0 to 1."""
        definition = self.study.learners[learner].model_dump()
        if is_ours(definition["class"]):
            return True
        from fairstudy.estimators.learners import instance  # slow, and the thesis needs none

        return hasattr(instance(definition), "predict_proba")
