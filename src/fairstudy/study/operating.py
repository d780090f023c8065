"""Where a dataset's scores are cut: as its config states, or else at today's selection rate."""

from collections.abc import Iterable

import numpy as np

from fairstudy.config.dataset import Baseline, Dataset
from fairstudy.config.levels import AT_HALF, OperatingPoint
from fairstudy.core.errors import FairstudyError
from fairstudy.data.records import Part


def operating_point(dataset: Dataset, part: Part) -> OperatingPoint:
    """The point at which every candidate runs. `part` is the main split's training part."""
    if dataset.follows_baseline:
        assert dataset.baseline
        return OperatingPoint(rate=todays_rate(dataset.baseline, [part]))
    return dataset.decision.point if dataset.decision else AT_HALF


def todays_rate(baseline: Baseline, parts: Iterable[Part]) -> float:
    """The share that today's cut-off selects, of the first part's rows that have a score."""
    every = next(iter(parts)).baseline
    assert every is not None
    scores = every[~np.isnan(every)]
    if not len(scores):
        raise FairstudyError(
            f"Column {baseline.score!r} has no score in the training set, so the current "
            f"selection rate is unknown. Give it as the dataset's `decision: {{rate: ...}}`."
        )
    rate = float(baseline.selects(scores).mean())
    if rate in (0, 1):
        as_written = scores if baseline.higher_is == "favourable" else -scores
        raise FairstudyError(
            f"The scores in {baseline.score!r} run from {as_written.min():.3g} to "
            f"{as_written.max():.3g}, so a baseline.threshold of {baseline.threshold:g} gives "
            "everyone the same decision."
        )
    return rate
