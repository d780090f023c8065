"""The tables of an audit of an amount."""

import numpy as np
import pandas as pd

from fairstudy.auditing import features
from fairstudy.auditing.adjustment import Adjustment
from fairstudy.auditing.amounts import Amounts
from fairstudy.auditing.layout import Layout
from fairstudy.auditing.of_decisions import Measured
from fairstudy.auditing.options import Options
from fairstudy.auditing.trend import trend
from fairstudy.auditing.verdicts import judge
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.read import column


def measure(
    table: pd.DataFrame, layout: Layout, adjustment: Adjustment | None, options: Options
) -> Measured:
    assert options.amount
    people, notes = layout.people, list[str]()
    values = _numbers(table, options.amount, options, notes)
    truth = _numbers(table, options.label, options, notes) if options.label else None
    amounts = Amounts(layout, values, truth, options.min_group)
    frames = {"groups": amounts.groups(), "distribution": amounts.distribution()}
    gaps = list(amounts.gaps())
    if adjustment:
        shown = ~amounts.sums.withheld[0] & (not amounts.is_uniform)
        adjusted = list(adjustment.of(amounts.compared(), values, amounts.sums.rows, shown))
        gaps += [it.gap("adjusted_mean_difference") for it in adjusted]
        gaps += [it.gap("adjusted_smd", amounts.standardised(it.band)) for it in adjusted]
        frames["controls"] = pd.concat([it.table for it in adjusted], ignore_index=True)
    if options.over:
        frames["trend"] = trend(layout, amounts.compared(), amounts.levels())
    frames["gaps"] = judge(layout, gaps, options.bounds())
    frames["proxies"] = features.proxies(table, people, np.empty(0, int), options)
    frames["individual"] = pd.DataFrame()

    blanks = {
        it.name: (it.of_combination[people.combination] < 0).sum() for it in people.attributes
    }
    blanks["amount"] = frames["groups"].head(layout.spans[0].stop)["no_amount"].sum()
    needs = {} if options.label else {"Errors by group": "the true amounts (--label)"}
    return Measured(frames, blanks, needs, notes)


def _numbers(table: pd.DataFrame, name: str, options: Options, notes: list[str]) -> np.ndarray:
    values = cells.numbers(column(table, name), options.missing, options.decimal, notes)
    if np.isnan(values).all():
        raise FairstudyError(f"Column {name!r} holds no amount.")
    return values
