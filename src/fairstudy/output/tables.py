"""Tables as CSV and as printed cells. Users' text stays text in each."""

import re
from itertools import takewhile
from pathlib import Path

import pandas as pd

_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")
_P_VALUE = re.compile(r"(adjusted )?p([ _-](value|adjusted))?", re.IGNORECASE)


def write_csv(path: str | Path, table: pd.DataFrame) -> None:
    Path(path).write_text(csv_text(table), encoding="utf-8", newline="")


def csv_text(table: pd.DataFrame) -> str:
    """Full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    def safe_column(column: pd.Series) -> pd.Series:
        risky = [] if is_number(column) else [it for it in column.unique() if inert(it) is not it]
        return column.map(inert) if risky else column

    safe = pd.DataFrame({name: safe_column(column) for name, column in table.items()})
    return safe.rename(columns=inert).to_csv(index=False)


def printed(table: pd.DataFrame, decimals: int) -> pd.DataFrame:
    """Every cell as text."""
    return pd.DataFrame({name: as_text(column, decimals) for name, column in table.items()})


def as_text(column: pd.Series, decimals: int) -> pd.Series:
    """A number that is not defined says so, and a p-value is never rounded to zero."""
    if pd.api.types.is_bool_dtype(column):
        return column.map({True: "yes", False: "no"}).fillna("")
    if not is_number(column):
        return column.astype(object).fillna("").astype(str)
    form = f"z,.{decimals}f" if pd.api.types.is_float_dtype(column) else ",.0f"
    cells = ["undefined" if pd.isna(it) else format(it, form).replace("-", "−") for it in column]
    text = pd.Series(cells, column.index, dtype="str")
    if is_p_value(column):
        least = 10**-decimals
        return text.mask(column.lt(least).fillna(False), f"<{least:{form}}")
    return text


def label_columns(table: pd.DataFrame) -> list[str]:
    """The columns before the first of numbers, which say what a row is about."""
    return list(takewhile(lambda name: not is_number(table[name]), table.columns))


def is_p_value(column: pd.Series) -> bool:
    return pd.api.types.is_float_dtype(column) and bool(_P_VALUE.fullmatch(str(column.name)))


def is_number(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
