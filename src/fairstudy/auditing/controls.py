"""The columns that may explain a gap, as the terms of a regression."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from fairstudy.auditing.grouping import groups_of
from fairstudy.auditing.options import Options
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.groups import people_in, renumbered
from fairstudy.data.read import column

MAX_TERMS = 2_000
_MOST_PIECES, _ROWS_PER_PIECE = 8, 250


class Control(NamedTuple):
    name: str
    values: np.ndarray  # floats for a number, and otherwise codes; a blank is NaN, or the code 0

    @classmethod
    def read(cls, table: pd.DataFrame, name: str, options: Options, notes: list[str]) -> "Control":
        source = column(table, name)
        if name not in (*options.codes, *options.cut, *options.merge):
            read = cells.read_numbers(source, options.missing, options.decimal)
            numeric = np.isfinite(read.values)
            # A few stray cells must not turn a number into many categories.
            if numeric.sum() > 4 * (read.unread & ~numeric).sum():
                try:
                    values = read.checked()
                except FairstudyError as error:
                    raise FairstudyError(f"{error} If they are codes, give --codes.") from None
                notes += read.notes
                return cls(name, values)
        codes = groups_of(table, name, options, notes).codes.astype(np.intp) + 1
        if not codes.any():
            raise FairstudyError(f"The control {name!r} is blank in every row.")
        if (np.bincount(codes)[codes] < 3).mean() > 0.5:
            raise FairstudyError(
                f"Most values of the control {name!r} belong to one or two rows, as names and "
                "dates do, so it cannot explain a gap. Merge its values, or leave it out."
            )
        return cls(name, codes)

    @property
    def is_number(self) -> bool:
        return self.values.dtype.kind == "f"

    def terms(self, rows: np.ndarray, person: np.ndarray | None, fewest: int) -> sparse.csr_array:
        """Each row's terms add up to 1. None is of so few people that it would single them out."""
        values = self.values[rows]
        if self.is_number:
            return _broken_line(values, person, fewest)
        for merged in values.max() + 1, np.bincount(values).argmax():
            is_rare = people_in(values, person, values.max() + 1) < fewest
            values = np.where(is_rare[values], merged, values)
        return indicators(renumbered(values)[0])

    def is_matched(self, rows: np.ndarray, in_reference: np.ndarray) -> np.ndarray:
        """Whether the reference group has anybody of each row's category, or range."""
        values = self.values[rows]
        theirs = values[in_reference]
        if not self.is_number:
            return np.bincount(theirs, minlength=values.max() + 1)[values] > 0
        inside = (values >= np.fmin.reduce(theirs)) & (values <= np.fmax.reduce(theirs))
        return np.where(np.isnan(values), np.isnan(theirs).any(), inside)


def indicators(codes: np.ndarray) -> sparse.csr_array:
    starts = np.arange(len(codes) + 1, dtype=np.int32)
    return sparse.csr_array((np.ones(len(codes)), codes.astype(np.int32), starts))


def _people(marked: np.ndarray, person: np.ndarray | None) -> int:
    return int(marked.sum()) if person is None else len(pd.unique(person[marked]))


def _broken_line(values: np.ndarray, person: np.ndarray | None, fewest: int) -> sparse.csr_array:
    """A line that bends at quantiles, since a straight one would leave a curve's part in the gap.

    Blanks have a term of their own, or the median if they are few.
    """
    blank = np.isnan(values)
    if blank.all():
        return indicators(np.zeros(len(values), int))
    pieces = int(np.clip((~blank).sum() // _ROWS_PER_PIECE, 1, _MOST_PIECES))
    shares = [0.5, *np.linspace(0, 1, pieces + 1)]
    median, *bends = np.quantile(values[~blank], shares, method="inverted_cdf")
    values = np.where(blank, median, values)
    if _people(blank, person) < fewest:
        blank[:] = False
    if _people(values != median, person) < fewest:
        return indicators(blank)
    knots = np.unique(bends)
    piece = np.clip(np.searchsorted(knots, values, "right") - 1, 0, len(knots) - 2)
    along = np.where(blank, 1, (values - knots[piece]) / np.diff(knots)[piece])
    piece[blank] = len(knots) - 1
    columns = np.column_stack([piece, piece + 1]).astype(np.int32)
    starts = np.arange(0, 2 * len(values) + 1, 2, dtype=np.int32)
    return sparse.csr_array((np.column_stack([1 - along, along]).ravel(), columns.ravel(), starts))
