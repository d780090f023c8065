"""The very draws of scikit-learn's stratified folds and of imbalanced-learn's random samplers.

A study makes tens of thousands of them. On a small table, the libraries' imports and input checks
take longer than fitting the trees. The tests compare each function with its library.
"""

import threading

import numpy as np

_THREAD = threading.local()


def stratified_folds(stratum: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each row's fold, as by `StratifiedKFold(folds, shuffle=True, random_state=seed)`."""
    strata = sorted(_members(stratum), key=lambda rows: rows[0])
    if all(len(rows) < folds for rows in strata):
        raise ValueError(f"No combination of label and group has enough people for {folds} folds.")
    rng, fold, dealt = _generator(seed), np.empty(len(stratum), np.uint8), 0
    for rows in strata:
        hand = np.sort(np.arange(dealt, dealt + len(rows)) % folds)
        rng.shuffle(hand)
        fold[rows] = hand
        dealt += len(rows)
    return fold


def undersampled(class_of: np.ndarray, seed: int) -> np.ndarray:
    """The rows that `RandomUnderSampler(random_state=seed)` picks."""
    rng, classes = _generator(seed), _members(class_of)
    smallest = min(classes, key=len)
    return np.concatenate(
        [rows if rows is smallest else rng.permutation(rows)[: len(smallest)] for rows in classes]
    )


def oversampled(class_of: np.ndarray, seed: int) -> np.ndarray:
    """The rows that `RandomOverSampler(random_state=seed)` picks."""
    rng, classes = _generator(seed), _members(class_of)
    largest = max(map(len, classes))
    short = [rows for rows in classes if len(rows) < largest]
    extra = [rows[rng.randint(len(rows), size=largest - len(rows))] for rows in short]
    return np.concatenate([np.arange(len(class_of)), *extra])


def _members(class_of: np.ndarray) -> list[np.ndarray]:
    """The rows of each class that has any."""
    return [(class_of == it).nonzero()[0] for it in np.bincount(class_of).nonzero()[0].tolist()]


def _generator(seed: int) -> np.random.RandomState:
    """As `RandomState(seed)`. Seeding one anew is many times faster than making one."""
    if not hasattr(_THREAD, "generator"):
        _THREAD.generator = np.random.RandomState()
    _THREAD.generator.seed(seed)
    return _THREAD.generator
