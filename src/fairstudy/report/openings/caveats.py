"""What no study can tell."""

from collections.abc import Sequence

from fairstudy.config.dataset import Dataset
from fairstudy.output.terms import spelt
from fairstudy.report.words import joined


def cut_off(dataset: Dataset) -> str:
    if dataset.follows_baseline:
        how = "so as to select about as many people as the current model does"
    elif not dataset.decision:
        keys = "baseline.threshold or decision" if dataset.baseline else "decision"
        how = f"at the default of 0.5 (the dataset's {keys} sets another cut-off)"
    elif dataset.decision.rate:
        how = f"so as to select {100 * dataset.decision.rate:g}% of people"
    else:
        how = f"at {dataset.decision.point.threshold:.3g}"
    return f"Scores are cut {how}. The gaps may differ if more or fewer people are selected."


def scope(dataset: Dataset, metrics: Sequence[str]) -> str:
    return (
        f"This page judges fairness by {joined(map(spelt, metrics))} alone, and other metrics may "
        f"disagree. It cannot tell why groups differ, whether “{dataset.label}” was recorded "
        "fairly, or what would happen in another population."
    )
