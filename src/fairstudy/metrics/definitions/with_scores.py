"""The metrics of scores. docs/metrics.md defines them."""

from fairstudy.metrics import scores
from fairstudy.metrics.registry import Metric, register

register(
    "auc",
    Metric("AUC", "score", lambda it: scores.area(it)[..., 2], of_everybody=True, of_scores=True),
)
