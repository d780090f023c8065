"""The chosen pipeline against the baseline, on the same people of the test part."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fairstudy.data.groups import Comparison
from fairstudy.metrics.catalogue import ALPHA, METRICS
from fairstudy.metrics.ranks import row_placements
from fairstudy.study.performance import AUC, Performance

ROLES = "chosen", "baseline"
FAIRER, LESS_FAIR, ALIKE = "fairer", "less fair", "no clear difference"
_RESAMPLES = 4_000
_SMOOTHING = 0.25  # people added to each kind, since a kind that nobody is may still occur


def performances(decided: pd.DataFrame, measure: Performance) -> Iterator[dict[str, Any]]:
    """Both pipelines' performance and selection rate, and the paired differences."""
    counts = _resampled(_joint(decided, np.zeros(len(decided), int), 1))[:, :, 0]
    for it in measure, Performance("selection_rate"):
        if it.name == AUC:
            yield from _aucs(decided)
            continue
        chosen, baseline = it.of_counts(counts)
        sides = {"chosen": chosen, "baseline": baseline, "difference": chosen - baseline}
        for role, values in sides.items():
            low, high = np.quantile(values[1:], [ALPHA / 2, 1 - ALPHA / 2])
            yield _row(role, it.name, values[0], low, high)


def gap_difference(
    decided: pd.DataFrame, cells: int, comparisons: Sequence[Comparison], name: str
) -> dict[str, Any]:
    """The chosen pipeline's worst gap less the baseline's, on the log scale for a ratio.

    A worst gap is the largest of the groups' signed gaps and their negatives. The interval comes
    from simultaneous ones for the differences between those, since a bootstrap of a maximum errs.
    """
    counts, metric = _resampled(_joint(decided, decided["cell"], cells), _SMOOTHING), METRICS[name]
    gaps = np.stack([metric.deviation(metric.compute(it.arrange(counts))) for it in comparisons], 1)
    chosen, baseline = np.concatenate([gaps, -gaps], axis=1)
    value = chosen[:, 0].max() - baseline[:, 0].max()
    critical = ndtri(1 - ALPHA / 2 / len(comparisons))
    between = chosen[:, :1] - baseline[:, 0]
    reach = critical * np.array([_spread(it[1:] - baseline[:, 1:]) for it in chosen])
    low, high = (between - reach).max(axis=0).min(), (between + reach).min(axis=1).max()
    verdict = np.select([high < 0, low > 0], [FAIRER, LESS_FAIR], ALIKE).item()
    return _row("difference", name, value, low, high) | {"verdict": verdict}


def _spread(resampled: np.ndarray) -> np.ndarray:
    """A gap that is undefined in more than a few resamples has no interval."""
    known = np.ma.masked_invalid(resampled)
    is_known = known.count(axis=1) >= (1 - ALPHA / 2) * resampled.shape[1]
    return np.where(is_known, known.std(axis=1).filled(np.nan), np.nan)


def _joint(decided: pd.DataFrame, cell: Any, cells: int) -> np.ndarray:
    """People by cell, label, the choice's decision and the baseline's."""
    places, shape = (cell, *decided[["label", *ROLES]].to_numpy(int).T), (cells, 2, 2, 2)
    return np.bincount(np.ravel_multi_index(places, shape), minlength=8 * cells).reshape(shape)


def _resampled(joint: np.ndarray, smoothing: float = 0) -> np.ndarray:
    """Counts shaped (role, resample, cell, truth, decision). The first is the sample itself."""
    shares = (joint + smoothing * joint.any(axis=(1, 2, 3), keepdims=True)).ravel()
    drawn = np.random.default_rng(0).multinomial(joint.sum(), shares / shares.sum(), _RESAMPLES)
    counts = np.vstack([joint.ravel(), drawn]).reshape(-1, *joint.shape)
    return np.stack([counts.sum(axis=-1), counts.sum(axis=-2)])


def _aucs(decided: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """With DeLong's variance."""
    label = decided["label"].to_numpy(int)
    sides = {it: row_placements(decided[f"{it}_score"].to_numpy(), label) for it in ROLES}
    sides["difference"] = sides["chosen"] - sides["baseline"]
    for role, placed in sides.items():
        errors = pd.Series(placed).groupby(label).sem()
        reach = ndtri(1 - ALPHA / 2) * np.linalg.norm(errors)
        yield _row(role, AUC, placed.mean(), placed.mean() - reach, placed.mean() + reach)


def _row(role: str, metric: str, value: float, low: float, high: float) -> dict[str, Any]:
    return {"pipeline": role, "metric": metric, "value": value, "low": low, "high": high}
