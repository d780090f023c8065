"""Estimates from repeated cross-validation, with errors that allow for overlapping folds.

A configuration's estimate is the metric of its counts pooled over all folds. Its error comes from
*replicates*: the same metric on nudged counts. Every quantity here is an array whose last axis
holds the estimate and then the replicates, so a difference or a mean of such arrays is paired by
construction. docs/statistics.md gives the reasoning and the simulated error rates.
"""

from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from fairstudy.data.groups import Comparison
from fairstudy.metrics.catalogue import ALPHA, METRICS
from fairstudy.metrics.rates import RATES
from fairstudy.study.tally import FACTORS, Tally

POWER = 0.8
SMALL = 0.01  # a change in SPD or BCR below this counts as small
_STEP = 0.5  # nudges go half way, which empties no cell, and are scaled back up
_COUNTS = (3, 2, 2)  # the group, its reference and the rest; truth; decision
_STRATA = (3, 2, 1)  # the same, whatever the decision


class Interval(NamedTuple):
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Evidence:
    """One compared group's results on one split. `tests` is the number of claims to adjust for."""

    def __init__(
        self, tally: Tally, comparison: Comparison, tests: int = 1, rows_per_person: float = 1
    ) -> None:
        self.configurations = tally.configurations
        self._levels = {factor: self.configurations[factor].to_numpy(str) for factor in FACTORS}
        self.tests = tests
        folds = int(tally.models["fold"].max()) + 1
        counts = {
            scope: comparison.arrange(values).reshape(len(self.configurations), -1, *_COUNTS)
            for scope, values in tally.counts.items()
        }
        runs = counts["own"].shape[1]
        people = counts["shared"][0].mean(axis=0).sum(axis=-1) * folds / rows_per_person
        self._one_person = rows_per_person / folds
        self._replicates = {
            scope: _replicates(values, people, self._one_person) for scope, values in counts.items()
        }
        # Nadeau and Bengio: the second term stays however many seeds are run.
        overlap = (1 / runs + 1 / (folds - 1)) / (runs - 1)
        # In the order of `_replicates`. A stratum moves both ways, and each way counts half.
        strata, newcomers = np.full(2 * prod(_STRATA), 1 / 2), np.ones(prod(_COUNTS))
        self._weights = np.concatenate([np.full(runs, overlap), strata, newcomers]) / _STEP**2
        self._freedom = max(1.0, min(runs, people[:2].sum(axis=-1).min()) - 1)
        self._values: dict[tuple[str, str], np.ndarray] = {}

    def value(self, metric: str, scope: str = "own") -> np.ndarray:
        """The metric of each configuration, shaped (configuration, replicate)."""
        if (metric, scope) not in self._values:
            self._values[metric, scope] = METRICS[metric].compute(self._replicates[scope])
        return self._values[metric, scope]

    def distance(self, metric: str, scope: str = "own") -> np.ndarray:
        """Each configuration's distance from the ideal, taken after pooling. Less is better."""
        return magnitude(METRICS[metric].deviation(self.value(metric, scope)))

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

    def error(self, quantity: np.ndarray) -> np.ndarray:
        return np.sqrt((quantity[..., 1:] - quantity[..., :1]) ** 2 @ self._weights)

    def sampling_error(self, metric: str) -> np.ndarray:
        """The error of each deviation that the number of people alone implies (delta method)."""
        people = self._replicates["own"][:, :1] / self._one_person
        nudged = people + _STEP * _each_in_turn(_COUNTS) * np.sqrt(people)
        counts = np.concatenate([people, nudged], axis=1)
        values = METRICS[metric].deviation(METRICS[metric].compute(counts))
        return np.linalg.norm(values[:, 1:] - values[:, :1], axis=1) / _STEP

    def critical(self, adjusted: bool = True) -> float:
        return float(stdtrit(self._freedom, 1 - ALPHA / 2 / (self.tests if adjusted else 1)))

    def interval(self, quantity: np.ndarray, adjusted: bool = True) -> Interval:
        """A 95% interval: for all the tests at once (Bonferroni), or for this quantity alone."""
        value, reach = quantity[..., 0], self.critical(adjusted) * self.error(quantity)
        return Interval(value, value - reach, value + reach)

    def p_value(self, quantity: np.ndarray) -> np.ndarray:
        """The two-sided test against zero, not adjusted."""
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.where(quantity[..., 0] == 0, 0, abs(quantity[..., 0]) / self.error(quantity))
        return 2 * stdtr(self._freedom, -t)

    def detectable(self, quantity: np.ndarray) -> np.ndarray:
        """The true size that the adjusted test would call real four times in five."""
        return (self.critical() + stdtrit(self._freedom, POWER)) * self.error(quantity)

    def frame(self, **columns: np.ndarray) -> pd.DataFrame:
        return pd.concat([self.configurations[FACTORS], pd.DataFrame(columns)], axis=1)


def magnitude(quantity: np.ndarray) -> np.ndarray:
    """The absolute value. Replicates take the estimate's sign: folding them would hide spread."""
    return np.where(quantity[..., :1] < 0, -quantity, quantity)


def _each_in_turn(shape: tuple[int, ...]) -> np.ndarray:
    """For each entry of an array of this shape, such an array with 1 there and 0 elsewhere."""
    entries = prod(shape)
    return np.identity(entries).reshape(entries, *shape)


def _replicates(counts: np.ndarray, people: np.ndarray, one_person: float) -> np.ndarray:
    """From (configuration, run, ...) counts to (configuration, replicate, ...) counts."""
    pooled = counts.mean(axis=1, keepdims=True)
    toward_each_fold = counts - pooled
    # Stratified folds all hold the same mix of groups and labels, so they cannot show how that
    # mix would vary in another sample. Move each stratum by one standard deviation, both ways.
    spread = _each_in_turn(_STRATA) / np.sqrt(np.maximum(people, 1))[..., None]
    strata = pooled * np.concatenate([spread, -spread])
    # A count of zero varies in no fold, yet the next person could land there.
    newcomer = _each_in_turn(_COUNTS) * one_person * (pooled.sum(-1, keepdims=True) > 0)
    nudges = np.concatenate([np.zeros_like(pooled), toward_each_fold, strata, newcomer], axis=1)
    return pooled + _STEP * nudges
