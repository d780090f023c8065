"""Each count metric between two groups, with its band and its test."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from fairstudy.auditing.counts import Counts
from fairstudy.auditing.options import SCORE_GAPS
from fairstudy.metrics import intervals
from fairstudy.metrics.catalogue import METRICS
from fairstudy.metrics.information import nmi
from fairstudy.metrics.intervals import Band, Ends, combined, quotient
from fairstudy.metrics.propagation import FREE_RATES, propagated
from fairstudy.metrics.rates import PROPORTIONS
from fairstudy.metrics.registry import Metric

_WITH_BANDS = {"selection_rate", "bcr", *PROPORTIONS}


class Gap(NamedTuple):
    metric: str
    value: np.ndarray
    band: Band
    p_value: np.ndarray

    @property
    def needs_labels(self) -> bool:
        if self.metric in METRICS:
            return METRICS[self.metric].needs == "labels"
        return self.metric in SCORE_GAPS

    def without_interval(self) -> "Gap":
        return self._replace(band=_no_band(self.value))


class Pairs:
    """Groups beside their references, along one axis."""

    def __init__(self, groups: Counts, references: Counts, *, whole: bool) -> None:
        """Counts are `whole` if each row is one person, with no weight."""
        self.sides, self.whole = (groups, references), whole
        self._tests: dict[str, np.ndarray] = {}

    def gaps(self, labelled: bool) -> Iterator[Gap]:
        for name, metric in METRICS.items():
            if metric.of_scores:  # auditing/scores.py measures these
                continue
            if not metric.of_everybody and (labelled or metric.needs == "decisions"):
                yield self.gap(name)

    def gap(self, name: str) -> Gap:
        metric, value = METRICS[name], self._value(name)
        if name == "npi":
            return Gap(name, value, self._npi, self.test("selection_rate"))
        if not _has_interval(metric):
            return self._through_rates(name, value)
        rate, p_value = metric.rates[0], self.test(metric.rates[0])
        if metric.form == "larger gap":
            band = self._larger_gap(*metric.rates)
            p_value = np.minimum(2 * np.minimum(p_value, self.test(metric.rates[1])), 1)
        elif metric.form == "mean":
            band = combined(*((0.5, self._band(side, rate)) for side in self.sides))
            p_value = np.full_like(p_value, np.nan)  # a mean is no gap, and has no null
        elif metric.form == "difference":
            band = self._difference(rate)
        elif rate == "bcr":
            band = quotient(*(self._band(side, rate) for side in self.sides))
        elif rate == "fn_per_fp":
            band = self._odds_ratio
        else:
            band = intervals.score_ratio(*self._shares(rate))
        return Gap(name, value, band, p_value)

    def test(self, rate: str) -> np.ndarray:
        """Whether the rate is the same in both groups."""
        if rate not in self._tests:
            if rate == "bcr":
                self._tests[rate] = intervals.inverted_test(self._difference(rate), 0)
            else:
                shares = self._shares("fn_of_errors" if rate == "fn_per_fp" else rate)
                self._tests[rate] = intervals.equal_proportions(*shares, whole=self.whole)
        return self._tests[rate]

    def _through_rates(self, name: str, value: np.ndarray) -> Gap:
        """For a metric that has no interval of its own, such as a user's."""
        metric = METRICS[name]
        sizes = [side.table(metric.needs == "labels").sum(axis=(-2, -1)) for side in self.sides]
        bands = [side.band(rate) for side in self.sides for rate in FREE_RATES[metric.needs]]
        band = propagated(metric, value, sizes, bands)
        if metric.kind == "score":  # it is no gap, and has no null
            return Gap(name, value, band, np.full_like(value, np.nan))
        p_value = intervals.inverted_test(band, 1 if metric.kind == "ratio" else 0)
        return Gap(name, value, band, np.where(np.isnan(band(1.0)[1]), np.nan, p_value))

    def _value(self, name: str) -> np.ndarray:
        tables = [side.table(METRICS[name].needs == "labels") for side in self.sides]
        return METRICS[name].compute(np.stack(tables, axis=-3))

    def _shares(self, rate: str) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return *self.sides[0].share(rate), *self.sides[1].share(rate)

    @staticmethod
    def _band(side: Counts, rate: str) -> Band:
        if rate == "bcr":
            return combined((0.5, side.band("tpr")), (0.5, side.band("tnr")))
        return side.band(rate)

    def _difference(self, rate: str) -> Band:
        group, reference = (self._band(side, rate) for side in self.sides)
        return combined((1, reference), (-1, group))

    def _larger_gap(self, *rates: str) -> Band:
        def band(z: np.ndarray | float) -> Ends:
            value, low, high = np.stack([self._difference(r)(_for_two(z)) for r in rates], axis=1)
            nearest = np.maximum(np.maximum(low, -high), 0)
            return abs(value).max(0), nearest.max(0), np.maximum(-low, high).max(0)

        return band

    def _odds_ratio(self, z: np.ndarray | float) -> Ends:
        """FN / FP is the odds that an error is a false negative."""

        def odds(side: Counts) -> Band:
            def band(z: np.ndarray | float) -> Ends:
                value, low, high = (np.minimum(it, 1 - 1e-9) for it in side.band("fn_of_errors")(z))
                return value / (1 - value), low / (1 - low), high / (1 - high)

            return band

        return quotient(*map(odds, self.sides))(z)

    def _npi(self, z: np.ndarray | float) -> Ends:
        """NPI's range as both selection rates move within their intervals."""
        bands = (side.band("selection_rate") for side in self.sides)
        (_, low, high), (_, other_low, other_high) = (band(_for_two(z)) for band in bands)
        sizes = np.stack([side.table(False).sum(axis=(-2, -1)) for side in self.sides], axis=-1)
        rates = np.stack([np.stack([low, other_high], -1), np.stack([high, other_low], -1)])
        corners = nmi(np.stack([1 - rates, rates], axis=-1) * sizes[..., None])
        overlap = np.maximum(low, other_low) <= np.minimum(high, other_high)
        return self._value("npi"), np.where(overlap, 0, corners.min(axis=0)), corners.max(axis=0)


def _has_interval(metric: Metric) -> bool:
    """Whether one follows from those of the metric's rates."""
    if metric.form == "ratio" and metric.rates == ("fn_per_fp",):
        return True
    return metric.form is not None and _WITH_BANDS.issuperset(metric.rates)


def _no_band(value: np.ndarray) -> Band:
    def band(z: np.ndarray | float) -> Ends:
        unknown = np.full(np.broadcast(z, value).shape, np.nan)
        return value, unknown, unknown

    return band


def _for_two(z: np.ndarray | float) -> np.ndarray:
    """The quantile at which two intervals hold together."""
    return -ndtri(ndtr(-np.asarray(z)) / 2)
