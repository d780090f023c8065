"""The configurations that a study tries."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.output.names import level
from fairstudy.report.exhibit import Exhibit, Item
from fairstudy.report.words import FACTOR_NAMES

if TYPE_CHECKING:
    import pandas as pd

    from fairstudy.report.frames import Frames


@Exhibit(
    kind="table",
    topic="grid",
    title="The grid of configurations",
    caption="""Each row is a factor. The effects of its other levels are measured against its
    first.""",
    number=("3", 1),
    section=("method", 1),
    frames=(),
)
def grid(frames: Frames, item: Item) -> pd.DataFrame:
    import pandas as pd

    study = frames.study
    levels = {"Dataset": study.grid.datasets}
    levels |= {FACTOR_NAMES[key]: _named(key, it) for key, it in study.grid.factors.items()}
    if len(study.grid.mitigations) > 1:
        levels["Mitigation"] = _named("mitigation", study.grid.mitigations)
    rows = [(name, ", ".join(names), len(names)) for name, names in levels.items()]
    for addition, grid in zip(study.pipelines, study.grids[1:], strict=True):
        keys = addition.model_dump(exclude_defaults=True)
        given = [_named(key.removesuffix("s"), names) for key, names in keys.items()]
        rows.append(("Also", "; ".join(map(", ".join, given)), len(grid.pipelines())))
    count = sum(
        1 if it.mitigation == NO_MITIGATION else len(study.mitigations[it.mitigation].strengths)
        for name in study.grid.datasets
        for it in study.pipelines_on(name)
    )
    every = "every combination of the above"
    if study.mitigates:
        every += ", at each strength"
    rows.append(("Configurations", every, count))
    runs = f"each under {study.seeds} seeds of {study.folds}-fold cross-validation"
    rows.append(("Fitted models", runs, count * study.seeds * study.folds))
    return pd.DataFrame(rows, columns=["factor", "levels", "count"])


def _named(factor: str, names: list[str]) -> list[str]:
    """In words, and then as configs, files and the thesis have them."""
    if factor not in ("learner", "sampler", "mitigation"):
        return names
    return [it if level(factor, it) == it else f"{level(factor, it)} ({it})" for it in names]
