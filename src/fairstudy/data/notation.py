"""Numbers written as text: signs, thousands, the decimal mark and a unit."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairstudy.core.errors import FairstudyError

# A number with the given decimal mark and, perhaps, thousands (or lakhs) set apart by another.
_NUMBER = (
    r"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{apart} ']\d{{3}})+|[1-9]\d?(?:[{apart}]\d\d)+[{apart}]\d{{3}}"
    r"|\d+)(?:\{mark}\d*)?|\{mark}\d+)(?:[eE][-+]?\d+)?"
)
_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:[. ']\d{3})+"
_SYMBOLS = {"$": "usd", "us$": "usd", "€": "eur", "£": "gbp", "¥": "jpy", "₹": "inr", "r$": "brl"}
_SYMBOLS |= {"₽": "rub", "₩": "krw", "₺": "try", "euro": "eur", "dollar": "usd"}
_CURRENCIES = {*_SYMBOLS.values(), "aud", "cad", "chf", "cny", "dkk", "nok", "pln", "sek", "zar"}
# These change a number's size, so a number without one cannot stand beside them.
_SCALES = ("%", "‰", "percent", "k", "m", "mn", "bn", "thousand", "million", "billion")
_CURRENCY = "|".join(map(re.escape, sorted({*_SYMBOLS, *_CURRENCIES})))
_WITH_UNIT = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<digits>[-+]?[.,]?\d(?:[\d.,' ]*\d)?)"
    rf"(?P<minus>-?) ?(?P<after>[%‰]|{_CURRENCY}|[^\W\d_]+)?"
)


@dataclass(frozen=True)
class Notation:
    """How a column writes its numbers."""

    decimal: str | None = None  # None if no cell shows it
    unit: str = ""

    def fits(self, unit: str) -> bool:
        """Whether a number in that unit, or in none, may stand in the column."""
        if not self.unit:
            return not unit or unit in _CURRENCIES
        return unit == self.unit or (not unit and self.unit not in _SCALES)


class Numerals:
    """A column's different texts, each read with a decimal point and with a decimal comma."""

    def __init__(self, texts: pd.Series) -> None:
        self.name, self.units, self.unit_of = texts.name, [""], np.zeros(len(texts), np.intp)
        dressed = ~texts.str.fullmatch(r"[-+]?[\d.,' ]*(?:e[-+]?\d+)?|[^\d]*").to_numpy(bool)
        self.digits = texts.copy()
        if dressed.any():
            digits, units = zip(*map(_undress, texts[dressed].tolist()), strict=True)
            codes, names = pd.factorize(pd.Index(["", *units]))
            self.digits[dressed], self.unit_of[dressed] = list(digits), codes[1:]
            self.units = list(names)
        self.dotted = self.digits.str.contains(".", regex=False).to_numpy(bool)
        self.commas = self.digits.str.contains(",", regex=False).to_numpy(bool)
        point = _floats(self.digits, ".")
        comma = np.where(self.dotted, np.nan, point)
        again = self.commas | self.digits.str.fullmatch(_THOUSANDS).to_numpy(bool)
        if again.any():
            comma[again] = _floats(self.digits[again], ",")
        self.by_mark = {".": point, ",": comma}
        self.either = np.where(np.isnan(point), comma, point)
        self.ambiguous = ~np.isnan(point) & ~np.isnan(comma) & (point != comma)

    def unit(self) -> str:
        """The commonest unit. A currency counts even if few cells give it."""
        counts = np.bincount(self.unit_of[~np.isnan(self.either)])
        ranked = [self.units[at] for at in np.argsort(-counts, kind="stable") if counts[at]]
        if ranked and ranked[0]:
            return ranked[0]
        return next((unit for unit in ranked if unit in _CURRENCIES), "")

    def in_unit(self, notation: Notation) -> np.ndarray:
        return np.array([notation.fits(unit) for unit in self.units])[self.unit_of]

    def decimal(self, suggested: str) -> str | None:
        """The mark that fits the most cells. `suggested` has those that the file points to."""
        if np.isnan(self.either[self.dotted | self.commas]).all():
            return None
        point, comma = (np.isnan(self.by_mark[mark]).sum() for mark in ".,")
        if comma < point:
            return ","
        if point == comma == 0 and self.ambiguous.any():
            hundreds = self.digits.str.fullmatch(r"-?\d{3}").any()  # 850 beside 1.234
            if suggested != "." or hundreds or self.commas.any():
                raise self._in_doubt()
        return "."

    def each_alone(self, trained: str | None, suggested: str) -> np.ndarray:
        """Values that other cells cannot change: those can only cause, or lift, a refusal."""
        if not self.ambiguous.any():
            return self.either
        one_way = ~np.isnan(self.either) & np.isnan(self.by_mark["."] + self.by_mark[","])
        marks = {mark for mark, read in self.by_mark.items() if np.isfinite(read[one_way]).any()}
        if trained:
            marks.add(trained)
        elif (self.ambiguous & self.dotted).any():
            marks.update(suggested)
        if len(marks) != 1:
            raise self._in_doubt()
        return self.by_mark[marks.pop()]

    def _in_doubt(self) -> FairstudyError:
        return FairstudyError(
            f"Column {self.name!r} has numbers such as 1,234 or 1.234, where the separator could "
            "mark either thousands or decimals. Give the decimal mark with --decimal, or as "
            "read.decimal in study.yaml."
        )


def _undress(text: str) -> tuple[str, str]:
    """A lower-case cell's signed digits and its unit: `(€300)` gives `-300` and `eur`."""
    bracketed = text.count("(") == text.count(")") == 1 and text.find("(") < text.find(")")
    parts = _WITH_UNIT.fullmatch(re.sub("[()]", "", text).strip() if bracketed else text)
    if not parts or (parts["before"] and parts["after"]):
        return "", ""
    if bracketed and re.search(r"\d.*\(|\).*\d", text):  # a remark or an area code, not a minus
        return "", ""
    sign = "-" if bracketed else ""
    unit = parts["before"] or parts["after"] or ""
    if len(unit) > 3:
        unit = unit.removesuffix("s")  # 1 year, 2 years
    return sign + parts["sign"] + parts["minus"] + parts["digits"], _SYMBOLS.get(unit, unit)


def _floats(texts: pd.Series, mark: str) -> np.ndarray:
    apart = "," if mark == "." else "."
    plain = texts.where(texts.str.fullmatch(_NUMBER.format(mark=mark, apart=apart)))
    for old, new in (apart, ""), (" ", ""), ("'", ""), (mark, "."):
        if old != new:
            plain = plain.str.replace(old, new, regex=False)
    return plain.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
