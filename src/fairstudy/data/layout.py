"""Where the table is in a grid of cells: its header, and the rows that are no people."""

import re

import pandas as pd

from fairstudy.config.dataset import Reading
from fairstudy.core.errors import FairstudyError
from fairstudy.data.cells import key, name_key
from fairstudy.data.totals import without_totals

HEADER_WITHIN = 30  # rows
_SAMPLE = 1_000  # rows
_NO_DATA = re.compile(r"\s*|```\w*")
_NUMBER = r"[-+$€£(]*\d[\d.,:/ -]*[%)]?"  # or a date
_REPEATS = 5  # rows for each value of a column, on average, if its values are few


def matches_by_row(grid: pd.DataFrame, keys: set[str]) -> list[int]:
    """How many of the wanted names each of the first rows holds."""
    top = grid.head(HEADER_WITHIN).to_numpy()
    return [len(keys & {name_key(str(cell)) for cell in row}) for row in top] or [0]


def under_header(
    grid: pd.DataFrame, keys: set[str], reading: Reading
) -> tuple[pd.DataFrame, list[str]]:
    """Name the columns, and leave out titles, totals and empty rows. The notes tell of these."""
    grid = grid.dropna(how="all")
    lone = grid.iloc[:, :1][grid.iloc[:, 1:].isna().all(axis=1)].astype("str")
    grid = grid.drop([row for row, text in lone.itertuples() if _NO_DATA.fullmatch(text)])
    if grid.empty:
        return grid, []
    if reading.names:
        if grid.shape[1] != len(reading.names):
            grid = grid.dropna(how="all", axis=1)
        if grid.shape[1] != len(reading.names):
            raise FairstudyError(
                f"The file has {grid.shape[1]} columns, and read.names has {len(reading.names)}."
            )
        return without_totals(grid.set_axis(reading.names, axis=1).reset_index(drop=True))
    filled = grid.head(HEADER_WITHIN).notna().sum(axis=1).tolist()
    ranks = list(
        zip(matches_by_row(grid, keys), (2 * count > max(filled) for count in filled), strict=True)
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
    table = rows.set_axis(names.tolist(), axis=1).loc[:, used].reset_index(drop=True)
    table, notes = without_totals(table)
    if header:
        above = "The row above it is" if header == 1 else f"The {header} rows above it are"
        notes.insert(0, f"The header is not the first row. {above} left out.")
    return table, notes


def has_header(table: pd.DataFrame) -> bool:
    """Whether the cells show that the columns' names are names, and not somebody's row."""
    unlike_their_cells = 0
    for name, column in table.head(_SAMPLE).items():
        texts = column.dropna().astype("str").str.strip()
        values = set(map(key, texts.unique()))
        if key(name) in values or "@" in name or re.fullmatch(_NUMBER, name):
            return False
        if values and (texts.str.fullmatch(_NUMBER).all() or len(texts) >= _REPEATS * len(values)):
            unlike_their_cells += 1
    return unlike_their_cells >= 2


def decimal_marks(grid: pd.DataFrame, separator: str) -> str:
    """Commas between cells point to a decimal point, unless some cell has a decimal comma too."""
    if separator != ",":
        return ""
    top = pd.Series(grid.head(_SAMPLE).to_numpy().ravel(), dtype="str")
    return ".," if top.str.fullmatch(r"-?[\d.]+,\d\d?\D*").any() else "."


def refuse_swallowed_rows(grid: pd.DataFrame, separator: str) -> None:
    """Two stray quotes make one cell of all that lies between them, other people's rows included.

    Such a cell has line ends, a row's worth of separators, and values of the other columns.
    """
    known: list[set[str]] = []
    for place, (_, column) in enumerate(grid.items()):
        for row, text in column[column.str.contains("\n", regex=False, na=False)].items():
            if text.count(separator) < max(1, grid.shape[1] - 1):
                continue
            known = known or [set(cells.dropna()) for _, cells in grid.head(_SAMPLE).items()]
            first, *others = (line.split(separator) for line in text.split("\n"))
            lines = [enumerate(first, place), *map(enumerate, others)]
            if any(
                at != place and at < len(known) and part in known[at]
                for line in lines
                for at, part in line
            ):
                raise FairstudyError(
                    f"Row {row + 1} opens a quote that closes only in a later row, so the rows "
                    'between would be lost. Remove the quote, or write a cell like "big as """big".'
                )
