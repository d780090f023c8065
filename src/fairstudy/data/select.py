"""Filter a raw table down to the rows and columns that a study uses."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fairstudy.config.dataset import Dataset, Filter
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.columns import Columns
from fairstudy.data.persons import is_nobody, person_numbers
from fairstudy.data.read import Source, column, read_table


@dataclass(frozen=True)
class Selection:
    """The rows kept. No identifier survives: `person` is a running number."""

    features: pd.DataFrame  # the sensitive attributes come last
    label: np.ndarray  # True is favourable
    outcomes: tuple[str, str]  # unfavourable, favourable
    test: np.ndarray | None  # None if the split is to be drawn
    person: np.ndarray
    baseline: np.ndarray  # the existing scores, higher where favourable; NaN if there are none
    steps: dict[str, pd.DataFrame]  # the sensitive values of the rows left after each step
    notes: list[str] = field(default_factory=list)  # what was decided in reading, as sentences


def read_tables(sources: Sequence[Source], dataset: Dataset) -> list[pd.DataFrame]:
    """Each source under the header that holds the dataset's label and attributes."""
    wanted = [dataset.label, *(given.source or name for name, given in dataset.sensitive.items())]
    return [read_table(source, wanted, dataset.read) for source in sources]


def select(sources: Sequence[Source], dataset: Dataset) -> Selection:
    """Read the dataset's file, and its test file if it has one, and apply its config."""
    tables = read_tables(sources, dataset)
    raw, first_file_rows = stacked(tables), len(tables[0])
    names = _feature_names(tables[0], dataset)

    columns = Columns(raw, dataset)
    groups = pd.DataFrame({name: columns.categories(name) for name in dataset.sensitive})
    steps, kept = {"In the file": groups}, np.ones(len(raw), bool)
    for number, rule in enumerate(dataset.filters, 1):
        kept &= _passes(columns, rule)
        steps[f"After filter {number} ({rule.column})"] = groups[kept]
    labels = _labels(columns, kept)
    kept &= labels.notna()
    steps["With a label"] = groups[kept]
    if not kept.any():
        raise FairstudyError("No row has a label and passes the filters.")

    values = labels[kept].remove_unused_categories()
    good = cells.favourable_of(values, dataset.favourable, dataset.label)
    label, outcomes = np.asarray(values == good), (values.categories.drop(good)[0], good)
    columns.raw = raw[kept]
    features = pd.DataFrame({name: columns.feature(name) for name in names})
    test = np.flatnonzero(kept) >= first_file_rows if tables[1:] else _marked_test(columns)
    person, baseline = _persons(columns), _baseline(columns)
    # As text, since pandas copies a frame's attributes for each column that is taken from it.
    features.attrs["conventions"] = columns.conventions.model_dump_json()
    notes = [note for table in tables for note in table.attrs["notes"]]
    notes += dict.fromkeys(columns.notes)
    return Selection(features, label, outcomes, test, person, baseline, steps, notes)


def _labels(columns: Columns, kept: np.ndarray) -> pd.Categorical:
    """Every row's label. A blank is unknown, unless the config says which outcome it means."""
    dataset = columns.dataset
    values = columns.categories(dataset.label)
    written = list(values[kept].remove_unused_categories().categories)
    blanks = values[kept].isna().sum()
    if not blanks or not written:
        return values
    if dataset.blank_label is None:
        if len(written) == 1:
            raise FairstudyError(
                f"Column {dataset.label!r} has one value and {blanks:,} blanks, which could mean "
                "the other outcome or an unknown one. If a blank means no, add "
                "`blank_label: unfavourable` to the dataset in study.yaml, or give "
                "`--blank-label unfavourable` to `fairstudy init`."
            )
        return values
    good = [name for name in written if cells.key(name) == cells.key(dataset.favourable)]
    if dataset.blank_label == "favourable":
        meant = good[0] if good else dataset.favourable
    else:
        bad = [name for name in written if name not in good]
        meant = bad[0] if bad else cells.opposite(dataset.favourable)
    columns.notes.append(f"The {blanks:,} blanks in column {dataset.label!r} count as {meant!r}.")
    if meant not in values.categories:
        values = values.add_categories([meant])
    return values.fillna(meant)


def sensitive_features(names: Sequence[str], dataset: Dataset) -> np.ndarray:
    """Which features "removed" drops: the attributes, and all made from the same raw columns."""

    def origin(name: str) -> str:
        for groupings in dataset.sensitive, dataset.derive:
            name = (groupings[name].source or name) if name in groupings else name
        return cells.name_key(name)

    origins = set(map(origin, dataset.sensitive))
    return np.array([origin(name) in origins for name in names])


def _feature_names(raw: pd.DataFrame, dataset: Dataset) -> list[str]:
    columns = Columns(raw, dataset)
    for name in *dataset.drop, *dataset.codes:
        columns[name]  # a misspelt name must not leave its column in
    made_from = dataset.derive.get(dataset.label)
    spoken_for = [dataset.label, made_from and made_from.source, dataset.person]
    spoken_for += [dataset.split.column, *dataset.drop, *dataset.sensitive]
    spoken_for += [dataset.baseline.score] if dataset.baseline else []
    taken = {cells.name_key(name) for name in spoken_for if name}
    # The config's spelling of a name wins, since the config's other keys use it.
    spelt = {cells.name_key(name): name for name in [*dataset.codes, *dataset.derive]}
    offered = [*raw.columns, *dataset.derive] if dataset.features is None else dataset.features
    names = [spelt.get(cells.name_key(n), n) for n in offered if cells.name_key(n) not in taken]
    if not names:
        raise FairstudyError("No feature is left besides the sensitive attributes.")
    return [*dict.fromkeys(names), *dataset.sensitive]


def _passes(columns: Columns, rule: Filter) -> np.ndarray:
    passes = np.ones(len(columns.raw), bool)
    if rule.min is not None:
        passes &= columns.numbers(rule.column) >= rule.min
    if rule.max is not None:
        passes &= columns.numbers(rule.column) <= rule.max
    if rule.keep is not None or rule.exclude:
        values = cells.categories(columns[rule.column], missing=[])
        for wanted in rule.keep or []:
            cells.require(values.value_counts(), wanted, "value to keep", rule.column)
        passes &= ~cells.among(values, rule.exclude)
        passes &= rule.keep is None or cells.among(values, rule.keep)
    return passes


def _marked_test(columns: Columns) -> np.ndarray | None:
    split = columns.dataset.split
    if split.column is None:
        return None
    if split.test is not None:
        values = columns.categories(split.column)
        for wanted in split.test:
            cells.require(values.value_counts(), wanted, "test mark", split.column)
        return cells.among(values, split.test)
    dates = cells.dates(columns[split.column])
    if dates.isna().any():
        raise FairstudyError(f"{dates.isna().sum():,} rows have no date in {split.column!r}.")
    return (dates >= cells.dates(pd.Series([split.since], name="split.since"))[0]).to_numpy()


def _baseline(columns: Columns) -> np.ndarray:
    baseline = columns.dataset.baseline
    if baseline is None:
        return np.full(len(columns.raw), np.nan)
    return columns.numbers(baseline.score) * (1 if baseline.higher_is == "favourable" else -1)


def _persons(columns: Columns) -> np.ndarray:
    key = columns.dataset.person
    if key is None or is_nobody(key, columns.raw):
        return np.arange(len(columns.raw))
    return person_numbers(columns[key])


def stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A dataset's file, and under it the same columns of its test file if it has one."""
    first = tables[0]
    if len(tables) == 1:
        return first
    parts = {name: [column(table, name) for table in tables] for name in first.columns}
    both = pd.DataFrame({name: pd.concat(it, ignore_index=True) for name, it in parts.items()})
    both.attrs = {key: it for key, it in first.attrs.items() if it == tables[-1].attrs[key]}
    return both
