"""Groups' confusion counts, with what intervals and privacy need to know about them."""

from dataclasses import dataclass

import numpy as np

from fairstudy.auditing.people import UNKNOWN
from fairstudy.metrics.intervals import Band, wilson
from fairstudy.metrics.rates import divide, fraction

PEOPLE, WEIGHT, SQUARES = range(3)


@dataclass(frozen=True)
class Counts:
    """Both are shaped (..., kind, truth, decision), and are NaN where nothing may be said."""

    decided: np.ndarray  # everybody with a decision, outcome known or not
    known: np.ndarray  # those whose outcome is known too

    @classmethod
    def of(cls, tally: np.ndarray, min_group: int, unobserved: np.ndarray) -> "Counts":
        """Withhold small groups, and blank the decisions whose outcomes are not seen."""
        decided = tally[..., :UNKNOWN].astype(float)
        known, people = decided[..., :UNKNOWN, :].copy(), decided[..., PEOPLE, :, :]
        labelled = people[..., :UNKNOWN, :].sum(axis=-2)
        unseen = unobserved | ((labelled == 0) & (people.sum(axis=-2) > 0))
        decided[people.sum(axis=(-2, -1)) < min_group] = np.nan
        known[labelled.sum(axis=-1) < min_group] = np.nan
        return cls(decided, np.where(unseen[..., None, None, :], np.nan, known))

    def __getitem__(self, index: object) -> "Counts":
        return Counts(self.decided[index], self.known[index])  # type: ignore[call-overload]

    def table(self, needs_labels: bool) -> np.ndarray:
        """The weighted counts that the catalogue's metrics take."""
        return (self.known if needs_labels else self.decided)[..., WEIGHT, :, :]

    def share(self, rate: str) -> tuple[np.ndarray, np.ndarray]:
        """A proportion, and the number of equally weighted people it is worth (Kish)."""
        above, below = fraction(self.decided if rate == "selection_rate" else self.known, rate)
        size = divide(below[..., WEIGHT] ** 2, below[..., SQUARES])
        return divide(above[..., WEIGHT], below[..., WEIGHT]), size

    def band(self, rate: str) -> Band:
        return wilson(*self.share(rate))


def unobserved_decisions(tally: np.ndarray) -> np.ndarray:
    """Per stratum, whether outcomes are mostly unknown after the (unfavourable, favourable) one.

    If one decision's outcomes are seen less than half as often as the other's, as when only loans
    that were granted can default, rates that mix the two decisions would be biased.
    """
    people = tally[:, :, PEOPLE, :, :UNKNOWN].sum(axis=1)
    seen = divide(people[:, :UNKNOWN].sum(axis=1), people.sum(axis=1))
    return seen < seen[:, ::-1] / 2
