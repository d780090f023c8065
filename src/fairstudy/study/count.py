"""The count stage: from decisions to confusion counts shaped (cell, truth, decision).

Beside each model's counts, it measures how a configuration's counts vary between separate sets of
people. docs/statistics.md explains how those become errors.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fairstudy.core.streams import stream
from fairstudy.data.quarters import QUARTERS
from fairstudy.data.records import Folds, Part
from fairstudy.study.inputs import Counting, Spread
from fairstudy.study.records import Counted, Sample, Scored, drawn_from

BUCKETS = 64
# The three ways to pair four quarters into two halves. Quarter q is paired with q XOR 1, 2 or 3.
_PAIRINGS = np.array([1, 2, 3])
_HALVES = np.array([[1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]])
# Models that share most of their training rows hide what other rows would change.
_SHARED_TRAINING = 2


class _Division(NamedTuple):
    """A training part's rows, divided into sets of people."""

    sets: int
    set_of: np.ndarray


def label_counts(part: Part, weights: np.ndarray) -> np.ndarray:
    """A sample's counts, with each label standing in for the decision."""
    counts = np.bincount(4 * part.cell + 3 * part.label, weights * part.counted, 4 * part.cells)
    return counts.astype(np.int64).reshape(-1, 2, 2)


def count(batch: Counting) -> Iterator[Counted]:
    """Each model's counts."""
    whole = {it.split: _Division(1, np.zeros(len(it.rows), int)) for it in batch.parts}
    for model in _counted(batch, whole, by="split"):
        yield _undivided(model)


def count_in_buckets(batch: Counting) -> dict[str, list]:
    """Each model's counts, and each configuration's in random buckets of people."""
    (part,) = batch.parts
    person = np.unique(part.person, return_inverse=True)[1]
    bucket = np.random.default_rng(stream("buckets")).permutation(person.max() + 1) % BUCKETS
    models, totals = [], {}
    for model in _counted(batch, {part.split: _Division(BUCKETS, bucket[person])}, by="split"):
        models.append(_undivided(model))
        _add(totals, model, 0, np.stack([model.own, model.shared, model.sample]))
    return {"counts": models, "spread": _spreads(totals)}


def compare_halves(batch: Counting, quarters: Iterable[Folds]) -> list[Spread]:
    """Each configuration's counts in one half of the people, less those in the other half.

    A half is two quarters, and each one's decisions come from the model trained on the other.
    """
    by_seed = {it.seed: it for it in quarters}
    divisions = {seed: _Division(QUARTERS, it.fold_of) for seed, it in by_seed.items()}
    totals: dict[tuple, np.ndarray] = {}
    for model in _counted(batch, divisions, by="seed"):
        decided, sample = np.stack([model.own, model.shared]), model.sample.sum(axis=0)
        if by_seed[model.seed].trains_on_one:
            decided = decided[:, model.fold ^ _PAIRINGS]
        else:
            decided = _SHARED_TRAINING * decided[:, [model.fold] * len(_PAIRINGS)]
            sample = -_SHARED_TRAINING * sample  # it holds all but this quarter
        counts = np.stack([*decided, np.broadcast_to(sample, decided.shape[1:])])
        _add(totals, model, model.seed, counts * _HALVES[:, model.fold, None, None, None])
    return _spreads(totals)


def _add(totals: dict[tuple, np.ndarray], model: Counted, seed: int, counts: np.ndarray) -> None:
    levels = model.encoding, model.sampler, model.learner, model.sensitive_attribute
    key = *levels, model.mitigation, model.strength, seed
    if key in totals:
        totals[key] += counts
    else:
        totals[key] = counts


def _spreads(totals: dict[tuple, np.ndarray]) -> list[Spread]:
    return [Spread._make([*key, counts]) for key, counts in totals.items()]


def _undivided(model: Counted) -> Counted:
    own, shared, sample = (it.sum(axis=0) for it in (model.own, model.shared, model.sample))
    return model._replace(own=own, shared=shared, sample=sample)


def _counted(batch: Counting, divisions: dict[int, _Division], by: str) -> Iterator[Counted]:
    """Counts with a first axis for the sets. Each split, or each seed, has its own division."""
    parts = {part.split: batch.cohort.marked(part) for part in batch.parts}
    counters: dict[int, _Counter] = {}

    def counter(record: Sample | Scored) -> "_Counter":
        key, part = getattr(record, by), parts[record.split]
        if key not in counters:
            counters[key] = _Counter(part, batch.encodings, divisions[key])
        return counters[key]

    sources = {(at, it): drawn_from(parts[at], it) for at in parts for it in batch.encodings}
    for sampler, drawn in batch.samples.items():
        sampled = {
            (it.split, it.seed, it.fold, it.drawn_from): counter(it).labels(it.weights)
            for it in drawn
        }
        for group in (it for it in batch.models if it.sampler == sampler):
            for model in group.scored:
                run = model.split, model.seed, model.fold
                shared, rest = counter(model).decisions(model.rows, model.favourable)
                yield Counted(
                    *run,
                    model.encoding,
                    sampler,
                    group.learner,
                    group.mitigation,
                    group.criterion,
                    group.needs_attribute or model.sensitive_attribute == "kept",
                    model.sensitive_attribute,
                    model.strength,
                    own=shared + rest,
                    shared=shared,
                    sample=sampled[*run, sources[model.split, model.encoding]],
                )


class _Counter:
    """Counts shaped (set, cell, truth, decision), of the rows that may be counted."""

    def __init__(self, part: Part, encodings: Sequence[str], division: _Division) -> None:
        self.shape = 3, division.sets, part.cells, 2, 2
        self.size = int(np.prod(self.shape))
        # The kinds of row: those that all encodings keep, the others, and those not counted.
        everywhere = np.all([part.usable(encoding) for encoding in encodings], axis=0)
        kind = np.select([~part.counted, everywhere], [2, 0], 1)
        places = kind, division.set_of, part.cell, part.label, 0
        self.if_refused = np.ravel_multi_index(places, self.shape).astype(np.int32)
        self.label = part.label

    def decisions(self, rows: np.ndarray, favourable: np.ndarray) -> np.ndarray:
        """Of the rows that all encodings keep, and of the others."""
        places = self.if_refused.take(rows) + favourable
        return np.bincount(places, minlength=self.size).reshape(self.shape)[:2]

    def labels(self, weights: np.ndarray) -> np.ndarray:
        """Of a sample, with each label standing in for the decision."""
        counts = np.bincount(self.if_refused + self.label, weights, self.size)
        return counts.astype(np.int64).reshape(self.shape)[:2].sum(axis=0)
