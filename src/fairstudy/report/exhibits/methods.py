"""Method against method: at equal gaps, across datasets, and in time."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from fairstudy.config.study import Study
from fairstudy.metrics.catalogue import ALPHA
from fairstudy.output.names import level
from fairstudy.output.terms import heading
from fairstudy.report.exhibit import Exhibit, Item, mitigated
from fairstudy.report.words import MARK_MEANS, marked

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames

_MOST_TOGETHER = 8  # more curves than this get a panel for each learner
_AIMS = {"spd": "parity", "tpr_difference": "equal opportunity", "equalised_odds": "equal odds"}
FEWEST_DATASETS = 5  # with fewer, the test behind a critical difference can show next to nothing


def _has_rivals(study: Study, dataset: str) -> bool:
    return len(study.mitigations_on(dataset)) > 1


def _named(method: str) -> str:
    from fairstudy.output import style

    return style.short(level("mitigation", method), 46)


def _mitigated_datasets(study: Study) -> int:
    return sum(mitigated(study, name) for name in study.grid.datasets)


@Exhibit(
    kind="figure",
    topic="all-frontiers",
    title="All the frontiers together",
    caption="""Each method on its best pipeline, from no mitigation through rising strength, against
    the worst group's gap in selection rate. Up and to the left is better. Dashed methods
    need the sensitive attribute to decide.""",
    number=("C", 5),
    section=("methods", 1),
    frames=("frontier",),
    per="dataset",
    when=_has_rivals,
    metrics=lambda frames, item: ["selection_rate", frames.study.performance],
    seconds=0.5,
)
def all_frontiers(frames: Frames, item: Item) -> Figure:
    import seaborn as sns

    from fairstudy.output import style
    from fairstudy.report.curves import best_curves, worst_group

    score, names = frames.study.performance, frames.study.mitigations_on(item.dataset or "")
    points = frames("frontier", dataset=item.dataset)
    panels: dict[str, dict[str, pd.DataFrame]] = {}
    for name in names:
        curve = worst_group(next(best_curves(points, name, score)), "spd")
        learner, needs = level("learner", curve["learner"].iloc[0]), curve.attribute_at_decision
        label = marked(_named(name), needs.iloc[-1])
        if len(names) > _MOST_TOGETHER:
            panels.setdefault(learner, {})[label] = curve
        else:
            panels.setdefault("", {})[f"{label}\non {learner}"] = curve
    heights = [1 + 0.2 * len(it) if title else 3.4 for title, it in panels.items()]
    title = frames.study.titles[item.dataset or ""]
    figure, axes = style.panels(
        len(panels), 1, 0.8 + sum(heights), title, sharex=True, height_ratios=heights
    )
    colours = sns.color_palette("colorblind")
    for panel, (learner, curves) in zip(axes[:, 0], panels.items(), strict=True):
        for (label, curve), colour, marker in zip(curves.items(), cycle(colours), cycle("os^")):
            look: dict = {"color": colour, "marker": marker, "ms": 3, "lw": 0.9, "label": label}
            look["ls"] = "--" if curve["attribute_at_decision"].iloc[-1] else "-"
            panel.plot(curve["spd"].abs(), curve[score], **look)
            panel.plot(abs(curve["spd"].iloc[0]), curve[score].iloc[0], "o", c=style.INK, mfc="w")
        panel.set(title=learner, ylabel=heading(score))
        panel.legend(loc="upper left", bbox_to_anchor=(1, 1))
    axes[-1, 0].set_xlabel("The worst group's gap in selection rate")
    style.legend(figure, [style.key("no mitigation", filled=False), style.remark(MARK_MEANS)])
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
    same gap on the same terms; such methods stand together. Differences are paired, and a method's
    95% interval allows for all its rivals. A filled point cannot be told from the best. A cross
    marks a method that does not reach the gap at any of its strengths.""",
    number=("C", 6),
    section=("methods", 2),
    frames=("leagues",),
    per="dataset",
    when=_has_rivals,
    metrics=lambda frames, item: [frames.study.performance],
    seconds=0.4,
)
def equal_gaps(frames: Frames, item: Item) -> Figure:
    from fairstudy.output import style
    from fairstudy.study import leagues

    table = _widest_leagues(frames("leagues", dataset=item.dataset))
    keys = ["metric", "attribute_at_decision", "mitigation"]
    rows = table.sort_values(["metric", "attribute_at_decision", "target"], kind="stable")
    rows = rows.drop_duplicates(keys)[keys].reset_index(drop=True)
    y = rows.index + 1.6 * (1 + rows.groupby(keys[:2]).ngroup())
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
        panel.update_datalim([(-0.01, 0), (0.002, 0)])  # the best may have no rival
        style.ideal(panel, 0)
        label = heading(frames.study.performance)
        panel.set(title=f"At {target}", xlabel=f"{label},\nless the best method's")
        panel.locator_params(axis="x", nbins=4)
    names = [marked(_named(name), needs) for _, needs, name in rows.to_numpy()]
    style.rows_named_once(axes)
    firsts = rows.drop_duplicates(keys[:2])
    terms = [f"Aiming at {_AIMS[it]}" for it in firsts["metric"]]
    axes[0, 0].set_yticks([*y, *(y[firsts.index] - 1)], names + terms)
    for label in axes[0, 0].get_yticklabels()[len(names) :]:
        label.set_weight("bold")
    axes[0, 0].set_ylim(y.max() + 0.7, -0.7)
    handles = [style.key(leagues.TIED), style.key(leagues.BEHIND, filled=False)]
    handles += [style.key(leagues.SHORT, "x", style.HARM), style.remark(MARK_MEANS)]
    style.legend(figure, handles, columns=2)
    return figure


def _in_words(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    def pipeline(levels: str) -> str:
        return ", ".join(level("sampler", level("learner", it)) for it in levels.split(", "))

    table = table.assign(pipeline=table["pipeline"].map(pipeline))
    return table.rename(columns=lambda name: name.replace("performance", study.performance))


@Exhibit(
    kind="table",
    topic="methods",
    title="The methods at equal gaps",
    caption="""Each method's performance where its frontier reaches the limit, beside that of its
    pipeline without it. Methods compete if they target the same gap, agree in whether they need the
    attribute, and share a pipeline; under “any”, each has its best one. A win is a paired
    difference that is clear, or reaching a gap that the other does not.""",
    number=("C", 5),
    section=("methods", 3),
    frames=("leagues",),
    when=lambda study, dataset: study.mitigates,
    metrics=lambda frames, item: [frames.study.performance],
    on_page=_in_words,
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
    on_page=_in_words,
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
        panel.set_title(f"{heading(metric)}, deciding {terms} the attribute")
    return figure


def _draw_ranks(panel: Axes, league: pd.DataFrame) -> None:
    from fairstudy.output import style

    ranks, y = league["mean_rank"].to_numpy(), np.arange(len(league))
    panel.plot(ranks, y, "o", color=style.INK, ms=4)
    panel.set_yticks(y, [_named(name) for name in league["mitigation"]])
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
