"""Forest plots of the effects."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fairstudy.metrics.catalogue import METRICS, PERFORMANCE
from fairstudy.output import style
from fairstudy.report.contents import Item
from fairstudy.report.frames import Frames
from fairstudy.study.effects import BETTER, WORSE

_AXES = {
    "score": "change (better →)",
    "difference": "change in |gap| (← fairer)",
    "ratio": "change in |log| (← fairer)",
    "index": "change (← fairer)",
}


def effects(frames: Frames, item: Item) -> Figure:
    subject = frames.subject(item.dataset, item.attribute)
    found = frames("effects", **subject).query("factor != 'mitigation'")
    metrics = list(dict.fromkeys([*frames.study.reported, *PERFORMANCE]))
    contrasts = found.drop_duplicates(["factor", "level"])
    names = [
        level if factor == "sampler" else f"{level} (vs {baseline})"
        for factor, level, baseline in contrasts[["factor", "level", "baseline"]].to_numpy()
    ]
    y = np.arange(len(names)) + 0.4 * contrasts["factor"].factorize()[0]
    palette = style.colours(frames.study.levels.samplers)
    colours = contrasts["level"].map(palette).where(contrasts["factor"] == "sampler", style.INK)
    rows = math.ceil(len(metrics) / 3)
    height = 0.7 + rows * (0.75 + 0.15 * len(names))
    figure, axes = style.panels(rows, 3, height, frames.heading(subject), sharey=True)
    for panel, metric in zip(axes.flat, metrics, strict=False):
        handles = draw(panel, y, found[found["metric"] == metric], colours)
        panel.set(title=METRICS[metric].label, xlabel=_AXES[METRICS[metric].kind])
        panel.locator_params(axis="x", nbins=4)
    for panel in axes.flat[len(metrics) :]:
        panel.set_axis_off()
    axes[0, 0].set_yticks(y, names)
    axes[0, 0].set_ylim(y[-1] + 0.7, -0.7)
    style.legend(figure, handles, columns=5)
    return figure


def draw(panel: Axes, y: np.ndarray, effect: pd.DataFrame, colours: pd.Series) -> list:
    """Draw an effect at each height, and return the legend's entries."""
    real = effect["verdict"].isin([BETTER, WORSE]).to_numpy()
    panel.hlines(y, effect["low"], effect["high"], list(colours), lw=0.7)
    panel.hlines(y, effect["low_alone"], effect["high_alone"], list(colours), lw=2.2)
    face = list(colours.where(real, "white"))
    panel.scatter(effect["change"], y, 22, face, ec=list(colours), lw=0.9, zorder=3)
    bars = [
        Line2D([], [], color=style.INK, lw=width, label=label)
        for width, label in ((2.2, "95% alone"), (0.7, "95% for all comparisons"))
    ]
    keys = [style.key("real"), style.key("too uncertain", filled=False)]
    return [*keys, *bars, style.ideal(panel, 0, "no change")]
