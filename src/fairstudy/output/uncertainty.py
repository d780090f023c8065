"""A table's cells for a paper: each value with its uncertainty, to the digits that this allows."""

import math

import numpy as np
import pandas as pd

from fairstudy.output.tables import as_text, is_number, is_p_value

TIE = "\N{NO-BREAK SPACE}"
_MOST_DECIMALS = 6


def with_uncertainty(table: pd.DataFrame, decimals: int) -> pd.DataFrame:
    """Every cell as text. A number with no known uncertainty gets about `decimals` decimals."""
    intervals, deviations = intervals_in(table), table.attrs.get("sd", {})
    merged = {end for ends in intervals.values() for end in ends}
    cells = {}
    for name, column in table.items():
        if name in intervals:
            low, high = (table[end] for end in intervals[name])
            digits = _two_digits((high - low) / 2, decimals)
            ends = " [" + as_text(low, digits) + f",{TIE}" + as_text(high, digits) + "]"
            cells[name] = as_text(column, digits) + ends.where(low.notna() | high.notna(), "")
        elif name in deviations:
            deviation = pd.Series(table.index.map(deviations[name]), table.index, dtype=float)
            digits = _two_digits(deviation, decimals)
            spread = f" ±{TIE}" + as_text(deviation, digits)
            cells[name] = as_text(column, digits) + spread.where(deviation.notna(), "")
        elif name not in merged:
            cells[name] = as_text(column, _plain_digits(column, decimals))
    return pd.DataFrame(cells)


def intervals_in(table: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """The ends of each value's interval: "x low" and "x high", or "low" and "high" right after."""
    numbers = {name.lower(): name for name in table.columns if is_number(table[name])}
    names, found = list(numbers), {}
    for place, name in enumerate(names):
        if f"{name} low" in numbers and f"{name} high" in numbers:
            found[numbers[name]] = numbers[f"{name} low"], numbers[f"{name} high"]
        elif names[place + 1 : place + 3] == ["low", "high"]:
            value, low, high = (table[numbers[it]] for it in (name, "low", "high"))
            is_outside = (value < low) | (value > high)
            if is_outside.sum() <= len(table) / 2:  # or else they are another column's ends
                found[numbers[name]] = numbers["low"], numbers["high"]
    return found


def _two_digits(sizes: pd.Series, otherwise: int) -> int:
    """The decimals that give two significant digits of a typical one of these."""
    values = np.abs(sizes.to_numpy(float, na_value=np.nan))
    values = values[np.isfinite(values) & (values > 1e-12)]
    if not len(values):
        return otherwise
    return min(max(1 - math.floor(math.log10(np.median(values))), 0), _MOST_DECIMALS)


def _plain_digits(column: pd.Series, decimals: int) -> int:
    """More than `decimals` for small numbers, and fewer where the rest would all be zeros."""
    if not is_number(column) or is_p_value(column):
        return decimals
    known = column.dropna()
    for digits in range(decimals):
        if (known.round(digits) == known).all():
            return digits
    return max(decimals, _two_digits(column, decimals))
