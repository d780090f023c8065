"""What a run has to do: the jobs that compute missing results, and those that present them.

Every job leaves a receipt, and receipts are all that Snakemake goes by. One that presents results
is named by a key of what it shows, so content decides what is current, and never a date.
"""

import uuid
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from fairstudy.core.fingerprint import fingerprint
from fairstudy.core.resources import ROOT, checksum, state_folder
from fairstudy.core.stores import FileStore, digest
from fairstudy.core.tasks import Task, in_order
from fairstudy.report.contents import Item, contents
from fairstudy.report.files import files_of
from fairstudy.study.batches import MAIN
from fairstudy.study.folder import all_results, frames_by_name
from fairstudy.study.inspection import Inspection
from fairstudy.study.recipe import ON_CODES
from fairstudy.study.wiring.results import Wiring
from fairstudy.thesis.wiring import whole_study
from fairstudy.workflow.costs import Costs
from fairstudy.workflow.packing import Job, Schedule, packs

_EXPORTING, _WRITING = "fairstudy.study.folder.export", "fairstudy.report.write.save_page"


class Presenting(NamedTuple):
    """A job that writes files for people."""

    receipt: str
    after: list[str]  # the receipts that it waits for
    items: list[Item]


class Plan:
    def __init__(self, wiring: Wiring, inspection: Inspection, owner: str = "") -> None:
        study = self.study = wiring.study
        self.notes, self.owner = inspection.notes, owner
        self.out = f"results/{study.study}"
        self.receipts = f"{self.out}/private/jobs"
        self.downloads = dict(ChainMap(*map(wiring.downloads, study.grid.datasets)))
        self.seeds = [it.seeds for it in wiring.batches(study.grid.datasets[0])]
        self.cohorts = {name: wiring.cohort(name, MAIN) for name in study.grid.datasets}

        self.tasks = whole_study(wiring)
        self.store = FileStore(Path(self.out, "private/store"), self.tasks, Path(self.out))
        missing = [task for task in in_order(self.tasks) if not self.store.has(task)]
        self.schedule = Schedule(missing, Costs(wiring, inspection.sizes).of)
        self.run = f"{self.receipts}/run-{uuid.uuid4().hex[:8]}"  # no earlier receipt may count
        self.latest = state_folder(study.study) / "latest-run.txt"

        self.items = contents(study)
        self.figures = [self._drawing(items) for items in self._figure_packs()]
        self.export = self._receipt("export", in_order(self.tasks), [], fingerprint(_EXPORTING))
        tables = [item for item in self.items if item.kind == "table"]
        templates = [checksum(file) for file in sorted((ROOT / "report").rglob("*.*"))]
        code = fingerprint(_WRITING, *(item.code for item in tables))
        shown = study, self.notes, code, templates, [it.receipt for it in self.figures]
        self.page = self._receipt("page", self.tasks, tables, shown)

    # For the rules

    def log(self, name: str) -> str:
        return f"{self.out}/logs/{name}.log"

    def receipt(self, rule: str, name: str = "{job}") -> str:
        return f"{self.run}/{rule}/{name}.txt"

    def job(self, rule: str, name: str) -> Job:
        return next(it for it in self.schedule.jobs if (it.rule, it.name) == (rule, name))

    def inputs(self, rule: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: self._receipts(self.job(rule, wildcards.job).after)

    def resources(self, rule: str) -> dict[str, Callable[..., int]]:
        return {
            "mem_mb": lambda wildcards, attempt: self.job(rule, wildcards.job).mem_mb(attempt),
            "runtime": lambda wildcards, attempt: self.job(rule, wildcards.job).runtime(attempt),
        }

    def waits_for(self, job: Presenting) -> list[str]:
        """Asked for one file by name, Snakemake would not miss the receipt. A newer input tells."""
        return job.after if Path(job.receipt).exists() else [*job.after, str(self.latest)]

    def targets(self) -> list[str]:
        """Any of these files that is deleted is made again."""
        files = [f"{self.out}/{it}" for it in ("report.html", "summary.txt", *files_of(self.items))]
        files += [it.receipt for it in (self.export, self.page, *self.figures)]
        files += [*self.exported(), *self._receipts(self.schedule.jobs)]
        # Where the trees must wait for their data, they are compiled meanwhile.
        trains = (it for job in self.schedule.jobs if job.after for it in job.tasks)
        if any(f"{ON_CODES}.scorer" in task.loads for task in trains):
            files.append(self.receipt("compile", "trees"))
        return files

    def exported(self) -> list[str]:
        """The tables of results that the rule `export` writes, which can be asked for by name."""
        paths = [it.output.path for it in all_results(self.tasks) if not it.output.is_linked]
        return [f"{self.out}/{path}" for path in paths if path.endswith(".parquet")]

    def marked(self, items: Iterable[Item]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each of the items' files, with how `snakemake --report` presents it."""
        for item in items:
            marks = {"caption": item.caption_file, "category": item.kind}
            for file in files_of([item]):
                labels = {"item": item.name, "format": Path(file).suffix[1:]}
                yield f"{self.out}/{file}", marks | {"labels": labels}

    def _receipts(self, jobs: Iterable[Job]) -> list[str]:
        return [self.receipt(job.rule, job.name) for job in jobs]

    def _figure_packs(self) -> list[list[Item]]:
        figures = [item for item in self.items if item.kind == "figure"]
        return packs(figures, lambda item: item.seconds)

    def _drawing(self, items: list[Item]) -> Presenting:
        frames = frames_by_name(self.tasks)
        tasks = [it.task for item in items for name in item.frames for it in frames.get(name, [])]
        code = fingerprint(_WRITING, *(item.code for item in items))
        shown = self.study, [item.stem for item in items], code
        return self._receipt("figures", tasks, items, shown)

    def _receipt(self, name: str, tasks: list[Task], items: list[Item], shown: Any) -> Presenting:
        key = digest([self.store.keys[task] for task in tasks], shown)
        after = self._receipts(self.schedule.jobs_for(tasks))
        return Presenting(f"{self.receipts}/{name}-{key}.txt", after, items)
