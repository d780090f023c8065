"""Each mitigation's effects, frontier and groups' rates, and the candidates for the choice."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.metrics.bounds import read_bounds
from fairstudy.metrics.catalogue import METRICS
from fairstudy.output import style
from fairstudy.report.contents import Item
from fairstudy.report.figures import forest
from fairstudy.report.frames import Frames
from fairstudy.study import choose
from fairstudy.study.frontier import TARGETS
from fairstudy.study.tally import FACTORS, described

_COLUMNS, _MOST_CURVES = 4, 3
_DOWN = "#D55E00"
_RATES = {"selection_rate": "selection rate", "tpr": "TPR"}
_OUTCOMES = {  # colour, marker
    choose.FORBIDDEN: (style.GREY, "x"),
    choose.ONE_DECISION: (style.INK, "+"),
    choose.BREAKS: (_DOWN, "v"),
    choose.UNSURE: ("#E69F00", "s"),
    choose.WORSE: ("#0072B2", "o"),
    choose.CHOSEN: (style.INK, "*"),
}


def _marked(name: str, rows: pd.DataFrame) -> str:
    return style.short(name, 26) + " †" * bool(rows["attribute_at_decision"].all())


def _dagger() -> Line2D:
    return Line2D([], [], ls="", label="† needs the attribute to decide")


def _by_method(
    frames: Frames, item: Item, **options: bool
) -> tuple[Figure, list[tuple[Axes, list[pd.DataFrame]]]]:
    """A panel per method, with its best pipelines' curves. Each starts without mitigation."""
    subject, names = (
        frames.subject(item.dataset, item.attribute),
        frames.study.mitigations_on(item.dataset or ""),
    )
    points = frames("frontier", **subject)
    plain = points[points["mitigation"] == NO_MITIGATION].sort_values(
        frames.study.performance, ascending=False
    )
    columns = min(_COLUMNS, len(names))
    rows = math.ceil(len(names) / columns)
    height = 1.1 + rows * (1.45 if columns == _COLUMNS else 2.4)
    figure, axes = style.panels(rows, columns, height, frames.heading(subject), **options)
    for spare in axes.flat[len(names) :]:
        spare.set_axis_off()

    def curves(own: pd.DataFrame) -> Iterator[pd.DataFrame]:
        for place in range(len(plain)):
            start = plain.iloc[[place]]
            if len(curve := own.merge(start[FACTORS])):
                yield pd.concat([start, curve], ignore_index=True)

    panels = []
    for panel, name in zip(axes.flat, names, strict=False):
        drawn = list(curves(points[points["mitigation"] == name]))[:_MOST_CURVES]
        panel.set_title(_marked(name, points[points["mitigation"] == name]), size=7.5)
        panel.locator_params(nbins=4)
        panels.append((panel, drawn))
    return figure, panels


def frontiers(frames: Frames, item: Item) -> Figure:
    figure, panels = _by_method(frames, item, sharex=True, sharey=True)
    score, handles = frames.study.performance, []
    starts = list(dict.fromkeys(described(c.iloc[0]) for _, curves in panels for c in curves))
    for panel, curves in panels:
        gap = TARGETS[curves[0]["criterion"].iloc[-1]][0]
        for curve in curves:
            label = described(curve.iloc[0])
            colour = style.GROUPS[starts.index(label) % len(style.GROUPS)]
            x, y, reach = curve[gap].abs(), curve[score], curve[f"{gap}_high"] - curve[gap]
            panel.hlines(y, (x - reach).clip(lower=0), x + reach, colour, lw=0.6, alpha=0.35)
            panel.vlines(
                x, curve[f"{score}_low"], curve[f"{score}_high"], colour, lw=0.6, alpha=0.35
            )
            handles += panel.plot(x, y, "-o", color=colour, lw=0.9, ms=2.5, label=label)
            panel.plot(x[:1], y[:1], "o", color=colour, mfc="white", ms=4.5)
            down = curve["levels_down"]
            panel.plot(x[down], y[down], "v", color=_DOWN, mfc="none", ms=6.5, mew=0.9)
        panel.set_xlabel(f"|{METRICS[gap].label}|", size=7, labelpad=1)
        panel.tick_params(labelbottom=True)
    figure.supylabel(METRICS[score].label)
    keys = [style.key("no mitigation", filled=False), style.key("levels down", "v", _DOWN, False)]
    keys += [Line2D([], [], color="#bbb", label="95% interval"), _dagger()]
    style.legend(figure, handles + keys, columns=3)
    return figure


def levelling(frames: Frames, item: Item) -> Figure:
    figure, panels = _by_method(frames, item, sharex=True, sharey=True)
    subject, handles = frames.subject(item.dataset, item.attribute), []
    for panel, (curve, *_) in panels:
        rate = TARGETS[curve["criterion"].iloc[-1]][1]
        for side, colour, marker in zip(("reference", "group"), style.GROUPS, "so", strict=False):
            rates, name = curve[f"{side}_{rate}"], style.short(subject[side])
            handles += panel.plot(
                curve["strength"], rates, color=colour, marker=marker, ms=2.5, lw=1, label=name
            )
            panel.axhline(rates[0], color=colour, lw=0.5, ls=":")
        panel.vlines(
            curve.loc[curve["levels_down"], "strength"], 0, 1, _DOWN, lw=4, alpha=0.25,
            transform=panel.get_xaxis_transform(),
        )  # fmt: skip
        panel.set_ylabel(_RATES[rate], size=7, labelpad=1)
        panel.tick_params(labelbottom=True)
    keys: list = [Line2D([], [], color=style.GREY, ls=":", label="without mitigation")]
    keys += [Patch(color=_DOWN, alpha=0.25, label="levels down"), _dagger()]
    panels[-1][0].set_xlabel("strength")
    style.legend(figure, handles + keys, columns=5)
    return figure


def effects(frames: Frames, item: Item) -> Figure:
    subject = frames.subject(item.dataset, item.attribute)
    found = frames("effects", **subject, factor="mitigation")
    found = found[found["strength"] == found.groupby("level")["strength"].transform("max")]
    names, score = frames.study.mitigations_on(item.dataset or ""), frames.study.performance
    gaps = found.drop_duplicates("level").set_index("level").loc[names]  # its own gap comes first
    scores = found[found["metric"] == score].set_index("level").loc[names]
    y = np.arange(len(names))
    figure, axes = style.panels(1, 2, 1.5 + 0.17 * len(names), frames.heading(subject), sharey=True)
    for panel, effect in zip(axes[0], (gaps, scores), strict=True):
        handles = forest.draw(panel, y, effect, pd.Series(style.INK, effect.index))
    axes[0, 0].set(title="The gap that it targets", xlabel="change in |gap| (← fairer)")
    axes[0, 1].set(title=METRICS[score].label, xlabel="change (better →)")
    labels = [f"{_marked(it, gaps.loc[[it]])} at {gaps.loc[it, 'strength']:g}" for it in names]
    axes[0, 0].set_yticks(y, labels)
    axes[0, 0].set_ylim(len(y) - 0.3, -0.7)
    style.legend(figure, [*handles, _dagger()], columns=3)
    return figure


def candidates(frames: Frames, item: Item) -> Figure:
    assert frames.study.choose
    bounds, table = (
        read_bounds(frames.study.choose.bounds),
        frames("candidates", dataset=item.dataset),
    )
    bounds = {metric: ends for metric, ends in bounds.items() if metric in set(table["metric"])}
    title = frames.study.titles[item.dataset or ""]
    figure, axes = style.panels(1, len(bounds), 3.8, title, sharey=True)
    handles: list = [Patch(color=style.BAND, label="within the bound")]
    for panel, (metric, ends) in zip(axes[0], bounds.items(), strict=True):
        panel.axvspan(*ends, color=style.BAND, lw=0, zorder=0)
        for outcome, (colour, marker) in _OUTCOMES.items():
            rows = table[(table["metric"] == metric) & (table["outcome"] == outcome)]
            if len(rows):
                size = 11 if outcome == choose.CHOSEN else 3.5
                panel.plot(
                    rows["value"], rows["performance"], marker, color=colour, ms=size, mew=0.7
                )
                handles.append(style.key(outcome, marker, colour))
        panel.set_xlabel(f"{METRICS[metric].label} of the group that does worst")
        low, high = panel.get_xlim()
        rows = table[
            (table["metric"] == metric)
            & table["outcome"].isin([choose.CHOSEN, choose.WORSE, choose.UNSURE])
        ]
        panel.hlines(rows["performance"], rows["low"], rows["high"], style.GREY, lw=0.5, zorder=1)
        panel.set_xlim(low, high)
    axes[0, 0].set_ylabel(METRICS[frames.study.performance].label)
    style.legend(figure, [*handles, Line2D([], [], color=style.GREY, lw=0.5, label="95% interval")])
    return figure
