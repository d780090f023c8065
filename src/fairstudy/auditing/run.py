"""Audit decisions or scores that already exist."""

from typing import Any

import numpy as np
import pandas as pd

from fairstudy.auditing import features
from fairstudy.auditing.counts import Tally
from fairstudy.auditing.decisions import Decisions
from fairstudy.auditing.layout import Layout
from fairstudy.auditing.needs import ALIKE, SCORES, unmet_needs
from fairstudy.auditing.options import Options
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

_OF_SELECTION = "spd", "di", "impact_ratio"


def audit(data: Source, *, model: Any = None, **given: Any) -> Audit:
    """Measure how decisions or scores differ between groups, with intervals and verdicts.

    `data` is a pandas frame, or the path of a table. The keywords are those of `fairstudy audit`,
    with underscores; docs/audit.md lists them.

        result = audit(frame, decision="hired", favourable="yes", sensitive={"sex": "Male"})
        result.groups, result.gaps, result.findings, result.save("audit")

    `model` is a fitted classifier that takes a frame, for causal discrimination.
    """
    options = Options.parse({key: value for key, value in given.items() if value is not None})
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
        selection = [it for it in gaps if it[1].metric in _OF_SELECTION]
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
        rows["with a weight of 0"] = total - len(people.cell)
    for attribute in people.attributes:
        rows[f"with no {attribute.name}"] = table["rows"][
            attribute.of_cell[table["cell"]] < 0
        ].sum()
    if options.decision:
        rows["with no decision"] = first["no_decision"].sum()
    if people.ranking:
        group = people.attributes[0].of_cell[table["cell"]]
        shown = (group >= 0) & release.is_large[0, group]
        rows["with no score"] = table["rows"][shown & (table["bin"] == UNSCORED)].sum()
    if options.label:
        rows["with no outcome"] = first["no_outcome"].sum()
    return pd.DataFrame({"rows": list(rows), "count": [int(count) for count in rows.values()]})
