"""The tables of an audit of decisions or scores."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from fairstudy.auditing import features, ll144
from fairstudy.auditing.adjustment import Adjusted, Adjustment
from fairstudy.auditing.comparison import comparison
from fairstudy.auditing.counts import Tally
from fairstudy.auditing.decisions import Decisions
from fairstudy.auditing.layout import Layout
from fairstudy.auditing.needs import ALIKE, SCORES, unmet_needs
from fairstudy.auditing.options import Options
from fairstudy.auditing.outcomes import UNKNOWN, UNSCORED
from fairstudy.auditing.people import People
from fairstudy.auditing.profiles import Profiles
from fairstudy.auditing.scores import Scores
from fairstudy.auditing.secrecy import Secrecy
from fairstudy.auditing.trend import Levels, trend
from fairstudy.auditing.verdicts import judge, places_in_breach
from fairstudy.auditing.withholding import Release, Withholding
from fairstudy.data.groups import people_in


@dataclass
class Measured:
    """What an audit's result needs besides its options."""

    frames: dict[str, pd.DataFrame]
    blanks: dict[str, int]  # rows, by what they lack
    needs: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    selective_labels: bool = False
    uniform: list[dict[str, Any]] = field(default_factory=list)


def measure(
    table: pd.DataFrame, layout: Layout, adjustment: Adjustment | None, options: Options, model: Any
) -> Measured:
    people, decided, labelled = layout.people, options.has_decisions, bool(options.label)
    tally = Tally(layout, Profiles(people, options.min_group))
    release = _release(tally, options)
    every = _decisions(tally, release, options)
    audited = [it for it in every if not it.rule.is_matched]
    selective = any(it.unobserved[0].any() for it in audited) and not people.has_classes
    needs = unmet_needs(options, selective, people.person is not None, model is not None)
    groups = [it.groups(labelled) for it in audited]
    gaps = [gap for it in audited if decided for gap in it.gaps(labelled)]
    frames, notes = {}, list[str]()
    if decided and labelled and not people.has_classes:
        frames["inequality"] = pd.concat([it.inequality() for it in audited], ignore_index=True)
    if SCORES not in needs and (scores := _scores(audited, release, options, notes)):
        by_score = [it.groups() for it in scores]
        if len(scores) == 1:  # the same under every threshold
            by_score *= len(groups)
        groups = [pd.concat(it, axis=1) for it in zip(groups, by_score, strict=True)]
        gaps += [gap for it in scores for gap in it.gaps()]
        if len(scores) == 1 or not len(release.in_doubt):
            frames["calibration"] = pd.concat([it.curves() for it in scores], ignore_index=True)
    frames["groups"] = pd.concat(groups, ignore_index=True)

    if adjustment:
        adjusted = [found for it in audited for found in _adjusted(it, adjustment)]
        gaps += [it.gap("adjusted_spd") for it in adjusted]
        frames["controls"] = pd.concat([it.table for it in adjusted], ignore_index=True)
        if len(release.in_doubt):
            notes.append(
                f"The regression leaves out {len(release.in_doubt):,} rows, to protect a few."
            )
    if options.models:
        frames["comparison"] = comparison(every, labelled, selective, options.min_group)
    if options.over:
        frames["trend"] = pd.concat([_trend(it) for it in audited], ignore_index=True)
    if options.standard:
        frames["ll144"] = ll144.tables(frames["groups"], tally, options)
    frames["gaps"] = judge(layout, gaps, options.bounds())

    frames["proxies"] = features.proxies(table, people, release.in_doubt, options)
    alike: list[dict[str, Any]] = []
    if ALIKE not in needs:
        alike += features.individual(table, people, release.in_doubt, options)
    if model is not None:
        alike += features.causal(table, people, options, model)
    frames["individual"] = pd.DataFrame(alike)
    uniform = [it.rule.keys for it in audited if decided and it.is_uniform]
    blanks = _blanks(tally, release, groups[0], options)
    return Measured(frames, blanks, needs, notes, selective, uniform)


def _release(tally: Tally, options: Options) -> Release:
    """What may be published. Breaches are found first, so that none is withheld."""
    secrecy = Secrecy(tally.layout, tally.profiles, options.min_group)
    withholding = Withholding(secrecy)
    if secrecy.has_secrets():
        layout, plain, bounds = tally.layout, withholding.release(), options.bounds()
        audited = [Decisions(tally, plain, it) for it in layout.people.rules if not it.is_matched]
        gaps = [gap for it in audited for gap in it.gaps(bool(options.label))]
        selection = [
            (compared, gap)
            for compared, gap in gaps
            if not gap.needs_labels and gap.metric != "conditional_spd"
        ]
        withholding.protect(*(places_in_breach(layout, it, bounds) for it in (selection, gaps)))
    return withholding.release()


def _decisions(tally: Tally, release: Release, options: Options) -> list[Decisions]:
    """If one model or stage decided whose outcomes are seen, the others' errors cannot be known."""
    found = [Decisions(tally, release, rule) for rule in tally.layout.people.rules]
    if not (options.models or options.stages) or not any(it.unobserved[0].any() for it in found):
        return found
    parted = np.nan_to_num([abs(it.seen[1] - it.seen[0]) for it in found])
    return [
        it if np.isclose(own, parted.max()) else Decisions(tally, release, it.rule, blind=True)
        for it, own in zip(found, parted, strict=True)
    ]


def _scores(
    audited: list[Decisions], release: Release, options: Options, notes: list[str]
) -> list[Scores]:
    """Several scores' figures are of the same rows as the outcomes', and so tell no more."""
    people, fewest = audited[0].layout.people, options.min_group
    if people.ranking:
        return [Scores(audited[0], people.ranking, release, fewest)]
    if _has_rare_grades(people, fewest):
        notes.append(
            "AUC, calibration and balance are not given by group, because the scores' grades "
            f"together pick out fewer than {fewest} people, whose outcomes could follow."
        )
        return []
    view = release.outcomes._replace(withheld=release.outcomes.withheld | release.few_outcomes)
    rankings = people.rankings.values()
    shared = release._replace(scores=view)
    return [Scores(*it, shared, fewest) for it in zip(audited, rankings, strict=True)]


def _has_rare_grades(people: People, fewest: int) -> bool:
    grades = [it.fine_bin for it in people.rankings.values() if it.is_graded]
    if not grades:
        return False
    rows = np.flatnonzero((people.truth != UNKNOWN) & (grades[0] != UNSCORED))
    traits = pd.DataFrame(dict(enumerate([people.strata.cell, people.combination, *grades])))
    alike = traits.iloc[rows].groupby(list(traits)).ngroup().to_numpy()
    person = None if people.person is None else people.person[rows]
    return bool((people_in(alike, person, alike.max(initial=-1) + 1) < fewest).any())


def _adjusted(decisions: Decisions, adjustment: Adjustment) -> list[Adjusted]:
    layout = decisions.layout
    decided = decisions.rule.decides[layout.people.level]
    rows = np.flatnonzero(decided < UNKNOWN)
    rows = np.setdiff1d(rows, decisions.release.in_doubt, assume_unique=True)
    # Equal decisions say nothing about how the groups are treated.
    shown = ~decisions.withheld[0] & (not decisions.is_uniform)
    compared = decisions.compared(layout.reference)
    return list(adjustment.of(compared, decided.astype(float), rows, shown))


def _trend(decisions: Decisions) -> pd.DataFrame:
    layout, levels = decisions.layout, Levels.of_rates(*decisions.counts.share("selection_rate"))
    return trend(layout, decisions.compared(layout.reference), levels)


def _blanks(tally: Tally, release: Release, groups: pd.DataFrame, options: Options) -> dict:
    """They are counted in the first attribute's shown groups, so that they tell of no others."""
    layout, table = tally.layout, tally.profiles.table
    people, first = layout.people, groups.head(layout.spans[0].stop)
    rows = {}
    for attribute in people.attributes:
        rows[attribute.name] = table["rows"][
            attribute.of_combination[table["combination"]] < 0
        ].sum()
    if options.decision or options.stages or options.models:
        rows["decision"] = first["no_decision"].sum()
    if people.ranking:
        group = people.attributes[0].of_combination[table["combination"]]
        shown = (group >= 0) & release.is_large[0, group]
        rows["score"] = table["rows"][shown & (table["bin"] == UNSCORED)].sum()
    if options.label:
        rows["outcome"] = first["no_outcome"].sum()
    return rows
