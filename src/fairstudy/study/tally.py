"""All of a dataset's confusion counts, as arrays beside a table of the models' keys."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from fairstudy.config.levels import NO_MITIGATION, NO_SAMPLER
from fairstudy.study.records import Counted

FACTORS = ["encoding", "sampler", "learner", "sensitive_attribute"]
CONFIGURATION = [*FACTORS, "mitigation", "strength", "attribute_at_decision"]
RUN = ["split", "seed", "fold"]
SCOPES = ("own", "shared", "sample")


def described(configuration: Any) -> str:
    """A row with a configuration's keys, in words."""
    it = configuration
    words = f"{it.learner}, {it.encoding}, attribute {it.sensitive_attribute}"
    if it.sampler != NO_SAMPLER:
        words += f", {it.sampler}"
    if it.mitigation != NO_MITIGATION:
        words += f", {it.mitigation} at {it.strength:g}"
    return words


def classifier(frame: pd.DataFrame) -> pd.Series:
    """The thesis's names: DTns is DT with no sensitive attribute."""
    return frame["learner"] + frame["sensitive_attribute"].map({"kept": "", "removed": "ns"})


@dataclass(frozen=True)
class Tally:
    """Row i of `models` has the counts `counts[scope][i]`, shaped (cell, truth, decision)."""

    models: pd.DataFrame
    counts: dict[str, np.ndarray]

    @classmethod
    def of(cls, *batches: Iterable[Counted]) -> "Tally":
        """Sort by configuration, levels in the order given, and then by split, seed and fold."""
        table = pd.DataFrame(list(chain(*batches)))
        order = table[[*FACTORS, "mitigation"]].apply(lambda levels: levels.factorize()[0])
        order = order.join(table[["strength", *RUN]])
        table = table.loc[order.sort_values(list(order)).index].reset_index(drop=True)
        table["attribute_at_decision"] = table["attribute_at_decision"].astype(bool)
        counts = {
            scope: np.concatenate(table[scope].tolist(), axis=None).reshape(len(table), -1, 2, 2)
            for scope in SCOPES
        }
        return cls(table[[*CONFIGURATION, "criterion", *RUN]], counts)

    @property
    def configurations(self) -> pd.DataFrame:
        return self.models.drop(columns=RUN).drop_duplicates(ignore_index=True)

    def where(self, **levels: list) -> "Tally":
        keep = self.models[list(levels)].isin(levels).all(axis=1).to_numpy()
        counts = {scope: values[keep] for scope, values in self.counts.items()}
        return Tally(self.models[keep].reset_index(drop=True), counts)
