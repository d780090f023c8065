"""What a column's cells mean: categories, numbers or dates, however they were typed."""

import re
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from fairstudy.core.errors import FairstudyError, listing
from fairstudy.data.notation import Notation, Numerals

MISSING = ("NA", "N/A", "NaN", "null", "?", "-", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!")
MAX_CATEGORIES = 10_000
_WHOLE = re.compile(r"\+?(-?)0*(\d+)(?:\.0*|,0{1,2})?")
_YEAR_AND_MONTH = r"(19|20)\d\d(0[1-9]|1[0-2])"
_FULL_STOP = re.compile(r"(?<=[^\W\d_])\.$")
_INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\u200b\u200e\u200f\u00ad"))
_PLAIN = {ord("−"): "-", ord("’"): "'", ord("–"): "-"}
_OPPOSITES = [("1", "0"), ("yes", "no"), ("y", "n"), ("true", "false"), ("+", "-")]
_OPPOSITES += [("si", "no"), ("ok", "no"), ("ok", "ko")]
_REGIONS = {"EMEA", "APAC", "LATAM"}  # beside which NA is North America
_LONGEST = 60  # characters in a value that a message lists: a longer one may be a whole row
_ENOUGH = 50_000  # rows in which to look for the commonest spelling
_MOST_OUTCOMES = 6  # an outcome column with more values may be the people's names instead
_FEW = 20  # a column with more values than this may hold identifiers, so no message lists them


def _tidy(value: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(value)).translate(_INVISIBLE).split())


def spelling(value: object) -> str:
    """A cell as tidy text: single spaces, and 1 for 1.0."""
    text = _tidy(value)
    whole = _WHOLE.fullmatch(text)
    return "".join(whole.groups()) if whole else text


def key(value: object) -> str:
    """Cells with one key are one value: `Male`, ` male` and `MALE.`."""
    return _FULL_STOP.sub("", spelling(value).casefold().translate(_PLAIN))


def name_key(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", key(name))


def categories(
    cells: pd.Series,
    missing: Sequence[str] | None = None,
    named: Iterable[str | None] = (),
    notes: list[str] | None = None,
) -> pd.Categorical:
    """The cells as sorted categories, each under its commonest spelling; blanks are missing.

    Unless `missing` lists the marks of a blank, a usual mark is a value if the user has `named` it
    or the other values show it to be one. What became of each mark is added to `notes`.
    """
    codes, values = _distinct(cells)
    if len(values) > 10 * MAX_CATEGORIES:
        raise _too_many(cells, len(values))
    early = codes[:_ENOUGH]
    rows = np.bincount(early[early >= 0], minlength=len(values))
    spelt, blank = [spelling(value) for value in values], blank_keys(missing)
    if missing is None and (marks := {text for text in spelt if text and key(text) in blank}):
        others = {text for text in spelt if key(text) not in blank}
        blank -= {key(mark) for mark in marks if _is_value(mark, others)}
        blank -= {key(name) for name in named if name}
        if notes is not None:
            notes += [_mark_note(cells, mark, key(mark) in blank) for mark in sorted(marks)]
    names: dict[str, str] = {}
    for _, text in sorted(zip((-rows).tolist(), spelt, strict=True)):
        if key(text) not in blank:
            names.setdefault(key(text), text)
    if len(names) > MAX_CATEGORIES:
        raise _too_many(cells, len(names))
    position = {name: place for place, name in enumerate(sorted(names, key=_natural))}
    recode = [position.get(key(text), -1) for text in spelt]
    return recoded(codes, recode, [names[name] for name in position])


def _distinct(cells: pd.Series) -> tuple[np.ndarray, Sequence]:
    """Each cell's code, and the codes' values. A column of 0 and 1 needs no hashing."""
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biu" and len(cells):
        held = cells.to_numpy()
        if (low := held.min()) == 0 and (high := held.max()) == 1:
            return held.astype(np.int8), [low, high]
    return pd.factorize(cells)


def _is_value(mark: str, others: set[str]) -> bool:
    """Whether a usual mark of a blank is the opposite of a value, or a code among like codes."""
    if key(mark) == "-" and "+" in others:
        return True
    if not others or (len(others) == 2 and opposites(*others)):
        return False
    if key(mark) == "na":
        alike = all(
            text.isalpha() and len(text) <= 5 and text.isupper() == mark.isupper()
            for text in others
        )
        return alike and any(len(text) == 2 or text in _REGIONS for text in others)
    signs = all(len(text) == 1 and text.isascii() and not text.isalnum() for text in others)
    return len(mark) == 1 and signs and len(others) > 1


def _mark_note(cells: pd.Series, mark: str, is_blank: bool) -> str:
    return (
        f"In column {cells.name!r}, {mark!r} is read as {'a blank' if is_blank else 'a value'}. "
        "To change that, list the values that mean a blank with --missing, or under `missing` in "
        "study.yaml."
    )


def recoded(codes: np.ndarray, new: Sequence[int], names: Sequence[str]) -> pd.Categorical:
    """Categories in which code c has become `new[c]`. The code -1, for a blank, stays."""
    table = np.array([*new, -1], np.int8 if len(names) < 127 else np.int16)
    is_same = codes.dtype == table.dtype and np.array_equal(new, range(len(new)))
    return pd.Categorical.from_codes(codes if is_same else table.take(codes), names, validate=False)


def among(values: pd.Categorical, wanted: Iterable[str]) -> np.ndarray:
    keys = set(map(key, wanted))
    return np.array([*(key(name) in keys for name in values.categories), False])[values.codes]


def require(sizes: pd.Series, wanted: str, role: str, column: str) -> str:
    """The value that `wanted` names, given how many rows have each of a column's values."""
    for name in sizes.index:
        if key(name) == key(wanted):
            return name
    raise FairstudyError(f"The {role} {wanted!r} is not in column {column!r}. {found(sizes)}")


def favourable_of(values: pd.Categorical, wanted: str, column: str, fewest: int = 2) -> str:
    """The favourable one of a column's two values."""
    named = [name for name in values.categories if key(name) == key(wanted)]
    if named and fewest <= len(values.categories) <= 2:
        return named[0]
    sizes = values.value_counts()
    if len(sizes) > _MOST_OUTCOMES:
        raise FairstudyError(f"Column {column!r} must have two values, not {len(sizes):,}.")
    require(sizes, wanted, "favourable value", column)
    message = f"Column {column!r} must have two values. {found(sizes)}"
    if len(sizes) > 2:
        message += f" The rarest is in data row {np.argmax(values == sizes.idxmin()) + 1}."
        if blank_keys(None).intersection(map(key, sizes.index)):
            message += " If one means a blank, list it with --missing, or `missing` in study.yaml."
    raise FairstudyError(message)


def opposites(first: object, second: object) -> bool:
    """Whether two values are a usual pair, so that a column with only one is no misspelling."""
    return {key(first), key(second)} in map(set, _OPPOSITES)


def opposite(value: str) -> str:
    """A name for the other outcome, where a column spells out only one."""
    for first, second in _OPPOSITES:
        if key(value) in (first, second):
            return second if key(value) == first else first
    return f"not {value}"


def found(sizes: pd.Series) -> str:
    """Tell a column's values, except those that could identify somebody."""
    alone = (sizes == 1) & (sizes.sum() > _FEW or len(sizes) > 3 or (sizes == 1).all())
    long = any(len(str(value)) > _LONGEST for value in sizes.index[~alone])
    if len(sizes) > _FEW or long or (len(sizes) and alone.all()):
        return f"It has {len(sizes):,} different values."
    rest = f", and {alone.sum()} that a single row has" if alone.any() else ""
    return f"Values found: {listing(sizes.index[~alone]) or 'none'}{rest}."


class Numbers(NamedTuple):
    """A column read as numbers."""

    cells: pd.Series
    values: np.ndarray  # NaN where a cell is blank or no number
    unread: np.ndarray  # neither blank nor a finite number in the column's unit
    notation: Notation
    notes: list[str]

    def checked(self) -> np.ndarray:
        """The values, unless some cell could not be read."""
        if not self.unread.any():
            return self.values
        first, unit = self.unread.argmax(), self.notation.unit
        wanted = "numbers"
        if np.isfinite(self.values[first]):
            wanted += f" in one unit, {unit!r}" if unit else " without a unit"
        raise FairstudyError(
            f"Column {self.cells.name!r} should hold {wanted}, but {self.unread.sum():,} of its "
            f"cells do not, the first in data row {self.cells.index[first] + 1}. "
            "Correct or empty those cells."
        )


def numbers(
    cells: pd.Series,
    missing: Sequence[str] | None = None,
    decimal: str | None = None,
    notes: list[str] | None = None,
) -> np.ndarray:
    """The cells as floats; blanks are NaN. Any other cell is an error."""
    read = read_numbers(cells, missing, decimal)
    if notes is not None:
        notes += read.notes
    return read.checked()


def try_numbers(
    cells: pd.Series, missing: Sequence[str] | None = None, decimal: str | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The cells as floats, and which cells are neither blank nor a finite number."""
    read = read_numbers(cells, missing, decimal)
    return np.where(read.unread, np.nan, read.values), read.unread


def read_numbers(
    cells: pd.Series,
    missing: Sequence[str] | None = None,
    decimal: str | None = None,
    trained: Notation | None = None,
) -> Numbers:
    """Read a column in the notation that its cells show or, for new rows, in the `trained` one."""
    if pd.api.types.is_numeric_dtype(cells):
        # 0.8 must not become 0.80000001, above a threshold of 0.8.
        typed = cells.astype("str") if cells.dtype == np.float32 else cells
        values, notation = typed.astype(float).to_numpy(na_value=np.nan), trained or Notation()
        unread = np.zeros(len(cells), bool) if notation.fits("") else np.abs(values) > 0
        read = Numbers(cells, values, unread, notation, [])
    else:
        read = _parse(cells, missing, decimal, trained)
    marks = pd.to_numeric(pd.Series(missing or [], dtype="str"), errors="coerce")
    marked = np.isin(read.values, marks)
    unread = (read.unread & ~marked) | np.isinf(read.values)
    return read._replace(values=np.where(marked, np.nan, read.values), unread=unread)


def _parse(
    cells: pd.Series, missing: Sequence[str] | None, decimal: str | None, trained: Notation | None
) -> Numbers:
    """Parse each different text once. A typed number among the texts is taken as it is."""
    codes, distinct = pd.factorize(cells)
    values, typed = np.full(len(distinct), np.nan), np.zeros(len(distinct), bool)
    if not isinstance(distinct.dtype, pd.StringDtype):
        typed[:] = [isinstance(it, Real | Decimal) for it in distinct]
        if not trained:  # in new rows, a blank beside them must not stop True from being 1
            typed[[isinstance(it, bool) for it in distinct]] = False
        values[typed] = [float(it) for it in distinct[typed]]
    texts = pd.Series(distinct, name=cells.name).astype("str")
    odd = ~texts.str.isascii()
    texts[odd] = [_tidy(text).translate(_PLAIN) for text in texts[odd]]
    texts = texts.str.strip().str.lower()
    blank = texts.str.strip(" $€£").isin(blank_keys(missing)).to_numpy() & ~typed
    written = ~blank & ~typed
    numerals, suggested = Numerals(texts[written]), cells.attrs.get("decimal_marks", "")
    notation = trained or Notation(decimal or numerals.decimal(suggested), numerals.unit())
    if trained and not decimal:
        values[written] = numerals.each_alone(trained.decimal, suggested)
    else:
        values[written] = numerals.by_mark[decimal or notation.decimal or "."]
    in_unit = np.full(len(distinct), notation.fits(""))
    in_unit[written] = numerals.in_unit(notation)
    unread = ~blank & (np.isnan(values) | (~in_unit & (values != 0)))  # 0 is 0 in any unit

    notes = []
    if notation.unit == "%":
        notes.append(f"Column {cells.name!r} is read in per cent: 45% is 45, not 0.45.")
    elif notation.unit:
        notes.append(f"Column {cells.name!r} is read as numbers in the unit {notation.unit!r}.")
    if not decimal and notation.decimal == "," and numerals.ambiguous.any():
        notes.append(f"Column {cells.name!r} is read with a decimal comma: 1.234 is 1234.")
    return Numbers(
        cells, np.append(values, np.nan)[codes], np.append(unread, False)[codes], notation, notes
    )


def dates(cells: pd.Series) -> pd.Series:
    """The cells as dates. A column that reads both day first and month first is refused."""
    codes, distinct = pd.factorize(cells)
    texts = pd.Series(distinct).map(spelling)
    if texts.str.fullmatch(_YEAR_AND_MONTH).all():  # pandas would read 201101 as 20 November 2001
        texts += "01"
    readings = []
    for order in "YMD", "DMY", "MDY":
        with warnings.catch_warnings(action="ignore"):  # pandas warns when it overrules the order
            parsed = pd.to_datetime(
                texts, format="mixed", dayfirst=order == "DMY", errors="coerce", utc=True
            )
        lead = pd.to_numeric(texts.str.extract(r"^(\d+)[-/.]\d", expand=False))
        leading = {"Y": parsed.dt.year, "D": parsed.dt.day, "M": parsed.dt.month}[order[0]]
        if parsed.notna().all() and (lead.isna() | (lead == leading)).all():
            readings.append(parsed)
    if not readings:
        raise FairstudyError(f"Column {cells.name!r} does not hold dates in one consistent format.")
    if (readings[0].dt.year == 1).any():  # what pandas gives a date with no year
        raise FairstudyError(
            f"Some dates in column {cells.name!r} have no clear year, as in Jan-24. "
            "Write them as 2024-01-31, or as 2024-01 for a month."
        )
    if not readings[0].equals(readings[-1]):
        raise FairstudyError(
            f"The dates in column {cells.name!r} could be day first or month first. "
            "Write them as 2024-01-31."
        )
    return readings[0].reindex(codes).set_axis(cells.index)


def blank_keys(missing: Sequence[str] | None) -> set[str]:
    return {"", *map(key, MISSING if missing is None else missing)}


def _natural(name: str) -> tuple[int, str]:
    """Sort whole numbers by size, ahead of words."""
    return (len(name), name) if name.isdigit() else (1 << 30, name)


def _too_many(cells: pd.Series, count: int) -> FairstudyError:
    return FairstudyError(
        f"Column {cells.name!r} has {count:,} different values; the limit for categories is "
        f"{MAX_CATEGORIES:,}. If it holds identifiers or free text, leave it out."
    )
