"""From a validated config to the workflow's paths and each rule's slice of the config."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fairstudy.config.download import DOWNLOAD
from fairstudy.config.study import Study
from fairstudy.report.contents import Item, contents
from fairstudy.resources import ROOT

MAIN = "0-0"  # splits and seeds are named by their first and last number
_NOTICE = """This folder holds data on individual people, and only its owner can read it.
Do not share it. Everything else in the study's folder holds aggregates only.
"""


def numbers(span: str) -> list[int]:
    first, last = map(int, span.split("-"))
    return list(range(first, last + 1))


class Plan:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.out = f"results/{study.study}"
        self.private = f"{self.out}/private"
        self.analysis = f"{self.out}/analysis"
        self.part = f"{self.private}/{{dataset}}/splits-{{splits}}"
        self.batch = f"{self.part}/seeds-{{seeds}}"
        self.compiled = f"{self.private}/compiled"
        self.chosen = f"{self.private}/{{dataset}}/chosen"
        self.audits = f"{self.out}/audits/{{dataset}}"
        self.items = contents(study)
        # Replication stays on its own grid, whatever is added to the study's.
        replication = study.replication
        self.pinned = replication.grid.shared_with(study.grid) if replication else study.grid
        runnable = replication and all(levels for _, levels in self.pinned)
        drawn = [name for name in self.pinned.datasets if study.datasets[name].split.drawn]
        self.resplit = drawn if runnable else []
        self.repeats = f"1-{replication.splits}" if replication else ""

    def log(self, name: str) -> str:
        return f"{self.out}/logs/{name}.log"

    def batches(self, splits: str) -> list[str]:
        """Seeds in fixed blocks, so that asking for more leaves the finished blocks alone."""
        study, size = self.study, self.study.seeds_per_job
        seeds = study.replication.seeds if study.replication and splits != MAIN else study.seeds
        return [f"{first}-{min(first + size, seeds) - 1}" for first in range(0, seeds, size)]

    def in_part(self, name: str, dataset: str = "{dataset}", splits: str = MAIN) -> str:
        return f"{self.part.format(dataset=dataset, splits=splits)}/{name}"

    def in_batches(self, name: str, dataset: str = "{dataset}", splits: str = MAIN) -> list[str]:
        return [self.in_part(f"seeds-{s}/{name}", dataset, splits) for s in self.batches(splits)]

    def counted(self, datasets: list[str], splits: str = MAIN) -> dict[str, list[str]]:
        """The files that metrics are computed from, each kind in the order of `datasets`."""
        return {
            "facts": [self.in_part("facts.json", name, splits) for name in datasets],
            "parts": [self.in_part("parts.arrow", name, splits) for name in datasets],
            "counts": [
                f for name in datasets for f in self.in_batches("counts.arrow", name, splits)
            ],
        }

    def downloads(self, dataset: str) -> dict[str, dict[str, Any]]:
        files = self.study.datasets[dataset].files
        names = [file.removeprefix(DOWNLOAD) for file in files if file.startswith(DOWNLOAD)]
        return {name: self.study.downloads[name].model_dump() for name in names}

    def receipts(self, dataset: str) -> list[str]:
        return [f"{self.out}/downloads/{dataset}.json"] * bool(self.downloads(dataset))

    def stamps(self, dataset: str) -> list[str]:
        """What stands for a user's files in a rule's params.

        As inputs they would not do: Snakemake misses an older file put in a newer one's place,
        and reads braces in a name as wildcards.
        """
        files = self.study.datasets[dataset].files
        found = (Path(file).stat() for file in files if not file.startswith(DOWNLOAD))
        return [f"{stat.st_size} {stat.st_mtime_ns}" for stat in found]

    def dataset(self, name: str) -> dict[str, Any]:
        return self.study.datasets[name].model_dump(exclude={"title"}, exclude_defaults=True)

    def frames(self) -> list[str]:
        """Everything that tables, figures and the report are made from."""
        names = ["features", "associations", "rows", "gains", "proxies"]
        names += ["candidates", "test"] * bool(self.study.choose)
        frames = [f"{dataset}/{name}" for dataset in self.study.grid.datasets for name in names]
        frames += ["data-metrics", "focus", "effects", "variation", "agreement", "standings"]
        frames += ["frontier"] * self.study.mitigates
        frames += ["replication", "verdicts"] * bool(self.study.replication)
        return [f"{self.out}/metrics.parquet", *(f"{self.analysis}/{f}.parquet" for f in frames)]

    def files(self, item: Item) -> list[str]:
        endings = ("png", "pdf") if item.kind == "figure" else ("csv", "tex")
        return [f"{self.out}/{item.kind}s/{item.stem}.{ending}" for ending in endings]

    def marked(self, items: list[Item]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each of the items' files, with how `snakemake --report` presents it."""
        for item in items:
            marks = {"caption": ROOT / f"report/captions/{item.caption}.rst", "category": item.kind}
            for file in self.files(item):
                yield file, marks | {"labels": {"item": item.name, "format": file[-3:]}}

    def reference(self, path: str) -> str:
        """A file beside the study, or else the one of that name that fairstudy ships."""
        return path if Path(path).exists() else str(ROOT / path)

    def prepare_folder(self) -> None:
        """Close the private folder to others, and drop figures and tables that left the study."""
        private = Path(self.private)
        private.mkdir(parents=True, exist_ok=True)
        private.chmod(0o700)
        (private / "README.txt").write_text(_NOTICE)
        current = {Path(file) for item in self.items for file in self.files(item)}
        index = private / "outputs.txt"
        for old in index.read_text().splitlines() if index.exists() else []:
            if Path(old) not in current:
                Path(old).unlink(missing_ok=True)
        index.write_text("".join(f"{file}\n" for file in sorted(current)))
