"""Each mitigation at each strength: what it costs, and whom."""

from __future__ import annotations

import math
from itertools import cycle, islice
from typing import TYPE_CHECKING

import numpy as np

from fairstudy.config.study import Study
from fairstudy.output import names
from fairstudy.output.terms import heading, spelt
from fairstudy.report.exhibit import Exhibit, Item, mitigated
from fairstudy.report.words import MARK_MEANS, marked

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames


_COLUMNS, _MOST_CURVES = 4, 3
_GAPS = {
    "spd": "selection rate",
    "tpr_difference": "true positive rate",
    "equalised_odds": "error rates",
}


@Exhibit(
    kind="figure",
    topic="frontiers",
    title="Each method's frontier",
    caption="""Up and to the left is better. A curve starts at a pipeline without mitigation and
    follows rising strength; a method shows its three best pipelines at most. The gap is that of the
    worst group. The intervals are those of each point alone: points share their folds, so
    differences between them are surer than the bars suggest.""",
    number=("C", 2),
    section=("frontiers", 1),
    metrics=lambda frames, item: ["selection_rate", frames.study.performance],
    frames=("focus", "data-metrics", "frontier"),
    per="attribute",
    when=mitigated,
    seconds=0.9,
)
def frontiers(frames: Frames, item: Item) -> Figure:
    from matplotlib.lines import Line2D

    from fairstudy.output import style
    from fairstudy.report.curves import worst_group
    from fairstudy.study.frontier import TARGETS

    figure, panels = _by_method(frames, item, sharex=True, sharey=True)
    score, handles = frames.study.performance, []
    starts = [names.described(it.iloc[0]) for _, curves in panels for it in curves]
    starts = list(dict.fromkeys(starts))
    for panel, curves in panels:
        gap = TARGETS[curves[0]["criterion"].iloc[-1]][0]
        for groups in curves:
            curve = worst_group(groups, gap)
            label = names.described(curve.iloc[0])
            colour = style.GROUPS[starts.index(label) % len(style.GROUPS)]
            x, y, reach = curve[gap].abs(), curve[score], curve[f"{gap}_high"] - curve[gap]
            panel.hlines(y, (x - reach).clip(lower=0), x + reach, colour, lw=0.6, alpha=0.35)
            panel.vlines(
                x, curve[f"{score}_low"], curve[f"{score}_high"], colour, lw=0.6, alpha=0.35
            )
            handles += panel.plot(x, y, "-o", color=colour, lw=0.9, ms=2.5, label=label)
            panel.plot(x[:1], y[:1], "o", color=colour, mfc="white", ms=4.5)
            down = curve["levels_down"]
            panel.plot(x[down], y[down], "v", color=style.HARM, mfc="none", ms=6.5, mew=0.9)
        panel.set_xlabel(f"gap in {_GAPS[gap]}", size=7, labelpad=1)
        panel.tick_params(labelbottom=True)
    # The points set the scale, since a few wide intervals would flatten every curve.
    drawn = np.vstack([line.get_xydata() for panel, _ in panels for line in panel.lines])
    drawn = drawn[np.isfinite(drawn).all(axis=1)]
    if len(drawn):
        widest, (least, most) = max(drawn[:, 0].max(), 0.01), np.quantile(drawn[:, 1], [0, 1])
        room = max(0.25 * (most - least), 0.01)
        panels[0][0].set(xlim=(-0.08 * widest, 1.25 * widest), ylim=(least - room, most + room))
    figure.supylabel(heading(score))
    keys = [
        style.key("no mitigation", filled=False),
        style.key("levels down", "v", style.HARM, False),
    ]
    keys += [Line2D([], [], color="#bbb", label="95% interval"), style.remark(MARK_MEANS)]
    style.legend(figure, handles + keys, columns=2)
    return figure


@Exhibit(
    kind="figure",
    topic="levelling",
    title="Each group's rate under each method",
    caption="""Each group's rate against the method's strength, in the method's best pipeline. A
    setting levels down if the gap narrows by 0.01 or more, the better-off group clearly loses, and
    the other gains under 0.01.""",
    number=("C", 3),
    section=("levelling", 1),
    metrics=lambda frames, item: ["selection_rate", "tpr"],
    frames=("focus", "data-metrics", "frontier"),
    per="attribute",
    when=mitigated,
    seconds=0.9,
)
def levelling(frames: Frames, item: Item) -> Figure:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    from fairstudy.output import style
    from fairstudy.study.frontier import TARGETS

    figure, panels = _by_method(frames, item, sharex=True, sharey=True)
    subject, handles = frames.subject(item.dataset, item.attribute), []
    for panel, (curve, *_) in panels:
        rate = TARGETS[curve["criterion"].iloc[-1]][1]
        by_group = dict(list(curve.groupby("group", sort=False)))
        lines = [(subject["reference"], by_group[subject["group"]], f"reference_{rate}")]
        lines += [(name, rows, f"group_{rate}") for name, rows in by_group.items()]
        for (name, rows, column), colour in zip(lines, cycle(style.GROUPS), strict=False):
            marker = "s" if name == subject["reference"] else "o"
            look: dict = {"color": colour, "marker": marker, "ms": 2.5, "lw": 1}
            handles += panel.plot(rows["strength"], rows[column], label=style.short(name), **look)
            panel.axhline(rows[column].iloc[0], color=colour, lw=0.5, ls=":")
        panel.vlines(
            curve.loc[curve["levels_down"], "strength"], 0, 1, style.HARM, lw=4, alpha=0.25,
            transform=panel.get_xaxis_transform(),
        )  # fmt: skip
        panel.set_ylabel(spelt(rate), size=7, labelpad=1)
        panel.set_xlabel("strength", size=7, labelpad=1)
        panel.tick_params(labelbottom=True)
    keys: list = [Line2D([], [], color=style.GREY, ls=":", label="without mitigation")]
    keys += [Patch(color=style.HARM, alpha=0.25, label="levels down"), style.remark(MARK_MEANS)]
    style.legend(figure, handles + keys, columns=4)
    return figure


def _without_details(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    details = table.columns.str.contains("_low|_high|_tpr|_accuracy")
    return table.loc[:, ~details].drop(columns=["reference", "criterion"])


@Exhibit(
    kind="table",
    topic="frontier",
    title="Every method at every strength",
    caption="""Every configuration, with each group's selection rate and its change from the same
    pipeline without mitigation. The CSV file adds intervals, and each group's error rates and
    accuracy.""",
    number=("C", 2),
    section=("levelling", 2),
    frames=("frontier",),
    when=lambda study, dataset: study.mitigates,
    on_page=_without_details,
)
def frontier(frames: Frames, item: Item) -> pd.DataFrame:
    return frames("frontier").drop(columns="classifier", errors="ignore")


def _by_method(
    frames: Frames, item: Item, **options: bool
) -> tuple[Figure, list[tuple[Axes, list[pd.DataFrame]]]]:
    """A panel per method, with its best pipelines' curves."""
    from fairstudy.output import style
    from fairstudy.report.curves import best_curves

    subject, methods = (
        frames.subject(item.dataset, item.attribute),
        frames.study.mitigations_on(item.dataset or ""),
    )
    points = frames("frontier", dataset=item.dataset, attribute=item.attribute)
    columns = min(_COLUMNS, len(methods))
    rows = math.ceil(len(methods) / columns)
    height = 1.1 + rows * (1.55 if columns == _COLUMNS else 2.4)
    figure, axes = style.panels(rows, columns, height, frames.heading_of_all(subject), **options)
    for spare in axes.flat[len(methods) :]:
        spare.set_axis_off()

    panels = []
    for panel, name in zip(axes.flat, methods, strict=False):
        own = points[points["mitigation"] == name]
        drawn = list(islice(best_curves(points, name, frames.study.performance), _MOST_CURVES))
        title = marked(names.level("mitigation", name), own["attribute_at_decision"].all())
        panel.set_title(style.wrapped(title, 96 // columns), size=7.5)
        panel.locator_params(nbins=4)
        panels.append((panel, drawn))
    return figure, panels
