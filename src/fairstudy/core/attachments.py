"""The files other than code that a user's own method may read."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from fairstudy.core.resources import checksum

_NOT_READ = {".py", ".pyc", ".pyi", ".log", ".md", ".rst", ".ipynb", ".nbi", ".nbc"}
_LARGE = 1 << 20  # bytes


def named(texts: Iterable[str], folder: Path) -> Iterator[tuple[str, Path]]:
    """The files in a folder that some texts name, whole or in pieces such as "data", "a.csv"."""
    texts = set(texts)
    for text in texts:  # unlike Path's methods, these functions accept any text
        path = folder / os.path.expanduser(text)  # noqa: PTH111
        if os.path.isfile(path):  # noqa: PTH113
            yield text, path
        elif os.path.isdir(path) and text.strip("./"):  # noqa: PTH112
            inner = [it for it in texts - {text} if not Path(it).is_absolute()]
            yield from ((f"{text}/{name}", file) for name, file in named(inner, path))


def packaged(package: Path) -> Iterator[tuple[str, Path]]:
    """A package's data and compiled modules, unless it is also the folder of the study."""
    if Path.cwd().is_relative_to(package.resolve()):
        return
    for file in package.rglob("*"):
        inner = file.relative_to(package)
        is_hidden = any(part.startswith(".") for part in inner.parts)
        if file.suffix not in _NOT_READ and not is_hidden and file.is_file():
            yield f"{package.name}/{inner.as_posix()}", file


def checksums(files: Iterable[tuple[str, Path]], outputs: str | Path) -> set[str]:
    """Each file's name and content. What a run writes is left out, or it would never be current."""
    return {
        f"{name} {_checksum(file)}"
        for name, file in files
        if file.suffix != ".log" and not _is_within(file, outputs, ".snakemake")
    }


def _is_within(file: Path, *folders: str | Path) -> bool:
    return any(file.resolve().is_relative_to(Path(it).resolve()) for it in folders)


def _checksum(file: Path) -> str:
    status = file.stat()
    if status.st_size < _LARGE:
        return checksum(file)
    return _large_checksum(file.resolve(), status.st_size, status.st_ctime_ns)


@cache
def _large_checksum(file: Path, size: int, changed: int) -> str:
    """Read once in a process, not for each job. No copy or edit can keep the time `changed`."""
    return checksum(file)
