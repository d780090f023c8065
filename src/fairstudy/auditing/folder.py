"""An audit's folder. Only files that an audit wrote are ever replaced or removed."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from fairstudy.core.errors import FairstudyError, listing

_FIGURE = re.compile(r"audit-(rates|impact|curves|amounts|trend|controls)-\d+\.(png|pdf)")
_PAGE_MARK = "This page holds aggregates only."


def replace_audit(made: Path, folder: Path) -> None:
    """Move the files of the audit that was `made` into `folder`, in place of an earlier one's."""
    names = [file.relative_to(made) for file in sorted(made.rglob("*")) if file.is_file()]
    earlier = set(_written_by_an_audit(folder))
    if others := [it for it in names if (folder / it).exists() and folder / it not in earlier]:
        raise FairstudyError(
            f"The results would overwrite files in {folder} that no audit wrote: "
            f"{listing(others)}. Move them, or choose another folder (--out)."
        )
    for file in earlier:  # which would pass for this audit's
        file.unlink()
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(made / name, folder / name)


def _written_by_an_audit(folder: Path) -> Iterator[Path]:
    """`audit.json`, and the files that it vouches for."""
    try:
        stored = json.loads((folder / "audit.json").read_bytes())
    except (OSError, ValueError):
        return
    if not isinstance(stored, dict) or not {"format", "findings", "gaps"} <= stored.keys():
        return
    yield folder / "audit.json"
    for file in folder.glob("*.csv"):
        if isinstance(stored.get(file.stem), list) and _holds(file, stored[file.stem]):
            yield file
    pages = ["report.html", "ll144.html"] if "ll144" in stored else ["report.html"]
    for page in (folder / name for name in pages):
        if page.is_file() and _PAGE_MARK.encode() in page.read_bytes():
            yield page
    yield from (file for file in folder.glob("figures/*") if _FIGURE.fullmatch(file.name))


def _holds(file: Path, records: list) -> bool:
    """Whether a CSV file has these records' columns, and as many rows."""
    try:
        table = pd.read_csv(file, dtype=str)
    except (OSError, ValueError):
        return False
    if not records:
        return table.empty and "attribute" in table
    return len(table) == len(records) and list(table) == list(records[0])
