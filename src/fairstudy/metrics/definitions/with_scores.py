"""The metrics of scores. docs/metrics.md defines them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from fairstudy.metrics import scores
from fairstudy.metrics.registry import Metric, register

_of_scores = partial(Metric, of_scores=True)


def _difference(label: str, of_groups: Callable[[np.ndarray], np.ndarray]) -> Metric:
    def compute(means: np.ndarray) -> np.ndarray:
        values = of_groups(means)
        return values[..., 1] - values[..., 0]

    return _of_scores(label, "difference", compute)


def _larger_error(means: np.ndarray) -> np.ndarray:
    return scores.calibration_error(means[..., :2, scores.MISS]).max(axis=-1)


register("auc", _of_scores("AUC", "score", lambda it: scores.area(it)[..., 2], of_everybody=True))
register("auc_difference", _difference("AUC difference", scores.area))
register(
    "calibration_difference",
    _of_scores("Calibration difference", "difference", scores.calibration_gap),
)
# Like NPI, it is biased upward on small samples, so a limit on it would mean little.
register(
    "calibration_error", _of_scores("Calibration error", "index", _larger_error, has_limit=False)
)
for _truth, _name in (1, "positive"), (0, "negative"):
    _mean = partial(scores.mean_score, truth=_truth)
    register(f"balance_{_name}", _difference(f"Balance, {_name} class", _mean))
