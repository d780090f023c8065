"""What each choice changes, how sure that is, and how much of the variation it explains."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fairstudy.metrics.catalogue import METRICS
from fairstudy.metrics.rates import divide
from fairstudy.study.evidence import POWER, SMALL, Evidence
from fairstudy.study.families import independent_tests
from fairstudy.study.tally import FACTORS

BETTER, WORSE, UNCERTAIN, UNDEFINED = "better", "worse", "too uncertain", "undefined"
NEGLIGIBLE = "no change that matters"
COMPUTING, PEOPLE = "more computing", "more people"
_COLUMNS = ["attribute", "group", "reference", "factor", "level", "baseline", "metric", "change"]
_COLUMNS += ["low", "high", "low_alone", "high_alone", "p_value", "p_adjusted", "detectable"]
_COLUMNS += ["verdict", "settled_by", "people_needed"]


class Change(NamedTuple):
    """What one choice does to one metric of one group."""

    evidence: Evidence
    factor: str
    level: str
    baseline: str
    metric: str
    loss: np.ndarray  # with its replicates; less is better
    family: str  # the question that it helps to answer
    more: dict[str, Any] = {}  # further columns


def factor_changes(evidence: Evidence, metrics: Sequence[str]) -> Iterator[Change]:
    """Each level against its factor's baseline, averaged over the pairs that differ in it alone."""
    for factor in FACTORS:
        baseline, *others = evidence.levels(factor)
        for level in others:
            for metric in metrics:
                losses = evidence.changes(metric, factor, level, baseline)
                is_defined = ~np.isnan(losses[:, 0])
                if METRICS[metric].of_scores and is_defined.any():
                    losses = losses[is_defined]  # one learner's lack of scores hides no effect
                if len(losses):
                    loss = losses.mean(axis=0)
                    yield Change(evidence, factor, level, baseline, metric, loss, family=metric)


def effects(changes: Iterable[Change], primary: str = "spd", margin: float = SMALL) -> pd.DataFrame:
    """A row for each change, with an interval that holds for its whole family at once.

    `change` is in the score itself for scores, and otherwise in the distance from the ideal.
    """
    changes, families = list(changes), defaultdict(list)
    for it in changes:
        families[it.family].append((it.evidence, it.loss))
    tests = {name: independent_tests(members) for name, members in families.items()}
    rows = [_row(it, tests[it.family], _margin(it.metric, primary, margin)) for it in changes]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=_COLUMNS)


def _margin(name: str, primary: str, margin: float) -> float:
    """An index such as NPI has a scale of its own, on which the margin would be far too wide.

    So may a user's own metric.
    """
    metric = METRICS[name]
    is_like_a_rate = not metric.source and (metric.kind != "index" or metric.form is not None)
    return margin if is_like_a_rate or name == primary else 0


def _row(it: Change, tests: float, margin: float) -> dict[str, Any]:
    evidence = it.evidence
    change = -it.loss if METRICS[it.metric].kind == "score" else it.loss
    value, error, p_value = change[0], evidence.error(change), evidence.p_value(change)
    reach, alone = evidence.critical(tests) * error, evidence.critical() * error
    numbers = [value, value - reach, value + reach, value - alone, value + alone]
    numbers += [p_value, np.minimum(1, p_value * tests), evidence.detectable(change, tests)]
    verdict = _verdict(it.loss[0] - reach, it.loss[0] + reach, margin)
    settling = _settling(it, tests, margin) if verdict == UNCERTAIN else ("", np.nan)
    names = [*evidence.comparison.names.values(), it.factor, it.level, it.baseline, it.metric]
    cells = [*names, *map(float, numbers), verdict, *settling]
    return dict(zip(_COLUMNS, cells, strict=True)) | it.more


def _verdict(low: float, high: float, margin: float) -> str:
    if np.isnan(low):
        return UNDEFINED
    if -margin < low and high < margin:
        return NEGLIGIBLE
    if low > 0:
        return WORSE
    return BETTER if high < 0 else UNCERTAIN


def _settling(it: Change, tests: float, margin: float) -> tuple[str, float]:
    """What would show the change to be real or negligible, if it is as large as estimated."""
    size, error = abs(it.loss[0]), it.evidence.error(it.loss)
    room, critical = max(size, margin - size), it.evidence.critical(tests, unlimited=True)
    if critical * error < room:
        return COMPUTING, np.nan
    people = it.evidence.people * divide((critical + ndtri(POWER)) * error, np.array(room)) ** 2
    return PEOPLE, float(f"{people:.2g}")


def variation(evidence: Evidence, metrics: Sequence[str], grid: np.ndarray) -> pd.DataFrame:
    """Each factor's share of the sum of squares between the configurations of a full `grid`."""
    rows, factors = [], evidence.configurations.loc[grid, FACTORS]
    for metric in metrics:
        distance = pd.Series(evidence.distance(metric, "shared")[grid, 0], factors.index)
        centred = distance - distance.mean(skipna=False)
        total = np.sum(centred.to_numpy() ** 2)
        shares = {
            factor: float(divide((centred.groupby(levels).transform("mean") ** 2).sum(), total))
            for factor, levels in factors.items()
        }
        shares["interactions"] = float(np.maximum(1 - sum(shares.values()), 0))
        rows += [(metric, factor, share) for factor, share in shares.items()]
    return pd.DataFrame(rows, columns=["metric", "factor", "share"])


def agreement(evidence: Evidence, metrics: Sequence[str]) -> pd.DataFrame:
    """Spearman's correlation between the metrics' rankings of the configurations."""
    distances = pd.DataFrame({name: evidence.distance(name, "shared")[:, 0] for name in metrics})
    correlations = distances.corr("spearman").rename_axis(index="metric", columns="other")
    return correlations.stack().rename("correlation").reset_index()
