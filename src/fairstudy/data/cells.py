"""What a column's cells mean: categories, numbers or dates, however they were typed."""

import re
import unicodedata
import warnings
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from fairstudy.errors import FairstudyError, listing

MISSING = ("NA", "N/A", "NaN", "null", "?", "-", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!")
MAX_CATEGORIES = 10_000
_WHOLE = re.compile(r"\+?(-?)0*(\d+)(?:\.0*|,0{1,2})?")
_FULL_STOP = re.compile(r"(?<=[^\W\d_])\.$")
_INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\u200b\u200e\u200f\u00ad"))
_PLAIN = {ord("−"): "-", ord("’"): "'", ord("–"): "-"}
# A number with the given decimal mark and, perhaps, thousands set apart by another.
_NUMBER = (
    r"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{apart} ']\d{{3}})+|\d+)(?:\{mark}\d*)?|\{mark}\d+)"
    r"(?:[eE][-+]?\d+)?"
)
_ENOUGH = 50_000  # rows in which to look for the commonest spelling
_FEW = 20  # a column with more values than this may hold identifiers, so no message lists them


def spelling(value: object) -> str:
    """A cell as tidy text: single spaces, and 1 for 1.0."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).translate(_INVISIBLE).split())
    whole = _WHOLE.fullmatch(text)
    return "".join(whole.groups()) if whole else text


def key(value: object) -> str:
    """Cells with one key are one value: `Male`, ` male` and `MALE.`."""
    return _FULL_STOP.sub("", spelling(value).casefold().translate(_PLAIN))


def name_key(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", key(name))


def categories(cells: pd.Series, missing: Sequence[str] | None = None) -> pd.Categorical:
    """The cells as sorted categories, each under its commonest spelling; blanks are missing."""
    codes, values = pd.factorize(cells)
    if len(values) > 10 * MAX_CATEGORIES:
        raise _too_many(cells, len(values))
    early = codes[:_ENOUGH]
    rows = np.bincount(early[early >= 0], minlength=len(values))
    spelt, blank = [spelling(value) for value in values], _blank_keys(missing)
    names: dict[str, str] = {}
    for _, text in sorted(zip((-rows).tolist(), spelt, strict=True)):
        if key(text) not in blank:
            names.setdefault(key(text), text)
    if len(names) > MAX_CATEGORIES:
        raise _too_many(cells, len(names))
    position = {name: place for place, name in enumerate(sorted(names, key=_natural))}
    recode = [position.get(key(text), -1) for text in spelt]
    return recoded(codes, recode, [names[name] for name in position])


def recoded(codes: np.ndarray, new: Sequence[int], names: Sequence[str]) -> pd.Categorical:
    """Categories in which code c has become `new[c]`. The code -1, for a blank, stays."""
    table = np.array([*new, -1], np.int8 if len(names) < 127 else np.int16)
    return pd.Categorical.from_codes(table.take(codes), names, validate=False)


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
    require(sizes, wanted, "favourable value", column)
    rarest = f" The rarest is in data row {np.argmax(values == sizes.idxmin()) + 1}."
    raise FairstudyError(
        f"Column {column!r} must have two values. {found(sizes)}{rarest * (len(sizes) > 2)}"
    )


def opposites(first: object, second: object) -> bool:
    """Whether two values are a usual pair, so that a column with only one is no misspelling."""
    return {key(first), key(second)} in ({"0", "1"}, {"no", "yes"}, {"n", "y"}, {"false", "true"})


def found(sizes: pd.Series) -> str:
    """Tell a column's values, except those that could identify somebody."""
    alone = (sizes == 1) & (sizes.sum() > _FEW or len(sizes) > 3)
    if len(sizes) > _FEW or (len(sizes) and alone.all()):
        return f"It has {len(sizes):,} different values."
    rest = f", and {alone.sum()} that a single row has" * bool(alone.any())
    return f"Values found: {listing(sizes.index[~alone]) or 'none'}{rest}."


def numbers(
    cells: pd.Series, missing: Sequence[str] | None = None, decimal: str | None = None
) -> np.ndarray:
    """The cells as floats; blanks are NaN. Any other cell is an error."""
    values, unread = try_numbers(cells, missing, decimal)
    if unread.any():
        raise FairstudyError(
            f"Column {cells.name!r} should hold numbers, but {unread.sum():,} of its cells do "
            f"not, the first in data row {cells.index[unread.argmax()] + 1}. Mend or blank them."
        )
    return values


def try_numbers(
    cells: pd.Series, missing: Sequence[str] | None = None, decimal: str | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The cells as floats, and which cells are neither blank nor a finite number."""
    if pd.api.types.is_numeric_dtype(cells):
        if cells.dtype == np.float32:  # 0.8 must not become 0.80000001, above a threshold of 0.8
            cells = cells.astype("str")
        values, unread = cells.astype(float).to_numpy(na_value=np.nan), np.zeros(len(cells), bool)
    else:
        codes, distinct = pd.factorize(cells)
        parsed, failed = _parse(
            pd.Series(distinct, name=cells.name).astype("str"), missing, decimal
        )
        values, unread = np.append(parsed, np.nan)[codes], np.append(failed, False)[codes]
    marks = pd.to_numeric(pd.Series(missing or [], dtype="str"), errors="coerce")
    return np.where(np.isin(values, marks), np.nan, values), unread | np.isinf(values)


def _parse(
    texts: pd.Series, missing: Sequence[str] | None, decimal: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """Read the whole column with one decimal mark: the one that fits the most cells."""
    odd = ~texts.str.isascii()
    texts[odd] = texts[odd].map(key)
    texts = texts.str.strip(" \t$€£")
    blank = texts.str.lower().isin(_blank_keys(missing)).to_numpy()
    readings = {}
    for mark in decimal or (".," if _may_have_decimal_comma(texts) else "."):
        apart = "," if mark == "." else "."
        plain = texts.where(texts.str.fullmatch(_NUMBER.format(mark=mark, apart=apart)))
        for old, new in (apart, ""), (" ", ""), ("'", ""), (mark, "."):
            plain = plain.str.replace(old, new, regex=False)
        readings[mark] = plain.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    best, *other = sorted(readings.values(), key=lambda values: np.isnan(values).sum())
    failed = np.isnan(best) & ~blank
    if other and not failed.any() and not (np.isnan(other[0]) & ~blank).any():
        raise FairstudyError(
            f"In column {texts.name!r} a mark could set thousands or decimals apart, as in "
            "1,234 or 1.234. Give the decimal mark: --decimal, or read.decimal in study.yaml."
        )
    return best, failed


def _may_have_decimal_comma(texts: pd.Series) -> bool:
    """A comma says so, and so do points that look like thousands: 850 beside 1.234."""
    if texts.str.contains(",", regex=False).any():
        return True
    if not texts.str.fullmatch(r"-?[1-9]\d{0,2}(\.\d{3})+").any():
        return False
    return bool(texts.str.fullmatch(r"-?\d{3}|.*\..*\..*").any())


def dates(cells: pd.Series) -> pd.Series:
    """The cells as dates. A column that reads both day first and month first is refused."""
    codes, distinct = pd.factorize(cells)
    texts = pd.Series(distinct).map(spelling)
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
        raise FairstudyError(f"Column {cells.name!r} does not hold dates of one spelling.")
    if not readings[0].equals(readings[-1]):
        raise FairstudyError(
            f"The dates in column {cells.name!r} could be day first or month first. "
            "Write them as 2024-01-31."
        )
    return readings[0].reindex(codes).set_axis(cells.index)


def _blank_keys(missing: Sequence[str] | None) -> set[str]:
    return {"", *map(key, MISSING if missing is None else missing)}


def _natural(name: str) -> tuple[int, str]:
    """Sort whole numbers by size, ahead of words."""
    return (len(name), name) if name.isdigit() else (1 << 30, name)


def _too_many(cells: pd.Series, count: int) -> FairstudyError:
    return FairstudyError(
        f"Column {cells.name!r} has {count:,} different values; the limit for categories is "
        f"{MAX_CATEGORIES:,}. If it holds identifiers or free text, leave it out."
    )
