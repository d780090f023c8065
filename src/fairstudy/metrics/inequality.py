"""Generalised entropy of the benefit D − Y + 1 (Speicher et al., 2018), from confusion counts."""

import numpy as np

from fairstudy.metrics.rates import FN, FP, TN, TP, divide, total

_BENEFITS = np.array([0.0, 1.0, 2.0])


def generalised_entropy(counts: np.ndarray, alpha: float = 2) -> np.ndarray:
    """GE(α) over everybody in (..., group, truth, decision). GE(1) is Theil's index."""
    return _entropy(_BENEFITS, _people(counts).sum(axis=-2), alpha)


def between_groups(counts: np.ndarray, alpha: float = 2) -> np.ndarray:
    """GE(α) if everybody had their group's mean benefit. The rest of GE is within groups."""
    people = _people(counts)
    sizes = people.sum(axis=-1)
    return _entropy(np.nan_to_num(divide(people @ _BENEFITS, sizes)), sizes, alpha)


def _people(counts: np.ndarray) -> np.ndarray:
    """How many have a benefit of 0, 1 and 2."""
    return np.stack([total(counts, FN), total(counts, TP, TN), total(counts, FP)], axis=-1)


def _entropy(benefits: np.ndarray, people: np.ndarray, alpha: float) -> np.ndarray:
    shares = divide(people, people.sum(axis=-1, keepdims=True))
    relative = divide(benefits, (shares * benefits).sum(axis=-1, keepdims=True))
    with np.errstate(divide="ignore", invalid="ignore"):
        if alpha == 0:
            terms = -np.log(relative)
        elif alpha == 1:
            terms = np.where(relative == 0, 0, relative * np.log(relative))
        else:
            terms = (relative**alpha - 1) / (alpha * (alpha - 1))
        value = np.where(shares == 0, 0, shares * terms).sum(axis=-1)
    return np.where(np.isfinite(value), value, np.nan)  # a zero benefit has no logarithm
