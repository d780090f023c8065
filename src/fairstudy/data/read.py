"""The one reader, for files of every kind and pandas frames."""

import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import duckdb
import pandas as pd
import pyarrow as pa
import python_calamine

from fairstudy.config.dataset import Reading
from fairstudy.core.errors import FairstudyError, listing
from fairstudy.data import files, layout
from fairstudy.data.cells import name_key

MAX_ROWS = 50_000_000
MAX_COLUMNS = 2_000
MAX_BYTES = 4 << 30
_DAMAGE = (
    *(duckdb.Error, pa.ArrowException, python_calamine.CalamineError, ValueError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, NotImplementedError),
)

Source: TypeAlias = str | Path | pd.DataFrame


def read_table(source: Source, wanted: Iterable[str], reading: Reading) -> pd.DataFrame:
    """Read a table whose header holds the `wanted` names. Cells of text files stay text.

    In the table's `attrs`, `notes` tells in sentences what was decided, `decimal_marks` has
    the marks that the file as a whole points to, and `code_page` its encoding, if not Unicode.
    """
    keys = set(map(name_key, wanted))
    if isinstance(source, pd.DataFrame):
        table = source.reset_index(drop=True)
    else:
        table = _read_file(Path(source), keys, reading)
    if "decimal_marks" not in table.attrs:  # any other attributes are the user's own
        table.attrs = {"notes": [], "decimal_marks": "", "code_page": None}
    if table.empty:
        raise FairstudyError("The table has no rows.")
    if len(table) > MAX_ROWS or table.shape[1] > MAX_COLUMNS:
        raise FairstudyError(
            f"The table has {len(table):,} rows and {table.shape[1]:,} columns; the limits are "
            f"{MAX_ROWS:,} and {MAX_COLUMNS:,}."
        )
    for place, (_, cells) in enumerate(table.items()):
        if cells.dtype == object and any(map(pd.api.types.is_list_like, cells.dropna().head(1))):
            table.isetitem(place, cells.map(str, na_action="ignore"))  # lists cannot be categories
    return table.set_axis([" ".join(str(name).split()) for name in table.columns], axis=1)


def column(table: pd.DataFrame, name: str) -> pd.Series:
    """The column of that name, whatever its letter case and spacing."""
    found = [place for place, held in enumerate(table.columns) if held == name] or [
        place for place, held in enumerate(table.columns) if name_key(held) == name_key(name)
    ]
    if not found:
        if layout.has_header(table):
            raise FairstudyError(
                f"The table has no column {name!r}. It has: {listing(table.columns)}."
            )
        # Without a header the "names" are somebody's row, which must not be repeated.
        raise FairstudyError(
            f"The table has no column {name!r}. Check its spelling, and that the file has a "
            "header row."
        )
    first = table.iloc[:, found[0]]
    if not all(first.equals(table.iloc[:, place]) for place in found[1:]):
        raise FairstudyError(f"{len(found)} different columns are named {name!r}. Rename one.")
    return first


def _read_file(path: Path, keys: set[str], reading: Reading) -> pd.DataFrame:
    if not path.is_file():
        raise FairstudyError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise FairstudyError(f"{path.name} is larger than the limit of {MAX_BYTES >> 30} GB.")
    try:
        with tempfile.TemporaryDirectory() as folder:
            return _by_kind(files.unpacked(path, Path(folder), MAX_BYTES), keys, reading)
    except (FairstudyError, PermissionError):
        raise
    except _DAMAGE:
        # The libraries' own messages quote rows.
        raise files.unreadable(path) from None


def _by_kind(path: Path, keys: set[str], reading: Reading) -> pd.DataFrame:
    suffix = path.suffix.lower()
    if suffix in files.TYPED:
        return files.TYPED[suffix](path)
    if suffix in files.WORKBOOKS:
        grid, marks, code_page = files.sheet(path, keys, reading.sheet), "", None
    else:
        grid, separator, code_page = files.delimited(path, keys, reading)
        layout.refuse_swallowed_rows(grid, separator)
        marks = layout.decimal_marks(grid, separator)
    table, notes = layout.under_header(grid, keys, reading)
    if code_page:
        notes.append(f"The file is not in Unicode, and is read as {code_page}.")
    table.attrs = {"notes": notes, "decimal_marks": marks, "code_page": code_page}
    return table
