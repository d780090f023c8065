"""All of a dataset's confusion counts, as arrays beside a table of the models' keys."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from operator import attrgetter

import numpy as np
import pandas as pd

from fairstudy.data.quarters import UNSEEN_TRAINING, division_of
from fairstudy.metrics.scores import BEFORE_CURVE, SUMS
from fairstudy.study.inputs import Measured, Spread
from fairstudy.study.records import Counted
from fairstudy.study.score_sums import Groups, ScoreTally

FACTORS = ["encoding", "sampler", "learner", "sensitive_attribute"]
CONFIGURATION = [*FACTORS, "mitigation", "strength", "attribute_at_decision"]
RUN = ["split", "seed", "fold"]
SCOPES = ("own", "shared", "sample")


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
    scores: ScoreTally | None = None
    sums: np.ndarray | None = None  # of each model's scores, shaped (model, row, sum)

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
        sums = None
        if "sums" in table and table["sums"].iloc[0] is not None:
            sums = np.concatenate(table["sums"].tolist(), axis=None)
            sums = sums.reshape(len(table), -1, BEFORE_CURVE)
        return cls(table[[*CONFIGURATION, "criterion", *RUN]], counts, sums=sums)

    @classmethod
    def measured(cls, found: Measured) -> "Tally":
        """With the replicates from which errors are made."""
        tally = cls.of(*found.batches)
        halves, buckets = tally._gathered(found.halves), tally._gathered(found.buckets)
        divisions = np.array([division_of(it.seed) for it in halves[0]])

        shape = len(SCOPES), -1, *tally.counts["own"].shape[1:]
        refits = _by_division(_stacked(halves, "counts", shape), divisions)
        counts = tally._scaled(_stacked(buckets, "counts", shape).sum(axis=2))
        widening = np.where(_learnt_nothing(refits), UNSEEN_TRAINING, 1).reshape(-1, 1, 1, 1, 1)
        tally = replace(tally, halves=refits, buckets=widening * _centred(counts))
        if buckets[0][0].scores is None:
            return tally

        groups = Groups.of(found.cohort.comparisons)
        shape = 2, -1, len(groups.cells) + 1, SUMS
        refits = _by_division(_stacked(halves, "scores", shape), divisions)
        sums = _stacked(buckets, "scores", shape).sum(axis=2) / tally._seeds
        pooled = sums.sum(axis=2, keepdims=True)
        return replace(tally, scores=ScoreTally(groups, pooled, refits, _centred(sums)))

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
        sums = None if self.sums is None else self.sums[keep]
        tally = Tally(self.models[keep].reset_index(drop=True), counts, sums=sums)
        if self.halves is None or self.buckets is None:
            return tally
        keep = marks(self.configurations)
        tally = replace(tally, halves=self.halves[:, keep], buckets=self.buckets[:, keep])
        return replace(tally, scores=self.scores.of_configurations(keep) if self.scores else None)

    @property
    def _folds(self) -> int:
        return self.models["fold"].max() + 1

    @property
    def _seeds(self) -> float:
        return len(self.models) / len(self.configurations) / self._folds

    def _scaled(self, totals: np.ndarray) -> np.ndarray:
        """Under each seed, a person is validated once and trained on in all other folds."""
        own, shared, sample = totals / self._seeds
        return np.stack([own, shared, sample / (self._folds - 1)])

    def _gathered(self, batches: Iterable[Iterable[Spread]]) -> list[list[Spread]]:
        """Each configuration's records, by seed."""
        names = [*FACTORS, "mitigation", "strength"]
        found = defaultdict(list)
        for it in sorted(chain(*batches), key=attrgetter("seed")):
            found[attrgetter(*names)(it)].append(it)
        return [found[key] for key in self.configurations[names].itertuples(False, None)]


def _stacked(spreads: list[list[Spread]], field: str, shape: tuple[int, ...]) -> np.ndarray:
    """Shaped (scope, configuration, seed, set, ...)."""
    each = [[getattr(it, field).reshape(shape) for it in records] for records in spreads]
    return np.moveaxis(np.array(each, float), 2, 0)


def _by_division(halves: np.ndarray, divisions: np.ndarray) -> np.ndarray:
    """The replicates of all the divisions, each a mean over its refits."""
    refits = [halves[:, :, divisions == it].mean(axis=2) for it in np.unique(divisions)]
    return np.concatenate(refits, axis=2)


def _learnt_nothing(halves: np.ndarray) -> np.ndarray:
    """Mark the configurations whose models on quarters mostly give everyone one decision."""
    is_unused = (halves[0] == 0).all(axis=(2, 3))  # by configuration, replicate and decision
    return is_unused.any(axis=2).mean(axis=1) >= 0.5


def _centred(buckets: np.ndarray) -> np.ndarray:
    """Each bucket's departure from their mean, scaled to that of a whole sample."""
    count = buckets.shape[2]
    return (buckets - buckets.mean(axis=2, keepdims=True)) * count / np.sqrt(count - 1)
