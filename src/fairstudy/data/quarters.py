"""Random quarters of the people, on which models are fitted again to estimate a study's errors."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fairstudy.core.streams import stream
from fairstudy.data.records import Folds, Part

QUARTERS = 4
FEWEST_DRAWN = 40  # people: a smaller stratum is dealt evenly, so that no quarter lacks it
FEWEST_PEOPLE = 200  # with fewer, a quarter is too small to train on
UNSEEN_TRAINING = 2  # widens an error that cannot show what other training rows would change
_REFIT = 1_000  # seeds that differ by this share their quarters


def quarter_seed(division: int, refit: int) -> int:
    """Each refit has the same quarters, and its own samples and random fits."""
    return refit * _REFIT + division


def division_of(seed: int) -> int:
    return seed % _REFIT


def assign_quarters(name: str, parts: Iterable[Part], seeds: Sequence[int]) -> Iterator[Folds]:
    """Not stratified: quarters must differ in their groups and labels as other samples would.

    In a table too small for it, each model trains on three quarters instead of one.
    """
    for part in parts:
        _, first, person = np.unique(part.person, return_index=True, return_inverse=True)
        label = part.label[first].astype(np.int64)
        stratum = label * part.cells + part.cell[first]
        is_large = bool(
            len(first) >= FEWEST_PEOPLE and np.bincount(label, minlength=2).min() >= FEWEST_DRAWN
        )
        dealt_with = np.where(np.bincount(stratum)[stratum] < FEWEST_DRAWN, stratum, -1)
        for seed in seeds:
            rng = np.random.default_rng(stream(name, part.split, division_of(seed), "quarters"))
            shuffled = rng.permutation(len(first))
            order = shuffled[np.argsort(dealt_with[shuffled], kind="stable")]
            quarter = np.empty(len(first), np.uint8)
            quarter[order] = np.arange(len(first)) % QUARTERS
            yield Folds(part.split, seed, quarter[person], trains_on_one=is_large)
