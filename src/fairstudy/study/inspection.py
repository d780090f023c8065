"""What is known of the user's own tables before any job starts. It is kept between runs."""

import hashlib
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from fairstudy.config.download import DOWNLOAD
from fairstudy.config.study import Study
from fairstudy.core.fingerprint import fingerprint
from fairstudy.core.resources import checksum, state_folder

_PREFLIGHT = "fairstudy.study.preflight.settle"  # by name, since it is slow to import


class Size(NamedTuple):
    """By default, that of the largest built-in dataset."""

    rows: int = 50_000
    features: int = 15
    columns: int = 110  # when one-hot


class Inspection(BaseModel):
    key: str = ""
    checksums: dict[str, str] = {}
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


def inspection(study: Study, config: dict[str, Any]) -> Inspection:
    """Read and check the tables, unless nothing has changed."""
    files = {
        name: [Path(file) for file in study.datasets[name].files if not file.startswith(DOWNLOAD)]
        for name in study.grid.datasets
    }
    checksums = {str(file): checksum(file) for own in files.values() for file in own}
    own = [name for name in files if len(files[name]) == len(study.datasets[name].files)]
    if not own:
        return Inspection(checksums=checksums)

    # A table added to the thesis must not take samplers away from the published grid.
    with_grid = "left_out" not in config and not study.replication
    depends_on = study.model_dump(), with_grid, checksums, fingerprint(None, _PREFLIGHT)
    key = hashlib.sha256(repr(depends_on).encode()).hexdigest()
    kept = state_folder(study.study) / "inspection.json"
    with suppress(OSError, ValidationError):
        if (known := Inspection.model_validate_json(kept.read_bytes())).key == key:
            return known
    found = resolve_name(_PREFLIGHT)(study, own, with_grid)
    found.key, found.checksums = key, checksums
    kept.parent.mkdir(parents=True, exist_ok=True)
    kept.write_text(found.model_dump_json(), encoding="utf-8")
    return found
