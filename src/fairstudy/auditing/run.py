"""Audit decisions or scores that already exist."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from fairstudy.auditing import features
from fairstudy.auditing.counts import Tally
from fairstudy.auditing.decisions import Decisions
from fairstudy.auditing.layout import Layout
from fairstudy.auditing.needs import ALIKE, SCORES, unmet_needs
from fairstudy.auditing.options import Blank, Options
from fairstudy.auditing.outcomes import UNSCORED
from fairstudy.auditing.people import People
from fairstudy.auditing.profiles import Profiles
from fairstudy.auditing.result import Audit
from fairstudy.auditing.scores import Scores
from fairstudy.auditing.secrecy import Secrecy
from fairstudy.auditing.verdicts import judge, places_in_breach
from fairstudy.auditing.withholding import Release, Withholding
from fairstudy.config.dataset import Reading
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.read import Source, column, read_table

Value = str | int | float | bool  # of a cell
Names = str | list[str]


def audit(
    data: Source,
    *,
    sensitive: Names | Mapping[str, Value | None],
    decision: str | None = None,
    favourable: Value | None = None,
    label: str | None = None,
    favourable_label: Value | None = None,
    score: str | None = None,
    higher_is: Literal["favourable", "unfavourable"] | None = None,
    threshold: float | Sequence[float] | None = None,
    weight: str | None = None,
    person: str | None = None,
    blank_decision: Blank | None = None,
    blank_label: Blank | None = None,
    by: Names | None = None,
    cut: Mapping[str, float | Sequence[float | str]] | None = None,
    features: Names | None = None,
    intersect: bool = True,
    min_group: int = 5,
    fail_on: Names | None = None,
    missing: Names | None = None,
    sheet: str | None = None,
    decimal: Literal[".", ","] | None = None,
    model: Any = None,
) -> Audit:
    """Measure how decisions or scores differ between groups, with intervals and verdicts.

    Parameters
    ----------
    data : DataFrame, str or Path
        The table, or the path of its file.
    sensitive : str, list or dict
        The columns of groups. A dict names each one's reference group, as in `{"sex": "Male"}`.
        Otherwise the reference is the largest group.
    decision, favourable
        The column of decisions, and the good decision.
    label, favourable_label
        The column of true outcomes, and the good one if it is not spelt like `favourable`.
    score, higher_is
        The column of scores, and whether a higher one is "favourable" or "unfavourable".
    threshold : float or list
        Make decisions from the score. A score on the threshold counts as high.
    weight : str
        The column of sampling weights.
    person : str
        The column that says whose row it is, or "none". By default the data decides.
    blank_decision, blank_label
        What an empty cell means: "unfavourable", "favourable" or "unknown".
    by : str or list
        The columns whose strata are audited apart as well as pooled.
    cut : dict
        Where to cut columns of numbers into ranges, as in `{"age": 40}`.
    features : str or list
        The columns that make two people alike. They also limit the search for proxies.
    intersect : bool
        Whether to audit the combination of all sensitive columns too.
    min_group : int
        The results of groups with fewer people are withheld.
    fail_on : str or list
        Bounds such as "di<0.8", whose worst verdict is the result's `outcome`.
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
    return _audit(data, Options.parse(given), model)


def _audit(data: Source, options: Options, model: Any) -> Audit:
    decided, labelled = bool(options.decision or options.threshold), bool(options.label)
    if not (decided or labelled):
        raise FairstudyError("Scores alone cannot be audited: give a threshold, or true labels.")
    whole_table = read_table(data, options.columns_in_use(), Reading(sheet=options.sheet))
    notes = list(whole_table.attrs["notes"])
    table, weight = _weighted(whole_table, options)
    people = People.of(table, weight, options, notes)
    layout, profiles = Layout(people), Profiles(people, options.min_group)
    tally = Tally(layout, profiles)
    release = _release(tally, options)

    audited = [Decisions(tally, release, threshold) for threshold in people.needed]
    selective = any(it.unobserved[0].any() for it in audited)
    needs = unmet_needs(options, selective, people.person is not None, model is not None)
    groups = [it.groups(labelled) for it in audited]
    gaps = [gap for it in audited if decided for gap in it.gaps(labelled)]
    frames = {}
    if decided and labelled:
        frames["inequality"] = pd.concat([it.inequality() for it in audited], ignore_index=True)
    if people.ranking and SCORES not in needs:
        present = release.present[profiles.of_row]
        scores = Scores(audited[0], people.ranking, present, options.min_group)
        by_score = scores.groups()  # the same under every threshold
        groups = [pd.concat([it, by_score], axis=1) for it in groups]
        gaps += scores.gaps()
        frames["calibration"] = scores.curves()

    frames["proxies"] = features.proxies(table, people, release.in_doubt, options)
    alike: list[dict[str, Any]] = []
    if ALIKE not in needs:
        alike += features.individual(table, people, release.in_doubt, options)
    if model is not None:
        alike += features.causal(table, people, options, model)
    frames["individual"] = pd.DataFrame(alike)
    frames["rows"] = _rows(len(whole_table), tally, release, groups[0], options)
    frames["groups"] = pd.concat(groups, ignore_index=True)
    frames["gaps"] = judge(layout, gaps, options.bounds())
    unused = [name for name in ("threshold", "by") if not getattr(options, name)]
    frames = {name: it.drop(columns=unused, errors="ignore") for name, it in frames.items()}
    uniform = [it.threshold for it in audited if decided and it.is_uniform]
    return Audit(options, needs, list(dict.fromkeys(notes)), selective, uniform, **frames)


def _weighted(table: pd.DataFrame, options: Options) -> tuple[pd.DataFrame, np.ndarray | None]:
    """The rows that have any weight, and their weights."""
    if not options.weight:
        return table, None
    weight = cells.numbers(column(table, options.weight), options.missing, options.decimal)
    if not ((weight >= 0).all() and weight.any()):
        raise FairstudyError(
            f"Column {options.weight!r} needs a weight of 0 or more in every row, not all 0."
        )
    return table[weight > 0], weight[weight > 0]


def _release(tally: Tally, options: Options) -> Release:
    """What may be published. Breaches are found first, so that none is withheld."""
    secrecy = Secrecy(tally.layout, tally.profiles, options.min_group)
    withholding = Withholding(secrecy)
    if secrecy.has_secrets():
        layout, plain, bounds = tally.layout, withholding.release(), options.bounds()
        audited = [Decisions(tally, plain, it) for it in layout.people.needed]
        gaps = [gap for it in audited for gap in it.gaps(bool(options.label))]
        selection = [
            (compared, gap)
            for compared, gap in gaps
            if not gap.needs_labels and gap.metric != "conditional_spd"
        ]
        withholding.protect(*(places_in_breach(layout, it, bounds) for it in (selection, gaps)))
    return withholding.release()


def _rows(
    total: int, tally: Tally, release: Release, groups: pd.DataFrame, options: Options
) -> pd.DataFrame:
    """Blanks are counted in the first attribute's shown groups, so that they tell of no others."""
    layout, table = tally.layout, tally.profiles.table
    people, first = layout.people, groups.head(layout.spans[0].stop)
    rows = {"in the table": total}
    if people.weight is not None:
        rows["with a weight of 0"] = total - len(people.combination)
    for attribute in people.attributes:
        rows[f"with no {attribute.name}"] = table["rows"][
            attribute.of_combination[table["combination"]] < 0
        ].sum()
    if options.decision:
        rows["with no decision"] = first["no_decision"].sum()
    if people.ranking:
        group = people.attributes[0].of_combination[table["combination"]]
        shown = (group >= 0) & release.is_large[0, group]
        rows["with no score"] = table["rows"][shown & (table["bin"] == UNSCORED)].sum()
    if options.label:
        rows["with no outcome"] = first["no_outcome"].sum()
    return pd.DataFrame({"rows": list(rows), "count": [int(count) for count in rows.values()]})
