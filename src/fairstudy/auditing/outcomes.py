"""An audit's decisions, true outcomes and scores, read from their columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairstudy.auditing.options import Options
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.read import column

UNKNOWN = 2  # an outcome or decision, beside 0, unfavourable, and 1, favourable
UNDECIDED = UNSCORED = -1  # the level of a row with no decision; the bin of one with no score
_SHOWN_BINS, _MOST_GRADES, _MOST_BINS = 10, 20, 100
_ROWS_PER_SPLIT = 5_000  # each this many rows split a shown bin once more
_MEANINGS = {"unfavourable": 0, "favourable": 1, "unknown": UNKNOWN}


@dataclass(frozen=True)
class Ranking:
    """Scores from 0 to 1, where higher is favourable, and their bins."""

    score: np.ndarray
    is_probability: bool
    is_graded: bool  # so few different scores that each has its own bin
    fine_bin: np.ndarray  # wide bins would mistake different scores within one for miscalibration
    fine_bins: int
    fine_per_shown: int

    @classmethod
    def of(cls, score: np.ndarray, truth: np.ndarray, rising: bool) -> "Ranking":
        low, high = np.nanmin(score), np.nanmax(score)
        is_probability = bool(low >= 0 and high <= 1)
        score = score if is_probability else (score - low) / ((high - low) or 1)
        score = score if rising else 1 - score

        ordered = np.sort(score[~np.isnan(score) & (truth != UNKNOWN)])
        distinct = ordered[np.diff(ordered, prepend=-1) > 0]
        is_graded = len(distinct) <= _MOST_GRADES
        edges, per_shown = distinct[:-1], 1
        if not is_graded:
            per_shown = int(np.clip(len(ordered) // _ROWS_PER_SPLIT, 1, _MOST_BINS // _SHOWN_BINS))
            bins = _SHOWN_BINS * per_shown
            edges = ordered[np.arange(1, bins) * len(ordered) // bins]
        fine_bin = np.where(np.isnan(score), UNSCORED, np.searchsorted(edges, score))
        return cls(score, is_probability, is_graded, fine_bin, len(edges) + 1, per_shown)

    @property
    def shown_bins(self) -> int:
        return self.fine_bins // self.fine_per_shown


def read_labels(table: pd.DataFrame, options: Options, notes: list[str]) -> np.ndarray:
    assert options.label
    favourable = options.favourable_label or options.favourable
    return _two_valued(column(table, options.label), favourable, "label", options, notes)


def read_decisions(
    table: pd.DataFrame, truth: np.ndarray, options: Options, notes: list[str]
) -> tuple[np.ndarray, dict[float | None, int], Ranking | None]:
    """Each row's level, the level that each threshold needs, and the scores if they are audited."""
    level, ranking = np.full(len(table), UNDECIDED, np.int8), None
    needed: dict[float | None, int] = {None: 1}
    if options.decision:
        decision = _two_valued(
            column(table, options.decision), options.favourable, "decision", options, notes
        )
        level = np.array([0, 1, UNDECIDED], np.int8).take(decision)
    if options.score:
        read = cells.read_numbers(column(table, options.score), options.missing, options.decimal)
        score = read.checked()
        notes += read.notes
        if np.isnan(score).all():
            raise FairstudyError(f"Column {options.score!r} holds no score.")
        rising = options.higher_is == "favourable"
        if read.notation.unit == "%":
            _refuse_shares(score, options)
        if options.threshold:
            level, needed = _levels(score, rising, options)
        is_percentage = read.notation.unit == "%" and np.nanmax(score) <= 100
        ranking = Ranking.of(score / 100 if is_percentage else score, truth, rising)
    return level, needed, ranking


def _refuse_shares(score: np.ndarray, options: Options) -> None:
    """Beside scores such as 45%, a threshold of 0.5 could mean a half or half a per cent."""
    for threshold in options.threshold:
        if 0 < threshold < 1 and np.nanmax(score) >= 100 * threshold:
            raise FairstudyError(
                f"The scores in {options.score!r} are in per cent, so a threshold of {threshold:g} "
                f"is ambiguous. Give {100 * threshold:g} for {threshold:.0%}, or write the scores "
                "as plain numbers."
            )


def _levels(
    score: np.ndarray, rising: bool, options: Options
) -> tuple[np.ndarray, dict[float | None, int]]:
    low, high = np.nanmin(score), np.nanmax(score)
    for threshold in options.threshold:
        if not low <= threshold <= high:
            raise FairstudyError(
                f"The scores in {options.score!r} run from {low:.3g} to {high:.3g}, so a "
                f"threshold of {threshold:g} would give everyone the same decision."
            )
    ordered = sorted(set(options.threshold))
    level = np.searchsorted(ordered, score, "right")  # a score on the threshold counts as high
    if not rising:
        level = len(ordered) - level
        ordered.reverse()
    needed: dict[float | None, int] = {it: ordered.index(it) + 1 for it in options.threshold}
    return np.where(np.isnan(score), UNDECIDED, level).astype(np.int8), needed


def _two_valued(
    source: pd.Series, favourable: str | None, role: str, options: Options, notes: list[str]
) -> np.ndarray:
    name, blank = str(source.name), getattr(options, f"blank_{role}")
    values = cells.categories(source, options.missing, [favourable], notes)
    lone, good = len(values.categories) == 1, None
    only_unfavourable = lone and cells.key(values.categories[0]) != cells.key(favourable)
    if not only_unfavourable or not (
        blank == "favourable" or cells.opposites(values.categories[0], favourable)
    ):
        good = cells.favourable_of(values, favourable or "", name, fewest=1)
    outcome = np.array([*(values.categories == good), UNKNOWN], np.int8).take(values.codes)
    if blank is None and lone and (outcome == UNKNOWN).any():
        other = "favourable" if good is None else "unfavourable"
        raise FairstudyError(
            f"Column {name!r} holds one value and {(outcome == UNKNOWN).sum():,} blanks. If a "
            f"blank is the {other} {role}, say so with --blank-{role} {other}. If it means that "
            f"the {role} is not known, give --blank-{role} unknown."
        )
    if blank is not None:
        outcome[cells.categories(source, missing=[]).isna()] = _MEANINGS[blank]
    return outcome
