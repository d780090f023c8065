"""Whose row each row is, in a table where a person may have several.

A person keeps their sex from row to row, so a column within whose values the groups vary is no
person's key, whatever its name. That they do not vary is not enough, since a birth year fixes an
age band too. The column must also be named, spelt or laid out as a key is.
"""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum

import numpy as np
import pandas as pd

from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.kinds import KEY, PERSONS_KEY, PERSONS_NAME, words

NOBODY = "none"  # as the person's column: each row is a different person
_SAMPLE = 20_000  # rows that are enough to rule most columns out
_FEWEST_PEOPLE = 10  # fewer values are categories, unless the column is named for a person
_BEYOND_CHANCE = 10  # changes that chance would bring, before their absence is evidence
# A trait's changes within a key, as a share of those that chance would bring.
_FIXED, _SLOW, _LOOSE = 0.02, 0.3, 0.5

_ANY_KEY = re.compile(rf"(.* )?({KEY})|id .*")
_SHARED = re.compile(  # what many people have in common
    r"\b(age|year|yob|birth\w*|born|dob|date|post ?code|postal|zip\w*|tract|area|zone|district"
    r"|neighbou?rhood|city|town|county|region|state|country|nationality|language|race|ethnic\w*"
    r"|relationship|job|occupation|role|title|team|department|dept|branch|office|site|school"
    r"|class|household|family|(first|given|last|sur|fore) ?name|first|last|weight)\b"
)
_LIFELONG = re.compile(r"sex|gender|dob|date of birth|birth ?(date|year)|year of birth")
_SERIAL = r"[A-Za-z]{1,4}[-_]?\d{3,}|[0-9a-fA-F-]{16,}|\S+@\S+"
_TIDY = r"[A-Za-z][A-Za-z0-9_-]*|[1-9]\d*"  # cells whose key is their lower case


class _Evidence(IntEnum):
    NONE = 0
    DOUBTFUL = 1
    SHOWN = 2
    PERSONS_NAME = 3
    PERSONS_KEY = 4  # beats a name, which namesakes share


def person_column(
    table: pd.DataFrame,
    given: str | None,
    groups: Mapping[str, pd.Categorical],
    skip: Iterable[str],
) -> str | None:
    """The column that the user gave, none if they said so, and else what the data shows."""
    if given is None:
        return person_key(table, groups, skip)
    return None if is_nobody(given, table) else given


def is_nobody(given: str, table: pd.DataFrame) -> bool:
    return cells.name_key(given) == NOBODY and NOBODY not in map(cells.name_key, table.columns)


def person_key(
    table: pd.DataFrame, groups: Mapping[str, pd.Categorical], skip: Iterable[str]
) -> str | None:
    """The column that the data shows to be the key of people who have several rows.

    `groups` has each row's sensitive attributes, and `skip` the columns with another role.
    """
    taken = set(map(cells.name_key, [*skip, *groups]))
    table = table.loc[:, ~table.columns.duplicated()]
    names = [name for name in table.columns if cells.name_key(name) not in taken]
    if not names or table.empty:
        return None
    traits = [np.asarray(values.codes) for values in groups.values()]
    traits += [_codes(table[name]) for name in names if _LIFELONG.fullmatch(words(name))]
    rows = np.random.default_rng(0).choice(len(table), min(len(table), _SAMPLE), replace=False)
    rows.sort()
    evidence = {
        name: _weigh(table, name, traits)
        for name in names
        if _worth_weighing(table[name], traits, rows)
    }
    best = max(evidence.values(), default=_Evidence.NONE)
    if best == _Evidence.NONE:
        return None
    # A person may hold several contracts, so the key with the fewest values is the person's.
    keys = {name: _codes(table[name]) for name, found in evidence.items() if found == best}
    key = min(keys, key=lambda name: keys[name].max())
    way_out = (
        "Name the person's column with --person COL, or say with --person none that each row is "
        "a different person. In study.yaml, these are `person: COL` and `person: none`."
    )
    if best == _Evidence.DOUBTFUL:
        raise FairstudyError(
            f"Rows with the same {key!r} are always in the same group. They could belong to one "
            f"person, or to different people who are alike. {way_out}"
        )
    for other, codes in keys.items():
        if not _is_fixed(keys[key], within=codes):
            raise FairstudyError(
                f"Both {key!r} and {other!r} could be the column that identifies a person. "
                f"{way_out}"
            )
    return key


def person_numbers(column: pd.Series) -> np.ndarray:
    """A running number for each row's person. Each blank counts as somebody else."""
    person = _codes(column)
    unknown = person < 0
    person[unknown] = person.max(initial=-1) + 1 + np.arange(unknown.sum())
    return person


def _codes(column: pd.Series) -> np.ndarray:
    """One number for all spellings of a value, and -1 for a blank."""
    codes, values = pd.factorize(column)
    if pd.api.types.is_numeric_dtype(column):
        return codes
    texts = pd.Series(values).astype("str")
    keys, untidy = texts.str.lower(), ~texts.str.fullmatch(_TIDY)
    keys[untidy] = texts[untidy].map(cells.key)
    blank = keys.isin(["", *map(cells.key, cells.MISSING)])
    return np.append(pd.factorize(keys.mask(blank))[0], -1)[codes]


def _worth_weighing(column: pd.Series, traits: list[np.ndarray], rows: np.ndarray) -> bool:
    """Rule a column out by its name, or by a sample of its rows."""
    name = words(str(column.name))
    if _SHARED.search(name) or column.dtype.kind in "bmM":
        return False
    sample = column.iloc[rows]
    if column.dtype.kind == "f" and (sample.dropna() % 1 != 0).any():
        return False
    codes, values = pd.factorize(sample)
    if PERSONS_KEY.fullmatch(name):
        return not column.is_unique
    repeats = len(values) < (codes >= 0).sum()
    if not repeats or (len(values) < _FEWEST_PEOPLE and not PERSONS_NAME.fullmatch(name)):
        return False
    changes = [_changes(trait[rows], within=codes) for trait in traits]
    return any(seen <= _LOOSE * by_chance for seen, by_chance in changes)


def _weigh(table: pd.DataFrame, name: str, traits: list[np.ndarray]) -> _Evidence:
    person, label = _codes(table[name]), words(name)
    rows_each = np.bincount(person[person >= 0])
    if rows_each.max(initial=0) < 2:
        return _Evidence.NONE
    changes = [_changes(trait, within=person) for trait in traits]
    if PERSONS_KEY.fullmatch(label):
        steady = any(seen <= _LOOSE * by_chance for seen, by_chance in changes)
        return _Evidence.PERSONS_KEY if steady else _Evidence.NONE

    shares = [seen / by_chance for seen, by_chance in changes if by_chance >= _BEYOND_CHANCE]
    if not shares or min(shares) > _SLOW or max(shares) > _LOOSE:
        return _Evidence.NONE
    if all(len(rows_each) <= trait.max() + 1 for trait in traits):  # the groups, by other names
        return _Evidence.NONE
    fixed = min(shares) <= _FIXED
    if _ANY_KEY.fullmatch(label) and fixed:
        return _Evidence.SHOWN
    if rows_each[rows_each > 1].sum() < rows_each.sum() / 4:  # namesakes, or equal amounts
        return _Evidence.NONE
    if PERSONS_NAME.fullmatch(label):
        return _Evidence.PERSONS_NAME

    others = [pd.factorize(table[other])[0] for other in table.columns if other != name]
    if any(_is_period(other, person) for other in others):
        return _Evidence.SHOWN
    if not fixed or len(rows_each) < 2 * _FEWEST_PEOPLE or _is_cut_into(table[name], traits):
        return _Evidence.NONE
    is_serial = table[name].dropna().head(_SAMPLE).astype("str").str.fullmatch(_SERIAL).all()
    has_twin = any(_is_fixed(it, within=person) and _is_fixed(person, within=it) for it in others)
    return _Evidence.SHOWN if is_serial or has_twin else _Evidence.DOUBTFUL


def _changes(trait: np.ndarray, within: np.ndarray) -> tuple[float, float]:
    """How many rows differ in a trait from a random other row of their key, and by chance would."""
    known = (trait >= 0) & (within >= 0)
    trait, key = trait[known], within[known].astype(np.int64)
    if not len(key):
        return 0, 0
    pair = pd.factorize(key * (int(trait.max()) + 1) + trait)[0]
    others, alike = np.bincount(key)[key] - 1, np.bincount(pair)[pair] - 1
    repeated = others > 0
    differ_by_chance = 1 - np.square(np.bincount(trait) / len(trait)).sum()
    return (1 - alike[repeated] / others[repeated]).sum(), differ_by_chance * repeated.sum()


def _is_fixed(trait: np.ndarray, within: np.ndarray) -> bool:
    seen, by_chance = _changes(trait, within)
    return seen <= _FIXED * by_chance


def _is_period(other: np.ndarray, person: np.ndarray) -> bool:
    """Whether nobody has a value twice, as with months, though by chance many would."""
    known = (other >= 0) & (person >= 0)
    other, person = other[known], person[known]

    def pairs(codes: np.ndarray) -> float:
        rows = np.bincount(codes).astype(float)
        return (rows * (rows - 1)).sum() / 2

    if len(other) < 2:
        return False
    by_chance = pairs(person) * pairs(other) / (len(other) * (len(other) - 1) / 2)
    twice = pairs(pd.factorize(person * (other.max() + 1) + other)[0])
    return by_chance >= _BEYOND_CHANCE and twice <= _FIXED * by_chance


def _is_cut_into(column: pd.Series, traits: list[np.ndarray]) -> bool:
    """Whether some trait's groups are ranges of the column's numbers."""
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    for trait in traits:
        known = (trait >= 0) & ~np.isnan(numbers)
        in_order = trait[known][np.argsort(numbers[known])]
        if known.any() and np.count_nonzero(np.diff(in_order)) < len(np.unique(in_order)):
            return True
    return False
