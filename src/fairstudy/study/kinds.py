"""The kinds of result that a study's tasks have. Jobs that fit trees must not wait for pandas."""

import json
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from fairstudy.core.records import RecordFile, Records, write_records


class RecordsOf(NamedTuple):
    record: type

    def write(self, path: Path, value: Any) -> None:
        write_records(path, value)

    def read(self, path: Path) -> Any:
        return RecordFile(path, self.record)

    def hold(self, value: Any) -> Any:
        return Records(value)


class Frame:
    def write(self, path: Path, value: Any) -> None:
        from fairstudy.core.frames import write_frame

        write_frame(path, value)

    def read(self, path: Path) -> Any:
        from fairstudy.core.frames import read_frame

        return read_frame(path)

    def hold(self, value: Any) -> Any:
        return value.reset_index(drop=True)


class Json(NamedTuple):
    model: str = ""  # the name of its pydantic class, unless it is plain data

    def write(self, path: Path, value: Any) -> None:
        plain = value.model_dump(mode="json") if self.model else value
        path.write_text(json.dumps(plain, indent=2), encoding="utf-8")

    def read(self, path: Path) -> Any:
        plain = json.loads(path.read_bytes())
        return resolve_name(self.model).model_validate(plain) if self.model else plain

    def hold(self, value: Any) -> Any:
        return value


class _ForUsers:
    """No task reads it, so its path is all that a store gives."""

    def read(self, path: Path) -> Any:
        return path

    def hold(self, value: Any) -> Any:
        return value


class PipelineFile(_ForUsers):
    def write(self, path: Path, value: Any) -> None:
        from fairstudy.pipeline.saved import save_nothing

        if value is None:
            save_nothing(path)
        else:
            value.save(path)


class AuditFolders(_ForUsers):
    def write(self, path: Path, value: Any) -> None:
        path.mkdir()
        for name, audit in value.items():
            audit.save(path / name)
