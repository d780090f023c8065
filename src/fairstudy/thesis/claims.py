"""The thesis's claims as margins: numbers that are positive exactly when the claim is true.

A margin has an interval, so a claim is shown (low > 0), refuted (high < 0) or open. "All of" is
the minimum of margins and "any of" the maximum, which keeps simultaneous intervals valid.
A claim's docstring says what its margin is; the report prints it as the evidence.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from fairstudy.metrics.catalogue import FOUR_FIFTHS, OF_DATA
from fairstudy.study.evidence import SMALL, Evidence, Interval
from fairstudy.study.tally import FACTORS

# A claim takes the evidence and, unless it names its own, a metric. None: not for this metric.
Claim = Callable[..., Interval | None]
CLAIMS: dict[str, Claim] = {}
NO_MITIGATION, UNDER_BOTH = "without-resampling", "undersampling-multivariate"
ON_BOTH = [UNDER_BOTH, "oversampling-multivariate"]
_TRACKS = 0.5  # correlation


class Family:
    """The evidence, with intervals that hold for so many tests. It notes the tests it is asked."""

    def __init__(self, evidence: Evidence, tests: float = 1) -> None:
        self.evidence, self.tests = evidence, tests
        self.levels, self.where = evidence.levels, evidence.where
        self.changes, self.distance = evidence.changes, evidence.distance
        self.asked: list[tuple[Evidence, np.ndarray]] = []

    def interval(self, quantity: np.ndarray) -> Interval:
        self.asked.append((self.evidence, quantity))
        return self.evidence.interval(quantity, self.tests)


def claim(check: Claim) -> Claim:
    CLAIMS[check.__name__] = check
    return check


def _combine(choose: Callable[[np.ndarray], float], margins: tuple[Interval, ...]) -> Interval:
    return Interval(*(np.asarray(choose(np.hstack(ends))) for ends in zip(*margins, strict=True)))


def all_of(*margins: Interval) -> Interval:
    return _combine(np.min, margins)


def any_of(*margins: Interval) -> Interval:
    return _combine(np.max, margins)


def _loss(
    e: Family, metric: str, factor: str, level: str, baseline: str, **within: str
) -> np.ndarray:
    return e.changes(metric, factor, level, baseline, **within).mean(axis=0)


def _removal(e: Family, metric: str, **within: str) -> np.ndarray:
    return _loss(e, metric, "sensitive_attribute", "removed", "kept", **within)


def _differences(e: Family, metric: str, factor: str) -> np.ndarray:
    """The difference between any two of the factor's levels, both ways round."""
    pairs = combinations(e.levels(factor), 2)
    losses = np.array([_loss(e, metric, factor, *pair) for pair in pairs])
    return np.concatenate([losses, -losses])


@claim
def encoding_matters_least(e: Family, metric: str) -> Interval:
    """The lesser of the sampler's and the learner's range, minus the encoding's"""
    ranges = (_differences(e, metric, factor) for factor in ("sampler", "learner"))
    encoding = _differences(e, metric, "encoding")
    return all_of(*(any_of(e.interval(it - way)) for it in ranges for way in encoding))


@claim
def neither_encoding_wins(e: Family, metric: str) -> Interval:
    """The lesser of each encoding's largest lead in any configuration"""
    changes = e.changes(metric, "encoding", "one-hot", "integer")
    return all_of(any_of(e.interval(changes)), any_of(e.interval(-changes)))


@claim
def label_sampling_is_less_fair(e: Family, metric: str) -> Interval:
    """The lesser loss of fairness under the two label samplers"""
    samplers = "undersampling-label", "oversampling-label"
    return all_of(
        *(e.interval(_loss(e, metric, "sampler", name, NO_MITIGATION)) for name in samplers)
    )


@claim
def protected_sampling_is_fairest(e: Family, metric: str) -> Interval:
    """The lead of the best of those three samplers over the best of the rest"""
    named = ["undersampling-protected", "oversampling-protected", UNDER_BOTH]
    rest = [name for name in e.levels("sampler") if name not in named]
    leads = ([e.interval(_loss(e, metric, "sampler", r, name)) for r in rest] for name in named)
    return any_of(*(all_of(*lead) for lead in leads))


@claim
def removal_costs_little(e: Family) -> Interval:
    """0.01 minus the BCR that removal costs"""
    return e.interval(SMALL - _removal(e, "bcr"))


@claim
def removal_helps(e: Family, metric: str) -> Interval:
    """The fairness that removal gains"""
    return e.interval(-_removal(e, metric))


@claim
def removal_backfires_for_trees(e: Family, metric: str) -> Interval:
    """The fairness that trees lose by removal"""
    return e.interval(_removal(e, metric, learner="DT"))


@claim
def removal_backfires_after_multivariate(e: Family, metric: str) -> Interval:
    """The fairness lost by removal after multivariate undersampling"""
    return e.interval(_removal(e, metric, sampler=UNDER_BOTH))


@claim
def balanced_data_gives_unfair_models(e: Family, metric: str) -> Interval:
    """The smallest distance from the ideal among those configurations"""
    return all_of(e.interval(e.distance(metric)[e.where(sampler=ON_BOTH)]))


@claim
def models_widen_the_gap(e: Family, metric: str) -> Interval | None:
    """The least by which a configuration's gap exceeds its sample's"""
    if metric not in OF_DATA:
        return None
    growth = e.distance(metric) - e.distance(metric, "sample")
    return all_of(e.interval(growth[~e.where(sampler=ON_BOTH)]))


@claim
def forests_perform_better(e: Family) -> Interval:
    """The BCR that forests gain"""
    return e.interval(-_loss(e, "bcr", "learner", "RF", "DT"))


@claim
def forests_are_less_fair(e: Family, metric: str) -> Interval | None:
    """The fairness that forests lose"""
    return None if metric == "ge" else e.interval(_loss(e, metric, "learner", "RF", "DT"))


@claim
def forests_are_fairer_under_ge(e: Family) -> Interval:
    """The fall in GE with forests"""
    return e.interval(-_loss(e, "ge", "learner", "RF", "DT"))


@claim
def ge_tracks_performance(e: Family) -> Interval:
    """The lesser correlation of 1 − GE with F1 and with BCR, minus 0.5"""

    def standard(name: str) -> np.ndarray:
        distance = e.distance(name, "shared")
        return (distance - distance.mean(axis=0)) / distance.std(axis=0)

    correlations = ((standard("ge") * standard(name)).mean(axis=0) for name in ("f1", "bcr"))
    return all_of(*(e.interval(correlation - _TRACKS) for correlation in correlations))


@claim
def spd_and_di_disagree(e: Family) -> Interval:
    """The clearest change of one factor that SPD and DI judge oppositely: its lesser side"""
    opposed = []
    for factor in FACTORS:
        for pair in combinations(e.levels(factor), 2):
            spd, di = (_loss(e, name, factor, *pair) for name in ("spd", "di"))
            opposed += [all_of(e.interval(way * spd), e.interval(-way * di)) for way in (1, -1)]
    return any_of(*opposed)


@claim
def none_pass_four_fifths(e: Family) -> Interval:
    """How far the nearest configuration's log DI lies outside the band"""
    return all_of(e.interval(e.distance("di") - np.log(FOUR_FIFTHS[1])))


@claim
def most_pass_four_fifths(e: Family) -> Interval:
    """How far the median configuration's log DI lies inside the band"""
    inside = e.interval(np.log(FOUR_FIFTHS[1]) - e.distance("di"))
    return _combine(lambda ends: np.quantile(ends, 0.5, method="lower"), (inside,))
