"""Decisions from scores: at a threshold, above the median, or for the best so many."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fairstudy.auditing.options import Options
from fairstudy.auditing.outcomes import UNDECIDED, UNKNOWN, Ranking
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.read import column
from fairstudy.metrics.means import quantiles

_ROUNDING = 1e-9


class Score(NamedTuple):
    name: str
    values: np.ndarray  # NaN where blank
    rising: bool  # whether higher is favourable
    in_per_cent: bool

    @classmethod
    def read(cls, table: pd.DataFrame, name: str, options: Options, notes: list[str]) -> "Score":
        read = cells.read_numbers(column(table, name), options.missing, options.decimal)
        values = read.checked()
        notes += read.notes
        if np.isnan(values).all():
            raise FairstudyError(f"Column {name!r} holds no score.")
        return cls(name, values, options.higher_is == "favourable", read.notation.unit == "%")

    def ranking(self, truth: np.ndarray) -> Ranking:
        is_percentage = self.in_per_cent and np.nanmax(self.values) <= 100
        return Ranking.of(self.values / 100 if is_percentage else self.values, truth, self.rising)

    def reaches(self, threshold: float) -> bool:
        return bool(np.nanmin(self.values) <= threshold <= np.nanmax(self.values))

    def levels(self, thresholds: list[float]) -> tuple[np.ndarray, dict[float, int]]:
        """How many thresholds favour each row, and the least level that each one favours."""
        for threshold in thresholds:
            self._check(threshold)
        ordered = sorted(set(thresholds))
        level = np.searchsorted(ordered, self.values, "right")  # on the threshold counts as high
        if not self.rising:
            level = len(ordered) - level
            ordered.reverse()
        needed = {it: ordered.index(it) + 1 for it in thresholds}
        return np.where(np.isnan(self.values), UNDECIDED, level).astype(np.int8), needed

    def at(self, threshold: float) -> np.ndarray:
        return self._decided(self.levels([threshold])[0] == 1)

    def at_median(self, weight: np.ndarray | None, notes: list[str]) -> np.ndarray:
        """A score on the median is not high."""
        scored = ~np.isnan(self.values)
        (median,) = quantiles(
            self.values[scored], None if weight is None else weight[scored], [0.5]
        )
        side = "above" if self.rising else "at or under"
        notes.append(
            f"People count as selected if their “{self.name}” is {side} the median, {median:g}."
        )
        return self._decided((self.values > median) == self.rising)

    def top(self, wanted: str, weight: np.ndarray | None, notes: list[str]) -> np.ndarray:
        """`wanted` is a number of rows, or a share of all weight. All who tie are selected."""
        scored = ~np.isnan(self.values)
        share = float(wanted.removesuffix("%")) / 100 if "%" in wanted else float(wanted)
        if wanted.isdigit():
            if share >= scored.sum():
                raise FairstudyError(
                    f"Only {scored.sum():,} rows have a score in {self.name!r}, so the top "
                    f"{share:,.0f} would be everyone."
                )
            share, weight = share / scored.sum(), None
        better, tied = self._best(share, weight)
        selected, cutoff = better | tied, self.values[tied.argmax()]
        note = f"The best {100 * share:.3g}% by “{self.name}” are those with {cutoff:g} or "
        note += "more." if self.rising else "less."
        reached = np.average(selected[scored], weights=None if weight is None else weight[scored])
        if tied.sum() > 1 and f"{reached:.3g}" != f"{share:.3g}":
            note += f" All who tie at that score are selected, which makes {100 * reached:.3g}%."
        notes.append(note)
        return self._decided(selected)

    def exactly(self, share: float, weight: np.ndarray | None, notes: list[str]) -> np.ndarray:
        """The best who make up that share. A draw decides among those who tie at its edge."""
        selected, tied = self._best(share, weight)
        weights = np.ones(len(tied)) if weight is None else weight
        wanted = share * weights[~np.isnan(self.values)].sum() - weights[selected].sum()
        drawn = np.random.default_rng(0).permutation(np.flatnonzero(tied))
        fits = np.cumsum(weights[drawn]) - weights[drawn] / 2 < wanted
        selected[drawn[fits]] = True
        if fits.any() and not fits.all():
            notes.append(
                f"So that “{self.name}” selects the same share as the first model, a random draw "
                "decides among the people who tie at its cut-off."
            )
        return self._decided(selected)

    def _best(self, share: float, weight: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """The rows ahead of the score at which that share is reached, and the rows on it."""
        scored, rank = ~np.isnan(self.values), -self.values if self.rising else self.values
        weights = None if weight is None else weight[scored]
        reach = max(share - _ROUNDING, 0)
        last = np.quantile(rank[scored], reach, method="inverted_cdf", weights=weights)
        return rank < last, rank == last

    def _decided(self, selected: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(self.values), UNKNOWN, selected).astype(np.int8)

    def _check(self, threshold: float) -> None:
        low, high = np.nanmin(self.values), np.nanmax(self.values)
        # Beside scores such as 45%, a threshold of 0.5 could mean a half or half a per cent.
        if self.in_per_cent and 0 < threshold < 1 and high >= 100 * threshold:
            raise FairstudyError(
                f"The scores in {self.name!r} are in per cent, so a threshold of {threshold:g} "
                f"is ambiguous. Give {100 * threshold:g} for {threshold:.0%}, or write the scores "
                "as plain numbers."
            )
        if not self.reaches(threshold):
            raise FairstudyError(
                f"The scores in {self.name!r} run from {low:.3g} to {high:.3g}, so a "
                f"threshold of {threshold:g} would give everyone the same decision."
            )
