"""Each method's performance at the same gap, read off its frontier."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.metrics.catalogue import METRICS
from fairstudy.study.evidence import Evidence, magnitude
from fairstudy.study.frontier import TARGETS, twins
from fairstudy.study.tally import FACTORS

HALF, CLOSED = "half the gap", "no gap"
_STEPS = 200  # between two neighbouring strengths


class Entry(NamedTuple):
    """One method, on one pipeline, at one gap. The performance is NaN if it never gets there."""

    about: dict[str, Any]
    performance: np.ndarray  # with its replicates
    without: float  # the same pipeline's performance without the method


def entries(
    groups: Sequence[Evidence], score: str, one_decision: np.ndarray, margin: float
) -> Iterator[Entry]:
    """Each method is judged on the gap that it targets, in the group where that is widest.

    "Half" is of the gap of the best pipeline without mitigation. "No gap" allows each group the
    margin, or two of that pipeline's sampling errors in the group if that is more, since no method
    can aim closer. Half is never stricter than that.
    """
    table, twin = groups[0].configurations, twins(groups[0])
    performance = groups[0].value(score, "shared")
    is_plain = (table["mitigation"] == NO_MITIGATION).to_numpy()
    best = np.argmax(np.where(is_plain, np.nan_to_num(performance[:, 0]), -1))
    for criterion, aiming in table[~is_plain].groupby("criterion", sort=False):
        metric = TARGETS[criterion][0]
        gaps = np.stack([METRICS[metric].deviation(it.value(metric)) for it in groups], axis=1)
        noise = np.array([it.sampling_error(metric)[[best]] for it in groups])
        closed = np.broadcast_to(np.fmax(margin, 2 * noise), gaps[best].shape)
        # Where some group has no such gap, no method can be judged on it.
        closed = np.where(np.isnan(gaps[best, :, 0]).any(), np.nan, closed)
        clearest = np.argmax(abs(gaps[best, :, 0]) - closed[:, 0])
        half = magnitude(gaps[best, clearest]) / 2
        limits = {HALF: np.where(half[0] > closed[:, :1], half, closed), CLOSED: closed}
        for _, rows in aiming.groupby([*FACTORS, "mitigation"], sort=False):
            curve = [twin[rows.index[0]], *rows.index[~one_decision[rows.index]]]
            about = rows.iloc[0][[*FACTORS, "mitigation", "attribute_at_decision"]].to_dict()
            for target, limit in limits.items():
                keys = about | {"metric": metric, "target": target, "limit": limit[clearest, 0]}
                found = at_gap(gaps[curve], performance[curve], limit)
                yield Entry(keys, found, performance[curve[0], 0])


def at_gap(gaps: np.ndarray, performance: np.ndarray, limit: np.ndarray) -> np.ndarray:
    """The best performance on a curve where every group's gap is within its limit.

    `gaps` is shaped (point, group, replicate), and `limit` (group, replicate). A place between two
    points is a lottery between their models. Replicates slide along the curve, since another sample
    would stop elsewhere.
    """
    places = np.linspace(0, len(gaps) - 1, _STEPS * (len(gaps) - 1) + 1)
    mixes = np.clip(1 - abs(places[:, None] - np.arange(len(gaps))), 0, 1)
    excess = abs(_mixed(mixes, gaps[..., 0])) - limit[:, 0]
    scores = _mixed(mixes, performance[:, :1])[:, 0]
    is_within = (excess <= 0).all(axis=1) & ~np.isnan(scores)
    if not is_within.any():
        return np.full(performance.shape[1], np.nan)
    at = np.argmax(np.where(is_within, scores, -np.inf))
    found = _mixed(mixes[[at]], performance)[0]
    better = [it for it in (at - 1, at + 1) if 0 <= it < len(places) and scores[it] > scores[at]]
    if not better:  # the limit costs nothing here
        return found
    beyond = better[0]
    group = excess[beyond].argmax()
    slope = (scores[beyond] - scores[at]) / (excess[beyond, group] - excess[at, group])
    return found + slope * (limit[group] - magnitude(_mixed(mixes[[at]], gaps[:, group])[0]))


def _mixed(mixes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """An undefined point spoils only the mixes that it is part of."""
    is_undefined = (mixes > 0) @ np.isnan(values)
    return np.where(is_undefined, np.nan, mixes @ np.nan_to_num(values))
