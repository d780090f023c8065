"""The thesis's metrics, and then the other usual ones. docs/metrics.md defines them."""

from functools import partial

import numpy as np

from fairstudy.metrics.inequality import generalised_entropy
from fairstudy.metrics.information import nmi
from fairstudy.metrics.registry import (
    METRICS,
    Metric,
    difference,
    larger_gap,
    mean,
    overall,
    ratio,
    register,
)


def _npi(counts: np.ndarray) -> np.ndarray:
    return nmi(counts[..., :2, :, :].sum(axis=-2))


_earlier = set(METRICS)
register("accuracy", overall("accuracy", "Accuracy"))
register("f1", overall("f1", "F1"))
register("bcr", overall("bcr", "BCR"))
register("spd", difference("selection_rate", "SPD"))
register("di", ratio("selection_rate", "DI"))
register("npi", Metric("NPI", "index", _npi, needs="decisions", has_limit=False))
register("ge", Metric("GE", "index", generalised_entropy, of_everybody=True))
for rate, short in ("accuracy", "ACC"), ("bcr", "BCR"), ("tpr", "TPR"), ("tnr", "TNR"):
    register(f"{rate}_mean", mean(rate, f"S-{short}-mean"))
    register(f"{rate}_difference", difference(rate, f"S-{short}-difference"))
    register(f"{rate}_ratio", ratio(rate, f"S-{short}-ratio"))
THESIS_METRICS = [name for name in METRICS if name not in _earlier]

for rate in "fpr", "fnr", "ppv", "npv", "fdr", "for":
    register(f"{rate}_difference", difference(rate, f"{rate.upper()} difference"))
    register(f"{rate}_ratio", ratio(rate, f"{rate.upper()} ratio"))
register("equalised_odds", larger_gap("tpr", "fpr", "Equalised odds"))
register("sufficiency", larger_gap("ppv", "npv", "Sufficiency"))
register("treatment_equality", ratio("fn_per_fp", "Treatment equality"))
register(
    "theil", Metric("Theil", "index", partial(generalised_entropy, alpha=1), of_everybody=True)
)
