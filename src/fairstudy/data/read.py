"""The one reader: CSV, TSV, Excel or Parquet files, and pandas frames."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import charset_normalizer
import duckdb
import pandas as pd
import pyarrow as pa
import python_calamine

from fairstudy.config.dataset import Reading
from fairstudy.data.cells import name_key
from fairstudy.errors import FairstudyError, listing

MAX_ROWS = 50_000_000
MAX_COLUMNS = 2_000
MAX_BYTES = 4 << 30
_HEADER_WITHIN = 30  # rows
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
_END = "end"  # a last row of our own: DuckDB drops all after an unclosed quote without a word
_NO_DATA = re.compile(r"\s*|```\w*")
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum):?")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

Source: TypeAlias = str | Path | pd.DataFrame


def read_table(source: Source, wanted: Iterable[str], reading: Reading) -> pd.DataFrame:
    """Read a table whose header holds the `wanted` names. Cells of text files stay text."""
    keys = set(map(name_key, wanted))
    if isinstance(source, pd.DataFrame):
        table = source.reset_index(drop=True)
    else:
        table = _read_file(Path(source), keys, reading)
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
        # Without a header the "names" are somebody's row, which must not be repeated.
        if any(held[:1].isdigit() for held in table.columns):
            raise FairstudyError(
                f"The table has no column {name!r}. Check its spelling, and that the file has a "
                "header row."
            )
        raise FairstudyError(f"The table has no column {name!r}. It has: {listing(table.columns)}.")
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
        if path.suffix.lower() in (".parquet", ".pq"):
            table = pd.read_parquet(path)
            return table.reset_index(drop=table.index.names == [None])
        if path.suffix.lower() in _WORKBOOKS:
            return _under_header(_sheet(path, keys, reading.sheet), keys, reading)
        return _under_header(_delimited(path, keys, reading), keys, reading)
    except (duckdb.Error, pa.ArrowException, python_calamine.CalamineError):
        # The libraries' own messages quote rows.
        raise FairstudyError(
            f"{path.name} cannot be read as a table: it is damaged, is not of the kind its name "
            "says, or has a row with an unclosed quote or too many cells."
        ) from None


def _delimited(path: Path, keys: set[str], reading: Reading) -> pd.DataFrame:
    text = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=1).best()
    if text is None:
        raise FairstudyError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252.")
    separator = reading.separator or _header_separator(str(text)[:100_000], keys)
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as database:
        copy = Path(folder) / "table.csv"  # DuckDB reads one encoding and one kind of line end
        with copy.open("wb") as file:
            file.write(text.output().replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
            file.write(f"\n{_END}\n".encode())
        del text
        database.execute("SET enable_progress_bar = false")
        rows = database.read_csv(
            str(copy),
            sep=separator,
            quotechar='"',
            comment=reading.comment or "",
            header=False,
            all_varchar=True,
            null_padding=True,
            strict_mode=True,
            parallel=False,  # the parallel reader cannot pad rows around quoted line ends
        )
        grid = rows.to_arrow_table().to_pandas()
    if grid.iloc[-1:, 0].tolist() != [_END]:
        raise FairstudyError(f"{path.name} has an unclosed quote after row {len(grid):,}.")
    return grid.iloc[:-1]


def _header_separator(top: str, keys: set[str]) -> str | None:
    """The separator between the wanted names: commas inside cells can mislead DuckDB's guess."""
    lines = top.replace('"', "").splitlines()[:_HEADER_WITHIN]
    found = {
        mark: max((len(keys & set(map(name_key, it.split(mark)))) for it in lines), default=0)
        for mark in ",;\t|"
    }
    best = [mark for mark, count in found.items() if count == max(found.values())]
    return best[0] if len(best) == 1 else None


def _sheet(path: Path, keys: set[str], name: str | None) -> pd.DataFrame:
    options = {"header": None, "dtype": object, "keep_default_na": False, "na_values": [""]}
    with pd.ExcelFile(path, engine="calamine") as book:
        if name is None:
            matches = {
                sheet: max(
                    _matches(pd.read_excel(book, sheet, nrows=_HEADER_WITHIN, **options), keys)
                )
                for sheet in book.sheet_names
            }
            best = [sheet for sheet, count in matches.items() if count == max(matches.values())]
            if len(best) > 1 and max(matches.values()):
                raise FairstudyError(f"Name the sheet to read. These fit: {listing(best)}.")
            name = best[0]
        elif name not in book.sheet_names:
            raise FairstudyError(f"There is no sheet {name!r}. Found: {listing(book.sheet_names)}.")
        return pd.read_excel(book, name, **options)


def _matches(grid: pd.DataFrame, keys: set[str]) -> list[int]:
    """How many of the wanted names each of the first rows holds."""
    top = grid.head(_HEADER_WITHIN).to_numpy()
    return [len(keys & {name_key(str(cell)) for cell in row}) for row in top] or [0]


def _under_header(grid: pd.DataFrame, keys: set[str], reading: Reading) -> pd.DataFrame:
    """Name the columns. Leave out titles, empty rows and columns, and a last row of totals."""
    grid = grid.dropna(how="all")
    lone = grid.iloc[:, :1][grid.iloc[:, 1:].isna().all(axis=1)].astype("str")
    grid = grid.drop([row for row, text in lone.itertuples() if _NO_DATA.fullmatch(text)])
    if len(grid) and _TOTAL.fullmatch(str(grid.iloc[-1].dropna().iloc[0]).strip()):
        grid = grid.iloc[:-1]
    if grid.empty:
        return grid
    if reading.names:
        grid = grid.dropna(how="all", axis=1)
        if grid.shape[1] != len(reading.names):
            raise FairstudyError(
                f"The file has {grid.shape[1]} columns, and read.names has {len(reading.names)}."
            )
        return grid.set_axis(reading.names, axis=1).reset_index(drop=True)
    filled = grid.head(_HEADER_WITHIN).notna().sum(axis=1).tolist()
    ranks = list(
        zip(_matches(grid, keys), (2 * count > max(filled) for count in filled), strict=True)
    )
    header = ranks.index(max(ranks))
    names, rows = grid.iloc[header], grid.iloc[header + 1 :]
    unnamed = names.isna().to_numpy()
    spill = rows.iloc[:, -1].notna() & unnamed[-1]
    if spill.any():
        raise FairstudyError(
            f"Row {spill.idxmax() + 1} has more cells than the header has names. Quote any cell "
            "that holds the separator, or name the last column."
        )
    names = names.where(~unnamed, [f"column {place + 1}" for place in range(len(names))])
    used = ~unnamed | rows.notna().any().to_numpy()
    return rows.set_axis(names.tolist(), axis=1).loc[:, used].reset_index(drop=True)
