"""The discretise-and-encode stage."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from fairstudy.config.dataset import Dataset
from fairstudy.core.records import Record
from fairstudy.data.preparation import Preparation, amounts_of


def encode(
    table: pd.DataFrame, parts: dict[int, Record], assignments: Iterable[Record], dataset: Dataset
) -> Iterator[Record]:
    """The training part in codes: once per split, or once per fold, in the folds' order.

    A record serves from its (split, seed, fold) until the next record's.
    """
    done = set()
    for assignment in assignments:
        split, fold_of = assignment["split"], assignment["fold_of"]
        once = dataset.preparation.fit == "once"
        if once and split in done:
            continue
        done.add(split)
        rows = table.iloc[parts[split]["rows"]]
        for fold in [0] if once else range(fold_of.max() + 1):
            preparation = Preparation.fit(
                rows if once else rows[fold_of != np.uint8(fold)], dataset
            )
            keys = {"split": split, "seed": assignment["seed"], "fold": fold}
            saved = {"preparation": preparation.model_dump_json()}
            yield keys | preparation.code(rows)._asdict() | saved


def amounts(table: pd.DataFrame, parts: dict[int, Record]) -> Iterator[Record]:
    """The training part's numbers as they are. Each model fills in and scales its own."""
    for split, part in parts.items():
        yield {"split": split} | amounts_of(table.iloc[part["rows"]])
