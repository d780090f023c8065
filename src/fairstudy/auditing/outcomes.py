"""An audit's decisions, true outcomes and scores, read from their columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairstudy.auditing.options import Blank, Options
from fairstudy.core.errors import FairstudyError, listing
from fairstudy.data import cells
from fairstudy.data.read import column
from fairstudy.metrics.scores import Bins

UNKNOWN = 2  # an outcome or decision, beside 0, unfavourable, and 1, favourable
UNDECIDED = UNSCORED = -1  # the level of a row with no decision; the bin of one with no score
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
        edges, is_graded, per_shown = Bins.of(ordered, len(ordered))
        fine_bin = np.where(np.isnan(score), UNSCORED, np.searchsorted(edges, score))
        return cls(score, is_probability, is_graded, fine_bin, len(edges) + 1, per_shown)

    @property
    def shown_bins(self) -> int:
        return self.fine_bins // self.fine_per_shown


def read_labels(table: pd.DataFrame, options: Options, notes: list[str]) -> np.ndarray:
    assert options.label
    wanted = options.favourable_label or options.favourable
    source = column(table, options.label)
    values = cells.categories(source, options.missing, wanted, notes)
    _require(options.favourable_label if len(wanted) > 1 else [], {options.label: values})
    if not options.favourable_label:  # of the decisions' favourable values, those that it has
        wanted = _held(values, wanted) or wanted[:1]
    return _outcomes(source, values, wanted, [], "label", options, notes)


def read_decisions(
    table: pd.DataFrame, names: list[str], options: Options, notes: list[str]
) -> list[np.ndarray]:
    """Each column's decisions. Columns may differ in which of the named values they use."""
    good, bad = options.favourable, options.unfavourable
    if both := set(map(cells.key, good)) & set(map(cells.key, bad)):
        raise FairstudyError(f"{listing(sorted(both))} cannot be favourable and unfavourable.")
    sources = {name: column(table, name) for name in names}
    columns = {
        name: cells.categories(source, options.missing, good + bad, notes)
        for name, source in sources.items()
    }
    _require(good + bad if len(good + bad) > 1 else [], columns)
    return [
        _outcomes(sources[name], values, good, bad, "decision", options, notes)
        for name, values in columns.items()
    ]


def _held(values: pd.Categorical, wanted: list[str]) -> list[str]:
    keys = set(map(cells.key, wanted))
    return [name for name in values.categories if cells.key(name) in keys]


def _require(wanted: list[str], columns: dict[str, pd.Categorical]) -> None:
    """A misspelt value must not turn its rows into the other outcome."""
    for value in wanted:
        if not any(_held(values, [value]) for values in columns.values()):
            name, values = next(iter(columns.items()))
            cells.require(values.value_counts(), value, "value", name)


def _outcomes(
    source: pd.Series,
    values: pd.Categorical,
    favourable: list[str],
    unfavourable: list[str],
    role: str,
    options: Options,
    notes: list[str],
) -> np.ndarray:
    name, blank = str(source.name), getattr(options, f"blank_{role}")
    if len(favourable + unfavourable) > 1:
        meanings = _of_many(values, favourable, unfavourable, name, notes)
    else:
        meanings = _of_two(values, favourable[0], name, role, blank)
    outcome = np.array([*meanings, UNKNOWN], np.int8).take(values.codes)
    if blank is None and len(meanings) == 1 and (outcome == UNKNOWN).any():
        other = "unfavourable" if meanings[0] == 1 else "favourable"
        raise FairstudyError(
            f"Column {name!r} holds one value and {(outcome == UNKNOWN).sum():,} blanks. If a "
            f"blank is the {other} {role}, say so with --blank-{role} {other}. If it means that "
            f"the {role} is not known, give --blank-{role} unknown."
        )
    if blank is not None:
        outcome[cells.categories(source, missing=[]).isna()] = _MEANINGS[blank]
    return outcome


def _of_two(
    values: pd.Categorical, favourable: str, name: str, role: str, blank: Blank | None
) -> np.ndarray:
    """The meaning of each value. A third one may be a slip or an open case, so it is refused."""
    is_named = bool(_held(values, [favourable]))
    is_lone_other = len(values.categories) == 1 and not is_named
    if is_lone_other and (
        blank == "favourable" or cells.opposites(values.categories[0], favourable)
    ):
        return np.zeros(1, int)
    try:
        return values.categories == cells.favourable_of(values, favourable, name, fewest=1)
    except FairstudyError as error:
        if is_named and role == "decision":
            raise FairstudyError(
                f"{error} To use more, give --favourable several, or list the --unfavourable ones."
            ) from None
        raise


def _of_many(
    values: pd.Categorical,
    favourable: list[str],
    unfavourable: list[str],
    name: str,
    notes: list[str],
) -> np.ndarray:
    """Values that are not named are unfavourable, or no decision if the unfavourable are named."""
    good, bad = _held(values, favourable), _held(values, unfavourable)
    sizes = values.value_counts()
    if not good and not bad:
        cells.require(sizes, favourable[0], "favourable value", name)
    rest = sizes.drop(good + bad)
    if len(rest) and (unfavourable or len(sizes) > 2):
        meaning = "no decision" if unfavourable else "unfavourable"
        notes.append(f"The other values of {name!r} count as {meaning}. {cells.found(rest)}")
    is_good, is_bad = values.categories.isin(good), values.categories.isin(bad)
    return np.select([is_good, is_bad], [1, 0], UNKNOWN if unfavourable else 0)
