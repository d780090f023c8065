"""The sets of decisions that an audit judges: one for each threshold, model, stage or class.

All that was decided about a row is one number, its *level*, and each *rule* reads its own decision
from that. So the rows are counted once, and one release protects all the rules together.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fairstudy.auditing.cutoffs import Score
from fairstudy.auditing.grouping import unnamed
from fairstudy.auditing.options import Options
from fairstudy.auditing.outcomes import UNDECIDED, UNKNOWN, Ranking, read_decisions, read_labels
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.groups import people_in, renumbered
from fairstudy.data.read import column

NOT_REACHED = 3  # beside 0, 1 and UNKNOWN: stopped at an earlier stage
NO_STAGE = -1
OVERALL = "(overall)"
MAX_CLASSES = 20
_SAME_SHARE = 0.001  # selection rates that are this close count as equal


class Rule(NamedTuple):
    """The arrays have an entry for each level, and a last one for UNDECIDED."""

    keys: dict[str, Any]  # what names it in the tables
    decides: np.ndarray
    truth: np.ndarray | None = None  # for a class: whether it is the true one
    is_matched: bool = False  # a score cut to select as many as the first model, for comparison

    @property
    def is_later_stage(self) -> bool:
        return bool((self.decides == NOT_REACHED).any())


@dataclass(frozen=True)
class Outcomes:
    """What became of each row."""

    truth: np.ndarray
    level: np.ndarray
    rules: list[Rule]
    ranking: Ranking | None = None  # of the only score
    rankings: dict[str, Ranking] = field(default_factory=dict)  # of several, by model
    total_is_known: bool = False  # the options tell a reader how many are selected in all


def read_outcomes(
    table: pd.DataFrame,
    weight: np.ndarray | None,
    person: np.ndarray | None,
    options: Options,
    notes: list[str],
) -> Outcomes:
    truth = np.full(len(table), UNKNOWN, np.int8)
    if options.amount:
        return Outcomes(truth, np.full(len(table), UNDECIDED, np.int8), [_from_level({}, 1, 2)])
    if options.has_classes:
        return _classes(table, person, options, notes)
    if options.label:
        truth = read_labels(table, options, notes)
    decisions = read_decisions(table, options.decision or options.stages, options, notes)
    if options.stages:
        return _funnel(truth, decisions, options)
    scores = [Score.read(table, name, options, notes) for name in options.score]
    if options.models:
        return _models(truth, decisions, scores, weight, options, notes)

    ranking = scores[0].ranking(truth) if scores else None
    if options.thresholds:
        level, needed = scores[0].levels(options.thresholds)
        rules = [_from_level({"threshold": it}, needed[it], len(needed) + 1) for it in needed]
        return Outcomes(truth, level, rules, ranking)
    by_share = bool(options.top or options.at_median)
    if by_share:
        decisions = [_by_share(scores[0], weight, options, notes)]
    level = decisions[0] if decisions else np.full(len(table), UNKNOWN, np.int8)
    level[level == UNKNOWN] = UNDECIDED
    return Outcomes(truth, level, [_from_level({}, 1, 2)], ranking, total_is_known=by_share)


def _from_level(keys: dict[str, Any], least: int, levels: int) -> Rule:
    """The rule that favours the `least` level and all above it."""
    return Rule(keys, np.append(np.arange(levels) >= least, UNKNOWN))


def _by_share(
    score: Score, weight: np.ndarray | None, options: Options, notes: list[str]
) -> np.ndarray:
    return score.top(options.top, weight, notes) if options.top else score.at_median(weight, notes)


def _patterns(columns: Iterable[np.ndarray], decided: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A level for each pattern of small numbers that the `decided` rows have, and a row of each."""
    rows = np.flatnonzero(decided)
    if not len(rows):
        raise FairstudyError("No row has a value in all of the audited columns.")
    pattern = np.zeros(len(rows), np.int32)
    for values in columns:
        pattern, _ = renumbered(pattern * (int(values.max()) + 1) + values[rows])
    level, example = np.full(len(decided), UNDECIDED, np.int16), np.empty(pattern.max() + 1, int)
    level[rows], example[pattern] = pattern, rows
    return level, example


def _models(
    truth: np.ndarray,
    decisions: list[np.ndarray],
    scores: list[Score],
    weight: np.ndarray | None,
    options: Options,
    notes: list[str],
) -> Outcomes:
    """Only the rows that every model has decided are used, so that all see the same people."""
    blanks = [it == UNKNOWN for it in decisions] + [np.isnan(it.values) for it in scores]
    common = ~np.any(blanks, axis=0)
    if not common.any():
        raise FairstudyError("No row has a value for every model, so they cannot be compared.")
    if np.any(blanks) and not all(np.array_equal(~common, it) for it in blanks):
        notes.append("A row that is blank for any one model is left out for all of them.")
    scores = [it._replace(values=np.where(common, it.values, np.nan)) for it in scores]
    by_share = bool(options.top or options.at_median)
    own: list[np.ndarray | None] = list(decisions)
    if by_share:
        own = [_by_share(it, weight, options, notes) for it in scores]
    for threshold in options.thresholds:
        own = [scores[0].at(threshold)]
        own += [it.at(threshold) if it.reaches(threshold) else None for it in scores[1:]]

    def share(decided: np.ndarray) -> float:
        return np.average(decided[common], weights=None if weight is None else weight[common])

    assert own[0] is not None
    found, first = [(options.models[0], own[0], False)], share(own[0])
    for number, name in enumerate(options.models[1:], 1):
        if (decided := own[number]) is None:
            notes.append(
                f"The threshold lies outside the range of “{name}”, so that score is cut to "
                f"select as many people as “{options.models[0]}” does."
            )
            decided = scores[number].exactly(first, weight, notes)
        found.append((name, decided, False))
        is_meant_equal = by_share or own[number] is None
        if scores and (not is_meant_equal or abs(share(decided) - first) > _SAME_SHARE):
            found.append((name, scores[number].exactly(first, weight, notes), True))
    level, example = _patterns((it for _, it, _ in found), common)
    rules = [
        Rule({"model": name}, np.append(decided[example], UNKNOWN), is_matched=is_matched)
        for name, decided, is_matched in found
    ]
    rankings = {}
    if options.label and scores:
        rankings = {it: s.ranking(truth) for it, s in zip(options.models, scores, strict=True)}
    return Outcomes(truth, level, rules, None, rankings, total_is_known=bool(scores))


def _funnel(truth: np.ndarray, decisions: list[np.ndarray], options: Options) -> Outcomes:
    """Each stage decides on those who passed the one before it."""
    reached, overall, stages = np.ones(len(truth), bool), decisions[0], {}
    for number, (name, decided) in enumerate(zip(options.stages, decisions, strict=True)):
        if (skipped := (decided == 1) & ~reached).any():
            raise FairstudyError(
                f"{skipped.sum():,} rows pass the stage {name!r} without having passed "
                f"{options.stages[number - 1]!r}. Name the stages in their order, and mark "
                "people who skipped a stage as having passed it."
            )
        stages[name] = np.where(reached, decided, NOT_REACHED)
        overall = np.where(reached, decided, overall)
        reached = decided == 1
    level, example = _patterns(stages.values(), decisions[0] != UNKNOWN)
    stages[OVERALL] = overall
    rules = []
    for name, decided in stages.items():
        undecided = UNKNOWN if name in (options.stages[0], OVERALL) else NOT_REACHED
        rules.append(Rule({"stage": name}, np.append(decided[example], undecided)))
    return Outcomes(truth, level, rules)


def _classes(
    table: pd.DataFrame, person: np.ndarray | None, options: Options, notes: list[str]
) -> Outcomes:
    """Each class against all the others. A true class is part of the level too."""
    (name,) = options.decision
    decided = cells.categories(column(table, name), options.missing, notes=notes)
    if len(decided.categories) < 3:
        raise FairstudyError(
            f"Column {name!r} has fewer than three classes, so name the favourable value "
            f"(--favourable). {cells.found(decided.value_counts())}"
        )
    if len(decided.categories) > MAX_CLASSES:
        raise FairstudyError(
            f"Column {name!r} has {len(decided.categories):,} classes; the limit is "
            f"{MAX_CLASSES}. If it holds numbers, audit it with --amount or --score."
        )
    true_class = np.full(len(table), -1)
    if options.label:
        true_class = _true_classes(column(table, options.label), decided, options, notes)
    if options.min_group > 1:
        decided = unnamed(decided, people_in(decided.codes, person, len(decided.categories)) == 1)
    level, example = _patterns([decided.codes + 1, true_class + 1], decided.codes >= 0)
    rules = []
    for number, title in enumerate(decided.categories):
        is_true = np.where(true_class[example] < 0, UNKNOWN, true_class[example] == number)
        decides = np.append(decided.codes[example] == number, UNKNOWN)
        rules.append(Rule({"class": title}, decides, np.append(is_true, UNKNOWN)))
    is_right = np.where(true_class < 0, UNKNOWN, true_class == decided.codes).astype(np.int8)
    return Outcomes(is_right, level, rules)


def _true_classes(
    source: pd.Series, decided: pd.Categorical, options: Options, notes: list[str]
) -> np.ndarray:
    """Numbered like the decided classes, with one more number for any other, and -1 for a blank."""
    values = cells.categories(source, options.missing, notes=notes)
    numbers = {cells.key(name): number for number, name in enumerate(decided.categories)}
    found = [numbers.get(cells.key(name), len(numbers)) for name in values.categories]
    if min(found, default=len(numbers)) == len(numbers):
        raise FairstudyError(
            f"Column {source.name!r} has none of the classes of {options.decision[0]!r}. "
            "Spell them alike."
        )
    return np.array([*found, -1])[values.codes]
