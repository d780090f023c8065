"""Rows as small integer codes: the one form behind both encodings."""

from typing import NamedTuple

import numpy as np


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

    def matrix(self, encoding: str, with_sensitive: bool = True) -> np.ndarray:
        """The encoded columns written out, for code that does not read codes."""
        if encoding == "one-hot":
            features, categories = self.indicators()
            matrix = (self.codes[:, features] == categories).astype(np.uint8)
        else:
            features, matrix = np.arange(len(self.sizes)), self.codes
        return matrix if with_sensitive else matrix[:, ~self.sensitive[features]]


def usable(part: dict[str, np.ndarray], encoding: str) -> np.ndarray:
    """Which rows of a training part the encoding keeps."""
    complete = part["complete"].astype(bool)
    return complete if encoding == "integer" else np.ones_like(complete)
