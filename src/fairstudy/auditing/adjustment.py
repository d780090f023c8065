"""The gap that remains among people who are alike in the controls, and what explains the rest."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fairstudy.auditing.controls import MAX_TERMS, Control
from fairstudy.auditing.gaps import Gap
from fairstudy.auditing.layout import STRATUM_KEYS, Layout
from fairstudy.auditing.regression import Regression
from fairstudy.auditing.verdicts import Compared, Z
from fairstudy.core.errors import FairstudyError
from fairstudy.data.groups import people_in, renumbered
from fairstudy.metrics import intervals
from fairstudy.metrics.intervals import Band, Ends
from fairstudy.metrics.rates import divide

RAW, REMAINING = "(whole gap)", "(remaining gap)"
MAX_ENTRIES = 40_000_000  # rows × the groups of one attribute
_LEAST_OVERLAP, _MOST_UNMATCHED = 0.02, 0.5


class Adjusted(NamedTuple):
    compared: Compared
    band: Band  # of the remaining gap
    table: pd.DataFrame

    def gap(self, metric: str, band: Band | None = None) -> tuple[Compared, Gap]:
        band = band or self.band
        return self.compared, Gap(metric, band(Z)[0], band, intervals.inverted_test(band, 0))


class Adjustment:
    """One regression for each attribute, on the rows that have a group of it."""

    def __init__(self, layout: Layout, controls: list[Control], fewest: int) -> None:
        self.layout, self.controls, self.fewest = layout, controls, fewest
        self.notes: list[str] = []
        self._latest: tuple[np.ndarray, Regression] | None = None

    def of(
        self, compared: Compared, outcome: np.ndarray, rows: np.ndarray, shown: np.ndarray
    ) -> Iterator[Adjusted]:
        """`shown` marks the groups that are not withheld. The others share one unpublished term."""
        layout, people, compared = self.layout, self.layout.people, compared.pooled()
        for attribute, span in zip(people.attributes, layout.spans, strict=True):
            group = attribute.of_combination[people.combination[rows]]
            used, group = rows[group >= 0], group[group >= 0] + span.start
            person = None if people.person is None else renumbered(people.person[used])[0]
            usable = shown & (people_in(group, person, len(shown)) >= self.fewest)
            is_own = (compared.group >= span.start) & (compared.group < span.stop)
            yield self._fit(compared.at(is_own), outcome[used], used, group, person, usable)

    def _fit(
        self,
        compared: Compared,
        outcome: np.ndarray,
        rows: np.ndarray,
        group: np.ndarray,
        person: np.ndarray | None,
        usable: np.ndarray,
    ) -> Adjusted:
        fitted = usable[compared.group] & usable[compared.other]
        if not fitted.any():
            nothing = np.full(len(fitted), np.nan)
            return Adjusted(compared, intervals.student(nothing, nothing, nothing), pd.DataFrame())
        if len(rows) * fitted.sum() > MAX_ENTRIES:
            raise FairstudyError(
                f"With controls, rows × groups must not exceed {MAX_ENTRIES:,}. Merge groups, or "
                "give --no-intersect."
            )
        number = np.full(len(usable), fitted.sum() + 1)
        number[compared.other[0]], number[compared.group[fitted]] = 0, np.arange(fitted.sum()) + 1
        entry, group = np.where(fitted, number[compared.group] - 1, 0), number[group]
        regression = self._regression(rows, person)
        fit = regression.fit(outcome, group)

        matched = np.all([it.is_matched(rows, group == 0) for it in self.controls], axis=0)
        weight = regression.weight
        unmatched = (np.bincount(group, weight * ~matched) / np.bincount(group, weight))[entry + 1]
        overlap = fit.overlap[entry]
        comparable = fitted & (overlap >= _LEAST_OVERLAP) & (unmatched <= _MOST_UNMATCHED)
        names = [it.name for it in self.controls]
        bands = {RAW: _picked(fit.raw, entry, fitted)}
        for name, band in zip([*names, REMAINING], [*fit.parts, fit.adjusted], strict=True):
            bands[name] = _picked(band, entry, comparable)
        about = {"n": len(rows), "overlap": overlap, "unmatched": unmatched}
        table = pd.concat(self._part(compared, name, bands, about)[fitted] for name in bands)
        return Adjusted(compared, bands[REMAINING], table.sort_index(kind="stable"))

    def _part(
        self, compared: Compared, name: str, bands: dict[str, Band], about: dict[str, Any]
    ) -> pd.DataFrame:
        keys = self.layout.keys(compared.stratum, compared.group, compared.keys)
        keys = {key: it for key, it in keys.items() if key not in STRATUM_KEYS}
        value, low, high = bands[name](Z)
        found = {"reference": self.layout.group[compared.other], "part": name, "value": value}
        found |= {"low": low, "high": high, "share": divide(value, bands[RAW](Z)[0])}
        return pd.DataFrame(keys | found | about)

    def _regression(self, rows: np.ndarray, person: np.ndarray | None) -> Regression:
        """Attributes, models and classes mostly have the same rows, and then share the terms."""
        if self._latest is None or not np.array_equal(self._latest[0], rows):
            terms = [it.terms(rows, person, self.fewest) for it in self.controls]
            if (count := sum(it.shape[1] for it in terms)) > MAX_TERMS:
                raise FairstudyError(
                    f"The controls have {count:,} categories in all; the limit is {MAX_TERMS:,}. "
                    "Merge some."
                )
            self._latest = rows, Regression(terms, self.layout.people.weights[rows], person)
            if self._latest[1].repeats_itself:
                self.notes.append(
                    "One control follows at least partly from others, as a department does from a "
                    "job. The remaining gap is not affected, but the split between those controls "
                    "is arbitrary."
                )
        return self._latest[1]


def _picked(band: Band, entry: np.ndarray, defined: np.ndarray) -> Band:
    """Some of a band's entries, each of which may have a quantile of its own."""
    entries = len(band(Z)[0])

    def picked(z: np.ndarray | float) -> Ends:
        z = np.broadcast_arrays(z, entry)[0]
        spread = np.ones((*z.shape[:-1], entries))
        spread[..., entry[defined]] = z[..., defined]
        value, low, high = (np.where(defined, it[..., entry], np.nan) for it in band(spread))
        return value, low, high

    return picked
