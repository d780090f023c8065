"""Forest plots: effects with their intervals."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fairstudy.config.levels import NO_SAMPLER
from fairstudy.metrics.catalogue import METRICS
from fairstudy.output import style
from fairstudy.output.names import level
from fairstudy.output.terms import heading
from fairstudy.report.exhibit import Item
from fairstudy.report.frames import Frames
from fairstudy.study.effects import BETTER, NEGLIGIBLE, WORSE

_PALE = "#c8c8c8"
_AXES = {
    "score": "change (better →)",
    "difference": "change in the gap (← fairer)",
    "ratio": "change in |log| (← fairer)",
    "index": "change (← fairer)",
}
_TITLE_LETTERS, _NAME_LETTERS = 72, 30


def by_metric_and_group(found: pd.DataFrame, metrics: Sequence[str]) -> dict[str, pd.DataFrame]:
    """The rows of each metric under its name: for each group, unless it is of everybody."""
    parts = {}
    for metric in metrics:
        groups = list(found[found["metric"] == metric].groupby("group", sort=False))
        if METRICS[metric].of_everybody or len(groups) == 1:
            parts[heading(metric)] = groups[0][1]
        else:
            parts |= {f"{heading(metric)}: {name}": rows for name, rows in groups}
    return parts


def of_choices(frames: Frames, item: Item, metrics: Sequence[str]) -> Figure:
    """The choices other than mitigations, with a panel for each metric and group."""
    found = frames("effects", dataset=item.dataset, attribute=item.attribute)
    panels = by_metric_and_group(found[found["factor"] != "mitigation"], metrics)
    contrasts = next(iter(panels.values()))
    names = []
    for factor, name, other in contrasts[["factor", "level", "baseline"]].to_numpy():
        against = "" if other == NO_SAMPLER else f"\nvs {style.short(level(factor, other), 30)}"
        names.append(textwrap.fill(level(factor, name), _NAME_LETTERS, max_lines=2) + against)
    y = np.arange(len(names)) + 0.3 * contrasts["factor"].factorize()[0]
    palette = style.colours(frames.study.levels.samplers)
    colours = contrasts["level"].map(palette).where(contrasts["factor"] == "sampler", style.INK)
    title = frames.heading_of_all(frames.subject(item.dataset, item.attribute))
    return grid(title, panels, y, names, colours, row_inches=0.25)


def grid(
    title: str,
    panels: dict[str, pd.DataFrame],
    y: np.ndarray,
    names: Sequence[str],
    colours: pd.Series,
    row_inches: float,
    remark: str = "",
) -> Figure:
    """Each panel has an effect for each of the same names, at the same heights."""
    columns = 2 if len(panels) == 4 else min(3, len(panels))
    rows = math.ceil(len(panels) / columns)
    height = 0.9 + rows * (0.85 + row_inches * (y[-1] + 1))
    figure, axes = style.panels(rows, columns, height, title, sharey=True)
    for panel, (name, effects) in zip(axes.flat, panels.items(), strict=False):
        handles = _draw(panel, y, effects, colours)
        panel.set_title(style.wrapped(name, _TITLE_LETTERS // columns), size=8)
        panel.set_xlabel(_AXES[METRICS[effects["metric"].iloc[0]].kind], size=7)
        panel.locator_params(axis="x", nbins=4)
    for panel in axes.flat[len(panels) :]:
        panel.set_axis_off()
    style.rows_named_once(axes)
    axes[0, 0].set_yticks(y, names)
    axes[0, 0].set_ylim(y[-1] + 0.7, -0.7)
    style.legend(figure, [*handles, style.remark(remark)] if remark else handles, columns=3)
    return figure


def _draw(panel: Axes, y: np.ndarray, effect: pd.DataFrame, colours: pd.Series) -> list:
    """Draw an effect at each height, and return the legend's entries."""
    real = effect["verdict"].isin([BETTER, WORSE]).to_numpy()
    panel.hlines(y, effect["low"], effect["high"], list(colours), lw=0.7)
    panel.hlines(y, effect["low_alone"], effect["high_alone"], list(colours), lw=2.2)
    is_negligible = (effect["verdict"] == NEGLIGIBLE).to_numpy()
    face = list(colours.where(real, "white").mask(is_negligible, _PALE))
    panel.scatter(effect["change"], y, 22, face, ec=list(colours), lw=0.9, zorder=3)
    bars = [
        Line2D([], [], color=style.INK, lw=width, label=label)
        for width, label in ((2.2, "95% interval alone"), (0.7, "95% for all effects at once"))
    ]
    keys = [style.key("clear"), style.key("too uncertain", filled=False)]
    keys.append(Line2D([], [], ls="", marker="o", mfc=_PALE, mec=style.INK, label=NEGLIGIBLE))
    return [*keys, *bars, style.ideal(panel, 0, "no change")]
