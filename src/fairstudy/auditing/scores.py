"""Everything that an audit learns from scores and true labels: ranking, balance, calibration."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairstudy.auditing.decisions import Decisions
from fairstudy.auditing.gaps import Gap
from fairstudy.auditing.outcomes import UNKNOWN, Ranking
from fairstudy.auditing.verdicts import Compared, Z
from fairstudy.auditing.withholding import Release
from fairstudy.metrics import intervals
from fairstudy.metrics.intervals import Band
from fairstudy.metrics.ranks import auc_of_counts, placements
from fairstudy.metrics.rates import divide
from fairstudy.metrics.scores import calibration_error, gathered, roc

# The kinds of sum. A row counts toward PEOPLE as its share of its person's rows.
ROWS, PEOPLE, WEIGHT, SQUARES, SCORE, SQUARED_SCORE = _KINDS = range(6)
_MOST_LEFT_OUT = 0.1  # of a group's rows; with more, its figures would describe other people
_ROUNDING = 1e-9


class Scores:
    """Sums per (stratum, group), laid out like those of the `Decisions` that it accompanies."""

    def __init__(
        self, decisions: Decisions, ranking: Ranking, release: Release, fewest: int
    ) -> None:
        self.decisions, self.ranking, self.fewest = decisions, ranking, fewest
        layout, people = decisions.layout, decisions.layout.people
        self.keys = {key: it for key, it in decisions.rule.keys.items() if key == "model"}
        present = release.present[decisions.tally.profiles.of_row]
        self.sums = np.zeros((*layout.shape, len(_KINDS), ranking.fine_bins, 2))  # by bin and truth
        self.auc = np.full((2, *layout.shape), np.nan)  # and the people it is worth
        self.left_out = np.full(layout.shape, np.nan)

        scored = ~np.isnan(ranking.score) & (people.truth != UNKNOWN)
        rows = np.flatnonzero(scored)
        rows = rows[np.argsort(ranking.score[rows])]
        self._weight = people.weights
        view, tables = release.scores, len(layout.spans)
        trimmed = pd.Series(view.rows).groupby(view.places).agg(list)
        for table, places in enumerate(
            layout.places(people.strata.cell[rows], people.combination[rows])
        ):
            if table % tables == 0:
                self._persons_weight = people.persons_weight(scored, table // tables)
            for place, members in pd.Series(places).groupby(places).indices.items():
                at = divmod(place, layout.shape[1])
                if place < 0 or view.withheld[at]:
                    continue
                own = rows[members]
                kept = present[own] & ~np.isin(own, trimmed.get(place, []))
                if release.small_grades[at].any():
                    kept &= ~release.small_grades[at][ranking.fine_bin[own]]
                if (~kept).mean() <= _MOST_LEFT_OUT:
                    self.left_out[at] = (~kept).sum()
                    self._add(at, own[kept])

    def _add(self, at: tuple[int, int], rows: np.ndarray) -> None:
        people, sums = self.decisions.layout.people, self.sums[at]
        score, truth, weight = self.ranking.score[rows], people.truth[rows], self._weight[rows]
        share = None
        if people.person is not None:
            person = pd.factorize(people.person[rows])[0]
            share = 1 / np.bincount(person)[person]
        weighted = (weight * by for by in (1, self._persons_weight[rows], score, score**2))
        entry = 2 * self.ranking.fine_bin[rows] + truth
        for kind, weights in enumerate([None, share, *weighted]):
            sums[kind] = np.bincount(entry, weights, sums[kind].size).reshape(-1, 2)

        level = np.cumsum(np.diff(score, prepend=score[0]) > 0)
        counts = np.bincount(2 * level + truth, weight, 2 * level[-1] + 2).reshape(-1, 2)
        if not counts.any(axis=0).all():
            return
        area, shares = auc_of_counts(counts), counts / counts.sum(axis=0)
        sizes = sums[WEIGHT].sum(axis=0) ** 2 / sums[SQUARES].sum(axis=0)
        # DeLong's variance, as the size of a binomial sample; never more than a useless score's.
        variance = ((shares * (placements(counts) - area) ** 2).sum(axis=0) / sizes).sum()
        worth = area * (1 - area) / variance if variance > 1e-15 else sizes.min()
        self.auc[:, *at] = area, min(worth, 3 / (1 / sizes).sum())

    def groups(self) -> pd.DataFrame:
        """Columns to put beside `Decisions.groups`."""
        at = np.nonzero(self.decisions.size)
        columns = dict(zip(("auc", "auc_low", "auc_high"), self._auc(at)(Z), strict=True))
        for truth, name in enumerate(("mean_score_negative", "mean_score_positive")):
            columns[name] = self._mean(at, truth)(Z)[0]
        if self.ranking.is_probability:
            sums = self._shown_bins()[at]
            miss = calibration_error(sums[:, SCORE].sum(axis=-1) - sums[:, WEIGHT, :, 1])
            columns["calibration_error"] = divide(miss, sums[:, WEIGHT].sum(axis=(-2, -1)))
        return pd.DataFrame(columns | {"scores_left_out": pd.array(self.left_out[at], "Int64")})

    def gaps(self) -> Iterator[tuple[Compared, Gap]]:
        compared = self.decisions.compared(self.decisions.layout.reference)._replace(keys=self.keys)
        sides = (compared.stratum, compared.group), (compared.stratum, compared.other)
        bands = {
            "auc_difference": [self._auc(at) for at in sides],
            "balance_positive": [self._mean(at, 1) for at in sides],
            "balance_negative": [self._mean(at, 0) for at in sides],
        }
        for name, (own, reference) in bands.items():
            band = intervals.combined((1, reference), (-1, own))
            yield compared, Gap(name, band(Z)[0], band, intervals.inverted_test(band, 0))
        observed = (np.nan_to_num(it) for at in sides for it in _observed(self.sums[at]))
        band, p_value = intervals.stratified(*observed)
        yield compared, Gap("calibration_difference", band(Z)[0], band, p_value)

    def curves(self) -> pd.DataFrame:
        """Calibration and ROC points for everybody. A bin with too few people joins the next."""
        sums = np.stack([self._merged(group) for group in self._shown_bins()[0]])
        observed, low, high = intervals.wilson(*_observed(sums))(Z)
        weight = sums[:, WEIGHT]
        fpr, tpr = roc(weight)
        columns = {
            "n": sums[:, ROWS].sum(axis=-1).astype(int),
            "score": divide(sums[:, SCORE].sum(axis=-1), weight.sum(axis=-1)),
        }
        columns |= {"observed": observed, "low": low, "high": high, "fpr": fpr, "tpr": tpr}
        at, layout = np.nonzero(columns["n"]), self.decisions.layout
        keys = self.keys | {"attribute": layout.attribute[at[0]], "group": layout.group[at[0]]}
        return pd.DataFrame(keys | {name: values[at] for name, values in columns.items()})

    def _merged(self, sums: np.ndarray) -> np.ndarray:
        """One group's bins, gathered until each has enough people."""
        first = gathered(sums[PEOPLE].sum(axis=-1), self.fewest - _ROUNDING)
        merged = np.zeros_like(sums)
        for start in np.unique(first[first >= 0]):
            merged[:, start] = sums[:, first == start].sum(axis=1)
        return merged

    def _shown_bins(self) -> np.ndarray:
        shape = *self.sums.shape[:3], self.ranking.shown_bins, -1, 2
        return self.sums.reshape(shape).sum(axis=-2)

    def _auc(self, at: tuple) -> Band:
        return intervals.wilson(*self.auc[:, *at])

    def _mean(self, at: tuple, truth: int) -> Band:
        _, people, weight, squares, scored, squared = self.sums[at][..., truth].sum(axis=-1).T
        mean = np.where(people < self.fewest - _ROUNDING, np.nan, divide(scored, weight))
        size = divide(weight**2, squares)
        # One imagined score at an end of the scale keeps a few equal scores from looking certain.
        variance = np.maximum(divide(squared, weight) - mean**2, 0) + 0.25 / size
        freedom = np.where(size > 1, size - 1, np.nan)
        return intervals.student(mean, np.sqrt(variance / freedom), freedom)


def _observed(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's share of favourable outcomes, and its effective size."""
    weight, squares = sums[:, WEIGHT], sums[:, SQUARES].sum(axis=-1)
    return divide(weight[..., 1], weight.sum(axis=-1)), divide(weight.sum(axis=-1) ** 2, squares)
