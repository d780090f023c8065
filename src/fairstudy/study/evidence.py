"""Estimates from repeated cross-validation, and what another sample of people would change.

A configuration's estimate is the metric of its counts pooled over all folds. Its error comes from
*replicates*: the same metric on nudged counts. Every quantity here is an array whose last axis
holds the estimate and then the replicates, so a difference or a mean of such arrays is paired by
construction. docs/statistics.md gives the reasoning and the measured error rates.
"""

from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr, stdtrit

from fairstudy.data.cohort import Cohort
from fairstudy.data.groups import Comparison
from fairstudy.metrics import scores
from fairstudy.metrics.catalogue import ALPHA, METRICS
from fairstudy.metrics.rates import RATES
from fairstudy.metrics.registry import Metric
from fairstudy.study.score_sums import ScoreTally
from fairstudy.study.tally import FACTORS, SCOPES, Tally

POWER = 0.8
SMALL = 0.01  # a change in SPD or BCR below this counts as small
_STEP = 0.5  # nudges go half way, and are scaled back up
# These two were set on samples of ACSIncome, and checked on others: see docs/statistics.md.
_FULL_SIZE = 1.15  # a model trained on a quarter follows its sample less than a full one does
_SIGN_DOUBT = 1.5  # how far, in errors, a gap is moved to see whether its sign holds
# The larger of two gaps is too large if either is, so its error allows for two tests.
_EITHER_GAP = ndtri(1 - ALPHA / 4) / ndtri(1 - ALPHA / 2)
_LEAST = 0.25  # of a count, which no nudge goes below
_COUNTS = (3, 2, 2)  # the group, its reference and the rest; truth; decision


class Interval(NamedTuple):
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Evidence:
    """One compared group's results on one split. Without replicates, errors are undefined."""

    def __init__(self, tally: Tally, comparison: Comparison, rows_per_person: float = 1) -> None:
        self.configurations, self.comparison = tally.configurations, comparison
        self._levels = {factor: self.configurations[factor].to_numpy(str) for factor in FACTORS}
        self._one_person = rows_per_person
        pooled = comparison.arrange(tally.pooled)[:, :, None]
        self.people = pooled[0].sum(axis=(1, 2, 3, 4)).max() / rows_per_person
        smaller_group = pooled[1, 0, 0, :2].sum(axis=(1, 2)).min() / rows_per_person
        unknown = np.full_like(pooled, np.nan)
        halves, buckets = (
            unknown if it is None else comparison.arrange(it)
            for it in (tally.halves, tally.buckets)
        )
        # A count of zero varies in no replicate, yet the next person could land there.
        newcomers = _each_in_turn(_COUNTS) * rows_per_person * (pooled.sum(-1, keepdims=True) > 0)
        nudges = np.concatenate([np.zeros_like(pooled), halves, buckets, newcomers], axis=2)
        nudged = np.maximum(abs(pooled + _STEP * nudges), _LEAST * pooled)
        self._replicates = dict(zip(SCOPES, nudged, strict=True))
        self._ends = np.cumsum([halves.shape[2], buckets.shape[2]])
        self._most_freedom = max(1.0, smaller_group - 1)
        self._freedom = min(halves.shape[2], self._most_freedom)
        self._values: dict[tuple[str, str], np.ndarray] = {}
        self._scores = tally.scores
        self._means: dict[str, np.ndarray] = {}

    def counts(self, scope: str = "own") -> np.ndarray:
        """The pooled and nudged counts, shaped (configuration, replicate, group, truth, decision).

        The three groups are the compared one, its reference and the rest.
        """
        return self._replicates[scope]

    def value(self, metric: str, scope: str = "own") -> np.ndarray:
        """The metric of each configuration, shaped (configuration, replicate)."""
        if (metric, scope) not in self._values:
            self._values[metric, scope] = self._computed(METRICS[metric], scope)
        return self._values[metric, scope]

    def distance(self, metric: str, scope: str = "own") -> np.ndarray:
        """Each configuration's distance from the ideal, taken after pooling. Less is better.

        A gap near zero may truly have the other sign. One more replicate holds what that would add.
        """
        size = magnitude(METRICS[metric].deviation(self.value(metric, scope)))
        estimate, replicates = size[:, :1], size[:, 1 : 1 + self._ends[-1]]
        moved = estimate + _SIGN_DOUBT * (replicates - estimate) / _STEP
        added = (abs(moved) - moved).mean(axis=1, keepdims=True)
        return np.hstack([size, estimate + _STEP * added])

    def rates(self, name: str) -> np.ndarray:
        """A rate of the group and of its reference, shaped (configuration, 2, replicate)."""
        return RATES[name](self._replicates["own"][:, :, :2]).swapaxes(1, 2)

    def levels(self, factor: str) -> list[str]:
        """The factor's levels; the first is the baseline."""
        return list(dict.fromkeys(self._levels[factor].tolist()))

    def where(self, **levels: str | list[str]) -> np.ndarray:
        """Mark the configurations that have these levels."""
        marks = (np.isin(self._levels[factor], wanted) for factor, wanted in levels.items())
        return reduce(np.logical_and, marks, np.ones(len(self.configurations), bool))

    def changes(
        self, metric: str, factor: str, level: str, baseline: str, **within: str | list[str]
    ) -> np.ndarray:
        """The change in distance for each pair of configurations that differ in `factor` alone."""
        distance = self.distance(metric, "shared" if factor == "encoding" else "own")
        among = self.where(**within)
        others = list(zip(*(self._levels[it] for it in FACTORS if it != factor), strict=True))
        after, before = (
            {others[at]: at for at in np.flatnonzero(among & self.where(**{factor: name}))}
            for name in (level, baseline)
        )
        pairs = np.array([(at, before[key]) for key, at in after.items() if key in before], int)
        return np.subtract(*distance[pairs.reshape(-1, 2).T])

    def departures(self, quantity: np.ndarray) -> list[np.ndarray]:
        """How the quantity moves: between halves, between buckets, and with one more person."""
        moves = (quantity[..., 1:] - quantity[..., :1]) / _STEP
        halves, buckets, newcomers = np.split(moves, self._ends, axis=-1)
        halves = _FULL_SIZE * halves
        return [halves / np.sqrt(halves.shape[-1]), buckets / np.sqrt(buckets.shape[-1]), newcomers]

    def error(self, quantity: np.ndarray) -> np.ndarray:
        """Never less than other people would change under the same models."""
        halves, buckets, newcomers = ((it**2).sum(axis=-1) for it in self.departures(quantity))
        return np.sqrt(np.maximum(halves, buckets) + newcomers)

    def sampling_error(self, metric: str) -> np.ndarray:
        """The error of each deviation that the number of people alone implies (delta method)."""
        if METRICS[metric].of_scores:
            _, buckets, _ = self.departures(METRICS[metric].deviation(self.value(metric)))
            return np.linalg.norm(buckets, axis=-1)
        people = self._replicates["own"][:, :1] / self._one_person
        nudged = people + _STEP * _each_in_turn(_COUNTS) * np.sqrt(people)
        counts = np.concatenate([people, nudged], axis=1)
        values = METRICS[metric].deviation(METRICS[metric].compute(counts))
        return np.linalg.norm(values[:, 1:] - values[:, :1], axis=1) / _STEP

    def critical(self, tests: float = 1, unlimited: bool = False) -> float:
        """In errors, for this many independent tests at once; `unlimited` is for any budget."""
        freedom = self._most_freedom if unlimited else self._freedom
        return float(stdtrit(freedom, 1 - ALPHA / 2 / tests))

    def interval(self, quantity: np.ndarray, tests: float = 1) -> Interval:
        """A 95% interval: for this quantity alone, or for a family of so many tests at once."""
        value, reach = quantity[..., 0], self.critical(tests) * self.error(quantity)
        return Interval(value, value - reach, value + reach)

    def p_value(self, quantity: np.ndarray) -> np.ndarray:
        """The two-sided test against zero, not adjusted."""
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.where(quantity[..., 0] == 0, 0, abs(quantity[..., 0]) / self.error(quantity))
        return 2 * stdtr(self._freedom, -t)

    def detectable(self, quantity: np.ndarray, tests: float) -> np.ndarray:
        """The true size that the adjusted test would call real four times in five."""
        return (self.critical(tests) + stdtrit(self._freedom, POWER)) * self.error(quantity)

    def frame(self, **columns: np.ndarray) -> pd.DataFrame:
        return pd.concat([self.configurations[FACTORS], pd.DataFrame(columns)], axis=1)

    def _computed(self, metric: Metric, scope: str) -> np.ndarray:
        if metric.form == "larger gap":
            value = metric.compute(self.counts(scope))
            return value[:, :1] + _EITHER_GAP * (value - value[:, :1])
        if not metric.of_scores:
            return metric.compute(self.counts(scope))
        if self._scores is None or scope == "sample":
            return np.full(self.counts(scope).shape[:2], np.nan)
        if scope not in self._means:
            self._means[scope] = self._score_means(self._scores, SCOPES.index(scope))
        return metric.compute(self._means[scope])

    def _score_means(self, tally: ScoreTally, scope: int) -> np.ndarray:
        """With the same replicates as the counts, so that the two can be combined."""
        pooled, *nudges = (
            tally.groups.arrange(it[scope], self.comparison)
            for it in (tally.pooled, tally.halves, tally.buckets)
        )
        nudges = [np.zeros_like(pooled), *nudges, scores.newcomers() * self._one_person]
        moves = np.concatenate([scores.moved(pooled, it) for it in nudges], axis=1)
        return scores.means(pooled) + _STEP * moves


def evidence_of(tally: Tally, cohort: Cohort) -> list[Evidence]:
    """For each compared group."""
    return [Evidence(tally, it, cohort.rows_per_person) for it in cohort.comparisons]


def magnitude(quantity: np.ndarray) -> np.ndarray:
    """The absolute value. Replicates take the estimate's sign: folding them would hide spread."""
    return np.where(quantity[..., :1] < 0, -quantity, quantity)


def _each_in_turn(shape: tuple[int, ...]) -> np.ndarray:
    """For each entry of an array of this shape, such an array with 1 there and 0 elsewhere."""
    entries = prod(shape)
    return np.identity(entries).reshape(entries, *shape)
