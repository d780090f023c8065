"""The rows, features and labels that the models were trained on."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairstudy.config.study import Study
from fairstudy.report.exhibit import Exhibit, Item

if TYPE_CHECKING:
    import pandas as pd

    from fairstudy.report.frames import Frames


@Exhibit(
    kind="table",
    topic="rows",
    title="Rows left after each step",
    caption="""Read down a group to see where it lost rows. A step that costs one group more than
    another changes the comparison. The step to the training set puts the test set aside.""",
    number=("B", 5),
    section=("rows", 1),
    frames=("rows",),
)
def rows(frames: Frames, item: Item) -> pd.DataFrame:
    steps = frames("rows")[["dataset", "attribute", "group", "step", "rows"]]
    by_group = steps.groupby(["dataset", "attribute", "group"], sort=False)["rows"]
    return steps.assign(lost=by_group.shift().fillna(steps["rows"]).astype(int) - steps["rows"])


@Exhibit(
    kind="table",
    topic="categories",
    title="Categories per feature",
    caption="""The number of categories after binning and pooling on the training set. A feature
    with two needs a single one-hot column.""",
    number=("4", 1),
    section=("data", 1),
    frames=("features",),
    per="dataset",
)
def categories(frames: Frames, item: Item) -> pd.DataFrame:
    features = frames("features", dataset=item.dataset)
    table = features[["feature", "categories"]].assign(**{"one-hot columns": features["columns"]})
    table.attrs["note"] = f"{len(table)} features; {features['columns'].sum()} one-hot columns."
    return table


def _labels_caption(study: Study) -> str:
    caption = "The number of each group's rows with the favourable outcome, and with the other one."
    if len(study.levels.encodings) > 1:
        caption += " The encodings differ only where the integer encoding drops rows with a blank."
    return caption


@Exhibit(
    kind="table",
    topic="labels",
    title="Labels by group in the training set",
    caption=_labels_caption,
    number=("4", 1),
    section=("data", 1),
    frames=("data-metrics",),
    per="dataset",
)
def labels(frames: Frames, item: Item) -> pd.DataFrame:
    import pandas as pd

    data = frames("data-metrics", dataset=item.dataset)
    sides = [
        data[["encoding", "attribute"]].assign(
            group=data[side],
            favourable=data[f"{side}_favourable"],
            unfavourable=data[f"{side}_unfavourable"],
        )
        for side in ("reference", "group")
    ]
    return pd.concat(sides).sort_index(kind="stable").drop_duplicates()
