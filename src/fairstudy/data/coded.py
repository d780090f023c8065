"""Rows as small integer codes: the one form behind all encodings."""

from typing import NamedTuple

import numpy as np

FEWEST_CORRECTED = 30  # rows; a smaller group's rates are too noisy to steer a mitigation


class Coded(NamedTuple):
    """Feature j has categories 0 to `sizes[j] - 1`; the code `sizes[j]` means "none of them"."""

    codes: np.ndarray
    sizes: np.ndarray
    sensitive: np.ndarray

    def indicators(self) -> tuple[np.ndarray, np.ndarray]:
        """The feature and category of each one-hot column. Two categories need only one."""
        pairs = [
            (feature, category)
            for feature, size in enumerate(self.sizes)
            for category in range(int(size == 2), size)
        ]
        features, categories = np.array(pairs, np.int64).reshape(-1, 2).T
        return features, categories

    def of_features(self, features: np.ndarray) -> "Coded":
        return Coded(self.codes[:, features], self.sizes[features], self.sensitive[features])

    def matrix(self, encoding: str, with_sensitive: bool = True) -> np.ndarray:
        """The encoded columns written out, for code that does not read codes."""
        if encoding == "one-hot":
            features, categories = self.indicators()
            matrix = (self.codes[:, features] == categories).astype(np.uint8)
        else:
            features, matrix = np.arange(len(self.sizes)), self.codes
        return matrix if with_sensitive else matrix[:, ~self.sensitive[features]]


class Table(NamedTuple):
    """Coded rows, and the `amounts` before binning of the `features` that are numbers."""

    coded: Coded
    amounts: np.ndarray
    features: np.ndarray

    @classmethod
    def of_codes(cls, coded: Coded) -> "Table":
        """Only the numeric encoding needs amounts."""
        return cls(coded, np.empty((len(coded.codes), 0)), np.empty(0, int))

    def take(self, rows: np.ndarray | slice) -> "Table":
        coded = self.coded._replace(codes=self.coded.codes[rows])
        return Table(coded, self.amounts[rows], self.features)

    def values(self, encoding: str) -> np.ndarray:
        """All that the encoding knows of each row."""
        return np.c_[self.coded.codes, self.amounts] if encoding == "numeric" else self.coded.codes


def corrected_groups(cell: np.ndarray) -> tuple[np.ndarray, int]:
    """The group that mitigations see in each row, and the one for small and unseen cells.

    Small cells form one group. If even that is small, it joins the largest, unless that would
    leave nothing to compare.
    """
    sizes = np.bincount(cell)
    small = sizes < FEWEST_CORRECTED
    if (~small).sum() == 0:
        return cell, int(sizes.argmax())
    alone = sizes[small].sum() >= FEWEST_CORRECTED or ((~small).sum() == 1 and sizes[small].any())
    rest = len(sizes) if alone else int(sizes.argmax())
    return np.where(small[cell], rest, cell), rest
