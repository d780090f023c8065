"""What the user's own tables show, as settled before anything is fitted."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from fairstudy.config.download import DOWNLOAD, FRAME
from fairstudy.config.study import Study
from fairstudy.core.resources import checksum


class Size(NamedTuple):
    """By default, that of the largest built-in dataset."""

    rows: int = 50_000
    features: int = 15
    columns: int = 110  # when one-hot


class Inspection(BaseModel):
    sizes: dict[str, Size] = {}
    changes: dict[str, Any] = {}  # the seeds, the samplers and those left_out
    persons: dict[str, str | None] = {}  # each dataset's column, if rows share a person
    notes: list[str] = []  # what was decided about the tables, to tell the user

    def applied_to(self, config: dict[str, Any]) -> dict[str, Any]:
        for name, person in self.persons.items():
            dataset = config["datasets"][name] | {"person": person}
            config = config | {"datasets": config["datasets"] | {name: dataset}}
        if not self.changes:
            return config
        grid = config.get("grid", {}) | {"samplers": self.changes["samplers"]}
        settled = {"grid": grid, "left_out": self.changes["left_out"]}
        return {"seeds": self.changes["seeds"]} | config | settled


def own_datasets(study: Study) -> list[str]:
    """Those that need no download, and so can be read before the run."""
    files = {name: study.datasets[name].files for name in study.grid.datasets}
    return [name for name in files if not any(it.startswith(DOWNLOAD) for it in files[name])]


def own_checksums(study: Study) -> dict[str, str]:
    files = (file for name in study.grid.datasets for file in study.datasets[name].files)
    return {file: checksum(Path(file)) for file in files if not file.startswith((DOWNLOAD, FRAME))}
