"""Each table of a study, by its topic."""

import numpy as np
import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.metrics.catalogue import METRICS, OF_DATA, shown
from fairstudy.report.contents import Item
from fairstudy.report.frames import FACTOR_NAMES, Frames

_SUBJECT = ["dataset", "attribute", "group", "reference"]


def build_table(frames: Frames, item: Item) -> pd.DataFrame:
    """The table, with any remark that belongs under it in `attrs["note"]`."""
    table = _TABLES[item.topic](frames, item)
    # Where each dataset compares one pair of groups, the thesis's tables do not name them.
    if item.number.startswith("5"):
        pairs = frames("data-metrics").drop_duplicates(_SUBJECT)
        if pairs["dataset"].is_unique:
            table = table.drop(columns=_SUBJECT[1:])
    return table.drop(columns="dataset", errors="ignore") if item.dataset else table


def _grid(frames: Frames, item: Item) -> pd.DataFrame:
    study = frames.study
    levels = {"Dataset": study.grid.datasets}
    levels |= {FACTOR_NAMES[factor]: names for factor, names in study.grid.factors.items()}
    levels |= {"Mitigation": study.grid.mitigations} if len(study.grid.mitigations) > 1 else {}
    rows = [(name, ", ".join(names), len(names)) for name, names in levels.items()]
    for addition, grid in zip(study.pipelines, study.grids[1:], strict=True):
        given = addition.model_dump(exclude_defaults=True).values()
        rows.append(("Also", "; ".join(map(", ".join, given)), len(grid.pipelines())))
    count = sum(
        1 if it.mitigation == NO_MITIGATION else len(study.mitigations[it.mitigation].strengths)
        for name in study.grid.datasets
        for it in study.pipelines_on(name)
    )
    every = "every combination of the above" + ", at each strength" * study.mitigates
    rows.append(("Configurations", every, count))
    runs = f"each under {study.seeds} seeds of {study.folds}-fold cross-validation"
    rows.append(("Fitted models", runs, count * study.seeds * study.folds))
    return pd.DataFrame(rows, columns=["factor", "levels", "count"])


def _categories(frames: Frames, item: Item) -> pd.DataFrame:
    features = frames("features", dataset=item.dataset)
    table = features[["feature", "categories"]].assign(**{"one-hot columns": features["columns"]})
    table.attrs["note"] = f"{len(table)} features; {features['columns'].sum()} one-hot columns."
    return table


def _labels(frames: Frames, item: Item) -> pd.DataFrame:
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


def _data_fairness(frames: Frames, item: Item) -> pd.DataFrame:
    labels = {name: METRICS[name].label for name in OF_DATA}
    return frames("data-metrics")[[*_SUBJECT, "encoding", *OF_DATA]].rename(columns=labels)


def _means(frames: Frames, item: Item) -> pd.DataFrame:
    models = frames("metrics", dataset=item.dataset) if item.dataset else frames("metrics")
    keys = list(dict.fromkeys([*_SUBJECT, "classifier", item.topic.removeprefix("by-")]))
    values = pd.DataFrame(dict(shown(name, models[name]) for name in frames.study.reported))
    grouped = values.groupby([models[key] for key in keys], sort=False)
    table = grouped.mean().reset_index()
    ranks = [table.groupby(by, sort=False).ngroup() for by in (_SUBJECT, "classifier")]
    table = table.iloc[np.lexsort(ranks[::-1])]
    undefined = [f"{name} on {count:,}" for name, count in values.isna().sum().items() if count]
    if undefined:
        table.attrs["note"] = (
            f"Undefined, and so left out of the means: {'; '.join(undefined)} of the "
            f"{len(values):,} measurements."
        )
    return table


def _detectable(frames: Frames, item: Item) -> pd.DataFrame:
    metrics = list(dict.fromkeys([*frames.study.reported, "f1", "bcr"]))
    sizes = frames("effects").groupby([*_SUBJECT[:3], "factor", "metric"], sort=False)["detectable"]
    table = sizes.median().unstack(sort=False)[metrics]
    return table.rename(columns=lambda name: METRICS[name].label).reset_index()


def _gaps(frames: Frames, item: Item) -> pd.DataFrame:
    standings = frames("standings")
    grouped = standings.assign(breach=standings["four_fifths"] == "breach").groupby(
        _SUBJECT, sort=False
    )
    columns = {
        "lowest SPD": ("spd", "min"),
        "median SPD": ("spd", "median"),
        "highest SPD": ("spd", "max"),
        "median DI": ("di", "median"),
        "configurations": ("spd", "size"),
        "with a real gap": ("gap_is_real", "sum"),
        "outside the 80% band": ("breach", "sum"),
    }
    data = frames("data-metrics").groupby(_SUBJECT, sort=False)["spd"].first()
    return pd.concat(
        [data.rename("SPD of the labels"), grouped.agg(**columns)], axis=1
    ).reset_index()


def _configurations(frames: Frames, item: Item) -> pd.DataFrame:
    keys = [*_SUBJECT[:3], "encoding", "sampler", "learner", "sensitive_attribute"]
    values = ["spd", "spd_low", "spd_high", "bcr", *frames.study.reported, "f1", "accuracy"]
    marks = ["gap_is_real", "four_fifths", "pareto"]
    return frames("standings")[list(dict.fromkeys(keys + values + marks))]


def _rows(frames: Frames, item: Item) -> pd.DataFrame:
    rows = frames("rows")[["dataset", "attribute", "group", "step", "rows"]]
    by_group = rows.groupby(["dataset", "attribute", "group"], sort=False)["rows"]
    return rows.assign(lost=by_group.shift().fillna(rows["rows"]).astype(int) - rows["rows"])


def _verdicts(frames: Frames, item: Item) -> pd.DataFrame:
    return frames("verdicts").sort_values("finding", kind="stable")


def _mitigation_effects(frames: Frames, item: Item) -> pd.DataFrame:
    table = frames("effects", factor="mitigation").rename(columns={"level": "mitigation"})
    table = table.astype({"attribute_at_decision": bool}).drop(columns=["factor", "baseline"])
    keys = [*_SUBJECT, "mitigation", "strength", "attribute_at_decision"]
    return table[keys].join(table.drop(columns=keys))


def _stored(frames: Frames, item: Item) -> pd.DataFrame:
    return frames(item.topic).drop(columns="classifier", errors="ignore")


_TABLES = {
    "grid": _grid,
    "categories": _categories,
    "labels": _labels,
    "data-fairness": _data_fairness,
    "by-encoding": _means,
    "by-classifier": _means,
    "by-sampler": _means,
    "effects": _stored,
    "detectable": _detectable,
    "gaps": _gaps,
    "configurations": _configurations,
    "rows": _rows,
    "replication": lambda frames, item: frames("replication"),
    "verdicts": _verdicts,
    "mitigation-effects": _mitigation_effects,
    "frontier": _stored,
    "candidates": _stored,
    "test": _stored,
}
