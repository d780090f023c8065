"""Feldman et al.'s ε: how badly, at best, the features predict the group."""

import numpy as np


def least_balanced_error(guessed: np.ndarray, member: np.ndarray) -> float:
    """The mean of the error rates on members and on others; NaN if either has no rows.

    It is at most one half, which one guess for everybody achieves.
    """
    if member.all() or not member.any():
        return np.nan
    return min(float((~guessed[member]).mean() + guessed[~member].mean()) / 2, 0.5)
