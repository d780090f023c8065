"""From a validated config to the workflow's paths and each rule's slice of the config."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fairstudy.config.download import DOWNLOAD
from fairstudy.config.study import Study
from fairstudy.core.resources import ROOT, state_folder
from fairstudy.report.contents import Item, contents
from fairstudy.study.inspection import Inspection

MAIN = "0-0"  # splits and seeds are named by their first and last number


def numbers(span: str) -> list[int]:
    first, last = map(int, span.split("-"))
    return list(range(first, last + 1))


def owner_file(study: str) -> Path:
    return Path(f"results/{study}/private/owner.txt")


class Plan:
    def __init__(self, study: Study, inspection: Inspection | None = None, owner: str = "") -> None:
        self.study, self.inspection, self.owner = study, inspection or Inspection(), owner
        self.memory = str(state_folder(study.study) / "remembered")
        self.out = f"results/{study.study}"
        self.private = f"{self.out}/private"
        self.analysis = f"{self.out}/analysis"
        self.part = f"{self.private}/{{dataset}}/splits-{{splits}}"
        self.batch = f"{self.part}/seeds-{{seeds}}"
        self.compiled = f"{self.private}/compiled"
        self.pipeline = f"{self.private}/{{dataset}}/pipeline.zip"
        self.audits = f"{self.out}/audits/{{dataset}}"
        self.audited = f"{self.private}/{{dataset}}/audited.txt"
        self.items = contents(study)
        # Replication stays on its own grid, whatever is added to the study's.
        replication = study.replication
        self.pinned = replication.grid.shared_with(study.grid) if replication else study.grid
        runnable = replication and all(levels for _, levels in self.pinned)
        drawn = [name for name in self.pinned.datasets if study.datasets[name].split.drawn]
        self.resplit = drawn if runnable else []
        self.repeats = f"1-{replication.splits}" if replication else ""
        self.batches = {MAIN: self._batches(MAIN, study.seeds)}
        if replication:
            self.batches[self.repeats] = self._batches(self.repeats, replication.seeds)

    def log(self, name: str) -> str:
        return f"{self.out}/logs/{name}.log"

    def _batches(self, splits: str, seeds: int) -> list[str]:
        """Seeds in blocks. A block that is finished stays as it is when more are asked for."""
        counted = Path(self.private).glob(f"*/splits-{splits}/seeds-*/counts.arrow")
        finished = [numbers(file.parent.name.removeprefix("seeds-")) for file in counted]
        size, first, batches = self.study.seeds_per_job, 0, []
        while first < seeds:
            ends = [
                it[-1] for it in finished if it[0] == first and it[-1] < seeds and len(it) <= size
            ]
            last = max(ends, default=min(first + size, seeds) - 1)
            batches.append(f"{first}-{last}")
            first = last + 1
        return batches

    def in_part(self, name: str, dataset: str = "{dataset}", splits: str = MAIN) -> str:
        return f"{self.part.format(dataset=dataset, splits=splits)}/{name}"

    def in_batches(self, name: str, dataset: str = "{dataset}", splits: str = MAIN) -> list[str]:
        return [self.in_part(f"seeds-{s}/{name}", dataset, splits) for s in self.batches[splits]]

    def counted(self, datasets: list[str], splits: str = MAIN) -> dict[str, list[str]]:
        """The files that metrics are computed from, each kind in the order of `datasets`."""
        return {
            "cohort": [self.in_part("cohort.json", name, splits) for name in datasets],
            "parts": [self.in_part("parts.arrow", name, splits) for name in datasets],
            "counts": [
                f for name in datasets for f in self.in_batches("counts.arrow", name, splits)
            ],
        }

    def downloads(self, *datasets: str) -> dict[str, dict[str, Any]]:
        files = [file for name in datasets for file in self.study.datasets[name].files]
        names = [file.removeprefix(DOWNLOAD) for file in files if file.startswith(DOWNLOAD)]
        return {name: self.study.downloads[name].model_dump() for name in names}

    def receipts(self, dataset: str) -> list[str]:
        return [f"{self.out}/downloads/{dataset}.json"] * bool(self.downloads(dataset))

    def checksums(self, dataset: str) -> list[str]:
        """What stands for a user's files in a rule's params.

        As inputs they would not do: Snakemake misses an older file put in a newer one's place,
        and reads braces in a name as wildcards.
        """
        files = self.study.datasets[dataset].files
        return [
            self.inspection.checksums[str(Path(it))] for it in files if not it.startswith(DOWNLOAD)
        ]

    def dataset(self, name: str) -> dict[str, Any]:
        return self.study.datasets[name].model_dump(exclude={"title"}, exclude_defaults=True)

    def modelled(self, name: str) -> dict[str, Any]:
        """The dataset without the settings that only say which groups are compared."""
        dataset = self.dataset(name)
        dataset.pop("intersect", None)
        for attribute in dataset["sensitive"].values():
            if "others" not in attribute:  # which merges all groups but the reference
                attribute.pop("reference", None)
        return dataset

    def unbinned(self, name: str) -> dict[str, Any]:
        """Also without those that no rule before `encode` depends on."""
        missing = self.study.datasets[name].preparation.missing
        return self.modelled(name) | {"preparation": {"missing": missing}}

    def frames(self) -> list[str]:
        """Everything that tables, figures and the report are made from."""
        names = ["features", "associations", "rows", "gains", "proxies"]
        names += ["candidates", "test"] * bool(self.study.choose)
        frames = [f"{dataset}/{name}" for dataset in self.study.grid.datasets for name in names]
        frames += ["data-metrics", "focus", "effects", "variation", "agreement", "standings"]
        frames += ["frontier"] * self.study.mitigates
        frames += ["replication", "verdicts"] * bool(self.study.replication)
        return [f"{self.out}/metrics.parquet", *(f"{self.analysis}/{f}.parquet" for f in frames)]

    def results(self) -> list[str]:
        """All that a user takes from a study. Any of it that is deleted is made again."""
        files = [f"{self.out}/report.html", f"{self.out}/summary.txt", *self.frames()]
        files += [file for item in self.items for file in self.files(item)]
        files += [f"{self.out}/split-metrics.parquet"] * bool(self.resplit)
        for name in self.study.grid.datasets if self.study.choose else []:
            files += [it.format(dataset=name) for it in (self.pipeline, self.audits, self.audited)]
        return files

    def files(self, item: Item) -> list[str]:
        endings = ("png", "pdf") if item.kind == "figure" else ("csv", "tex")
        return [f"{self.out}/{item.kind}s/{item.stem}.{ending}" for ending in endings]

    def marked(self, items: list[Item]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each of the items' files, with how `snakemake --report` presents it."""
        for item in items:
            marks = {"caption": item.caption_file, "category": item.kind}
            for file in self.files(item):
                yield file, marks | {"labels": {"item": item.name, "format": file[-3:]}}

    def reference(self, path: str) -> str:
        """A file beside the study, or else the one of that name that fairstudy ships."""
        return path if Path(path).exists() else str(ROOT / path)
