"""Training and test parts, and cross-validation folds, stratified on label and group."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fairstudy.core.streams import stream
from fairstudy.data.draws import stratified_folds
from fairstudy.data.records import Folds, Part

CALIBRATION_FOLDS = 3  # inside a training fold, for the scores that thresholds are fitted on


def strata(label: np.ndarray, cell: np.ndarray) -> np.ndarray:
    return 2 * cell.astype(np.int64) + label


def draw_test(stratum: np.ndarray, person: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Mark a share of the people, with all their rows, as the test part."""
    from sklearn.model_selection import train_test_split  # slow to import, and folds need none

    of_person, person = _by_person(stratum, person)
    # A stratum of one cannot be divided, so that person trains.
    divisible = np.flatnonzero(np.bincount(of_person)[of_person] > 1)
    kinds = len(np.unique(of_person[divisible]))
    test = np.zeros(len(of_person), bool)
    if share:
        enough = min(share, 1 - share) * len(divisible) >= kinds + 1
        stratify = of_person[divisible] if enough else None
        _, drawn = train_test_split(
            divisible, test_size=share, stratify=stratify, random_state=seed
        )
        test[drawn] = True
    return test[person]


def draw_folds(stratum: np.ndarray, person: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each row's validation fold. One person's rows share a fold."""
    of_person, person = _by_person(stratum, person)
    return stratified_folds(of_person, folds, seed)[person]


def assign_folds(
    name: str, parts: Iterable[Part], seeds: Sequence[int], folds: int
) -> Iterator[Folds]:
    """The folds of each split and seed, assigned before any encoding drops a row."""
    for part in parts:
        stratum = strata(part.label, part.cell)
        for seed in seeds:
            random_state = stream(name, part.split, seed, "folds")
            yield Folds(part.split, seed, draw_folds(stratum, part.person, folds, random_state))


def _by_person(stratum: np.ndarray, person: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each person's stratum, which is that of their first row, and each row's person."""
    _, first, person = np.unique(person, return_index=True, return_inverse=True)
    return stratum[first], person
