"""What each choice changes, and how small a change the data could show."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from fairstudy.config.study import Study
from fairstudy.metrics.catalogue import METRICS, PERFORMANCE
from fairstudy.report.exhibit import Exhibit, Item, varies
from fairstudy.report.words import FACTOR_NAMES, SUBJECT

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames


_AXES = {
    "score": "change (better →)",
    "difference": "change in |gap| (← fairer)",
    "ratio": "change in |log| (← fairer)",
    "index": "change (← fairer)",
}


def _has_effects(study: Study, dataset: str) -> bool:
    return varies(study, dataset) or study.mitigates


@Exhibit(
    kind="figure",
    topic="effects",
    title="The effect of each choice",
    caption="""Each row changes one choice from its baseline (for samplers, the first in the grid)
    and averages over the others. A filled point's thin line excludes zero, so the effect is real.
    Each metric is a family of its own, whose thin lines hold all at once. Under each panel an arrow
    shows the good direction. With several groups, each has a panel for the primary metric.""",
    number=("B", 1),
    section=("effects", 1),
    frames=("focus", "data-metrics", "effects"),
    per="attribute",
    when=varies,
    seconds=0.45,
)
def effects_figure(frames: Frames, item: Item) -> Figure:
    from fairstudy.output import style

    subject, primary = frames.subject(item.dataset, item.attribute), frames.study.intervals.primary
    found = frames("effects", dataset=item.dataset, attribute=item.attribute)
    found = found[found["factor"] != "mitigation"]
    in_focus, panels = found[found["group"] == subject["group"]], {}
    metrics = [primary, *frames.study.reported, *PERFORMANCE]
    if found["group"].nunique() > 1:
        metrics = PERFORMANCE
        for group, rows in found[found["metric"] == primary].groupby("group", sort=False):
            panels[f"{METRICS[primary].label}: {style.short(group, 24)}"] = rows
    panels |= {METRICS[name].label: in_focus[in_focus["metric"] == name] for name in metrics}
    return forests(frames, frames.heading_of_all(subject), panels)


def forests(frames: Frames, title: str, panels: dict[str, pd.DataFrame]) -> Figure:
    """Each panel has the same choices, on one metric of one group."""
    from fairstudy.output import style
    from fairstudy.report import forest

    contrasts = next(iter(panels.values()))
    names = [
        level if factor == "sampler" else f"{level} (vs {baseline})"
        for factor, level, baseline in contrasts[["factor", "level", "baseline"]].to_numpy()
    ]
    y = np.arange(len(names)) + 0.4 * contrasts["factor"].factorize()[0]
    palette = style.colours(frames.study.levels.samplers)
    colours = contrasts["level"].map(palette).where(contrasts["factor"] == "sampler", style.INK)
    columns = min(3, len(panels))
    rows = math.ceil(len(panels) / columns)
    height = 0.9 + rows * (0.75 + 0.15 * len(names))
    figure, axes = style.panels(rows, columns, height, title, sharey=True)
    for panel, (name, effects) in zip(axes.flat, panels.items(), strict=False):
        handles = forest.draw(panel, y, effects, colours)
        panel.set(title=name, xlabel=_AXES[METRICS[effects["metric"].iloc[0]].kind])
        panel.locator_params(axis="x", nbins=4)
    for panel in axes.flat[len(panels) :]:
        panel.set_axis_off()
    style.rows_named_once(axes)
    axes[0, 0].set_yticks(y, names)
    axes[0, 0].set_ylim(y[-1] + 0.7, -0.7)
    style.legend(figure, handles, columns=3)
    return figure


@Exhibit(
    kind="figure",
    topic="variation",
    title="Share of the variation that each factor explains",
    caption="""Each column splits the differences between configurations in one metric among the
    factors, and sums to 100%. Interactions are what no factor explains alone, noise included. A
    large share of a small variation may still be too uncertain to call.""",
    number=("B", 2),
    section=("effects", 2),
    frames=("focus", "variation"),
    per="attribute",
    when=varies,
)
def variation(frames: Frames, item: Item) -> Figure:
    from fairstudy.output import style
    from fairstudy.report import plots

    subject = frames.subject(item.dataset, item.attribute)
    table = frames("variation", **subject).pivot(index="factor", columns="metric", values="share")
    table = table.loc[list(FACTOR_NAMES), frames.study.metrics]
    figure, axes = style.panels(1, 1, 2.7, frames.heading(subject))
    labels = [METRICS[name].label for name in table.columns]
    plots.heatmap(axes[0, 0], table.to_numpy(), list(FACTOR_NAMES.values()), labels, 7.5, ".0%")
    return figure


def _main_effects(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    is_shown = table["metric"].isin([study.intervals.primary, *study.reported, "f1", "bcr"])
    unshown = [
        "reference",
        "low_alone",
        "high_alone",
        "p_value",
        "strength",
        "attribute_at_decision",
    ]
    return table[is_shown & (table["factor"] != "mitigation")].drop(
        columns=unshown, errors="ignore"
    )


@Exhibit(
    kind="table",
    topic="effects",
    title="The effect of each choice",
    caption="""The change from baseline to level, averaged over the other factors: in the score
    itself for performance, and otherwise in the distance from the ideal, so that a negative change
    is fairer. Each metric is its own question: low and high hold for all of its choices and groups
    at once. The CSV file has every metric.""",
    number=("B", 1),
    section=("effects", 3),
    frames=("effects",),
    when=_has_effects,
    on_page=_main_effects,
    explore=True,
)
def effects_table(frames: Frames, item: Item) -> pd.DataFrame:
    return frames("effects")


@Exhibit(
    kind="table",
    topic="detectable",
    title="The smallest effect that the data could detect",
    caption="""A true effect of this size would be called real four times in five (the median over a
    factor's levels; log scale for ratios). A smaller one may exist unseen.""",
    number=("B", 2),
    section=("effects", 4),
    frames=("effects",),
    when=_has_effects,
)
def detectable(frames: Frames, item: Item) -> pd.DataFrame:
    metrics = list(dict.fromkeys([*frames.study.reported, "f1", "bcr"]))
    sizes = frames("effects").groupby([*SUBJECT[:3], "factor", "metric"], sort=False)["detectable"]
    table = sizes.median().unstack(sort=False)[metrics]
    return table.rename(columns=lambda name: METRICS[name].label).reset_index()
