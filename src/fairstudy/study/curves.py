"""What a study tells of its scores: their metrics with intervals, and each group's ROC curve."""

import numpy as np
import pandas as pd

from fairstudy.metrics import scores
from fairstudy.metrics.catalogue import OF_SCORES
from fairstudy.study.evidence import Evidence
from fairstudy.study.tally import CONFIGURATION, FACTORS, Tally

_DECIMALS = 2  # enough to draw, and too few to count people by


def score_metrics(evidence: Evidence) -> pd.DataFrame:
    """One row per configuration. Its intervals are not adjusted."""
    columns: dict[str, np.ndarray] = {}
    for name in OF_SCORES:
        value, low, high = evidence.interval(evidence.value(name))
        if name == "auc":
            low, high = low.clip(min=0), high.clip(max=1)
        elif name == "calibration_error":
            low = low.clip(min=0)
        columns |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return evidence.configurations[CONFIGURATION].assign(**columns)


def roc_curves(tally: Tally, fewest_rows: float) -> pd.DataFrame:
    """The points of each configuration's and group's curve, from (1, 1) down to (0, 0).

    Each step holds `fewest_rows` of the group or more. A group too small for two steps has no
    curve, and so one row without a point.
    """
    assert tally.scores
    rows, configurations = [], tally.configurations[FACTORS].itertuples(False, None)
    for levels, sums in zip(configurations, tally.scores.pooled[0, :, 0], strict=True):
        areas = scores.area(scores.means(sums, everybody=0))
        for (attribute, group), row in tally.scores.groups.row_of.items():
            points = _points(sums[row, scores.CURVE].reshape(2, -1).T, fewest_rows)
            if np.isnan(areas[row]) or len(points) <= 2:
                rows.append((*levels, attribute, group, np.nan, np.nan, np.nan))
            else:
                rows += [(*levels, attribute, group, areas[row], *point) for point in points]
    return pd.DataFrame(rows, columns=[*FACTORS, "attribute", "group", "auc", "fpr", "tpr"])


def _points(people: np.ndarray, fewest_rows: float) -> np.ndarray:
    """From people by (slot, truth)."""
    starts = np.unique(scores.gathered(people.sum(axis=-1), fewest_rows))
    points = np.column_stack(scores.roc(people))[starts[starts >= 0]]
    return np.vstack([points, [0, 0]]).round(_DECIMALS)
