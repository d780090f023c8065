"""All of a dataset's confusion counts, as arrays beside a table of the models' keys."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from fairstudy.config.levels import NO_MITIGATION, NO_SAMPLER
from fairstudy.data.quarters import division_of
from fairstudy.study.inputs import Measured, Spread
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
    """Row i of `models` has the counts `counts[scope][i]`, shaped (cell, truth, decision).

    `halves` and `buckets` are shaped (scope, configuration, replicate, cell, truth, decision). Each
    replicate is one way in which the pooled counts might differ in another sample of people: with
    models trained on that sample too, or else with the same models.
    """

    models: pd.DataFrame
    counts: dict[str, np.ndarray]
    halves: np.ndarray | None = None
    buckets: np.ndarray | None = None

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

    @classmethod
    def measured(cls, found: Measured) -> "Tally":
        """With the replicates from which errors are made."""
        tally = cls.of(*found.batches)
        seeds, halves = tally._gathered(found.halves)
        divisions = np.array([division_of(seed) for seed in seeds])
        refits = [halves[:, :, divisions == it].mean(axis=2) for it in np.unique(divisions)]

        buckets = tally._scaled(tally._gathered(found.buckets)[1].sum(axis=2))
        count = buckets.shape[2]
        spread = (buckets - buckets.mean(axis=2, keepdims=True)) * count / np.sqrt(count - 1)
        return replace(tally, halves=np.concatenate(refits, axis=2), buckets=spread)

    @cached_property
    def configurations(self) -> pd.DataFrame:
        return self.models.drop(columns=RUN).drop_duplicates(ignore_index=True)

    @cached_property
    def pooled(self) -> np.ndarray:
        """Counts with each person once, shaped (scope, configuration, cell, truth, decision)."""
        counts = np.stack([self.counts[scope] for scope in SCOPES])
        by_run = counts.reshape(len(SCOPES), len(self.configurations), -1, *counts.shape[2:])
        return self._scaled(by_run.sum(axis=2))

    def where(self, **levels: list) -> "Tally":
        def marks(table: pd.DataFrame) -> np.ndarray:
            return table[list(levels)].isin(levels).all(axis=1).to_numpy()

        keep = marks(self.models)
        counts = {scope: values[keep] for scope, values in self.counts.items()}
        tally = Tally(self.models[keep].reset_index(drop=True), counts)
        if self.halves is None or self.buckets is None:
            return tally
        keep = marks(self.configurations)
        return replace(tally, halves=self.halves[:, keep], buckets=self.buckets[:, keep])

    def _scaled(self, totals: np.ndarray) -> np.ndarray:
        """Under each seed, a person is validated once and trained on in all other folds."""
        folds = self.models["fold"].max() + 1
        seeds = len(self.models) / len(self.configurations) / folds
        own, shared, sample = totals / seeds
        return np.stack([own, shared, sample / (folds - 1)])

    def _gathered(self, batches: Iterable[Iterable[Spread]]) -> tuple[list[int], np.ndarray]:
        """The seeds, and counts shaped (scope, configuration, seed, set, cell, truth, decision)."""
        keys = self.configurations[[*FACTORS, "mitigation", "strength"]]
        found = defaultdict(list)
        for *key, seed, counts in chain(*batches):
            found[tuple(key)].append((seed, counts))
        each = [sorted(found[key], key=itemgetter(0)) for key in keys.itertuples(False, None)]
        shape = len(SCOPES), -1, *self.counts["own"].shape[1:]
        counts = np.array([[it.reshape(shape) for _, it in records] for records in each], float)
        return [seed for seed, _ in each[0]], np.moveaxis(counts, 2, 0)
