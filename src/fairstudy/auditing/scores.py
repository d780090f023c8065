"""Everything that an audit learns from scores and true labels: ranking, balance, calibration."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairstudy.auditing.decisions import Decisions
from fairstudy.auditing.gaps import Gap
from fairstudy.auditing.people import UNKNOWN
from fairstudy.auditing.verdicts import Z
from fairstudy.metrics import intervals
from fairstudy.metrics.intervals import Band
from fairstudy.metrics.ranks import auc_of_counts
from fairstudy.metrics.rates import divide

_SHOWN_BINS, _MOST_BINS = 10, 100


class Scores:
    """Sums per (stratum, group), laid out like those of the `Decisions` that it accompanies."""

    def __init__(self, layout: Decisions, score: np.ndarray) -> None:
        self.layout, people = layout, layout.people
        weight = np.ones(len(score)) if people.weight is None else people.weight
        rows = np.flatnonzero(~np.isnan(score) & (people.truth != UNKNOWN) & (weight > 0))
        rows = rows[np.argsort(score[rows])]
        score, truth, weight = score[rows], people.truth[rows], weight[rows]
        # Wide bins would mistake different scores within a bin for miscalibration.
        fine = _SHOWN_BINS * int(np.clip(len(rows) // 5000, 1, _MOST_BINS // _SHOWN_BINS))
        distinct = score[np.diff(score, prepend=-1) > 0]
        few = len(distinct) <= 2 * _SHOWN_BINS
        edges = distinct[:-1] if few else score[np.arange(1, fine) * len(rows) // fine]
        self._merged = 1 if few else fine // _SHOWN_BINS
        bins = np.searchsorted(edges, score)

        # People, weights, and weights times (weight, score, squared score), by bin and truth.
        self.sums = np.zeros((*layout.size.shape, 5, len(edges) + 1, 2))
        self.auc = np.full((2, *layout.size.shape), np.nan)  # and the people it is worth
        for attribute, span in zip(people.attributes, layout.spans, strict=True):
            group = attribute.of_cell[people.cell[rows]].astype(np.int32)
            for stratum in [0 * group, people.stratum[rows] + 1][: 1 + bool(people.strata)]:
                members = pd.Series(group).groupby([stratum, group]).indices
                for (at, number), own in members.items():
                    if number >= 0 and len(own) >= layout.min_group:
                        place = at, span.start + number
                        self._add(place, score[own], truth[own], weight[own], bins[own])

    def _add(
        self,
        place: tuple,
        score: np.ndarray,
        truth: np.ndarray,
        weight: np.ndarray,
        bins: np.ndarray,
    ) -> None:
        sums = self.sums[place]
        for kind, weights in enumerate(
            [None, *(weight * by for by in (1, weight, score, score**2))]
        ):
            sums[kind] = np.bincount(2 * bins + truth, weights, sums[kind].size).reshape(-1, 2)
        level = np.cumsum(np.diff(score, prepend=score[0]) > 0)
        counts = np.bincount(2 * level + truth, weight, 2 * level[-1] + 2).reshape(-1, 2)
        if not counts.any(axis=0).all():
            return
        area, shares = auc_of_counts(counts), counts / counts.sum(axis=0)
        sizes = sums[1].sum(axis=0) ** 2 / sums[2].sum(axis=0)
        # DeLong's variance, as the size of a binomial sample; never more than a useless score's.
        beaten = (shares.cumsum(axis=0) - shares / 2)[:, ::-1] - [1 - area, area]
        variance = ((shares * beaten**2).sum(axis=0) / sizes).sum()
        worth = area * (1 - area) / variance if variance > 1e-15 else sizes.min()
        self.auc[:, *place] = area, min(worth, 3 / (1 / sizes).sum())

    def groups(self, is_probability: bool) -> pd.DataFrame:
        """Columns to put beside `Decisions.groups`."""
        at = np.nonzero(self.layout.size)
        columns = dict(zip(("auc", "auc_low", "auc_high"), self._auc(at)(Z), strict=True))
        for truth, name in enumerate(("mean_score_negative", "mean_score_positive")):
            columns[name] = self._mean(at, truth)(Z)[0]
        if is_probability:
            _, weight, _, scored, _ = np.moveaxis(self._coarse()[at], 1, 0)
            miss = abs(scored.sum(axis=-1) - weight[..., 1]).sum(axis=-1)
            columns["calibration_error"] = divide(miss, weight.sum(axis=(-2, -1)))
        return pd.DataFrame(columns)

    def gaps(self) -> Iterator[tuple[pd.DataFrame, Gap]]:
        stratum, group, other = self.layout.compared(self.layout.reference)
        keys = self.layout.keys(stratum, group, other).assign(threshold=None)
        sides = (stratum, group), (stratum, other)
        bands = {
            "auc_difference": [self._auc(at) for at in sides],
            "balance_positive": [self._mean(at, 1) for at in sides],
            "balance_negative": [self._mean(at, 0) for at in sides],
        }
        for name, (own, reference) in bands.items():
            band = intervals.combined((1, reference), (-1, own))
            yield keys, Gap(name, band(Z)[0], band, intervals.inverted_test(band, 0))
        observed = (np.nan_to_num(it) for at in sides for it in _observed(self.sums[at]))
        band, p_value = intervals.stratified(*observed)
        yield keys, Gap("calibration_difference", band(Z)[0], band, p_value)

    def curves(self) -> pd.DataFrame:
        """Calibration and ROC points for everybody. Bins with too few people are left out."""
        sums = self._coarse()[0]
        people, weight, _, scored, _ = np.moveaxis(sums, 1, 0)
        observed, low, high = intervals.wilson(*_observed(sums))(Z)
        from_here_up = weight[:, ::-1].cumsum(axis=1)[:, ::-1]
        fpr, tpr = np.moveaxis(divide(from_here_up, from_here_up[:, :1]), -1, 0)
        columns = {
            "n": people.sum(axis=-1).astype(int),
            "score": divide(scored.sum(-1), weight.sum(-1)),
        }
        columns |= {"observed": observed, "low": low, "high": high, "fpr": fpr, "tpr": tpr}
        at = np.nonzero(columns["n"] >= self.layout.min_group)
        keys = self.layout.keys(0 * at[0], at[0])[["attribute", "group"]]
        return keys.assign(**{name: values[at] for name, values in columns.items()})

    def _coarse(self) -> np.ndarray:
        return self.sums.reshape(*self.sums.shape[:3], -1, self._merged, 2).sum(axis=-2)

    def _auc(self, at: tuple) -> Band:
        return intervals.wilson(*self.auc[:, *at])

    def _mean(self, at: tuple, truth: int) -> Band:
        people, weight, squares, scored, squared = self.sums[at][..., truth].sum(axis=-1).T
        mean = np.where(people < self.layout.min_group, np.nan, divide(scored, weight))
        size = divide(weight**2, squares)
        # One imagined score at an end of the scale keeps a few equal scores from looking certain.
        variance = np.maximum(divide(squared, weight) - mean**2, 0) + 0.25 / size
        freedom = np.where(size > 1, size - 1, np.nan)
        return intervals.student(mean, np.sqrt(variance / freedom), freedom)


def _observed(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's share of favourable outcomes, and its effective size."""
    weight, squares = sums[:, 1], sums[:, 2].sum(axis=-1)
    return divide(weight[..., 1], weight.sum(axis=-1)), divide(weight.sum(axis=-1) ** 2, squares)
