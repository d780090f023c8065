"""Square tables drawn as colour: associations, shares of variation, and metrics' agreement."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.figure import Figure

from fairstudy.metrics.catalogue import METRICS
from fairstudy.output import style
from fairstudy.report.contents import Item
from fairstudy.report.frames import FACTOR_NAMES, Frames

_LONGEST = 56  # characters in a one-hot column's label
_MEASURES = {"nmi": "Normalised mutual information", "cramers_v": "Cramér's V"}


def _grid(
    axes: Axes,
    values: np.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    size: float = 7,
    number: str = "",
    signed: bool = False,
    longest: int = 28,
) -> Any:
    """Grey cells are undefined. `number` is the format in which to print each value."""
    shades = colormaps["PuOr" if signed else "Purples"].with_extremes(bad="#bdbdbd")
    scale = Normalize(-1, 1) if signed else PowerNorm(0.6, 0, 1)  # most associations are weak
    mesh = axes.pcolormesh(values, cmap=shades, norm=scale)
    axes.set(xticks=[], yticks=[], ylim=(len(rows), 0))
    axes.spines[:].set_visible(False)
    # Plain text, since a hundred ticks take several times as long to draw.
    for place, name in enumerate(rows):
        axes.text(
            0, place + 0.5, f"{style.short(name, longest)} ", size=size, ha="right", va="center"
        )
    for place, name in enumerate(columns):
        label = f"{style.short(name, longest)} "
        axes.text(place + 0.5, len(rows), label, size=size, ha="center", va="top", rotation=90)
    for (row, column), value in np.ndenumerate(values if number else []):
        text = (
            "–"
            if np.isnan(value)
            else format(value, number).replace("0.", ".").replace("1.00", "1")
        )
        colour = "white" if abs(value) > (0.6 if signed else 0.45) else style.INK
        options: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}
        axes.text(column + 0.5, row + 0.5, text, size=size - 1, color=colour, **options)
    return mesh


def _square(
    frames: Frames, item: Item, encoding: str, measure: str
) -> tuple[np.ndarray, list[str]]:
    pairs = frames("associations", dataset=item.dataset, encoding=encoding)
    size = round(len(pairs) ** 0.5)
    return pairs[measure].to_numpy().reshape(size, size), pairs["second"][:size].tolist()


def associations(frames: Frames, item: Item) -> Figure:
    title = f"{frames.study.titles[item.dataset or '']}, integer encoding"
    figure, axes = style.panels(1, 2, 4.1, title)
    for panel, letter, (measure, name) in zip(axes[0], "ab", _MEASURES.items(), strict=True):
        values, names = _square(frames, item, "integer", measure)
        size = min(7, 145 / len(names))
        mesh = _grid(panel, values, names * (letter == "a") or [""] * len(names), names, size)
        panel.set_title(f"({letter}) {name}")
    figure.colorbar(mesh, ax=axes[0], shrink=0.7, aspect=30, pad=0.02)
    return figure


def one_hot(frames: Frames, item: Item) -> Figure:
    measure = "nmi" if item.topic.endswith("nmi") else "cramers_v"
    values, names = _square(frames, item, "one-hot", measure)
    labels = 0.055 * min(max(map(len, names)), _LONGEST)
    side = max(5, 0.2 + labels + 0.105 * len(names))  # a line of 7-point type for each column
    title = f"{frames.study.titles[item.dataset or '']}, one-hot encoding"
    figure, axes = style.panels(1, 1, side, title, width=side + 0.6)
    mesh = _grid(axes[0, 0], values, names, names, longest=_LONGEST)
    figure.colorbar(mesh, shrink=0.5, aspect=30, pad=0.015, label=_MEASURES[measure])
    return figure


def variation(frames: Frames, item: Item) -> Figure:
    subject = frames.subject(item.dataset, item.attribute)
    table = frames("variation", **subject).pivot(index="factor", columns="metric", values="share")
    table = table.loc[list(FACTOR_NAMES), frames.study.metrics]
    figure, axes = style.panels(1, 1, 2.7, frames.heading(subject))
    labels = [METRICS[name].label for name in table.columns]
    _grid(axes[0, 0], table.to_numpy(), list(FACTOR_NAMES.values()), labels, 7.5, ".0%")
    return figure


def agreement(frames: Frames, item: Item) -> Figure:
    subject, names = frames.subject(item.dataset, item.attribute), frames.study.metrics
    pairs = frames("agreement", **subject)
    table = pairs.pivot(index="metric", columns="other", values="correlation").loc[names, names]
    figure, axes = style.panels(1, 1, 5.6, frames.heading(subject))
    labels = [METRICS[name].label for name in names]
    mesh = _grid(axes[0, 0], table.to_numpy(), labels, labels, 7, ".2f", signed=True)
    figure.colorbar(mesh, shrink=0.7, aspect=30, pad=0.02, label="Rank correlation")
    return figure
