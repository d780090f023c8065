"""How closely each pair of features goes together."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fairstudy.config.study import Study
from fairstudy.report.exhibit import Exhibit, Item, has_thesis_figures

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames


_LONGEST = 56  # characters in a one-hot column's label
_MEASURES = {"nmi": "Normalised mutual information", "cramers_v": "Cramér's V"}
_ONE_HOT_CAPTION = """Darker cells mark pairs that go together more closely, from 0 to 1; grey is
undefined. The label is the last row and the sensitive attribute comes just before it: a column
that is dark in both can carry discrimination in. At most 100 columns are shown, those most tied
to label or group. Click to zoom."""


def _has_one_hot(study: Study, dataset: str) -> bool:
    """Only the thesis describes its data twice."""
    is_wanted = has_thesis_figures(study, dataset) or "integer" not in study.binned
    return "one-hot" in study.binned and is_wanted


@Exhibit(
    kind="figure",
    topic="associations",
    title="Pairwise association between the features",
    caption="""Darker cells mark pairs that go together more closely, from 0 to 1; grey is
    undefined. The label is the last row and the sensitive attribute comes just before it: a feature
    that is dark in both can carry discrimination in. At most 30 features are shown.""",
    number=("4", 1),
    section=("data", 1),
    frames=("associations",),
    per="dataset",
    when=lambda study, dataset: "integer" in study.binned,
)
def associations(frames: Frames, item: Item) -> Figure:
    from fairstudy.output import style
    from fairstudy.report import plots

    title = frames.study.titles[item.dataset or ""]
    if frames.study.replication:
        title += ", integer encoding"
    figure, axes = style.panels(1, 2, 4.1, title)
    for panel, letter, (measure, name) in zip(axes[0], "ab", _MEASURES.items(), strict=True):
        values, names = _square(frames, item, "integer", measure)
        size = min(7, 145 / len(names))
        rows = names if letter == "a" else []
        mesh = plots.heatmap(panel, values, rows, names, size)
        panel.set_title(f"({letter}) {name}")
    figure.colorbar(mesh, ax=axes[0], shrink=0.7, aspect=30, pad=0.02)
    return figure


@Exhibit(
    kind="figure",
    topic="one-hot-nmi",
    title="Pairwise normalised mutual information, one-hot encoding",
    caption=_ONE_HOT_CAPTION,
    number=("A", 1),
    section=("data", 2),
    frames=("associations",),
    per="dataset",
    when=_has_one_hot,
    seconds=0.4,
)
def one_hot_nmi(frames: Frames, item: Item) -> Figure:
    return _one_hot(frames, item, "nmi")


@Exhibit(
    kind="figure",
    topic="one-hot-cramers-v",
    title="Pairwise Cramér's V, one-hot encoding",
    caption=_ONE_HOT_CAPTION,
    number=("A", 1),
    section=("data", 2),
    frames=("associations",),
    per="dataset",
    when=_has_one_hot,
    seconds=0.4,
)
def one_hot_cramers_v(frames: Frames, item: Item) -> Figure:
    return _one_hot(frames, item, "cramers_v")


def _one_hot(frames: Frames, item: Item, measure: str) -> Figure:
    from fairstudy.output import style
    from fairstudy.report import plots

    values, names = _square(frames, item, "one-hot", measure)
    labels = 0.055 * min(max(map(len, names)), _LONGEST)
    side = max(5, 0.2 + labels + 0.105 * len(names))  # a line of 7-point type for each column
    title = f"{frames.study.titles[item.dataset or '']}, one-hot encoding"
    figure, axes = style.panels(1, 1, side, title, width=side + 0.6)
    figure.set_dpi(150)  # it is up to twice as wide as a page
    mesh = plots.heatmap(axes[0, 0], values, names, names, longest=_LONGEST)
    figure.colorbar(mesh, shrink=0.5, aspect=30, pad=0.015, label=_MEASURES[measure])
    return figure


def _square(
    frames: Frames, item: Item, encoding: str, measure: str
) -> tuple[np.ndarray, list[str]]:
    pairs = frames("associations", dataset=item.dataset, encoding=encoding)
    size = round(len(pairs) ** 0.5)
    return pairs[measure].to_numpy().reshape(size, size), pairs["second"][:size].tolist()
