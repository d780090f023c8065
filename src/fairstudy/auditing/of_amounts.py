"""The tables of an audit of an amount."""

import numpy as np
import pandas as pd

from fairstudy.auditing import features
from fairstudy.auditing.adjustment import Adjustment
from fairstudy.auditing.amounts import Amounts
from fairstudy.auditing.layout import Layout
from fairstudy.auditing.of_decisions import Measured
from fairstudy.auditing.options import Options
from fairstudy.auditing.sums import Sums, publishable
from fairstudy.auditing.trend import trend
from fairstudy.auditing.verdicts import judge, places_in_breach
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.read import column

_ACCOUNTING_ZERO = r"\s*([$€£]\s*[-–]|[-–]\s*[$€£])\s*"  # as spreadsheets print it


def measure(
    table: pd.DataFrame, layout: Layout, adjustment: Adjustment | None, options: Options
) -> Measured:
    assert options.amount
    people, notes = layout.people, list[str]()
    values = _numbers(table, options.amount, options, notes)
    truth = _numbers(table, options.label, options, notes) if options.label else None
    amounts = Amounts(layout, values, truth, _release(layout, values, options), options.min_group)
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


def _release(layout: Layout, values: np.ndarray, options: Options) -> Sums:
    """What may be published. Where a breach would be withheld, a few rows give way instead."""
    known, fewest = np.flatnonzero(~np.isnan(values)), options.min_group
    sums = publishable(layout, known, fewest, kept=layout.is_main)
    if not (sums.withheld & ~sums.small).any():
        return sums
    unprotected = Amounts(layout, values, None, sums._replace(withheld=sums.small), fewest)
    judged = [(compared, gap) for compared, gap in unprotected.gaps() if gap.metric == "smd"]
    in_breach = places_in_breach(layout, judged, options.bounds()).reshape(layout.shape)
    if not (in_breach & sums.withheld).any():
        return sums
    return publishable(layout, known, fewest, kept=layout.is_main | in_breach)


def _numbers(table: pd.DataFrame, name: str, options: Options, notes: list[str]) -> np.ndarray:
    source = column(table, name)
    values = cells.numbers(source, options.missing, options.decimal, notes)
    blank = np.flatnonzero(np.isnan(values))
    if len(zero := blank[source.iloc[blank].astype("str").str.fullmatch(_ACCOUNTING_ZERO)]):
        values[zero] = 0
        notes.append(f"In column {name!r}, a currency sign with a dash is read as 0.")
    if np.isnan(values).all():
        raise FairstudyError(f"Column {name!r} holds no amount.")
    return values
