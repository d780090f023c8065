"""The resample stage: each fold's training rows as weights, by the study's samplers."""

from collections.abc import Iterable, Iterator, Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np

from fairstudy.config.levels import PICKS_BLINDLY, RANDOM_SAMPLERS, Definition
from fairstudy.core.errors import FairstudyError
from fairstudy.core.records import Record
from fairstudy.core.streams import stream
from fairstudy.data.coded import usable


def classes(part: Record, balance: str) -> np.ndarray:
    """The classes that a sampler makes equal in size."""
    label, cell = part["label"].astype(np.int32), part["cell"]
    return {"label": label, "protected": cell, "multivariate": 2 * cell + label}[balance]


def samples(
    dataset: str,
    parts: dict[int, Record],
    assignments: Iterable[Record],
    encodings: Sequence[str],
    sampler: dict[str, Any],
) -> Iterator[Record]:
    """One record per fold and encoding: how many times each row is in the sample."""
    for assignment in assignments:
        split, seed, fold_of = assignment["split"], assignment["seed"], assignment["fold_of"]
        part = parts[split]
        for fold in range(fold_of.max() + 1):
            drawn: dict[bytes, np.ndarray] = {}  # encodings with the same rows share their sample
            for encoding in encodings:
                training = (fold_of != fold) & usable(part, encoding)
                if (rows := training.tobytes()) not in drawn:
                    random_state = stream(dataset, split, seed, fold, "sample")
                    drawn[rows] = sample_weights(part, training, sampler, random_state)
                keys = {"split": split, "seed": seed, "fold": fold, "encoding": encoding}
                yield keys | {"weights": drawn[rows]}


def sample_weights(
    part: Record, training: np.ndarray, sampler: dict[str, Any], seed: int
) -> np.ndarray:
    rows = np.flatnonzero(training)
    if not len(rows):
        raise FairstudyError("A fold has no complete row. Set preparation.missing to category.")
    if sampler["class"] is not None:
        rows = rows[picked(sampler, rows, classes(part, sampler["balance"])[rows], seed)]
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
    model = resolve_name(sampler["class"])(**sampler["parameters"] | {"random_state": seed})
    model.fit_resample(rows[:, None], class_of)
    # With shrinkage, RandomOverSampler moves the rows that it picks.
    if not hasattr(model, "sample_indices_") or getattr(model, "shrinkage", None):
        raise FairstudyError(f"{sampler['class']} makes new rows, and {PICKS_BLINDLY}.")
    return model.sample_indices_
