"""The tasks that count a batch's decisions."""

from typing import Any

from fairstudy.core.tasks import Task
from fairstudy.metrics.bounds import read_bounds
from fairstudy.metrics.catalogue import METRICS
from fairstudy.study.batches import MAIN, Batch
from fairstudy.study.inputs import Counting, Models, Spread
from fairstudy.study.kinds import RecordsOf
from fairstudy.study.records import Counted
from fairstudy.study.wiring.data import once, working_file
from fairstudy.study.wiring.models import ModelWiring


class CountWiring(ModelWiring):
    @property
    def measures_scores(self) -> bool:
        """A replication has so many models that it measures scores only if asked to."""
        study = self.study
        bounded = read_bounds(study.choose.bounds) if study.choose else {}
        asked = [*study.metrics, study.performance, *bounded]
        return not study.replication or any(METRICS[it].of_scores for it in asked if it in METRICS)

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
            models.append(Models._make([*levels, *aim, self.scores(batch, *levels), True]))
        return Counting._make(
            [
                self.split(batch.dataset, batch.splits)["parts"],
                self.cohort(batch.dataset, batch.splits),
                list(dict.fromkeys(it.encoding for it in pipelines)),
                {it.sampler: self.samples(batch, it.sampler) for it in pipelines},
                models,
                batch.splits == MAIN and self.measures_scores,
            ]
        )
