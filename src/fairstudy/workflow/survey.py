"""What is known of the user's own tables before any job starts. It is kept between runs."""

import hashlib
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from fairstudy.config.download import DOWNLOAD
from fairstudy.config.study import Study
from fairstudy.resources import checksum, state_folder
from fairstudy.workflow.fingerprint import fingerprint

_PREFLIGHT = "fairstudy.workflow.preflight.settle"  # by name, since it is slow to import
_BYTES_PER_ROW = 20  # of a compressed file, to guess the size of a table that is not read


class Size(NamedTuple):
    """By default, that of the largest built-in dataset."""

    rows: int = 50_000
    features: int = 15
    columns: int = 110  # when one-hot


class Survey(BaseModel):
    key: str = ""
    checksums: dict[str, str] = {}
    sizes: dict[str, Size] = {}
    changes: dict[str, Any] = {}  # the seeds, the samplers and those left_out

    def applied_to(self, config: dict[str, Any]) -> dict[str, Any]:
        if not self.changes:
            return config
        grid = config.get("grid", {}) | {"samplers": self.changes["samplers"]}
        settled = {"grid": grid, "left_out": self.changes["left_out"]}
        return {"seeds": self.changes["seeds"]} | config | settled


def survey(study: Study, config: dict[str, Any]) -> Survey:
    """Read and check the tables, unless the config has `left_out` or nothing has changed."""
    files = {
        name: [Path(file) for file in study.datasets[name].files if not file.startswith(DOWNLOAD)]
        for name in study.grid.datasets
    }
    checksums = {str(file): checksum(file) for own in files.values() for file in own}
    own = [name for name in files if len(files[name]) == len(study.datasets[name].files)]
    if not own or "left_out" in config:
        sizes = {it: Size(files[it][0].stat().st_size // _BYTES_PER_ROW) for it in own}
        return Survey(checksums=checksums, sizes=sizes)

    depends_on = study.model_dump(), checksums, fingerprint(None, _PREFLIGHT)
    key = hashlib.sha256(repr(depends_on).encode()).hexdigest()
    kept = state_folder(study.study) / "survey.json"
    with suppress(OSError, ValidationError):
        if (known := Survey.model_validate_json(kept.read_bytes())).key == key:
            return known
    sizes, changes = resolve_name(_PREFLIGHT)(study, own)
    # A table added to the thesis must not take samplers away from the published grid.
    changes = {} if study.replication else changes
    found = Survey(key=key, checksums=checksums, sizes=sizes, changes=changes)
    kept.parent.mkdir(parents=True, exist_ok=True)
    kept.write_text(found.model_dump_json(), encoding="utf-8")
    return found
