"""The thesis's tables of fairness: of the data, and of the models on average."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fairstudy.metrics.catalogue import METRICS, OF_DATA, shown
from fairstudy.report.exhibit import Exhibit, Item
from fairstudy.report.words import SUBJECT

if TYPE_CHECKING:
    import pandas as pd

    from fairstudy.report.frames import Frames


@Exhibit(
    kind="table",
    topic="data-fairness",
    title="Fairness of the training data",
    caption="""Measured on the true labels of the whole training set. The ideal is 0 for SPD and
    NPI, and 1 for DI.""",
    number=("5", 1),
    section=("rq4", 1),
    frames=("data-metrics",),
    decimals=5,
)
def data_fairness(frames: Frames, item: Item) -> pd.DataFrame:
    labels = {name: METRICS[name].label for name in OF_DATA}
    table = frames("data-metrics")[[*SUBJECT, "encoding", *OF_DATA]].rename(columns=labels)
    return _without_sole_pairs(frames, table)


@Exhibit(
    kind="table",
    topic="by-encoding",
    title="Mean fairness by classifier and encoding",
    caption="""Compare the two encodings within a classifier; each is measured on the rows it keeps.
    Values keep their signs. 1 is ideal in every column, and nearer 1 is fairer from
    either side: larger is not always better.""",
    number=("5", 2),
    section=("rq1", 1),
    frames=("metrics", "pooled", "data-metrics"),
    decimals=5,
)
def by_encoding(frames: Frames, item: Item) -> pd.DataFrame:
    return _means(frames, item, "encoding")


@Exhibit(
    kind="table",
    topic="by-classifier",
    title="Mean fairness by classifier",
    caption="""Compare a classifier with its ns twin to see what removal does. Values keep
    their signs. 1 is ideal in every column, and nearer 1 is fairer from either side: larger
    is not always better.""",
    number=("5", 3),
    section=("rq3", 1),
    frames=("metrics", "pooled", "data-metrics"),
    decimals=5,
)
def by_classifier(frames: Frames, item: Item) -> pd.DataFrame:
    return _means(frames, item, "classifier")


@Exhibit(
    kind="table",
    topic="by-sampler",
    title="Mean fairness by classifier and sampler",
    caption="""Compare the samplers within a classifier. Values keep their signs. 1 is
    ideal in every column, and nearer 1 is fairer from either side: larger is not always better.""",
    number=("5", 4),
    section=("rq2", 2),
    frames=("metrics", "pooled", "data-metrics"),
    decimals=5,
    per="dataset",
)
def by_sampler(frames: Frames, item: Item) -> pd.DataFrame:
    return _means(frames, item, "sampler")


def _means(frames: Frames, item: Item, factor: str) -> pd.DataFrame:
    import pandas as pd

    models = frames.to_average(dataset=item.dataset) if item.dataset else frames.to_average()
    keys = list(dict.fromkeys([*SUBJECT, "classifier", factor]))
    values = pd.DataFrame(dict(shown(name, models[name]) for name in frames.study.reported))
    grouped = values.groupby([models[key] for key in keys], sort=False)
    table = grouped.mean().reset_index()
    ranks = [table.groupby(by, sort=False).ngroup() for by in (SUBJECT, "classifier")]
    table = table.iloc[np.lexsort(ranks[::-1])]
    table.attrs["sd"] = grouped.std().reset_index(drop=True).to_dict()  # printed in LaTeX
    undefined = [f"{name} on {count:,}" for name, count in values.isna().sum().items() if count]
    if undefined:
        table.attrs["note"] = (
            f"Undefined, and so left out of the means: {'; '.join(undefined)} of the "
            f"{len(values):,} measurements."
        )
    return _without_sole_pairs(frames, table)


def _without_sole_pairs(frames: Frames, table: pd.DataFrame) -> pd.DataFrame:
    """Where each dataset compares one pair of groups, the thesis's tables do not name them."""
    pairs = frames("data-metrics").drop_duplicates(SUBJECT)
    return table.drop(columns=SUBJECT[1:]) if pairs["dataset"].is_unique else table
