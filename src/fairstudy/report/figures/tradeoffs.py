"""Performance against fairness, a point per configuration."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fairstudy.metrics.catalogue import METRICS, shown
from fairstudy.output import style
from fairstudy.report.contents import Item
from fairstudy.report.frames import Frames
from fairstudy.study.ranking import ONE_DECISION


def _points(axes: Axes, frames: Frames, points: pd.DataFrame, x: str, y: str) -> list:
    """Draw the points, filled by encoding, and return their legend entries."""
    colours = style.colours(frames.study.levels.samplers)
    markers = style.markers(points["classifier"].unique())
    for name, marker in markers.items():
        rows = points[points["classifier"] == name]
        edge = rows["sampler"].map(colours)
        face = map(style.face, edge, rows["encoding"]) if "encoding" in rows else edge
        axes.scatter(
            rows[x], rows[y], 20, list(face), marker=marker, ec=list(edge), lw=0.9, zorder=3
        )
    return [Patch(color=colour, label=name) for name, colour in colours.items()] + [
        style.key(name, marker) for name, marker in markers.items()
    ]


def trade_off(frames: Frames, item: Item) -> Figure:
    performance, reported = item.topic.removesuffix("-trade-off"), frames.study.reported
    subject = frames.subject(item.dataset, item.attribute)
    grouped = frames("metrics", **subject).groupby(["classifier", "sampler"], sort=False)
    means = grouped[list({performance, *reported})].mean().reset_index()
    rows = math.ceil(len(reported) / 3)
    figure, axes = style.panels(rows, 3, 1.1 + 2 * rows, frames.heading(subject), sharey=True)
    points, marks = [], []
    for panel, metric in zip(axes.flat, reported, strict=False):
        label, values = shown(metric, means[metric])
        points = _points(panel, frames, means.assign(value=values), "value", performance)
        marks += style.references(panel, metric)
        panel.set_xlabel(label)
    for panel in axes.flat[len(reported) :]:
        panel.set_axis_off()
    for panel in axes[:, 0]:
        panel.set_ylabel(METRICS[performance].label)
    style.legend(figure, points + marks)
    return figure


def pareto(frames: Frames, item: Item) -> Figure:
    subject = frames.subject(item.dataset, item.attribute)
    points = frames("standings", **subject).assign(gap=lambda frame: frame["spd"].abs())
    front = points[points["pareto"]].sort_values("gap")
    figure, axes = style.panels(1, 1, 4.6, frames.heading(subject))
    panel = axes[0, 0]
    handles = _points(panel, frames, points, "gap", "bcr")
    constant = points[points["one_decision"]]
    if len(constant):
        handles += panel.plot(
            constant["gap"], constant["bcr"], "+", color=style.INK, ms=11, label=ONE_DECISION
        )
    reach = front["spd_high"] - front["spd"]
    panel.hlines(
        front["bcr"], (front["gap"] - reach).clip(lower=0), front["gap"] + reach, "#bbb", lw=0.7
    )
    panel.vlines(front["gap"], front["bcr_low"], front["bcr_high"], "#bbb", lw=0.7)
    handles += panel.step(
        front["gap"], front["bcr"], where="post", color=style.INK, lw=1, label="Pareto front"
    )
    handles += [Line2D([], [], color="#bbb", label="95% interval"), style.ideal(panel, 0)]
    handles += style.encoding_keys(frames.study.levels.encodings)
    panel.set(xlabel="|SPD| (less is fairer)", ylabel="BCR (more is better)")
    style.legend(figure, handles)
    return figure
