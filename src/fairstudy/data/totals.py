"""Rows of totals under a table. A word such as "Sum" may be a name, so the arithmetic decides."""

import re

import numpy as np
import pandas as pd

from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells

_TOTAL = re.compile(r"((grand |sub-?)?total(s|e|es)?|totaal|gesamt(summe)?|итого|合计|合計):?")
_SUM = re.compile(r"(sum|summe|suma|somme|soma|all|count):?")
_MEAN = re.compile(r"(average|mean):?")
_MOST = 3  # such rows
_BEYOND_CHANCE = 10  # rows


def without_totals(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The table without its last rows of totals, and a note on each."""
    end = len(table)
    while end > max(0, len(table) - _MOST) and _heading(table.iloc[end - 1]):
        end -= 1
    # Any of these rows may still be a person, whom the totals below then include.
    for people in range(end, len(table)):
        rows = range(people, len(table))
        if all(_sums_up(table.iloc[row], table.iloc[:people]) for row in rows):
            notes = [
                (f"Data row {row + 1:,} holds the totals of the rows above, so it is left out.")
                for row in rows
            ]
            return table.iloc[:people], notes
    if 0 < end < len(table):
        last = table.iloc[-1]
        if _TOTAL.fullmatch(_heading(last)) and len(_filled(last)) < len(last):
            raise FairstudyError(
                f"Data row {len(table):,} looks like a row of totals, but its numbers are not "
                "the totals of the rows above. Check that no row is missing, and remove it."
            )
    return table, []


def first_margin(labels: pd.Series, counts: np.ndarray) -> int | None:
    """In a table of counts, the first row whose label makes it a total of other rows."""
    codes, distinct = pd.factorize(labels)
    for code, word in enumerate(map(cells.key, distinct)):
        could_be_one = _SUM.fullmatch(word) or word in ("both", "overall")
        adds_up = could_be_one and counts[codes == code].sum() == counts[codes != code].sum()
        if adds_up or _TOTAL.fullmatch(word):
            return int(np.argmax(codes == code))
    return None


def _filled(row: pd.Series) -> list[int]:
    blank = cells.blank_keys(None)
    return [at for at, cell in enumerate(row) if pd.notna(cell) and cells.key(cell) not in blank]


def _heading(row: pd.Series) -> str:
    """The word that starts the row, if it is one for totals and only numbers follow it."""
    filled = _filled(row)
    word = cells.key(row.iloc[filled[0]]) if filled else ""
    if not any(pattern.fullmatch(word) for pattern in (_TOTAL, _SUM, _MEAN)):
        return ""
    rest = row.iloc[filled[1:]]
    numeric = np.isfinite(_read(rest, ".")) | np.isfinite(_read(rest, ","))
    return word if numeric.all() else ""


def _sums_up(row: pd.Series, above: pd.DataFrame) -> bool:
    """Whether each number in the row is the sum, count or mean of its column."""
    places, word = _filled(row)[1:], _heading(row)
    # Among a few rows, a full row of somebody called Sum could add up by chance.
    could_be_a_name = not _TOTAL.fullmatch(word) and len(places) == len(row) - 1
    if len(above) < (_BEYOND_CHANCE if could_be_a_name else 2):
        return False
    if not places:
        return bool(_TOTAL.fullmatch(word))  # a sheet whose formulas were never worked out
    for mark in ".,":
        found = [_summary(row.iloc[[at]], above.iloc[:, at], mark) for at in places]
        if all(found) and ("mean" if _MEAN.fullmatch(word) else "total") in found:
            return True
    return False


def _summary(cell: pd.Series, column: pd.Series, mark: str) -> str:
    """What the cell is to the column above it: its "total", its "mean", or nothing."""
    (value,), terms = _read(cell, mark), _read(column, mark)
    terms = terms[np.isfinite(terms)]
    if not len(terms):
        counts = column.map(cells.key, na_action="ignore").value_counts()
        if value in (len(column), counts.sum(), *counts):
            return "total"
        shares = [*(counts / counts.sum()), *(100 * counts / counts.sum())]
        return "mean" if any(_rounds_to(share, value) for share in shares) else ""
    if _rounds_to(terms.sum(), value):
        return "total" if np.count_nonzero(terms) > 1 else "mean"  # else it proves nothing
    if _rounds_to(terms.mean(), value) or _rounds_to(100 * terms.mean(), value):
        return "mean"
    return "total" if value == len(terms) else ""


def _rounds_to(exact: float, shown: float) -> bool:
    """A sheet adds up digits that it does not show, so a long sum may be slightly off."""
    decimals = len(np.format_float_positional(shown).partition(".")[2])
    return abs(exact - shown) <= max(0.5 * 10.0**-decimals, 1e-4 * abs(shown))


def _read(column: pd.Series, mark: str) -> np.ndarray:
    return cells.read_numbers(column, decimal=mark).values
