"""All of a dataset's confusion counts, as arrays beside a table of the models' keys."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairstudy.records import Record, read_records

FACTORS = ["encoding", "sampler", "learner", "sensitive_attribute"]
RUN = ["split", "seed", "fold"]
SCOPES = ("own", "shared", "sample")


def classifier(frame: pd.DataFrame) -> pd.Series:
    """The thesis's names: DTns is DT with no sensitive attribute."""
    return frame["learner"] + frame["sensitive_attribute"].map({"kept": "", "removed": "ns"})


@dataclass(frozen=True)
class Tally:
    """Row i of `models` has the counts `counts[scope][i]`, shaped (cell, truth, decision)."""

    models: pd.DataFrame
    counts: dict[str, np.ndarray]

    @classmethod
    def of(cls, records: Iterable[Record]) -> "Tally":
        """Sort by configuration, levels in the order given, and then by split, seed and fold."""
        table = pd.DataFrame(list(records))
        order = table[RUN].assign(**{factor: table[factor].factorize()[0] for factor in FACTORS})
        table = table.loc[order.sort_values(FACTORS + RUN).index].reset_index(drop=True)
        counts = {
            scope: np.concatenate(table[scope].tolist(), axis=None).reshape(len(table), -1, 2, 2)
            for scope in SCOPES
        }
        return cls(table[FACTORS + RUN], counts)

    def where(self, **levels: list) -> "Tally":
        keep = self.models[list(levels)].isin(levels).all(axis=1).to_numpy()
        counts = {scope: values[keep] for scope, values in self.counts.items()}
        return Tally(self.models[keep].reset_index(drop=True), counts)


def read_tallies(datasets: Sequence[str], paths: Sequence[str]) -> dict[str, Tally]:
    """Read each dataset's counts. `paths` holds as many files for each, in the same order."""
    each = len(paths) // max(len(datasets), 1)
    return {
        name: Tally.of(r for path in paths[at * each :][:each] for r in read_records(path))
        for at, name in enumerate(datasets)
    }
