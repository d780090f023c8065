"""Groups' confusion counts, with what intervals need to know about them."""

from dataclasses import dataclass, field

import numpy as np

from fairstudy.auditing.layout import Layout
from fairstudy.auditing.outcomes import UNDECIDED, UNKNOWN
from fairstudy.auditing.profiles import Profiles
from fairstudy.auditing.publication import View
from fairstudy.metrics.intervals import Band, wilson
from fairstudy.metrics.rates import divide, fraction

ROWS, WEIGHT, SQUARES = range(3)  # the kinds of sum


class Tally:
    """Sums over rows, by profile, from which any threshold's counts follow."""

    def __init__(self, layout: Layout, profiles: Profiles) -> None:
        self.layout, self.profiles = layout, profiles
        people, table = layout.people, profiles.table
        # Each row's kinds of sum, in the pooled tables and in those by stratum.
        self._of_rows: list[np.ndarray] = []
        unweighted = np.tile(table["rows"].to_numpy(float), (3, 1))
        sums: list = [unweighted, unweighted]
        if people.weight is not None or people.person is not None:
            ones, decided = np.ones(len(people.combination)), people.level != UNDECIDED
            weight = ones if people.weight is None else people.weight
            for by_stratum in (False, True) if people.strata else (False,):
                squares = weight * people.persons_weight(decided, by_stratum)
                self._of_rows.append(np.stack([ones, weight, squares]))
            sums = [[np.bincount(profiles.of_row, kind) for kind in it] for it in self._of_rows]
        self._places = layout.places(table["stratum"], table["combination"])
        tables = range(len(self._places))
        self._sums = np.stack([sums[it // len(layout.spans)] for it in tables], axis=1)

    def counts(self, needed: int, present: np.ndarray, view: View | None = None) -> np.ndarray:
        """Shaped (stratum, group, kind, truth, decision), without the rows that a view omits."""
        table = self.profiles.table
        level = table["level"].to_numpy()
        state = 3 * table["truth"].to_numpy() + np.where(
            level == UNDECIDED, UNKNOWN, level >= needed
        )
        counted = (self._places >= 0) & present
        sums = self._add_up((9 * self._places + state)[counted], self._sums[:, counted])
        if view is not None and len(view.rows):
            values = np.ones((3, len(view.rows)))
            if self._of_rows:
                pooled, apart = (self._of_rows[at][:, view.rows] for at in (0, -1))
                values = np.where(view.places < self.layout.shape[1], pooled, apart)
            sums -= self._add_up(9 * view.places + state[self.profiles.of_row[view.rows]], values)
            sums[:, sums[ROWS] == 0] = 0  # and not a rounding error
        return np.moveaxis(sums.reshape(3, *self.layout.shape, 3, 3), 0, 2)

    def _add_up(self, entries: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.stack([np.bincount(entries, kind, 9 * self.layout.size) for kind in values])


@dataclass(frozen=True)
class Counts:
    """Both are shaped (..., kind, truth, decision), and are NaN where nothing may be said."""

    decided: np.ndarray  # everybody with a decision, outcome known or not
    known: np.ndarray  # those whose outcome is known too
    _shares: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    def __getitem__(self, index: object) -> "Counts":
        return Counts(self.decided[index], self.known[index])  # type: ignore[call-overload]

    def table(self, needs_labels: bool) -> np.ndarray:
        """The weighted counts that the catalogue's metrics take."""
        return (self.known if needs_labels else self.decided)[..., WEIGHT, :, :]

    def share(self, rate: str) -> tuple[np.ndarray, np.ndarray]:
        """A proportion, and the number of equally weighted people it is worth (Kish)."""
        if rate not in self._shares:
            above, below = self._fraction(rate)
            size = divide(below[..., WEIGHT] ** 2, below[..., SQUARES])
            self._shares[rate] = divide(above[..., WEIGHT], below[..., WEIGHT]), size
        return self._shares[rate]

    def out_of(self, rate: str) -> np.ndarray:
        """The rows in a proportion's denominator."""
        return self._fraction(rate)[1][..., ROWS]

    def band(self, rate: str) -> Band:
        return wilson(*self.share(rate))

    def _fraction(self, rate: str) -> tuple[np.ndarray, np.ndarray]:
        return fraction(self.decided if rate == "selection_rate" else self.known, rate)


def unobserved_decisions(rows: np.ndarray) -> np.ndarray:
    """Whether outcomes are mostly unknown after the (unfavourable, favourable) decision.

    `rows` is shaped (..., truth, decision). If one decision's outcomes are seen less than half as
    often as the other's, as when only loans that were granted can default, rates that mix the two
    decisions would be biased.
    """
    decided = rows[..., :UNKNOWN]
    seen = divide(decided[..., :UNKNOWN, :].sum(axis=-2), decided.sum(axis=-2))
    return seen < seen[..., ::-1] / 2
