"""An audit of a number, such as pay or a price: means, quantiles, and errors by group."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairstudy.auditing.gaps import Gap
from fairstudy.auditing.layout import Layout
from fairstudy.auditing.sums import Sums, publishable
from fairstudy.auditing.trend import Levels
from fairstudy.auditing.verdicts import Compared, Z
from fairstudy.core.errors import FairstudyError
from fairstudy.metrics import intervals
from fairstudy.metrics.intervals import Band, Ends
from fairstudy.metrics.means import Means, Ordered, standardised

QUANTILES = {"p10": 0.1, "p25": 0.25, "median": 0.5, "p75": 0.75, "p90": 0.9}
_COMPARED = ("p10", "median", "p90")
_PERCENTILES = np.arange(5, 100, 5)
_ROUNDING = 1e-9


class Amounts:
    """Arrays here are shaped (stratum, group), as the `Layout` says."""

    def __init__(
        self, layout: Layout, values: np.ndarray, truth: np.ndarray | None, sums: Sums, fewest: int
    ) -> None:
        self.layout, self.values, self.fewest, people = layout, values, fewest, layout.people
        self.size = self._count(np.arange(len(values)))
        self.known = np.flatnonzero(~np.isnan(values))
        self.sums, rows = sums, sums.rows
        if self.sums.withheld[layout.is_main].all():
            raise FairstudyError(f"No group has an amount for at least {fewest} people.")
        self.means = self._means(values, self.sums)
        person = None if people.person is None else people.person[rows]
        self.everybody = Means.of(
            values[rows], np.zeros(len(rows), int), 1, people.weights[rows], person
        )
        self.is_uniform = bool(np.ptp(values[rows]) == 0)
        self.ordered = self._ordered(rows[np.argsort(values[rows])])
        self.errors: dict[str, Means] = {}
        if truth is not None:
            found = publishable(layout, rows[~np.isnan(truth[rows])], fewest, layout.is_main)
            self.error_sums = found._replace(withheld=found.withheld | sums.withheld)
            for name, error in ("error", values - truth), ("absolute_error", abs(values - truth)):
                self.errors[name] = self._means(error, self.error_sums)

    def compared(self) -> Compared:
        return Compared.of({}, ~self.sums.small, self.layout.reference)

    def standardised(self, difference: Band) -> Band:
        return standardised(difference, self.values[self.sums.rows], self.everybody)

    def levels(self) -> Levels:
        return Levels(self.means.mean, self.means.variance * self.means.size, self.means.size)

    def groups(self) -> pd.DataFrame:
        at = stratum, group = np.nonzero(self.size)
        withheld, means = self.sums.withheld[at], self.means.at(at)
        shown, used = np.where(withheld, np.nan, 1), self._count(self.sums.rows)[at]
        known = self._count(self.known)[at]
        reason = np.where(self.sums.small[at], "small", "subtraction")
        columns = {"n": self.size[at], "withheld": withheld}
        columns["withheld_because"] = np.where(withheld, reason, "")
        whole = {"left_out": known - used, "no_amount": self.size[at] - known, "mean_n": used}
        columns |= {name: pd.array(it * shown, "Int64") for name, it in whole.items()}
        columns |= _with_ends("mean", means.band()) | {"sd": means.deviation}
        found = self._quantiles(at, np.array(list(QUANTILES.values())))
        columns |= dict(zip(QUANTILES, found.T, strict=True))
        for name, errors in self.errors.items():
            columns |= _with_ends(f"mean_{name}", errors.at(at).band())
        if self.errors:
            counted = np.where(self.error_sums.withheld, np.nan, self._count(self.error_sums.rows))
            columns["mean_error_n"] = pd.array(counted[at], "Int64")
        return pd.DataFrame(self.layout.keys(stratum, group, {}) | columns)

    def gaps(self) -> Iterator[tuple[Compared, Gap]]:
        for compared, name, band in self._bands():
            gap = Gap(name, band(Z)[0], band, intervals.inverted_test(band, 0))
            yield compared, gap.without_interval() if self.is_uniform else gap

    def distribution(self) -> pd.DataFrame:
        """Each group's percentiles, on everybody."""
        (group,) = np.nonzero(~self.sums.withheld[0])
        found = self._quantiles((np.zeros_like(group), group), _PERCENTILES / 100)
        entry, percentile = np.nonzero(~np.isnan(found))
        layout, group = self.layout, group[entry]
        keys = {"attribute": layout.attribute[group], "group": layout.group[group]}
        return pd.DataFrame(
            keys | {"percentile": _PERCENTILES[percentile], "amount": found[entry, percentile]}
        )

    def _bands(self) -> Iterator[tuple[Compared, str, Band]]:
        compared = self.compared()
        sides = (compared.stratum, compared.group), (compared.stratum, compared.other)

        def difference(own: Band, reference: Band) -> Band:
            return intervals.combined((1, reference), (-1, own))

        of_means = difference(*(self.means.at(it).band() for it in sides))
        yield compared, "mean_difference", of_means
        yield compared, "smd", self.standardised(of_means)
        pooled = compared.pooled()
        for name in _COMPARED:
            bands = (self._quantile(it, QUANTILES[name]) for it in (pooled.group, pooled.other))
            # Chance gets a try at each of these.
            tried = pooled._replace(tests=pooled.tests * len(_COMPARED))
            yield tried, f"{name}_difference", _widest_difference(*bands)
        for name, errors in self.errors.items():
            tried = compared._replace(tests=compared.tests * len(self.errors))
            yield tried, f"{name}_difference", difference(*(errors.at(it).band() for it in sides))

    def _places(self, rows: np.ndarray) -> np.ndarray:
        people = self.layout.people
        return self.layout.places(people.strata.cell[rows], people.combination[rows])

    def _count(self, rows: np.ndarray) -> np.ndarray:
        counts = np.bincount(self._places(rows).ravel() + 1, minlength=self.layout.size + 1)
        return counts[1:].reshape(self.layout.shape)

    def _means(self, values: np.ndarray, sums: Sums) -> Means:
        people, rows, layout = self.layout.people, sums.rows, self.layout
        person = None if people.person is None else people.person[rows]
        values, weight = values[rows], people.weights[rows]
        found = np.full((len(Means._fields), layout.size + 1), np.nan)
        for places in self._places(rows):  # each table fills its own places
            own = np.array(Means.of(values, places + 1, layout.size + 1, weight, person))
            found = np.where(np.isnan(own), found, own)
        return Means(*np.where(sums.withheld, np.nan, found[:, 1:].reshape(-1, *layout.shape)))

    def _ordered(self, rising: np.ndarray) -> dict[tuple[int, int], Ordered]:
        found, weight = {}, self.layout.people.weight
        for places in self._places(rising):
            for place, members in pd.Series(places).groupby(places).indices.items():
                at, rows = divmod(place, self.layout.shape[1]), rising[members]
                if place >= 0 and not self.sums.withheld[at]:
                    found[at] = Ordered.of(
                        self.values[rows], None if weight is None else weight[rows]
                    )
        return found

    def _quantiles(self, places: tuple, shares: np.ndarray) -> np.ndarray:
        """Shaped (place, share). A quantile needs enough people on either side of it."""
        found = np.full((len(places[0]), len(shares)), np.nan)
        for number, at in enumerate(zip(*places, strict=True)):
            if at in self.ordered:
                found[number] = self.ordered[at].at(shares)
        beyond = self.means.size[places][:, None] * np.minimum(shares, 1 - shares)
        return np.where((self.fewest == 1) | (beyond >= self.fewest - _ROUNDING), found, np.nan)

    def _quantile(self, groups: np.ndarray, share: float) -> Band:
        value = self._quantiles((np.zeros_like(groups), groups), np.array([share]))[:, 0]

        def band(z: np.ndarray | float) -> Ends:
            z = np.broadcast_arrays(z, value)[0]
            ends = np.full((2, *z.shape), np.nan)
            for entry in np.flatnonzero(~np.isnan(value)):
                at = 0, groups[entry]
                size = self.means.size[at]
                ends[..., entry] = self.ordered[at].ends(share, size, z[..., entry], self.fewest)
            return value, np.minimum(ends[0], value), np.maximum(ends[1], value)

        return band


def _widest_difference(own: Band, reference: Band) -> Band:
    """From opposite ends. Tied amounts make a quantile jump, so two errors may add in full."""

    def band(z: np.ndarray | float) -> Ends:
        (value, low, high), (other, other_low, other_high) = own(z), reference(z)
        return other - value, other_low - high, other_high - low

    return band


def _with_ends(name: str, band: Band) -> dict[str, np.ndarray]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), band(Z), strict=True))
