"""The tasks that measure and analyse, and so the whole study."""

from collections.abc import Iterable, Sequence
from typing import Any

from fairstudy.config.levels import NO_MITIGATION, Definition
from fairstudy.config.trees import is_ours
from fairstudy.core.tasks import Output, Result, Task
from fairstudy.study.batches import MAIN, Span
from fairstudy.study.inputs import Measured, Questions, TrainingPart
from fairstudy.study.kinds import AuditFolders, Frame, PipelineFile
from fairstudy.study.wiring.counts import CountWiring
from fairstudy.study.wiring.data import once, only_result

_MEASURES = "pooled", "data-metrics", "focus"
_ANALYSES = "effects", "variation", "agreement", "standings", "extremes"


def frames(*names: str, folder: str = "analysis") -> dict[str, Output]:
    return {name: Output(f"{folder}/{name}.parquet", Frame()) for name in names}


class Wiring(CountWiring):
    def results(self) -> list[Task]:
        """The last tasks, from which tables, figures and the report are made."""
        tasks = [self.metrics(), self.analysis()]
        for name in self.study.grid.datasets:
            tasks += [self.description(name), self.explanation(name)]
            if self.study.mitigations_on(name):
                tasks.append(self.comparison_of_methods(name))
            if self.study.choose:
                tasks += [self.candidates(name).task, self.conclusion(name)]
        return tasks

    def measured(self, names: Iterable[str], splits: Span = MAIN) -> dict[str, Any]:
        found = {}
        for name in names:
            counts = [self.counting(batch)["counts"] for batch in self.batches(name, splits)]
            parts = self.split(name, splits)["parts"]
            found[name] = Measured._make([self.cohort(name, splits), parts, counts, [], []])
        return found

    def with_errors(self, names: Iterable[str]) -> dict[str, Any]:
        return {
            name: measured._replace(
                buckets=[self.counting(batch)["spread"] for batch in self.batches(name)],
                halves=[self.counting(batch)["spread"] for batch in self.quartered(name)],
            )
            for name, measured in self.measured(names).items()
        }

    @once
    def metrics(self) -> Task:
        outputs = {"metrics": Output("metrics.parquet", Frame())} | frames(*_MEASURES)
        return self.measuring(self.study.grid.datasets, MAIN, self.study.levels.encodings, outputs)

    def measuring(
        self,
        names: Sequence[str],
        splits: Span,
        encodings: Sequence[str],
        outputs: dict[str, Output],
    ) -> Task:
        folds = {it: [self.folds(batch) for batch in self.batches(it, splits)] for it in names}
        datasets = self.measured(names, splits)
        arguments = {"datasets": datasets, "encodings": encodings, "folds": folds}
        task = Task("metrics", "fairstudy.study.measure.measure", arguments, outputs)
        return self.with_own_metrics(task)

    @once
    def analysis(self) -> Task:
        """Effects, their uncertainty, and every configuration's standing."""
        study, outputs = self.study, frames(*_ANALYSES)
        if study.mitigates:
            outputs |= frames("frontier")
        if study.measures_scores:
            outputs |= frames("scores", "curves")
        questions = Questions(
            study.metrics,
            study.reported,
            study.grid.factors,
            study.intervals.primary,
            study.intervals.margin,
        )
        arguments = {"datasets": self.with_errors(study.grid.datasets), "questions": questions}
        task = Task("metrics", "fairstudy.study.analyse.analyse_all", arguments, outputs)
        return self.with_own_metrics(task)

    @once
    def description(self, name: str) -> Task:
        split = self.split(name, MAIN)
        arguments = {
            "name": name,
            "table": split["table"],
            "parts": split["parts"],
            "cohort": self.cohort(name, MAIN),
            "dataset": self.untitled(name),
            "encodings": self.study.binned,
        }
        outputs = frames("features", "associations", "rows", folder=f"analysis/{name}")
        function = "fairstudy.study.describe.describe"
        return Task("describe", function, arguments, outputs, {"dataset": name})

    @once
    def explanation(self, name: str) -> Task:
        learners = self.definitions(name)["learner"]
        arguments = {
            "table": self.split(name, MAIN)["table"],
            "prepared": self.prepared(self.batches(name)[0]),
            "cohort": self.cohort(name, MAIN),
            "encoding": self.study.binned[0],
            "learners": {key: it for key, it in learners.items() if is_ours(it["class"])},
        }
        outputs = frames("gains", "proxies", folder=f"analysis/{name}")
        function = "fairstudy.study.explain.explain"
        return Task("describe", function, arguments, outputs, {"dataset": name})

    @once
    def comparison_of_methods(self, name: str) -> Task:
        arguments = {
            "name": name,
            "measured": self.with_errors([name])[name],
            "models": self.decisions(self.batches(name)[0]).models,
            "score": self.study.performance,
            "margin": self.study.intervals.margin,
        }
        outputs = frames("leagues", "times", folder=f"analysis/{name}")
        return Task("metrics", "fairstudy.study.leagues.compare_methods", arguments, outputs)

    @once
    def candidates(self, name: str) -> Result:
        result = only_result(
            "metrics",
            "study.choose.choose_among",
            Output(f"analysis/{name}/candidates.parquet", Frame()),
            {},
            name=name,
            measured=self.with_errors([name])[name],
            choice=self.study.choose,
            dataset=self.untitled(name),
        )
        return self.with_own_metrics(result.task)[result.name]

    @once
    def conclusion(self, name: str) -> Task:
        """The only task that reads the test part's labels."""
        arguments = {
            "source": self.training_part(name),
            "candidates": self.candidates(name),
            "held_back": self.split(name, MAIN)["test"],
            "choice": self.study.choose,
            "min_group": self.study.min_group,
        }
        outputs = frames("test", "steps", "selections", folder=f"analysis/{name}") | {
            "audits": Output(f"audits/{name}", AuditFolders()),
            "pipeline": Output(f"private/{name}/pipeline.zip", PipelineFile()),
        }
        function, about = "fairstudy.study.holdout.conclude", {"dataset": name}
        task = Task("refit", function, arguments, outputs, about, (), self.definitions(name))
        return self.with_own_metrics(task)

    def training_part(self, name: str) -> TrainingPart:
        split = self.split(name, MAIN)
        results = split["table"], split["parts"], self.cohort(name, MAIN)
        return TrainingPart._make([name, self.untitled(name), *results, self.definitions(name)])

    def definitions(self, name: str) -> dict[str, dict[str, Definition]]:
        """All that the dataset's pipelines are made of."""
        study, pipelines = self.study, self.study.pipelines_on(name)
        mitigations = [it.mitigation for it in pipelines if it.mitigation != NO_MITIGATION]
        return {
            "sampler": {it.sampler: study.samplers[it.sampler].model_dump() for it in pipelines},
            "learner": {it.learner: study.learners[it.learner].model_dump() for it in pipelines},
            "mitigation": {it: study.mitigations[it].model_dump() for it in mitigations},
        }
