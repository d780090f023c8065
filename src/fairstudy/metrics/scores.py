"""Scores against true outcomes, as sums over people that folds and seeds can be pooled by.

A group has one row of sums. Each of the first few is divided by another to give a mean, and a
metric is a function of those means, shaped (..., group, mean). Group 0 is compared with group 1,
and group 2 is everybody.
"""

from typing import NamedTuple

import numpy as np

from fairstudy.metrics.rates import divide

SHOWN_BINS, MOST_GRADES, _MOST_BINS = 10, 20, 100
_ROWS_PER_SPLIT = 5_000  # each this many rows split a shown bin once more
SLOTS = MOST_GRADES  # the places, by rising score, in which several models' bins are pooled

# The sums' places in a row. A pair is for unfavourable and then favourable outcomes.
_SIZES = 2, 2, 1, SLOTS, 2, 2, 1, 1, 1, 2 * SLOTS
(
    AREA,  # a pair: the mean of its two means is the AUC
    SCORE,  # a pair
    EXCESS,  # the reference's favourable outcomes beyond the group's at the same score
    MISS,  # score less outcome, by slot
    RANKED,  # a pair: the people whose group had both outcomes in their fold
    PEOPLE,  # a pair
    OVERLAP,  # the weight of EXCESS
    FORECAST,  # the people whose score is a probability
    GRADED,  # the people whose score is neither 0 nor 1
    CURVE,  # people by outcome and slot
) = np.split(np.arange(sum(_SIZES)), np.cumsum(_SIZES)[:-1])
SUMS = sum(_SIZES)
BEFORE_CURVE = SUMS - len(CURVE)  # all that the means need
_DIVISOR = np.concatenate([RANKED, PEOPLE, OVERLAP, np.repeat(FORECAST, SLOTS)])
_MEANS = len(_DIVISOR)


class Bins(NamedTuple):
    """Bins of about equal size. Each reaches up to and includes its edge."""

    edges: np.ndarray
    is_graded: bool  # so few different scores that each has its own bin
    per_shown: int  # wide bins would mistake different scores within one for miscalibration

    @classmethod
    def of(cls, ordered: np.ndarray, rows: int) -> "Bins":
        """From scores in rising order. The more `rows` a figure rests on, the finer its bins."""
        distinct = ordered[np.diff(ordered, prepend=-1) > 0]
        if len(distinct) <= MOST_GRADES:
            return cls(distinct[:-1], True, 1)
        per_shown = min(max(rows // _ROWS_PER_SPLIT, 1), _MOST_BINS // SHOWN_BINS)
        bins = SHOWN_BINS * per_shown
        return cls(ordered[np.arange(1, bins) * len(ordered) // bins], False, per_shown)


def means(sums: np.ndarray, everybody: int = 2) -> np.ndarray:
    """Undefined where no score lies between 0 and 1: such scores are only decisions."""
    found = divide(sums[..., :_MEANS], sums[..., _DIVISOR])
    return np.where(sums[..., everybody, None, :][..., GRADED] > 0, found, np.nan)


def moved(sums: np.ndarray, nudges: np.ndarray) -> np.ndarray:
    """How far the means move, to first order, if `nudges` are added to the sums."""
    surplus = nudges[..., :_MEANS] - means(sums) * nudges[..., _DIVISOR]
    return divide(surplus, sums[..., _DIVISOR])


def newcomers() -> np.ndarray:
    """The sums of one person at an end of the scale, for each group, outcome and end in turn."""
    sums = np.zeros((3, 2, 2, 3, SUMS))
    for group, truth, score in np.ndindex(3, 2, 2):
        row = sums[group, truth, score, group]
        row[[RANKED[truth], PEOPLE[truth], *FORECAST]] = 1
        row[AREA[truth]] = 1 if score == truth else -1
        row[SCORE[truth]] = score
        row[MISS[-1 if score else 0]] = row[EXCESS] = score - truth
    return sums.reshape(-1, 3, SUMS)


def area(means: np.ndarray) -> np.ndarray:
    """Each group's AUC."""
    return means[..., AREA].mean(axis=-1)


def mean_score(means: np.ndarray, truth: int) -> np.ndarray:
    return means[..., SCORE[truth]]


def calibration_gap(means: np.ndarray) -> np.ndarray:
    return means[..., 0, EXCESS[0]]


def calibration_error(misses: np.ndarray) -> np.ndarray:
    """From each bin's sum of score less outcome, in people or as a share of them all."""
    return abs(misses).sum(axis=-1)


def gathered(people: np.ndarray, enough: float) -> np.ndarray:
    """For each bin, the first of the neighbours that it must join to hold `enough` people.

    It is -1 throughout if all the bins together hold too few.
    """
    first, start = np.full(len(people), -1), 0
    for end in range(1, len(people)):
        if people[start:end].sum() >= enough and people[end:].sum() >= enough:
            first[start:end], start = start, end
    if people[start:].sum() >= enough:
        first[start:] = start
    return first


def roc(people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """FPR and TPR if each bin and those above it are selected, from (..., bin, truth)."""
    from_here_up = np.flip(np.flip(people, -2).cumsum(axis=-2), -2)
    rates = divide(from_here_up, from_here_up[..., :1, :])
    return rates[..., 0], rates[..., 1]
