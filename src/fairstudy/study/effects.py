"""What each choice changes, how sure that is, and how much of the variation it explains."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from fairstudy.metrics.catalogue import METRICS
from fairstudy.metrics.rates import divide
from fairstudy.study.evidence import Evidence
from fairstudy.study.tally import FACTORS

BETTER, WORSE, UNCERTAIN, UNDEFINED = "better", "worse", "too uncertain", "undefined"
_COLUMNS = ["factor", "level", "baseline", "metric", "change", "low", "high", "low_alone"]
_COLUMNS += ["high_alone", "p_value", "p_adjusted", "detectable", "verdict"]


def effects(evidence: Evidence, metrics: Sequence[str]) -> pd.DataFrame:
    """Each level against its factor's baseline, averaged over the pairs that differ in it alone.

    `change` is in the score itself for scores, and otherwise in the distance from the ideal.
    """
    rows = []
    for factor in FACTORS:
        baseline, *others = evidence.levels(factor)
        for level in others:
            for metric in metrics:
                losses = evidence.changes(metric, factor, level, baseline)
                if len(losses):
                    loss = losses.mean(axis=0)
                    rows.append(effect_row(evidence, factor, level, baseline, metric, loss))
    return effect_frame(rows)


def effect_row(
    evidence: Evidence, factor: str, level: str, baseline: str, metric: str, loss: np.ndarray
) -> dict[str, Any]:
    change = -loss if METRICS[metric].kind == "score" else loss
    p_value = evidence.p_value(change)
    numbers = [*evidence.interval(change), *evidence.interval(change, False)[1:]]
    numbers += [p_value, np.minimum(p_value * evidence.tests, 1), evidence.detectable(change)]
    verdict = _verdict(*evidence.interval(loss)[1:])
    values = [factor, level, baseline, metric, *map(float, numbers), verdict]
    return dict(zip(_COLUMNS, values, strict=True))


def effect_frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=_COLUMNS)


def _verdict(low: np.ndarray, high: np.ndarray) -> str:
    if np.isnan(low):
        return UNDEFINED
    if low > 0:
        return WORSE
    return BETTER if high < 0 else UNCERTAIN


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
