"""Performance against fairness, a point per configuration."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from fairstudy.metrics.catalogue import METRICS, shown
from fairstudy.output import names
from fairstudy.report.exhibit import Exhibit, Item, has_thesis_figures, varies
from fairstudy.report.words import size_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames


@Exhibit(
    kind="figure",
    topic="pareto",
    title="The trade-off and its Pareto front",
    caption="""Each point is a configuration without mitigation, placed by its widest gap; up and to
    the left is better. None beats one on the front in both respects. The grey intervals show how
    loosely the data fixes each position.""",
    number=("B", 4),
    section=("trade-off", 1),
    frames=("focus", "data-metrics", "standings"),
    per="dataset",
    when=lambda study, dataset: has_thesis_figures(study, dataset) or varies(study, dataset),
    metrics=lambda frames, item: [frames.study.intervals.primary, "bcr"],
)
def pareto(frames: Frames, item: Item) -> Figure:
    from matplotlib.lines import Line2D

    from fairstudy.output import style
    from fairstudy.report.gaps import by_worst_group
    from fairstudy.study.ranking import ONE_DECISION

    points = by_worst_group(frames("standings", dataset=item.dataset))
    front = points[points["pareto"]].sort_values("gap")
    figure, axes = style.panels(1, 1, 4.8, frames.heading_of(item.dataset or ""))
    panel = axes[0, 0]
    in_words = points.assign(classifier=[names.classifier(it) for it in points.itertuples()])
    handles = _points(panel, frames, in_words, "gap", "bcr")
    for handle in handles:
        handle.set_label(names.level("sampler", handle.get_label()))
    constant = points[points["one_decision"]]
    if len(constant):
        handles += panel.plot(
            constant["gap"], constant["bcr"], "+", color=style.INK, ms=11, label=ONE_DECISION
        )
    primary = frames.study.intervals.primary
    ends = METRICS[primary].deviation(front[[primary, f"{primary}_high"]].to_numpy())
    reach = ends[:, 1] - ends[:, 0]
    panel.hlines(
        front["bcr"], (front["gap"] - reach).clip(lower=0), front["gap"] + reach, "#bbb", lw=0.7
    )
    panel.vlines(front["gap"], front["bcr_low"], front["bcr_high"], "#bbb", lw=0.7)
    handles += panel.step(
        front["gap"], front["bcr"], where="post", color=style.INK, lw=1, label="Pareto front"
    )
    handles += [Line2D([], [], color="#bbb", label="95% interval"), style.ideal(panel, 0)]
    if len(frames.study.levels.encodings) > 1:
        handles += style.encoding_keys(frames.study.levels.encodings)
    panel.set(xlabel=f"{size_of(primary)} (less is fairer)", ylabel="Balanced accuracy")
    style.legend(figure, handles, columns=3)
    return figure


@Exhibit(
    kind="figure",
    topic="f1-trade-off",
    title="F1 against fairness",
    caption="""Each point is a classifier and sampler, averaged over encodings and folds. Higher has
    the better F1; nearer the dashed line at 1 is fairer, from either side.""",
    number=("5", 3),
    section=("trade-off", 2),
    frames=("focus", "metrics", "pooled"),
    per="attribute",
    when=has_thesis_figures,
    seconds=0.35,
)
def f1_trade_off(frames: Frames, item: Item) -> Figure:
    return _trade_off(frames, item, "f1")


@Exhibit(
    kind="figure",
    topic="bcr-trade-off",
    title="BCR against fairness",
    caption="""Each point is a classifier and sampler, averaged over encodings and folds. Higher has
    the better BCR; nearer the dashed line at 1 is fairer, from either side.""",
    number=("5", 3),
    section=("trade-off", 2),
    frames=("focus", "metrics", "pooled"),
    per="attribute",
    when=has_thesis_figures,
    seconds=0.35,
)
def bcr_trade_off(frames: Frames, item: Item) -> Figure:
    return _trade_off(frames, item, "bcr")


def _trade_off(frames: Frames, item: Item, performance: str) -> Figure:
    from fairstudy.output import style

    reported = frames.study.reported
    subject = frames.subject(item.dataset, item.attribute)
    grouped = frames.to_average(**subject).groupby(["classifier", "sampler"], sort=False)
    means = grouped[list({performance, *reported})].mean().reset_index()
    rows = math.ceil(len(reported) / 3)
    figure, axes = style.panels(rows, 3, 1.1 + 2 * rows, frames.heading(subject), sharey=True)
    points, marks = [], []
    for panel, metric in zip(axes.flat, reported, strict=False):
        label, values = shown(metric, means[metric])
        panel.set_xlabel(label)
        points = _points(panel, frames, means.assign(value=values), "value", performance)
        marks += style.references(panel, metric)
    for panel in axes.flat[len(reported) :]:
        panel.set_axis_off()
    for panel in axes[:, 0]:
        panel.set_ylabel(METRICS[performance].label)
    style.legend(figure, points + marks)
    return figure


def _points(axes: Axes, frames: Frames, points: pd.DataFrame, x: str, y: str) -> list:
    """Draw the points, filled by encoding, and return their legend entries."""
    from matplotlib.patches import Patch

    from fairstudy.output import style
    from fairstudy.report import plots

    colours = style.colours(frames.study.levels.samplers)
    markers = style.markers(points["classifier"].unique())
    plots.configurations(axes, points, x, y, colours, markers)
    return [Patch(color=colour, label=name) for name, colour in colours.items()] + [
        style.key(name, marker) for name, marker in markers.items()
    ]
