"""The model in use today: its decisions, and how they do on the training part."""

from typing import NamedTuple

import numpy as np

from fairstudy.config.dataset import Dataset
from fairstudy.core.errors import FairstudyError
from fairstudy.core.streams import stream
from fairstudy.data.cohort import Cohort
from fairstudy.data.records import Part
from fairstudy.metrics.catalogue import METRICS
from fairstudy.metrics.ranks import auc
from fairstudy.study.performance import AUC, Performance


class Standing(NamedTuple):
    performance: float
    gap: float  # the worst group's distance from the ideal


def todays_decisions(dataset: Dataset, scores: np.ndarray, rate: float) -> np.ndarray:
    """At today's cut-off, or else at the stated rate, or else selecting the share `rate`."""
    assert dataset.baseline
    if dataset.baseline.threshold is not None:
        return dataset.baseline.selects(scores)
    if dataset.decision and dataset.decision.rate:
        rate = dataset.decision.rate
    tie_break = np.random.default_rng(stream("today")).permutation(len(scores))
    rank = np.lexsort((tie_break, -scores)).argsort()
    return rank < round(rate * len(scores))


def todays_standing(
    dataset: Dataset, part: Part, cohort: Cohort, measure: Performance, metric: str, rate: float
) -> Standing:
    """On the training part's counted rows that have a score."""
    assert dataset.baseline and part.baseline is not None
    rows = np.flatnonzero(part.counted & ~np.isnan(part.baseline))
    scores, label = part.baseline[rows], part.label[rows].astype(int)
    places = part.cell[rows], label, todays_decisions(dataset, scores, rate).astype(int)
    shape = part.cells, 2, 2
    counts = np.bincount(np.ravel_multi_index(places, shape), minlength=4 * part.cells)
    counts = counts.reshape(shape)
    values = np.array([METRICS[metric].compute(it.arrange(counts)) for it in cohort.comparisons])
    performance = auc(scores, label) if measure.name == AUC else measure.of_counts(counts.sum(0))
    found = Standing(float(performance), float(gap_sizes(metric, values).max()))
    if np.isnan(found).any():
        raise FairstudyError(
            f"The current model's {METRICS[metric].label} or performance is not defined, because "
            "too few people of some group in the training set have a score in "
            f"{dataset.baseline.score!r}."
        )
    return found


def gap_sizes(metric: str, values: np.ndarray) -> np.ndarray:
    """Distances from the ideal. A ratio of 0 has no logarithm, and is the furthest of all."""
    sizes = abs(METRICS[metric].deviation(values))
    return np.where(values == 0, np.inf, sizes) if METRICS[metric].kind == "ratio" else sizes
