"""The registry with every definition loaded, and the selections that studies make from it."""

import numpy as np

from fairstudy.metrics import definitions, registry

METRICS = registry.METRICS  # it may grow, so make no list from it at import
THESIS_METRICS = definitions.standard.THESIS_METRICS
PERFORMANCE = ["accuracy", "f1", "bcr"]
REPORTED = ["spd", "npi", "di", "ge", "tpr_ratio", "tnr_ratio"]
OF_SCORES = [name for name, metric in METRICS.items() if metric.of_scores]  # all are built in
OF_DATA = ["spd", "npi", "di"]  # these need no model: the labels stand in for decisions

ALPHA = 0.05  # of every interval and test
FOUR_FIFTHS = (0.8, 1.25)


def shown(name: str, value: np.ndarray) -> tuple[str, np.ndarray]:
    """A metric as the tables print it, with 1 as the ideal throughout."""
    metric = METRICS[name]
    if metric.kind in ("difference", "index"):
        return f"1-{metric.label}", 1 - value
    return metric.label, value
