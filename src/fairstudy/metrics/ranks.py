"""How well scores rank the truth."""

import numpy as np

from fairstudy.metrics.rates import divide


def auc(scores: np.ndarray, truth: np.ndarray) -> float:
    """The area under the ROC curve; NaN if only one class occurs."""
    return float(auc_of_counts(_counted(scores, truth)[0]))


def auc_of_counts(counts: np.ndarray) -> np.ndarray:
    """The same from counts shaped (..., score level, truth), levels rising. A tie counts half."""
    negatives, positives = counts[..., 0], counts[..., 1]
    beaten = negatives.cumsum(axis=-1) - negatives / 2
    return divide((positives * beaten).sum(axis=-1), positives.sum(-1) * negatives.sum(-1))


def placements(counts: np.ndarray) -> np.ndarray:
    """DeLong's: the share of the other class that each (score level, truth) is rightly ranked with.

    The mean over the people of either class is the AUC.
    """
    below = divide(counts.cumsum(axis=0) - counts / 2, counts.sum(axis=0))
    return np.column_stack([1 - below[:, 1], below[:, 0]])


def row_placements(
    scores: np.ndarray, truth: np.ndarray, weight: np.ndarray | None = None
) -> np.ndarray:
    """Each row's placement. Their spread gives DeLong's variance."""
    counts, entry = _counted(scores, truth, weight)
    return placements(counts).take(entry)


def _counted(
    scores: np.ndarray, truth: np.ndarray, weight: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Counts shaped (score level, truth), and each row's flat position in them."""
    distinct, level = np.unique(scores, return_inverse=True)
    entry = 2 * level + truth
    return np.bincount(entry, weight, 2 * len(distinct)).reshape(-1, 2), entry
