"""Every metric of confusion counts shaped (..., group, truth, decision).

Group 0 is compared with group 1, the reference. Any further groups count only toward the metrics
of everybody: performance and GE. A difference is reference − group; a ratio is group ÷ reference.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairstudy.metrics.inequality import generalised_entropy
from fairstudy.metrics.information import nmi
from fairstudy.metrics.rates import RATES, divide

ALPHA = 0.05  # of every interval and test
FOUR_FIFTHS = (0.8, 1.25)
Kind = Literal["score", "difference", "ratio", "index"]


@dataclass(frozen=True)
class Metric:
    """A score is better when higher. A ratio's ideal is 1; a difference's and an index's is 0."""

    label: str
    kind: Kind
    compute: Callable[[np.ndarray], np.ndarray]
    rates: tuple[str, ...] = ()  # the group rates that it is made from

    def deviation(self, value: np.ndarray) -> np.ndarray:
        """The signed departure from the ideal, on the log scale for a ratio."""
        if self.kind == "ratio":
            return np.log(np.where(value > 0, value, np.nan))
        return 1 - value if self.kind == "score" else value


def _pair(counts: np.ndarray, rate: str) -> tuple[np.ndarray, np.ndarray]:
    return RATES[rate](counts[..., 0, :, :]), RATES[rate](counts[..., 1, :, :])


def _overall(rate: str, label: str) -> Metric:
    return Metric(label, "score", lambda counts: RATES[rate](counts.sum(axis=-3)))


def _mean(rate: str, label: str) -> Metric:
    return Metric(label, "score", lambda counts: np.add(*_pair(counts, rate)) / 2, (rate,))


def _difference(rate: str, label: str) -> Metric:
    return Metric(label, "difference", lambda c: np.subtract(*_pair(c, rate)[::-1]), (rate,))


def _ratio(rate: str, label: str) -> Metric:
    return Metric(label, "ratio", lambda counts: divide(*_pair(counts, rate)), (rate,))


def _larger_gap(first: str, second: str, label: str) -> Metric:
    def compute(counts: np.ndarray) -> np.ndarray:
        return np.maximum(*(abs(np.subtract(*_pair(counts, rate))) for rate in (first, second)))

    return Metric(label, "index", compute, (first, second))


METRICS = {
    "accuracy": _overall("accuracy", "Accuracy"),
    "f1": _overall("f1", "F1"),
    "bcr": _overall("bcr", "BCR"),
    "spd": _difference("selection_rate", "SPD"),
    "di": _ratio("selection_rate", "DI"),
    "npi": Metric("NPI", "index", lambda counts: nmi(counts[..., :2, :, :].sum(axis=-2))),
    "ge": Metric("GE", "index", generalised_entropy),
} | {
    f"{rate}_{form}": make(rate, f"S-{short}-{form}")
    for rate, short in (("accuracy", "ACC"), ("bcr", "BCR"), ("tpr", "TPR"), ("tnr", "TNR"))
    for form, make in (("mean", _mean), ("difference", _difference), ("ratio", _ratio))
}
THESIS_METRICS = list(METRICS)
METRICS |= {
    f"{rate}_{form}": make(rate, f"{rate.upper()} {form}")
    for rate in ("fpr", "fnr", "ppv", "npv", "fdr", "for")
    for form, make in (("difference", _difference), ("ratio", _ratio))
} | {
    "equalised_odds": _larger_gap("tpr", "fpr", "Equalised odds"),
    "sufficiency": _larger_gap("ppv", "npv", "Sufficiency"),
    "treatment_equality": _ratio("fn_per_fp", "Treatment equality"),
    "theil": Metric("Theil", "index", lambda counts: generalised_entropy(counts, alpha=1)),
}

PERFORMANCE = ["accuracy", "f1", "bcr"]
REPORTED = ["spd", "npi", "di", "ge", "tpr_ratio", "tnr_ratio"]
OF_DATA = ["spd", "npi", "di"]  # these need no model: the labels stand in for decisions


def shown(name: str, value: np.ndarray) -> tuple[str, np.ndarray]:
    """A metric as the tables print it, with 1 as the ideal throughout."""
    metric = METRICS[name]
    if metric.kind in ("difference", "index"):
        return f"1-{metric.label}", 1 - value
    return metric.label, value
