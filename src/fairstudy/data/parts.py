"""The filter-and-split stage: a dataset's table, and its training part under each split."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairstudy.config.dataset import Dataset
from fairstudy.core.streams import stream
from fairstudy.data.groups import combinations_of
from fairstudy.data.headcount import HeadCount, count_heads
from fairstudy.data.records import HeldBack, Part
from fairstudy.data.select import Selection
from fairstudy.data.split import draw_test, strata


def training_parts(
    selection: Selection, dataset: Dataset, name: str, splits: Sequence[int]
) -> tuple[list[Part], HeadCount]:
    """One training part for each split, and the head counts of the first."""
    features, label = selection.features, selection.label
    cell, cell_table = _cells(selection, dataset)
    person = selection.person
    # Only the integer encoding drops rows, and only if the dataset asks for it.
    complete = features.notna().all(axis=1).to_numpy() | (dataset.preparation.missing != "drop")
    records = []
    for split in splits:
        test = _is_test(selection, dataset, name, split, cell)
        rows = np.flatnonzero(~np.isin(person, person[test]))  # nobody is on both sides
        columns = label[rows], cell[rows], person[rows], complete[rows]
        baseline = selection.baseline[rows] if dataset.baseline else None
        records.append(Part(split, len(cell_table), rows, *columns, baseline=baseline))

    first = records[0]
    groups = features[list(dataset.sensitive)]
    steps = selection.steps | {"Training part": groups.iloc[first.rows]}
    if not complete.all():
        steps["Without blanks (integer)"] = groups.iloc[first.rows[first.complete]]
    return records, count_heads(selection.outcomes, cell_table, records, steps)


def held_back(selection: Selection, dataset: Dataset, name: str, split: int) -> HeldBack:
    """The test part. Its labels are stored here alone, and only the last audit reads them."""
    rows = np.flatnonzero(_is_test(selection, dataset, name, split, _cells(selection, dataset)[0]))
    return HeldBack(rows, selection.label[rows], selection.person[rows], selection.baseline[rows])


def _cells(selection: Selection, dataset: Dataset) -> tuple[np.ndarray, pd.DataFrame]:
    return combinations_of({name: selection.features[name].array for name in dataset.sensitive})


def _is_test(
    selection: Selection, dataset: Dataset, name: str, split: int, cell: np.ndarray
) -> np.ndarray:
    if selection.test is not None:
        return selection.test
    stratum, seed = strata(selection.label, cell), stream(name, split, "split")
    return draw_test(stratum, selection.person, dataset.split.share, seed)
