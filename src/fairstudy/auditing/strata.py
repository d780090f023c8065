"""The ways in which an audit divides everybody: by strata such as jobs, and by periods."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairstudy.auditing.grouping import combine, groups_of
from fairstudy.auditing.options import Options, Period
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.groups import intersection, renumbered
from fairstudy.data.read import column

MAX_STRATA = 500
NO_DATE = "(no date)"
_FREQUENCIES = {"month": "M", "quarter": "Q", "year": "Y"}
_TIME_OF_DAY = r"[ T]\d{1,2}:\d\d.*$"


@dataclass(frozen=True)
class Strata:
    """Stratum 0 is everybody. Then come those of `by`, and then the periods.

    Rows that share both their `by` and their period form a *cell*.
    """

    by: list[str]
    periods: list[str]
    times: np.ndarray  # each period's running number, or NaN for the rows with no date
    cell: np.ndarray  # of each row
    of_cell: np.ndarray  # shaped (division, cell): its stratum in each way of dividing

    @classmethod
    def of(
        cls, table: pd.DataFrame, person: np.ndarray | None, options: Options, notes: list[str]
    ) -> "Strata":
        by, periods, times, divisions = list[str](), list[str](), np.empty(0), []
        if options.by:
            columns = {name: groups_of(table, name, options, notes) for name in options.by}
            stratum, values, *_ = combine(columns, person, options, MAX_STRATA)
            by = intersection(values.astype(object).fillna("(blank)")).tolist()
            divisions.append(stratum + 1)
        for name, length in options.over.items():
            period, periods, times = _periods(column(table, name), length, options)
            divisions.append(period + 1 + len(by))
        if not divisions:
            return cls([], [], times, np.zeros(len(table), np.int32), np.empty((0, 1), int))
        shape = (1 + len(by) + len(periods),) * len(divisions)
        cell, occurring = renumbered(np.ravel_multi_index(divisions, shape))
        return cls(by, periods, times, cell, np.array(np.unravel_index(occurring, shape)))

    def __len__(self) -> int:
        return len(self.by) + len(self.periods)

    @property
    def cells(self) -> int:
        return self.of_cell.shape[1]

    @property
    def divisions(self) -> int:
        """How many times each row is counted for an attribute: once pooled, and once in each."""
        return 1 + len(self.of_cell)

    @property
    def of_by(self) -> slice:
        return slice(1, 1 + len(self.by))

    @property
    def of_periods(self) -> slice:
        return slice(1 + len(self.by), 1 + len(self))


def _periods(
    source: pd.Series, length: Period, options: Options
) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Each row's period, and the periods' names and running numbers."""
    if not pd.api.types.is_datetime64_any_dtype(source):
        # The day is the one that is written, whatever the time zone.
        days = source.astype("str").str.strip().str.replace(_TIME_OF_DAY, "", regex=True)
        source = cells.dates(days.mask(days.str.lower().isin(cells.blank_keys(options.missing))))
    periods = source.dt.tz_localize(None).dt.to_period(_FREQUENCIES[length])
    period, distinct = pd.factorize(periods, sort=True)
    if not 2 <= len(distinct) <= MAX_STRATA:
        raise FairstudyError(
            f"A trend needs from 2 to {MAX_STRATA} {length}s, and the dates in {source.name!r} "
            f"fall in {len(distinct):,}. Choose another length of period."
        )
    names, times = [str(it).replace("Q", " Q") for it in distinct], distinct.asi8.astype(float)
    if (period < 0).any():
        return np.where(period < 0, len(names), period), [*names, NO_DATE], np.append(times, np.nan)
    return period, names, times
