"""Box plots, heat maps and scatter plots: seaborn's, in the colours and shapes of `style`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.colors import Normalize, PowerNorm

from fairstudy.output import style

_MOST_VECTOR_CELLS = 1000  # a larger mesh goes into a PDF as a picture


def boxes(
    axes: Axes,
    values: pd.Series | np.ndarray,
    samplers: pd.Series,
    colours: dict[str, str],
    encodings: pd.Series | None = None,
    levels: Sequence[str] = ("integer",),
) -> None:
    """A row for each sampler in `colours`, with a box for each encoding in `levels`."""
    step = 0.8 / len(levels)
    places = {name: place for place, name in enumerate(colours)}
    offsets = {name: step * (at - (len(levels) - 1) / 2) for at, name in enumerate(levels)}
    rows = pd.DataFrame({"value": values, "sampler": samplers})
    rows["encoding"] = levels[0] if encodings is None else encodings
    rows["y"] = rows["sampler"].map(places) + rows["encoding"].map(offsets)
    rows = rows[np.isfinite(rows["value"]) & rows["y"].notna()]
    axes.set_yticks(range(len(colours)), list(colours))
    axes.set_ylim(len(colours) - 0.5, -0.5)
    if rows.empty:
        return
    drawn = rows.drop_duplicates("y").sort_values("y")
    sns.boxplot(
        x=rows["value"].to_numpy(),
        y=rows["y"].to_numpy(),
        orient="y",
        vert=None,  # seaborn would pass on this option, which matplotlib is dropping
        orientation="horizontal",
        native_scale=True,
        widths=0.75 * step,
        color=style.GREY,
        linecolor="black",
        linewidth=0.8,
        showcaps=False,
        flierprops={"marker": "o", "markersize": 1.4, "markeredgewidth": 0},
        legend=False,
        ax=axes,
    )
    # seaborn has one colour for a box, and ours have an edge by sampler and a face by encoding.
    for box, row in zip(axes.containers[-1], drawn.itertuples(), strict=True):
        colour = colours[row.sampler]
        box.box.set_facecolor(style.face(colour, row.encoding))
        box.box.set_edgecolor(colour)
        box.fliers.set_markerfacecolor(colour)
        for whisker in box.whiskers:
            whisker.set_color(colour)


def heatmap(
    axes: Axes,
    values: np.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    size: float = 7,
    number: str = "",
    signed: bool = False,
    longest: int = 28,
    turned: bool = True,
) -> Collection:
    """Grey cells are undefined. `number` is the format in which to print each value.

    The columns' names are `turned` on their side, unless there is room for them.
    """
    values = values.astype(float)
    printed = np.vectorize(_printed)(values, number) if number else False
    sns.heatmap(
        values,
        vmin=-1 if signed else 0,
        vmax=1,
        cmap=colormaps["PuOr" if signed else "Purples"].with_extremes(bad="#bdbdbd"),
        norm=Normalize(-1, 1) if signed else PowerNorm(0.6, 0, 1),  # most associations are weak
        annot=printed,
        fmt="",
        annot_kws={"size": size - 1, "in_layout": False},
        cbar=False,
        xticklabels=False,
        yticklabels=False,
        rasterized=values.size > _MOST_VECTOR_CELLS,
        ax=axes,
    )
    if number:
        # seaborn turns to white ink on cells that are still too pale for it.
        for text, value in zip(axes.texts, values[~np.isnan(values)], strict=True):
            text.set_color("white" if abs(value) > (0.6 if signed else 0.45) else style.INK)
        for row, column in np.argwhere(np.isnan(values)):  # seaborn leaves these blank
            axes.text(column + 0.5, row + 0.5, "–", size=size - 1, ha="center", va="center")
    # Plain text, since a hundred ticks take several times as long to draw.
    for place, name in enumerate(rows):
        label = f"{style.short(name, longest)} "
        axes.text(0, place + 0.5, label, size=size, ha="right", va="center")
    for place, name in enumerate(columns):
        label = f"{style.short(name, longest)} "
        look: dict = {"ha": "center", "va": "top", "rotation": 90 if turned else 0}
        axes.text(place + 0.5, len(values) + (0 if turned else 0.15), label, size=size, **look)
    return axes.collections[0]


def _printed(value: float, number: str) -> str:
    return format(value, number).replace("0.", ".").replace("1.00", "1")


def configurations(
    axes: Axes,
    points: pd.DataFrame,
    x: str,
    y: str,
    colours: dict[str, str],
    markers: dict[str, str],
) -> None:
    """A point for each: coloured by sampler, shaped by classifier, and filled by any encoding.

    The first sampler is the baseline. Its points are larger and lie behind, so none is hidden.
    """
    points = points[np.isfinite(points[x]) & np.isfinite(points[y])]
    points = points.assign(size=np.where(points["sampler"] == next(iter(colours)), 70, 20))
    points = points.sort_values("size", ascending=False, kind="stable")
    edges = [colours[name] for name in points["sampler"]]
    faces = list(map(style.face, edges, points["encoding"])) if "encoding" in points else edges
    sns.scatterplot(
        x=points[x].to_numpy(),
        y=points[y].to_numpy(),
        style=points["classifier"].to_numpy(),
        markers=markers,
        facecolor=faces,
        edgecolor=edges,
        s=points["size"].to_numpy(),
        linewidth=0.9,
        zorder=3,
        legend=False,
        ax=axes,
    )
