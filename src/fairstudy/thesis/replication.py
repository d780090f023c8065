"""Our value beside each published one, and whether they agree.

A published mean agrees when it lies within three standard errors of ours. With a fixed split the
error is that of the difference of two means over seeds; with a drawn split, whose seed was not
published, it is the standard deviation across splits. A value that no seed or split can move must
match to the printed decimals.
"""

from typing import Any

import numpy as np
import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.metrics.catalogue import METRICS, OF_DATA, REPORTED, shown
from fairstudy.study.tally import classifier

ERRORS, DECIMALS = 3, 5
PUBLISHED_SEEDS = 30
_KEYS = ["dataset", "classifier", "encoding", "sampling"]


def replicate(
    published: pd.DataFrame, models: pd.DataFrame, data: pd.DataFrame, grid: dict[str, Any]
) -> pd.DataFrame:
    """`published` with ours, low, high and agrees.

    A cell that needs a level of `grid` which the study did not run gets no value and no verdict.
    """
    levels = {
        "sampler": grid["samplers"],
        "learner": grid["learners"],
        "mitigation": [NO_MITIGATION],
    }
    models = models[models[list(levels)].isin(levels).all(axis=1)]
    models = models[models["encoding"].isin(grid["encodings"])].rename(
        columns={"sampler": "sampling"}
    )
    models = models[["dataset", "encoding", "sampling", "split", "seed"]].assign(
        classifier=classifier(models), **dict(shown(m, models[m]) for m in REPORTED)
    )
    data = data[["dataset", "encoding", "split"]].assign(
        seed=0, **{METRICS[name].label: data[name] for name in OF_DATA}
    )
    needed = {"encoding": len(grid["encodings"]), "sampling": len(grid["samplers"])}

    found = []
    for _, cells in published.groupby("table", sort=False):
        keys = [key for key in _KEYS if cells[key].notna().all()]
        source = models if "classifier" in keys else data
        averaged = [key for key in needed if key in source and key not in keys]
        if all(source[key].nunique() == needed[key] for key in averaged):
            ours = _summarise(source, keys, list(cells["metric"].unique()))
            found.append(cells.join(ours, on=[*keys, "metric"])[["ours", "error"]])
    ours, error = pd.concat(found).reindex(published.index).to_numpy().T

    fixed, gap = error < 1e-12, abs(ours - published["value"])
    reach = np.where(fixed, 0.5 * 10**-DECIMALS, ERRORS * error)
    return published.assign(
        ours=ours,
        low=ours - reach,
        high=ours + reach,
        agrees=(gap <= reach).astype("boolean").mask(np.isnan(reach)),
    )


def _summarise(source: pd.DataFrame, keys: list[str], metrics: list[str]) -> pd.DataFrame:
    """The mean and its error for each combination of `keys` and each metric."""
    parts = []
    for _, rows in source.groupby("dataset"):
        resplit = rows["split"].max() > 0
        rows = rows[rows["split"] > 0] if resplit else rows
        means = rows.groupby([*keys, "split" if resplit else "seed"])[metrics].mean().groupby(keys)
        error = means.std()
        if "classifier" not in keys:
            error = error.fillna(0)  # the data's own fairness on a fixed split
        elif not resplit:
            error *= np.sqrt(1 / rows["seed"].nunique() + 1 / PUBLISHED_SEEDS)
        parts.append(pd.DataFrame({"ours": means.mean().stack(), "error": error.stack()}))
    return pd.concat(parts)
