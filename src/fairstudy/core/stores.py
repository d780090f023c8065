"""Where tasks' results are kept. Asked for one that it lacks, a store computes it."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

from fairstudy.core.fingerprint import fingerprint
from fairstudy.core.tasks import Result, Task, in_order, substituted

PARTIAL = "partial-"  # the folders of results that are being written


class Store(Protocol):
    def __getitem__(self, result: Result) -> Any: ...

    def export(self, result: Result, path: Path) -> None:
        """Put a result where people look for it."""


class MemoryStore:
    def __init__(self) -> None:
        self._values: dict[Result, Any] = {}

    def compute(self, task: Task) -> None:
        if task.results[0] not in self._values:
            values = task.compute(self.__getitem__)
            self._values |= {it: it.output.kind.hold(values[it.name]) for it in task.results}

    def __getitem__(self, result: Result) -> Any:
        self.compute(result.task)
        return self._values[result]

    def export(self, result: Result, path: Path) -> None:
        result.output.kind.write(path, self[result])


class FileStore:
    """Each result is a file named by a key of its data, settings, code and library versions.

    So a file that is there is current, whatever its date. It appears only once it is complete.
    """

    def __init__(self, folder: Path, tasks: Iterable[Task], outputs: Path) -> None:
        """No file under `outputs` counts as something that the user's code reads."""
        self.folder = folder
        self.keys: dict[Task, str] = {}
        for task in in_order(tasks):
            self.keys[task] = self._key(task, outputs)

    def path(self, result: Result) -> Path:
        return self.folder / f"{self.keys[result.task]}-{Path(result.output.path).name}"

    def has(self, task: Task) -> bool:
        return all(self.path(result).exists() for result in task.results)

    def compute(self, task: Task) -> None:
        if self.has(task):
            return
        values = task.compute(self.__getitem__)
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=PARTIAL) as folder:
            for result in task.results:
                partial, path = Path(folder, result.name), self.path(result)
                result.output.kind.write(partial, values[result.name])
                if not path.exists():  # another job may have got there first
                    partial.replace(path)

    def __getitem__(self, result: Result) -> Any:
        self.compute(result.task)
        return result.output.kind.read(self.path(result))

    def export(self, result: Result, path: Path) -> None:
        self.compute(result.task)
        stored = self.path(result)
        if result.output.is_linked:
            path.symlink_to(os.path.relpath(stored, path.parent))
        elif stored.is_dir():
            shutil.copytree(stored, path)
        else:
            shutil.copyfile(stored, path)

    def _key(self, task: Task, outputs: Path) -> str:
        settings = substituted(task.arguments, lambda it: f"{self.keys[it.task]} {it.name}")
        code = fingerprint(task.function, *task.loads, parameters=task.definitions, outputs=outputs)
        return digest(task.function, settings, code)


def digest(*parts: Any) -> str:
    """A short hash of plain data and config sections."""

    def plain(value: Any) -> Any:
        return value.model_dump() if hasattr(value, "model_dump") else repr(value)

    return hashlib.sha256(json.dumps(parts, default=plain).encode()).hexdigest()[:20]
