"""Groups' confusion counts, with what intervals need to know about them."""

from dataclasses import dataclass, field

import numpy as np

from fairstudy.auditing.layout import Layout
from fairstudy.auditing.outcomes import UNDECIDED, UNKNOWN
from fairstudy.auditing.profiles import Profiles
from fairstudy.auditing.publication import View
from fairstudy.auditing.rules import Rule
from fairstudy.metrics.intervals import Band, wilson
from fairstudy.metrics.rates import divide, fraction

ROWS, WEIGHT, SQUARES = range(3)  # the kinds of sum


class Tally:
    """Sums over rows, by profile, from which any rule's counts follow."""

    def __init__(self, layout: Layout, profiles: Profiles) -> None:
        self.layout, self.profiles = layout, profiles
        people, table = layout.people, profiles.table
        # Each row's kinds of sum, in the tables of each division.
        self._of_rows: list[np.ndarray] = []
        divisions = range(people.strata.divisions)
        sums: list = [np.tile(table["rows"].to_numpy(float), (3, 1)) for _ in divisions]
        if people.weight is not None or people.person is not None:
            ones, decided = np.ones(len(people.combination)), people.level != UNDECIDED
            for division in divisions:
                squares = people.weights * people.persons_weight(decided, division)
                self._of_rows.append(np.stack([ones, people.weights, squares]))
            sums = [[np.bincount(profiles.of_row, kind) for kind in it] for it in self._of_rows]
        self._places = layout.places(table["cell"], table["combination"])
        tables = range(len(self._places))
        self._sums = np.stack([sums[it // len(layout.spans)] for it in tables], axis=1)
        self._level, self._truth = table["level"].to_numpy(), table["truth"].to_numpy()

    def decisions(self, rule: Rule) -> np.ndarray:
        """Each profile's."""
        return rule.decides[self._level]

    def truths(self, rule: Rule) -> np.ndarray:
        return self._truth if rule.truth is None else rule.truth[self._level]

    def counts(
        self, first: np.ndarray, second: np.ndarray, wanted: np.ndarray, view: View | None = None
    ) -> np.ndarray:
        """The `wanted` profiles by two of their traits, mostly the truth and the decision.

        It is shaped (stratum, group, kind, first, second), and lacks the rows that a view omits.
        """
        state = 3 * first + second
        counted = (self._places >= 0) & wanted
        sums = self._add_up((9 * self._places + state)[counted], self._sums[:, counted])
        if view is not None and len(view.rows):
            omitted = wanted[self.profiles.of_row[view.rows]]
            rows, places = view.rows[omitted], view.places[omitted]
            values = np.ones((3, len(rows)))
            if self._of_rows:
                division = self.layout.division[places // self.layout.shape[1]]
                values = np.choose(division, [it[:, rows] for it in self._of_rows])
            sums -= self._add_up(9 * places + state[self.profiles.of_row[rows]], values)
            sums[:, sums[ROWS] == 0] = 0  # and not a rounding error
        return np.moveaxis(sums.reshape(3, *self.layout.shape, 3, 3), 0, 2)

    def _add_up(self, entries: np.ndarray, values: np.ndarray) -> np.ndarray:
        sums = [np.bincount(entries, kind, 9 * self.layout.size) for kind in values]
        return np.array(sums, float)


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

    def selected(self) -> np.ndarray:
        """The rows with the favourable decision."""
        return self._fraction("selection_rate")[0][..., ROWS]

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
    seen = seen_after(rows)
    return seen < seen[..., ::-1] / 2


def seen_after(rows: np.ndarray) -> np.ndarray:
    """The share of outcomes that are known after each decision."""
    decided = rows[..., :UNKNOWN]
    return divide(decided[..., :UNKNOWN, :].sum(axis=-2), decided.sum(axis=-2))
