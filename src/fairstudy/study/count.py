"""The count stage: from decisions to confusion counts shaped (cell, truth, decision).

Beside each model's counts, it measures how a configuration's counts vary between separate sets of
people. docs/statistics.md explains how those become errors.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from fairstudy.core.streams import stream
from fairstudy.data.quarters import QUARTERS, UNSEEN_TRAINING
from fairstudy.data.records import Folds, Part
from fairstudy.metrics.scores import BEFORE_CURVE
from fairstudy.study.inputs import Counting, Spread
from fairstudy.study.records import Counted, Sample, Scored, drawn_from
from fairstudy.study.score_sums import Groups, Summer

BUCKETS = 64
# The three ways to pair four quarters into two halves. Quarter q is paired with q XOR 1, 2 or 3.
_PAIRINGS = np.array([1, 2, 3])
_HALVES = np.array([[1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]])


class _Division(NamedTuple):
    """A training part's rows, divided into sets of people."""

    sets: int
    set_of: np.ndarray


_Totals = dict[tuple, list[Any]]  # by a spread's keys: its counts, and any sums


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
    divisions = {part.split: _Division(BUCKETS, bucket[person])}
    models: list[Counted] = []
    totals: _Totals = {}
    for model in _counted(batch, divisions, by="split"):
        models.append(_undivided(model))
        _add(totals, model, 0, np.stack([model.own, model.shared, model.sample]), model.sums)
    return {"counts": models, "spread": _spreads(totals)}


def compare_halves(batch: Counting, quarters: Iterable[Folds]) -> list[Spread]:
    """Each configuration's counts in one half of the people, less those in the other half.

    A half is two quarters, and each one's decisions come from the model trained on the other.
    """
    by_seed = {it.seed: it for it in quarters}
    divisions = {seed: _Division(QUARTERS, it.fold_of) for seed, it in by_seed.items()}
    totals: _Totals = {}
    for model in _counted(batch, divisions, by="seed"):
        signs, sample = _HALVES[:, model.fold], model.sample.sum(axis=0)
        if by_seed[model.seed].trains_on_one:
            validated = model.fold ^ _PAIRINGS
        else:
            validated, signs = np.full_like(_PAIRINGS, model.fold), UNSEEN_TRAINING * signs
            sample = -sample  # it holds all but this quarter
        decided = np.stack([model.own, model.shared])[:, validated]
        counts = np.stack([*decided, np.broadcast_to(sample, decided.shape[1:])])
        sums = None if model.sums is None else model.sums[:, validated] * signs[:, None, None]
        _add(totals, model, model.seed, counts * signs[:, None, None, None], sums)
    return _spreads(totals)


def _add(
    totals: _Totals, model: Counted, seed: int, counts: np.ndarray, sums: np.ndarray | None
) -> None:
    levels = model.encoding, model.sampler, model.learner, model.sensitive_attribute
    key = *levels, model.mitigation, model.strength, seed
    arrays = [counts] if sums is None else [counts, sums]
    if key in totals:
        for total, more in zip(totals[key], arrays, strict=True):
            total += more
    else:
        totals[key] = arrays


def _spreads(totals: _Totals) -> list[Spread]:
    return [Spread(*key, *arrays) for key, arrays in totals.items()]


def _undivided(model: Counted) -> Counted:
    own, shared, sample = (it.sum(axis=0) for it in (model.own, model.shared, model.sample))
    sums = None if model.sums is None else model.sums[0, ..., :BEFORE_CURVE].sum(axis=0)
    return model._replace(own=own, shared=shared, sample=sample, sums=sums)


def _counted(batch: Counting, divisions: dict[int, _Division], by: str) -> Iterator[Counted]:
    """Counts with a first axis for the sets. Each split, or each seed, has its own division."""
    parts = {part.split: batch.cohort.marked(part) for part in batch.parts}
    counters: dict[int, _Counter] = {}

    def counter(record: Sample | Scored) -> "_Counter":
        key, part = getattr(record, by), parts[record.split]
        if key not in counters:
            counters[key] = _Counter(part, batch, divisions[key])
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
                    sums=counter(model).sums(model, group.gives_chances),
                )


class _Counter:
    """Counts shaped (set, cell, truth, decision), of the rows that may be counted."""

    def __init__(self, part: Part, batch: Counting, division: _Division) -> None:
        self.shape = 3, division.sets, part.cells, 2, 2
        self.size = int(np.prod(self.shape))
        # The kinds of row: those that all encodings keep, the others, and those not counted.
        kind = np.select([~part.counted, part.shared(batch.encodings)], [2, 0], 1)
        places = kind, division.set_of, part.cell, part.label, 0
        self.if_refused = np.ravel_multi_index(places, self.shape).astype(np.int32)
        self.label, self.kind = part.label, kind
        self.summer = None
        if batch.with_scores:
            self.summer = Summer(part, Groups.of(batch.cohort.comparisons), *division)

    def decisions(self, rows: np.ndarray, favourable: np.ndarray) -> np.ndarray:
        """Of the rows that all encodings keep, and of the others."""
        places = self.if_refused.take(rows) + favourable
        return np.bincount(places, minlength=self.size).reshape(self.shape)[:2]

    def sums(self, model: Scored, are_chances: bool) -> np.ndarray | None:
        """Of the scores of all the model's rows, and of those that all encodings keep."""
        if self.summer is None:
            return None
        kind, scores = self.kind.take(model.rows), model.exact_scores
        own = shared = self.summer.sums(model.rows[kind < 2], scores[kind < 2], are_chances)
        if (kind == 1).any():
            shared = self.summer.sums(model.rows[kind == 0], scores[kind == 0], are_chances)
        return np.stack([own, shared])

    def labels(self, weights: np.ndarray) -> np.ndarray:
        """Of a sample, with each label standing in for the decision."""
        counts = np.bincount(self.if_refused + self.label, weights, self.size)
        return counts.astype(np.int64).reshape(self.shape)[:2].sum(axis=0)
