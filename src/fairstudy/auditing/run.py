"""Audit decisions, scores or amounts that already exist."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import pandas as pd

from fairstudy.auditing import of_amounts, of_decisions
from fairstudy.auditing.adjustment import Adjustment
from fairstudy.auditing.controls import Control
from fairstudy.auditing.layout import Layout
from fairstudy.auditing.options import Blank, Options, Period
from fairstudy.auditing.people import People
from fairstudy.auditing.record import Record
from fairstudy.auditing.result import Audit
from fairstudy.auditing.table import expanded, weighted
from fairstudy.config.dataset import Reading
from fairstudy.config.metrics import using
from fairstudy.core.errors import FairstudyError
from fairstudy.data.read import Source, read_table

Value = str | int | float | bool  # of a cell
Values = Value | list[Value]
Names = str | list[str]


def audit(
    data: Source,
    *,
    sensitive: Names | Mapping[str, Value | None],
    decision: Names | None = None,
    favourable: Values | None = None,
    unfavourable: Values | None = None,
    label: str | None = None,
    favourable_label: Values | None = None,
    score: Names | None = None,
    higher_is: Literal["favourable", "unfavourable"] | None = None,
    threshold: float | Sequence[float] | Literal["median"] | None = None,
    top: str | float | None = None,
    stages: Sequence[str] | None = None,
    amount: str | None = None,
    weight: str | None = None,
    count: str | None = None,
    person: str | None = None,
    blank_decision: Blank | None = None,
    blank_label: Blank | None = None,
    by: Names | None = None,
    over: str | Mapping[str, Period] | None = None,
    control: Names | None = None,
    codes: Names | None = None,
    cut: Mapping[str, float | Sequence[float | str]] | None = None,
    merge: Mapping[str, Mapping[str, Values]] | None = None,
    features: Names | None = None,
    intersect: bool = True,
    min_group: int = 5,
    metrics: Mapping[str, Any] | None = None,
    fail_on: Names | None = None,
    standard: Literal["ll144"] | None = None,
    data_source: str | None = None,
    in_use_since: str | datetime.date | None = None,
    exclude_under: float = 2,
    missing: Names | None = None,
    sheet: str | None = None,
    decimal: Literal[".", ","] | None = None,
    model: Any = None,
) -> Audit:
    """Measure how decisions, scores or amounts differ between groups, with intervals and verdicts.

    Parameters
    ----------
    data : DataFrame, str or Path
        The table, or the path of its file.
    sensitive : str, list or dict
        The columns of groups. A dict names each one's reference group, as in `{"sex": "Male"}`.
        Otherwise the reference is the largest group.
    decision, favourable, unfavourable
        The column of decisions, or several to compare with the first; the good value or values;
        and the bad ones, if some others are no decision. Without a good value, a column of three
        or more classes is audited class by class.
    label, favourable_label
        The column of true outcomes, classes or amounts, and the good outcome if it is not spelt
        like `favourable`.
    score, higher_is
        The column of scores, or several to compare with the first, and whether a higher score or
        amount is "favourable" or "unfavourable".
    threshold : float, list or "median"
        Make decisions from the score. A score on a threshold counts as high, and one on the median
        does not.
    top : str or int
        Select the best scores: a share such as "10%", or a number of rows.
    stages : list
        The columns of a funnel's decisions, in their order.
    amount : str
        A column of numbers to audit in place of decisions, such as pay or a price.
    weight : str
        The column of sampling weights.
    count : str
        In a table of counts, the column that says how many people a row stands for.
    person : str
        The column that identifies a person, or "none". By default it is detected.
    blank_decision, blank_label
        What an empty cell means: "unfavourable", "favourable" or "unknown".
    by : str or list
        The columns whose strata are audited apart as well as pooled.
    over : dict or str
        A column of dates and the length of a period, as in `{"applied": "quarter"}`.
    control, codes
        The legitimate factors to allow for by regression, and those of them whose numbers are
        really categories.
    cut : dict
        Where to cut columns of numbers into ranges, as in `{"age": 40}`.
    merge : dict
        New groups from old ones, as in `{"race": {"Other": ["Asian", "Pacific Islander"]}}`.
    features : str or list
        The columns that make two people alike. They also limit the search for proxies.
    intersect : bool
        Whether to audit the combination of all sensitive columns too.
    min_group : int
        The results of groups with fewer people are withheld.
    metrics : dict
        Your own metrics by name. Each is a function of a group and its reference, such as
        `lambda group, reference: reference.f1 - group.f1`, or its import path.
    fail_on : str or list
        Bounds such as "di<0.8", whose worst verdict is the result's `outcome`.
    standard, data_source, in_use_since, exclude_under
        "ll144" adds New York City's tables and public summary. The summary tells where the data
        came from, and the date when the tool came into use. A category under `exclude_under` per
        cent of the data has no impact ratio there.
    missing, sheet, decimal
        The marks of a blank, a workbook's sheet, and the decimal mark.
    model : classifier
        A fitted model that takes a frame, for causal discrimination.

    Returns
    -------
    Audit
        The findings and the tables. Nothing is written until its `save` is called.

    Raises
    ------
    FairstudyError
        If the table or an option cannot be used. The message names the cause.

    Examples
    --------
    >>> import pandas as pd
    >>> sex = ["F"] * 200 + ["M"] * 200
    >>> hired = ["yes"] * 40 + ["no"] * 160 + ["yes"] * 100 + ["no"] * 100
    >>> people = pd.DataFrame({"sex": sex, "hired": hired})
    >>> result = audit(people, decision="hired", favourable="yes", sensitive={"sex": "M"})
    >>> result.gaps.query("metric == 'di'")[["group", "value", "verdict"]]
      group  value verdict
    1     F    0.4  breach
    """
    arguments = locals()
    given = {name: arguments[name] for name in Options.model_fields if arguments[name] is not None}
    options = Options.parse(given)
    with using(options.metrics):
        return _audit(data, options, model)


def _audit(data: Source, options: Options, model: Any) -> Audit:
    if not (options.has_decisions or options.label or options.amount):
        raise FairstudyError(
            "Scores alone cannot be audited: give a threshold, or true labels. To compare the "
            "groups' scores as numbers, name the column with --amount."
        )
    if options.amount and model is not None:
        raise FairstudyError("`model` is tested on decisions, so it cannot be used with `amount`.")
    as_read = read_table(data, options.columns_in_use(), Reading(sheet=options.sheet))
    notes, whole_table = list(as_read.attrs["notes"]), expanded(as_read, options)
    table, weight = weighted(whole_table, options)
    controls = [Control.read(table, name, options, notes) for name in options.control]
    layout = Layout(People.of(table, weight, options, notes))
    adjustment = Adjustment(layout, controls, options.min_group) if controls else None
    if options.amount:
        found = of_amounts.measure(table, layout, adjustment, options)
    else:
        found = of_decisions.measure(table, layout, adjustment, options, model)

    rows = {"in the table": len(whole_table)}
    if weight is not None:
        rows["with a weight of 0"] = len(whole_table) - len(table)
    rows |= {f"with no {name}": int(count) for name, count in found.blanks.items()}
    notes += found.notes + (adjustment.notes if adjustment else [])
    return Audit(
        options,
        Record.of(data),
        found.needs,
        list(dict.fromkeys(notes)),
        found.selective_labels,
        found.uniform,
        rows=pd.DataFrame({"rows": list(rows), "count": list(rows.values())}),
        **found.frames,
    )
