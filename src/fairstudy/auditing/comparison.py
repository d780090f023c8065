"""Each further model against the first, on the same people: its gaps, and its performance."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairstudy.auditing.counts import SQUARES, WEIGHT
from fairstudy.auditing.decisions import Decisions
from fairstudy.auditing.gaps import Gap
from fairstudy.auditing.outcomes import UNDECIDED, UNKNOWN
from fairstudy.auditing.people import People
from fairstudy.auditing.verdicts import Z, judge, quantile
from fairstudy.metrics import intervals, paired
from fairstudy.metrics.intervals import Band
from fairstudy.metrics.means import Means, skewed
from fairstudy.metrics.ranks import row_placements
from fairstudy.metrics.rates import divide

AS_DECIDED, EQUAL_RATES = "as decided", "at equal selection rates"
# Each gap's rate, and the true outcome that it is counted among.
_GAPS = {
    "spd": ("selection_rate", None),
    "tpr_difference": ("tpr", 1),
    "fpr_difference": ("fpr", 0),
}
_COLUMNS = ["model", "against", "basis", "attribute", "group", "reference", "metric", "before"]
_COLUMNS += ["after", "change", "low", "high", "p_value", "low_adjusted", "high_adjusted"]
_COLUMNS += ["p_adjusted"]


def comparison(
    audited: list[Decisions], labelled: bool, selective: bool, fewest: int
) -> pd.DataFrame:
    """A change is the model's value less the first model's."""
    first, people = audited[0], audited[0].layout.people
    challengers = sum(not it.rule.is_matched for it in audited[1:])
    rows = np.flatnonzero((people.level != UNDECIDED) & (people.truth != UNKNOWN))
    rows = np.setdiff1d(rows, first.release.in_doubt, assume_unique=True)
    heads = len(rows) if people.person is None else len(pd.unique(people.person[rows]))
    performance = None if selective or heads < fewest else _Performance(people, rows)
    matched = {it.rule.keys["model"] for it in audited if it.rule.is_matched}
    parts = []
    for other in audited[1:]:
        name = other.rule.keys["model"]
        is_equal = other.rule.is_matched or (people.total_is_known and name not in matched)
        found = list(_changes_in_gaps(first, other, labelled, challengers))
        if performance:
            found += [_row(*it, challengers) for it in performance.changes(first, other)]
        keys = {"model": name, "against": first.rule.keys["model"]}
        parts += [it.assign(**keys, basis=EQUAL_RATES if is_equal else AS_DECIDED) for it in found]
    return pd.concat(parts, ignore_index=True).reindex(columns=_COLUMNS)


def _changes_in_gaps(
    first: Decisions, other: Decisions, labelled: bool, challengers: int
) -> Iterator[pd.DataFrame]:
    layout, tally, release = first.layout, first.tally, first.release
    compared = first.compared(layout.reference).pooled()
    sides = compared.group, compared.other
    decisions = tally.decisions(first.rule), tally.decisions(other.rule)

    def judged(metric: str, band: Band, values: list[np.ndarray], tries: int) -> pd.DataFrame:
        gap = Gap("change", values[1] - values[0], band, intervals.inverted_test(band, 0))
        frame = judge(layout, [(compared._replace(tests=compared.tests * tries), gap)], {})
        return frame.assign(metric=metric, before=values[0], after=values[1], change=gap.value)

    for metric, (rate, truth) in _GAPS.items():
        if truth is None:
            counts = tally.counts(*decisions, release.present, release.decisions)
        elif labelled:
            wanted = release.present & (tally.truths(first.rule) == truth)
            counts = tally.counts(*decisions, wanted, release.outcomes)
        else:
            return
        weight, squares = (counts[0, :, it, :UNKNOWN, :UNKNOWN] for it in (WEIGHT, SQUARES))
        total = weight.sum(axis=(1, 2))
        shares, size = divide(weight, total[:, None, None]), divide(total**2, squares.sum((1, 2)))
        own, reference = (
            paired.change_in_rate(shares[it, 0, 1], shares[it, 1, 0], size[it]) for it in sides
        )
        rates = [[it.counts.share(rate)[0][0, side] for side in sides] for it in (first, other)]
        band = intervals.combined((1, reference), (-1, own))
        tries = challengers if truth is None else 2 * challengers
        yield judged(metric, band, [theirs - ours for ours, theirs in rates], tries)
        if truth is None:
            band = paired.change_in_ratio(*(it[side] for side in sides for it in (shares, size)))
            yield judged("di", band, [divide(*it) for it in rates], tries)


class _Performance:
    """Accuracy and AUC on everybody among some rows."""

    def __init__(self, people: People, rows: np.ndarray) -> None:
        self.level, self.truth = people.level[rows], people.truth[rows]
        self.weight = people.weights[rows]
        self.person = None if people.person is None else people.person[rows]
        self.placements = {
            name: row_placements(ranking.score[rows], self.truth, self.weight)
            for name, ranking in people.rankings.items()
        }

    def changes(
        self, first: Decisions, other: Decisions
    ) -> Iterator[tuple[str, float, float, Band]]:
        """Each metric, with its two values and the band of their difference."""
        before, after = (it.rule.decides[self.level] == self.truth for it in (first, other))
        gained, lost = (self._means(it) for it in (after & ~before, before & ~after))
        band = paired.change_in_rate(gained.mean, lost.mean, gained.size)
        yield "accuracy", self._mean(before), self._mean(after), band
        if not self.placements or other.rule.is_matched or len(np.unique(self.truth)) < 2:
            return
        before, after = (self.placements[it.rule.keys["model"]] for it in (first, other))
        change = self._mean(after - before)
        # Each outcome is a sample of its own, so it gets half of the weight.
        weight = self.weight / np.bincount(self.truth, self.weight)[self.truth]
        pulls = Means.of(2 * (after - before), np.zeros(len(weight), int), 1, weight, self.person)
        variance = pulls.variance + 1 / pulls.size**2  # so that equal rankings are not certain
        band = skewed(np.array([change]), variance, pulls.third, pulls.size - 1)
        yield "auc", self._mean(before), self._mean(after), band

    def _means(self, values: np.ndarray) -> Means:
        return Means.of(values, np.zeros(len(values), int), 1, self.weight, self.person)

    def _mean(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self.weight))


def _row(metric: str, before: float, after: float, band: Band, tests: int) -> pd.DataFrame:
    _, low, high = band(Z)
    _, wide_low, wide_high = band(quantile(tests))
    p_value = intervals.inverted_test(band, 0)
    found = {"metric": metric, "before": before, "after": after, "change": after - before}
    found |= {"low": low, "high": high, "p_value": p_value, "low_adjusted": wide_low}
    return pd.DataFrame(
        found | {"high_adjusted": wide_high, "p_adjusted": np.minimum(p_value * tests, 1)}
    )
