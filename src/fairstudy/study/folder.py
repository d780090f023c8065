"""A study's results folder. Nothing of what has left the study may pass for current."""

import shutil
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairstudy.core.resources import write_whole
from fairstudy.core.stores import Store
from fairstudy.core.tasks import Result, Task, in_order
from fairstudy.study.kinds import Frame

if TYPE_CHECKING:
    import pandas as pd

_INDEX = "private/outputs.txt"  # the files that the study wrote
_NOTICE = """This folder holds data on individual people, and only its owner can read it.
Do not share it. Everything else in the study's folder holds aggregates only.
"""


def all_results(tasks: Iterable[Task]) -> list[Result]:
    return [result for task in in_order(tasks) for result in task.results]


def frames_by_name(tasks: Iterable[Task]) -> dict[str, list[Result]]:
    """The tables that exhibits are made from. Some have a part for each dataset."""
    found: dict[str, list[Result]] = {}
    for result in all_results(tasks):
        if isinstance(result.output.kind, Frame) and not result.output.is_linked:
            found.setdefault(Path(result.output.path).stem, []).append(result)
    return found


def frame_sources(store: Store, tasks: Iterable[Task], folder: Path | None) -> dict[str, Any]:
    """For each name, a function that gives the parts of that table."""

    def parts(results: Sequence[Result]) -> list["pd.DataFrame"]:
        return [_with_looks(store[it], it, folder) for it in results]

    return {name: partial(parts, results) for name, results in frames_by_name(tasks).items()}


def prepare(folder: Path, tasks: Iterable[Task], exhibits: Iterable[str]) -> None:
    """Make the private folder, and remove what an earlier run wrote and this one will not."""
    private = folder / "private"
    private.mkdir(parents=True, exist_ok=True)
    private.chmod(0o700)
    (private / "README.txt").write_text(_NOTICE)
    results = [it.output.path for it in all_results(tasks) if not it.output.is_linked]
    current, index = {*results, *exhibits}, folder / _INDEX
    listed = index.read_text().splitlines() if index.exists() else []
    # Format 1 listed them from the working folder.
    for old in {it.removeprefix(f"results/{folder.name}/") for it in listed} - current:
        path = folder / old
        is_inside = folder.resolve() in path.resolve().parents
        if is_inside and (path.is_file() or path.parent == folder / "audits"):
            remove(path)
    write_whole(index, "".join(f"{file}\n" for file in sorted(current)))


def export(store: Store, tasks: Iterable[Task], folder: Path) -> list[Path]:
    """Put every result at its place in the folder. Returns all the files."""
    for old in [*folder.glob("private/*/splits-*"), folder / "private/retired.txt"]:
        remove(old)
    files = []
    for result in all_results(tasks):
        path = folder / result.output.path
        path.parent.mkdir(parents=True, exist_ok=True)
        remove(path)
        if _counts_looks(result):
            result.output.kind.write(path, _with_looks(store[result], result, folder))
        else:
            store.export(result, path)
        files += [path, *path.rglob("*")]
    return files


def _counts_looks(result: Result) -> bool:
    return result.task.rule == "refit" and result.name == "test"


def _with_looks(frame: "pd.DataFrame", result: Result, folder: Path | None) -> "pd.DataFrame":
    """The test part's results, with how many different choices these test rows have judged.

    Only the first was independent. The count is the folder's history, so no stored result has it.
    """
    if not _counts_looks(result) or frame.empty:
        return frame
    if folder is None:
        return frame.assign(looks=1)
    mark = folder / "private" / result.task.about["dataset"] / "looks" / frame["looks"].iloc[0]
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()
    return frame.assign(looks=len(list(mark.parent.iterdir())))


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
