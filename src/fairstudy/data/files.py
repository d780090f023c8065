"""Each kind of file, opened by its usual library."""

import bz2
import gzip
import lzma
import tempfile
import zipfile
from collections.abc import Callable
from io import StringIO
from pathlib import Path, PurePosixPath
from typing import Any

import duckdb
import pandas as pd

from fairstudy.config.dataset import Reading
from fairstudy.core.errors import FairstudyError, listing
from fairstudy.data.cells import name_key
from fairstudy.data.layout import HEADER_WITHIN, matches_by_row

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
_COMPRESSED: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_STATISTICAL = {".dta": "dta", ".sav": "sav", ".zsav": "sav", ".por": "por"}
_STATISTICAL |= {".sas7bdat": "sas7bdat", ".xpt": "xport"}
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
# A few accented letters cannot tell one Latin code page from another, so only one is offered.
_CODE_PAGES = ["cp1252", "cp1251"]
_END = "end"  # a last row of our own: DuckDB drops all after an unclosed quote without a word
_CHUNK = 1 << 24  # bytes


def unreadable(path: Path) -> FairstudyError:
    return FairstudyError(
        f"{path.name} cannot be read as a table: it is damaged, is not of the kind its name "
        "says, or has a row with an unclosed quote or too many cells."
    )


def unpacked(path: Path, folder: Path, most_bytes: int) -> Path:
    """The file itself or, if it is compressed, a copy of its table in `folder`."""
    too_large = FairstudyError(
        f"Unpacked, {path.name} is larger than the limit of {most_bytes >> 30} GB."
    )
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            member = _only_table(archive, path)
            if member.file_size > most_bytes:
                raise too_large
            return Path(archive.extract(member, folder))
    if path.suffix.lower() not in _COMPRESSED:
        return path
    copy = folder / path.stem
    with _COMPRESSED[path.suffix.lower()](path) as packed, copy.open("wb") as file:
        while chunk := packed.read(_CHUNK):
            if file.tell() + len(chunk) > most_bytes:
                raise too_large
            file.write(chunk)
    return copy


def _only_table(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo:
    names = {it: PurePosixPath(it.filename) for it in archive.infolist() if not it.is_dir()}
    visible = [it for it, name in names.items() if not name.name.startswith(".")]
    kinds = {".csv", ".tsv", *WORKBOOKS, *TYPED}
    tables = [it for it in visible if names[it].suffix.lower() in kinds] or visible
    if len(tables) != 1:
        raise FairstudyError(f"{path.name} holds {len(tables)} tables. Unpack it, and name one.")
    if tables[0].flag_bits & 1:
        raise FairstudyError(f"{path.name} needs a password. Unpack it first.")
    return tables[0]


def _text(path: Path, code_page: str | None = None) -> tuple[str, str]:
    """A file's text, and its encoding."""
    import chardet

    data = path.read_bytes()
    offered = _UNICODE + ([code_page] if code_page else _CODE_PAGES)
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=offered, no_match_encoding=code_page
    )
    if found["encoding"] is None:
        raise unreadable(path)
    return data.decode(found["encoding"]), found["encoding"]


def _parquet(path: Path) -> pd.DataFrame:
    table = pd.read_parquet(path)
    table.attrs = {}
    return table.reset_index(drop=table.index.names == [None])


def _json_lines(path: Path) -> pd.DataFrame:
    as_written = {"dtype": False, "convert_axes": False, "convert_dates": False}
    return pd.read_json(StringIO(_text(path)[0]), lines=True, precise_float=True, **as_written)


def _statistical(path: Path) -> pd.DataFrame:
    """A Stata, SPSS or SAS file, with value labels in place of their codes."""
    import pyreadstat

    kind, catalogue = _STATISTICAL[path.suffix.lower()], path.with_suffix(".sas7bcat")
    options: dict[str, Any] = {}
    if kind == "sas7bdat" and catalogue.is_file():
        options = {"catalog_file": str(catalogue), "formats_as_category": False}
    elif kind not in ("sas7bdat", "xport"):
        options = {"apply_value_formats": True, "formats_as_category": False}
    try:
        return getattr(pyreadstat, f"read_{kind}")(str(path), **options)[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        raise unreadable(path) from None


# Files that name their columns and type their cells.
TYPED = {".parquet": _parquet, ".pq": _parquet, ".jsonl": _json_lines, ".ndjson": _json_lines}
TYPED |= dict.fromkeys(_STATISTICAL, _statistical)


def delimited(path: Path, keys: set[str], reading: Reading) -> tuple[pd.DataFrame, str, str | None]:
    """A text file's cells, header included; its separator; and its code page, if not Unicode."""
    text, encoding = _text(path, reading.encoding)
    code_page = None if encoding.lower() in _UNICODE else encoding
    separator = reading.separator or _header_separator(text[:100_000], keys)
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as database:
        copy = Path(folder) / "table.csv"  # DuckDB reads one encoding and one kind of line end
        with copy.open("wb") as file:
            file.write(text.encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
            file.write(f"\n{_END}\n".encode())
        del text
        database.execute("SET enable_progress_bar = false")
        if separator is None:
            sniffed = database.execute(
                "SELECT Delimiter FROM sniff_csv(?, quote = '\"', comment = ?, header = false, "
                "all_varchar = true, null_padding = true)",
                [str(copy), reading.comment or ""],
            )
            separator = sniffed.fetchall()[0][0]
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
    return grid.iloc[:-1], separator, code_page


def _header_separator(top: str, keys: set[str]) -> str | None:
    """The separator between the wanted names: commas inside cells can mislead DuckDB's guess."""
    lines = top.replace('"', "").splitlines()[:HEADER_WITHIN]
    found = {
        mark: max((len(keys & set(map(name_key, it.split(mark)))) for it in lines), default=0)
        for mark in ",;\t|"
    }
    best = [mark for mark, count in found.items() if count == max(found.values())]
    return best[0] if len(best) == 1 else None


def sheet(path: Path, keys: set[str], name: str | None) -> pd.DataFrame:
    options = {"header": None, "dtype": object, "keep_default_na": False, "na_values": [""]}
    with pd.ExcelFile(path, engine="calamine") as book:
        if name is None:
            matches = {
                sheet: max(
                    matches_by_row(pd.read_excel(book, sheet, nrows=HEADER_WITHIN, **options), keys)
                )
                for sheet in book.sheet_names
            }
            best = [sheet for sheet, count in matches.items() if count == max(matches.values())]
            if len(best) > 1 and max(matches.values()):
                raise FairstudyError(
                    f"Several sheets could hold the table: {listing(best)}. Name the sheet to "
                    "read with --sheet, or as read.sheet in study.yaml."
                )
            name = best[0]
        elif name not in book.sheet_names:
            raise FairstudyError(f"There is no sheet {name!r}. Found: {listing(book.sheet_names)}.")
        return pd.read_excel(book, name, **options)
