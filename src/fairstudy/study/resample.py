"""The resample stage: each fold's training rows as weights, by the study's samplers."""

from collections.abc import Iterable, Iterator
from functools import partial
from pkgutil import resolve_name

import numpy as np

from fairstudy.config.levels import PICKS_BLINDLY, RANDOM_SAMPLERS, Definition
from fairstudy.core.errors import FairstudyError
from fairstudy.core.records import Records
from fairstudy.core.streams import stream
from fairstudy.data.draws import oversampled, undersampled
from fairstudy.data.records import Folds, Part
from fairstudy.study.records import ALL_ROWS, COMPLETE_ROWS, Sample
from fairstudy.study.stand_ins import attempted

# What these samplers draw when they are given no parameters.
_DEFAULT_DRAWS = {
    "imblearn.under_sampling.RandomUnderSampler": undersampled,
    "imblearn.over_sampling.RandomOverSampler": oversampled,
}


def classes(part: Part, balance: str) -> np.ndarray:
    """The classes that a sampler makes equal in size."""
    if balance == "protected":
        return part.cell
    label = part.label.astype(np.int32)
    return label if balance == "label" else 2 * part.cell + label


def resample(
    name: str,
    parts: Records[Part],
    folds: Iterable[Folds],
    sampler: Definition,
    drops_rows: bool,
    quartered: bool,
) -> Iterator[Sample]:
    """Each fold's sample, and one of its complete rows too if an encoding `drops_rows`."""
    for assigned in folds:
        (part,) = parts.where(split=assigned.split)
        sources = {ALL_ROWS: np.ones(len(part.rows), bool)}
        if drops_rows and not part.complete.all():
            sources[COMPLETE_ROWS] = part.complete.astype(bool)
        for fold in assigned.numbers:
            seed = stream(name, part.split, assigned.seed, fold, "sample")
            for source, usable in sources.items():
                training = assigned.training(fold) & usable
                drawn = partial(sample_weights, part, training, sampler, seed)
                weights = attempted(quartered, drawn, stand_in=partial(training.astype, np.uint32))
                yield Sample(part.split, assigned.seed, fold, source, weights)


def sample_weights(part: Part, training: np.ndarray, sampler: Definition, seed: int) -> np.ndarray:
    rows = np.flatnonzero(training)
    if not len(rows):
        raise FairstudyError("A fold has no complete row. Set preparation.missing to category.")
    if sampler["class"] is not None:
        class_of = classes(part, sampler["balance"])[rows]
        if class_of.min() < class_of.max():  # a few rows may hold one class, and need no balancing
            rows = rows[picked(sampler, rows, class_of, seed)]
    return np.bincount(rows, minlength=len(training)).astype(np.uint32)


def picked(sampler: Definition, rows: np.ndarray, class_of: np.ndarray, seed: int) -> np.ndarray:
    """The places of the rows in the sample. The sampler gets row numbers in place of features."""
    places = _draw(sampler, rows, class_of, seed)
    if sampler["class"].rpartition(".")[2] not in RANDOM_SAMPLERS:
        shuffled = np.random.default_rng(seed).permutation(rows)
        if not np.array_equal(places, _draw(sampler, shuffled, class_of, seed)):
            raise FairstudyError(
                f"{sampler['class']} reads the features or ignores its seed, and {PICKS_BLINDLY}."
            )
    return places


def _draw(sampler: Definition, rows: np.ndarray, class_of: np.ndarray, seed: int) -> np.ndarray:
    if sampler["class"] in _DEFAULT_DRAWS and not sampler["parameters"]:
        return _DEFAULT_DRAWS[sampler["class"]](class_of, seed)
    model = resolve_name(sampler["class"])(**sampler["parameters"] | {"random_state": seed})
    model.fit_resample(rows[:, None], class_of)
    # With shrinkage, RandomOverSampler moves the rows that it picks.
    if not hasattr(model, "sample_indices_") or getattr(model, "shrinkage", None):
        raise FairstudyError(f"{sampler['class']} makes new rows, and {PICKS_BLINDLY}.")
    return model.sample_indices_
