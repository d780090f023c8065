"""Method against method: at equal gaps, across datasets, and in time."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fairstudy.config.study import Study
from fairstudy.metrics.catalogue import ALPHA, METRICS
from fairstudy.report.exhibit import Exhibit, Item, mitigated
from fairstudy.report.words import MARK_MEANS, marked

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames

FEWEST_DATASETS = 5  # with fewer, the test behind a critical difference can show next to nothing


def _mitigated_datasets(study: Study) -> int:
    return sum(mitigated(study, name) for name in study.grid.datasets)


@Exhibit(
    kind="figure",
    topic="all-frontiers",
    title="All the frontiers together",
    caption="""Each method on its best pipeline, from no mitigation through rising strength, against
    the worst group's statistical parity difference. Up and to the left is better. Dashed methods
    need the sensitive attribute to decide.""",
    number=("C", 5),
    section=("methods", 1),
    frames=("frontier",),
    per="dataset",
    when=mitigated,
    seconds=0.5,
)
def all_frontiers(frames: Frames, item: Item) -> Figure:
    import seaborn as sns

    from fairstudy.output import style
    from fairstudy.report.curves import best_curves, worst_group

    score, names = frames.study.performance, frames.study.mitigations_on(item.dataset or "")
    points = frames("frontier", dataset=item.dataset)
    title = frames.study.titles[item.dataset or ""]
    figure, axes = style.panels(1, 1, 4.4 + 0.06 * len(names), title)
    panel, handles, colours = axes[0, 0], [], sns.color_palette("colorblind")
    for place, name in enumerate(names):
        curve = worst_group(next(best_curves(points, name, score)), "spd")
        needs = curve["attribute_at_decision"].iloc[-1]
        label = f"{marked(style.short(name, 26), needs)} ({curve['learner'].iloc[0]})"
        turn, colour = divmod(place, len(colours))
        look: dict = {"color": colours[colour], "marker": "os^Dv"[turn % 5], "ms": 3, "lw": 0.9}
        look["ls"] = "--" if needs else "-"
        handles += panel.plot(curve["spd"].abs(), curve[score], label=label, **look)
    panel.set(xlabel="|SPD| of the worst group (less is fairer)", ylabel=METRICS[score].label)
    style.legend(figure, [*handles, style.remark(MARK_MEANS)], columns=3)
    return figure


def _widest_leagues(table: pd.DataFrame) -> pd.DataFrame:
    """Each method once for each target: on its best pipeline, if there are several."""
    from fairstudy.study.leagues import ANY

    is_any = table["pipeline"] == ANY
    return table[is_any] if is_any.any() else table


@Exhibit(
    kind="figure",
    topic="equal-gaps",
    title="The methods at equal gaps",
    caption="""How far each method, on its best pipeline, is behind the best one that targets the
    same gap on the same terms. Differences are paired, and a method's 95% interval allows for all
    its rivals. A filled point cannot be told from the best. A cross marks a method that does not
    reach the gap at any of its strengths.""",
    number=("C", 6),
    section=("methods", 2),
    frames=("leagues",),
    per="dataset",
    when=mitigated,
    seconds=0.4,
)
def equal_gaps(frames: Frames, item: Item) -> Figure:
    from fairstudy.output import style
    from fairstudy.study import leagues

    table = _widest_leagues(frames("leagues", dataset=item.dataset))
    keys = ["metric", "attribute_at_decision", "mitigation"]
    rows = table.sort_values(["metric", "attribute_at_decision", "target"], kind="stable")
    rows = rows.drop_duplicates(keys)[keys].reset_index(drop=True)
    y = rows.index + 0.8 * rows.groupby(keys[:2]).ngroup()
    title = frames.study.titles[item.dataset or ""]
    figure, axes = style.panels(1, 2, 1.7 + 0.16 * y.max(), title, sharex=True, sharey=True)
    for panel, (target, found) in zip(axes[0], table.groupby("target"), strict=True):
        found = rows.merge(found, "left")
        panel.hlines(y, found["from_best_low"], found["from_best_high"], style.INK, lw=0.8)
        faces = np.where(found["standing"].isin([leagues.BEST, leagues.TIED]), style.INK, "white")
        panel.scatter(found["from_best"], y, 18, list(faces), ec=style.INK, lw=0.8, zorder=3)
        short = y[found["standing"] == leagues.SHORT]
        edge = panel.get_yaxis_transform()
        panel.plot([0.02] * len(short), short, "x", color=style.HARM, ms=4, transform=edge)
        style.ideal(panel, 0)
        label = METRICS[frames.study.performance].label
        panel.set(title=f"At {target}", xlabel=f"{label}, less the best method's")
    names = [
        f"{marked(style.short(name, 26), needs)} ({METRICS[metric].label})"
        for metric, needs, name in rows.to_numpy()
    ]
    style.rows_named_once(axes)
    axes[0, 0].set_yticks(y, names)
    axes[0, 0].set_ylim(y.max() + 0.7, -0.7)
    handles = [style.key(leagues.TIED), style.key(leagues.BEHIND, filled=False)]
    handles += [style.key(leagues.SHORT, "x", style.HARM), style.remark(MARK_MEANS)]
    style.legend(figure, handles, columns=2)
    return figure


@Exhibit(
    kind="table",
    topic="methods",
    title="The methods at equal gaps",
    caption="""Each method's performance where its frontier reaches the limit, beside that of its
    pipeline without it. Methods compete if they target the same gap, agree in whether they need the
    attribute, and share a pipeline; under “any”, each has its best one. A win is a paired
    difference beyond doubt, or reaching a gap that the other does not.""",
    number=("C", 5),
    section=("methods", 3),
    frames=("leagues",),
    when=lambda study, dataset: study.mitigates,
    explore=True,
)
def methods(frames: Frames, item: Item) -> pd.DataFrame:
    return frames("leagues")


@Exhibit(
    kind="table",
    topic="method-ranks",
    title="The methods across datasets",
    caption="""Each method's mean rank among its rivals, where 1 is best and those that do not reach
    the gap share the last ranks; and its wins, ties and losses against them, over all datasets.""",
    number=("C", 6),
    section=("methods", 4),
    frames=("leagues",),
    when=lambda study, dataset: _mitigated_datasets(study) > 1,
    decimals=1,
    explore=True,
)
def method_ranks(frames: Frames, item: Item) -> pd.DataFrame:
    from fairstudy.study.leagues import across_datasets

    return across_datasets(frames("leagues"))


def critical_difference(methods: int, datasets: int) -> float:
    """Nemenyi's: two mean ranks that are further apart differ significantly."""
    from scipy.stats import studentized_range

    critical = studentized_range.ppf(1 - ALPHA, methods, np.inf) / np.sqrt(2)
    return float(critical * np.sqrt(methods * (methods + 1) / (6 * datasets)))


@Exhibit(
    kind="figure",
    topic="critical-difference",
    title="Critical differences between the methods",
    caption="""Mean ranks across the datasets at half the gap, with each method on its best
    pipeline. Methods that one bar spans do not differ significantly, by Nemenyi's test at 5%.""",
    number=("C", 7),
    section=("methods", 5),
    frames=("leagues",),
    when=lambda study, dataset: _mitigated_datasets(study) >= FEWEST_DATASETS,
    seconds=0.8,
)
def critical_differences(frames: Frames, item: Item) -> Figure:
    from fairstudy.output import style
    from fairstudy.study.equal_gaps import HALF
    from fairstudy.study.leagues import across_datasets

    table = across_datasets(_widest_leagues(frames("leagues", target=HALF)))
    found = list(table.groupby(["metric", "attribute_at_decision"]))
    height = 0.5 + len(found) * (1.1 + 0.16 * max(len(it) for _, it in found))
    figure, axes = style.panels(len(found), 1, height, item.title)
    for panel, ((metric, needs), league) in zip(axes[:, 0], found, strict=True):
        _draw_ranks(panel, league)
        terms = "with" if needs else "without"
        panel.set_title(f"{METRICS[metric].label}, deciding {terms} the attribute")
    return figure


def _draw_ranks(panel: Axes, league: pd.DataFrame) -> None:
    from fairstudy.output import style

    ranks, y = league["mean_rank"].to_numpy(), np.arange(len(league))
    panel.plot(ranks, y, "o", color=style.INK, ms=4)
    panel.set_yticks(y, [style.short(name, 26) for name in league["mitigation"]])
    panel.set(xlabel="Mean rank", xlim=(0.5, len(y) + 0.5), ylim=(len(y) - 0.3, -0.7))
    if len(league) < 2:
        return
    apart = critical_difference(len(league), league["datasets"].iloc[0])
    panel.set_xlabel(f"Mean rank (critical difference {apart:.2f})")
    lasts, firsts = np.unique(np.searchsorted(ranks, ranks + apart, "right") - 1, return_index=True)
    for first, last in zip(firsts, lasts, strict=True):
        if last > first:
            panel.hlines(first + 0.35, ranks[first], ranks[last], style.GROUPS[1], lw=3)


@Exhibit(
    kind="table",
    topic="fitting-times",
    title="Each method's fitting time",
    caption="""The median CPU seconds to fit and score one fold at one strength, inner fits
    included. These figures alone change from run to run.""",
    number=("C", 7),
    section=("methods", 6),
    frames=("times",),
    when=lambda study, dataset: study.mitigates,
    decimals=2,
)
def fitting_times(frames: Frames, item: Item) -> pd.DataFrame:
    return frames("times")
