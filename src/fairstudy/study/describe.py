"""The training part before any model: its features, and how they go together."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from fairstudy.config.dataset import Dataset
from fairstudy.data import kinds
from fairstudy.data.coded import Coded
from fairstudy.data.cohort import Cohort
from fairstudy.data.groups import people_in
from fairstudy.data.preparation import Preparation
from fairstudy.data.records import Part
from fairstudy.metrics.information import cramers_v, crosstab, nmi
from fairstudy.study.leaks import leak

MOST_COLUMNS = {"integer": 30, "one-hot": 100}  # more would not be legible on a heat map
_CHUNK = 100_000


def describe(
    name: str,
    table: pd.DataFrame,
    parts: Iterable[Part],
    cohort: Cohort,
    dataset: Dataset,
    encodings: Sequence[str],
) -> dict[str, pd.DataFrame]:
    """No category of too few people is named, or set against the label."""
    (part,), fewest = map(cohort.marked, parts), cohort.protected
    rows, label, counted = table.iloc[part.rows], part.label, part.counted
    preparation = Preparation.fit(rows, dataset)
    coded = preparation.code(rows)
    features = pd.DataFrame(
        {
            "feature": table.columns,
            "categories": coded.sizes,
            "columns": np.bincount(coded.indicators()[0], minlength=len(coded.sizes)),
            "leak": [
                leak(rows[name][counted], label[counted] == 1, part.person[counted])
                for name in table.columns
            ],
        }
    )
    pairs = []
    for encoding in encodings:
        keep = part.usable(encoding) & counted
        kept = coded._replace(codes=coded.codes[keep])
        unnamed: set[tuple[int, int]] = set()
        if fewest > 1:
            unnamed = _merge_rare(kept, part.person[keep], fewest)
        if fewest > 1 and encoding == "one-hot":
            unnamed |= _identifying(rows, part.person, coded)
        targets = label[keep], part.cell[keep]
        names, columns = _columns(kept, preparation, encoding, unnamed, *targets)
        frame = _pairs([*names, dataset.label], np.column_stack([columns, label[keep]]))
        pairs.append(frame.assign(encoding=encoding))
    frames = {
        "features": features,
        "associations": pd.concat(pairs, ignore_index=True),
        "rows": pd.DataFrame(cohort.rows, columns=["step", "attribute", "group", "rows"]),
    }
    return {topic: frame.assign(dataset=name) for topic, frame in frames.items()}


def _merge_rare(coded: Coded, person: np.ndarray, fewest: int) -> set[tuple[int, int]]:
    """Recode each feature's rare categories as one, and return them as (feature, category).

    If they are too few even together, the next rarest joins them, since they would follow from
    the others by subtraction.
    """
    unnamed = set()
    for feature, codes in enumerate(coded.codes.T):
        people = people_in(codes, person, int(coded.sizes[feature]) + 1)
        rare = people < fewest
        if not rare.all() and 0 < len(np.unique(person[rare[codes]])) < fewest:
            rare[np.where(rare, np.inf, people).argmin()] = True
        codes[rare[codes]] = rare.argmax()
        unnamed |= {(feature, int(category)) for category in np.flatnonzero(rare)}
    return unnamed


def _identifying(rows: pd.DataFrame, person: np.ndarray, coded: Coded) -> set[tuple[int, int]]:
    """Every category of the features that hold names, keys or free text."""
    return {
        (int(feature), category)
        for feature in np.flatnonzero(~coded.sensitive)
        if kinds.kind(rows.iloc[:, feature], person) in (kinds.IDENTIFIER, kinds.TEXT)
        for category in range(coded.sizes[feature])
    }


def _columns(
    coded: Coded,
    preparation: Preparation,
    encoding: str,
    unnamed: set[tuple[int, int]],
    label: np.ndarray,
    cell: np.ndarray,
) -> tuple[list[str], np.ndarray]:
    """The encoded columns to show: all, or those most tied to the label or to the groups."""
    features = preparation.features
    if encoding == "integer":
        picks = [(feature, None) for feature in range(len(features))]
    else:
        picks = [it for it in zip(*coded.indicators(), strict=True) if it not in unnamed]

    if len(picks) > MOST_COLUMNS[encoding]:
        tables = [[crosstab(codes, target) for codes in coded.codes.T] for target in (label, cell)]

        def tie(feature: int, category: int | None) -> float:
            found = [by_feature[feature] for by_feature in tables]
            if category is not None:
                inside = [table[category : category + 1].sum(axis=0) for table in found]
                found = [
                    np.stack([own, t.sum(0) - own]) for own, t in zip(inside, found, strict=True)
                ]
            return max(np.nan_to_num(cramers_v(table)) for table in found)

        strongest = np.argsort([-tie(*pick) for pick in picks], kind="stable")
        picks = [picks[place] for place in sorted(strongest[: MOST_COLUMNS[encoding]])]

    names = [
        features[f].name if c is None else f"{features[f].name}: {features[f].labels[c]}"
        for f, c in picks
    ]
    columns = [coded.codes[:, f] if c is None else coded.codes[:, f] == c for f, c in picks]
    return names, np.column_stack(columns)


def _pairs(names: list[str], columns: np.ndarray) -> pd.DataFrame:
    """NMI and Cramér's V of every pair of columns, row by row of the square."""
    size = len(names)
    if columns.max() <= 1:  # all the 2 × 2 tables follow from one matrix product
        both = np.zeros((size, size))
        for start in range(0, len(columns), _CHUNK):
            chunk = columns[start : start + _CHUNK].astype(np.float32)
            both += chunk.T @ chunk
        first, second = np.diag(both)[:, None] - both, np.diag(both) - both
        neither = len(columns) - both - first - second
        tables = np.stack([neither, second, first, both], axis=-1).reshape(size, size, 2, 2)
        values = np.stack([nmi(tables), cramers_v(tables)], axis=-1)
    else:
        values, series = np.zeros((size, size, 2)), np.ascontiguousarray(columns.T)
        for row, other in zip(*np.triu_indices(size), strict=True):
            table = crosstab(series[row], series[other])
            values[row, other] = values[other, row] = nmi(table), cramers_v(table)
    frame = pd.DataFrame({"first": np.repeat(names, size), "second": np.tile(names, size)})
    return frame.assign(nmi=values[..., 0].ravel(), cramers_v=values[..., 1].ravel())
