"""imbalanced-learn's SMOTE family, on any mix of amounts and categories."""

from contextlib import suppress
from typing import Any

import numpy as np
from imblearn.over_sampling import ADASYN, SMOTE, SMOTEN, SMOTENC
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks
from numpy.typing import ArrayLike
from sklearn.preprocessing import OneHotEncoder

from fairstudy.core.errors import FairstudyError
from fairstudy.mitigation.base import patterns
from fairstudy.mitigation.neighbours import PatternNeighbours
from fairstudy.mitigation.tables import feature_columns

MAX_NOMINAL_ROWS = 15_000  # in one class: with no amount, SMOTE's memory is their square
_NEIGHBOURS = 5


class Mixed:
    """A matrix as `rows` that hold one code for each categorical feature, and then the amounts."""

    def __init__(self, X: np.ndarray, is_category: np.ndarray, features: ArrayLike | None) -> None:
        blocks = feature_columns(features, X.shape[1])
        blocks = [columns for columns in blocks if is_category[columns].all()]
        coded = [patterns(X[:, columns]) for columns in blocks]
        amounts = np.setdiff1d(range(X.shape[1]), np.concatenate([[], *blocks]))
        self.order = np.argsort(np.concatenate([*blocks, amounts]))
        self.values = [values for _, values in coded]
        self.dtype = np.result_type(X, np.float32)
        columns = [*(codes for codes, _ in coded), X[:, amounts]]
        self.rows = np.column_stack(columns).astype(self.dtype)

    def restored(self, rows: np.ndarray) -> np.ndarray:
        return self._looked_up(rows, self.values)[:, self.order]

    def spread(self, rows: np.ndarray) -> np.ndarray:
        """With one-hot codes, in which all categories are equally far apart."""
        return self._looked_up(rows, [np.eye(len(values)) for values in self.values])

    def gathered(self, spread: np.ndarray) -> np.ndarray:
        """From between two spread rows back to the nearer one's categories."""
        *blocks, amounts = np.split(spread, np.cumsum(list(map(len, self.values)), dtype=int), 1)
        return np.column_stack([*(block.argmax(axis=1) for block in blocks), amounts])

    def _looked_up(self, rows: np.ndarray, tables: list[np.ndarray]) -> np.ndarray:
        blocks = [table[rows[:, place].astype(int)] for place, table in enumerate(tables)]
        return np.hstack([*blocks, rows[:, len(tables) :]], dtype=self.dtype)


class _Encoder(OneHotEncoder):
    def inverse_transform(self, X: Any) -> np.ndarray:
        return super().inverse_transform(X.toarray())  # many times faster than on sparse rows


def new_rows(mixed: Mixed, member: np.ndarray, count: int, adaptive: bool, seed: int) -> np.ndarray:
    """`count` more rows like those of `member`; with ADASYN, about that many."""
    size, coded = int(member.sum()), len(mixed.values)
    near = PatternNeighbours(n_neighbors=min(_NEIGHBOURS + 1, size))
    given = {"sampling_strategy": {1: size + count}, "random_state": seed}
    rows, classes = mixed.rows, member.astype(int)
    if adaptive:
        # It refuses when no row is harder to learn than another, and is then plain SMOTE.
        with suppress(RuntimeError, ValueError):
            spread = ADASYN(n_neighbors=near, **given).fit_resample(mixed.spread(rows), classes)[0]
            return mixed.gathered(spread[len(rows) :])
    if coded < rows.shape[1]:
        needed = np.r_[np.flatnonzero(member), member.argmin()]  # it asks for a second class
        rows, classes = rows[needed], classes[needed]
        smote = SMOTE(k_neighbors=near, **given)
        if coded:
            encoder = _Encoder(dtype=rows.dtype)
            smote = SMOTENC(
                list(range(coded)), categorical_encoder=encoder, k_neighbors=near, **given
            )
    elif size <= MAX_NOMINAL_ROWS:
        smote = SMOTEN(k_neighbors=near.n_neighbors - 1, **given)
    else:
        raise FairstudyError(
            f"On categories alone, SMOTE grows classes of at most {MAX_NOMINAL_ROWS:,} rows. "
            "Use the numeric encoding."
        )
    return smote.fit_resample(rows, classes)[0][len(rows) :]


def without_tomek_links(spread: np.ndarray, label: np.ndarray) -> np.ndarray:
    nearest = PatternNeighbours(n_neighbors=2).fit(spread).kneighbors(spread, return_distance=False)
    return np.flatnonzero(~TomekLinks.is_tomek(label, nearest[:, 1], (0, 1)))


def among_their_like(spread: np.ndarray, label: np.ndarray) -> np.ndarray:
    """The rows whose three nearest neighbours have their label."""
    near = PatternNeighbours(n_neighbors=4)
    editor = EditedNearestNeighbours(sampling_strategy="all", n_neighbors=near)
    editor.fit_resample(spread, label)
    return editor.sample_indices_
