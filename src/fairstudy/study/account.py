"""What a fitted pipeline does with a person's features, in words for the report."""

from collections.abc import Iterator

import numpy as np

from fairstudy.config.levels import Definition
from fairstudy.data.select import sensitive_features
from fairstudy.mitigation import Suppression
from fairstudy.pipeline.saved import SavedPipeline
from fairstudy.study.choose import DROPPED, READS, TUNED, WITHHELD


def account(pipeline: SavedPipeline, learner: Definition) -> Iterator[tuple[str, str]]:
    """Each feature that it reads or leaves out, and each setting that tuning picked."""
    preparation, encoder = pipeline.about.preparation, pipeline.model.encoder
    names = [it.name for it in preparation.features]
    columns = encoder.features % len(names)  # a blank's mark belongs to its feature
    for step in pipeline.steps:
        if isinstance(step, Suppression):
            columns = columns[step.kept_]
    is_withheld = sensitive_features(names, preparation.dataset) & (not encoder.with_sensitive)
    is_read = np.isin(range(len(names)), columns)
    yield from zip(
        np.select([is_read, is_withheld], [READS, WITHHELD], DROPPED), names, strict=True
    )

    settings: dict = getattr(pipeline.steps[-2], "get_params", dict)()
    for name in learner.get("search", {}):
        if name in settings:
            yield TUNED, f"{name} = {settings[name]}"
