"""The discretise-and-encode stage."""

from collections.abc import Iterable, Iterator

import pandas as pd

from fairstudy.config.dataset import Dataset
from fairstudy.core.records import Records
from fairstudy.data.preparation import Preparation, amounts_of
from fairstudy.data.records import Amounts, Encoded, Folds, Part


def encode(
    table: pd.DataFrame, parts: Iterable[Part], folds: Records[Folds], dataset: Dataset
) -> Iterator[Encoded]:
    """Each training part in codes: once, or as each of its folds prepares it."""
    for part in parts:
        rows, assigned = table.iloc[part.rows], folds.where(split=part.split)
        if dataset.preparation.fit == "once":
            yield _encoded(rows, Preparation.fit(rows, dataset), assigned[0], 0)
            continue
        for it in assigned:
            for fold in it.numbers:
                yield _encoded(rows, Preparation.fit(rows[it.training(fold)], dataset), it, fold)


def amounts(table: pd.DataFrame, parts: Iterable[Part]) -> Iterator[Amounts]:
    """The training part's numbers as they are. Each model fills in and scales its own."""
    for part in parts:
        yield Amounts(part.split, *amounts_of(table.iloc[part.rows]))


def _encoded(rows: pd.DataFrame, preparation: Preparation, folds: Folds, fold: int) -> Encoded:
    coded = preparation.code(rows)
    return Encoded(folds.split, folds.seed, fold, *coded, preparation.model_dump_json())
