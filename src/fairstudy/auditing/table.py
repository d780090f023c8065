"""The rows that an audit counts: those with any weight, and one for each person of a count."""

import numpy as np
import pandas as pd

from fairstudy.auditing.options import Options
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.read import MAX_ROWS, column
from fairstudy.data.totals import first_margin


def expanded(table: pd.DataFrame, options: Options) -> pd.DataFrame:
    """A table of counts, with each row repeated for each of its people."""
    if not options.count:
        return table
    count = cells.numbers(column(table, options.count), options.missing, options.decimal)
    if (wrong := ~(count >= 0) | (count % 1 != 0)).any():
        raise FairstudyError(
            f"Column {options.count!r} needs a whole number of people, 0 or more, in every row. "
            f"Data row {wrong.argmax() + 1} has none. For sampling weights use --weight."
        )
    if not 0 < count.sum() <= MAX_ROWS:
        raise FairstudyError(
            f"Column {options.count!r} adds up to {count.sum():,.0f} people, and an audit takes "
            f"from 1 to {MAX_ROWS:,}."
        )
    for name in *options.sensitive, *options.decision, *options.stages, *options.by:
        if (row := first_margin(column(table, name), count)) is not None:
            raise FairstudyError(
                f"Data row {row + 1} is a total over {name!r}, so its people would be counted "
                "twice. Remove the rows of totals."
            )
    return table.take(np.repeat(np.arange(len(table)), count.astype(int)))


def weighted(table: pd.DataFrame, options: Options) -> tuple[pd.DataFrame, np.ndarray | None]:
    """The rows that have any weight, and their weights."""
    if not options.weight:
        return table, None
    weight = cells.numbers(column(table, options.weight), options.missing, options.decimal)
    if not ((weight >= 0).all() and weight.any()):
        raise FairstudyError(
            f"Column {options.weight!r} needs a weight of 0 or more in every row, not all 0."
        )
    return table[weight > 0], weight[weight > 0]
