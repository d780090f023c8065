"""What each choice changes, and how small a change the data could show."""

from __future__ import annotations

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


def _has_effects(study: Study, dataset: str) -> bool:
    return varies(study, dataset) or study.mitigates


def _varied(study: Study) -> list[str]:
    return [factor for factor, levels in study.grid.factors.items() if len(levels) > 1]


def _shown(frames: Frames, item: Item) -> list[str]:
    """With several groups, there is room for the primary gap alone."""
    study, compared = frames.study, frames("data-metrics", dataset=item.dataset)
    groups = compared.loc[compared["attribute"] == item.attribute, "group"].nunique()
    others = study.reported if groups == 1 else []
    return list(dict.fromkeys([study.intervals.primary, *others, *PERFORMANCE]))


@Exhibit(
    kind="figure",
    topic="effects",
    title="The effect of each choice",
    caption="""Each row changes one choice and averages over the others; a sampler is compared with
    the first in the grid. Under each panel, an arrow shows the good direction. A filled point's
    thin line excludes zero, so the effect is clear. The thin lines of one metric hold all at
    once.""",
    number=("B", 1),
    section=("effects", 1),
    frames=("focus", "data-metrics", "effects"),
    per="attribute",
    when=varies,
    metrics=_shown,
    seconds=0.45,
)
def effects_figure(frames: Frames, item: Item) -> Figure:
    from fairstudy.report import forest

    return forest.of_choices(frames, item, _shown(frames, item))


@Exhibit(
    kind="figure",
    topic="variation",
    title="Share of the variation that each factor explains",
    caption="""Each row splits the differences between configurations in one metric among the
    factors, and sums to 100%. Interactions are what no factor explains alone, noise included. A
    large share of a small variation may still be too uncertain to call.""",
    number=("B", 2),
    section=("effects", 2),
    frames=("focus", "data-metrics", "variation"),
    per="attribute",
    when=lambda study, dataset: len(_varied(study)) > (0 if study.replication else 1),
    metrics=_shown,
)
def variation(frames: Frames, item: Item) -> Figure:
    from fairstudy.output import style
    from fairstudy.report import forest, plots

    study, factors = frames.study, [*_varied(frames.study), "interactions"]
    found = frames("variation", dataset=item.dataset, attribute=item.attribute)
    rows = forest.by_metric_and_group(
        found, study.metrics if study.replication else _shown(frames, item)
    )
    shares = np.array([it.set_index("factor").loc[factors, "share"] for it in rows.values()])
    title = frames.heading_of_all(frames.subject(item.dataset, item.attribute))
    figure, axes = style.panels(1, 1, 0.8 + 0.22 * len(rows), title)
    columns = [FACTOR_NAMES[it] for it in factors]
    plots.heatmap(axes[0, 0], shares, list(rows), columns, 7.5, ".0%", longest=56, turned=False)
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
    table = table[is_shown & (table["factor"] != "mitigation")]
    needed = table["people_needed"].map("{:,.0f}".format, na_action="ignore").astype(object)
    return table.assign(people_needed=needed).drop(columns=unshown, errors="ignore")


@Exhibit(
    kind="table",
    topic="effects",
    title="The effect of each choice",
    caption="""What changes with each level, averaged over the other factors: the metric itself
    for performance, and otherwise its distance from the ideal (on the log scale for a ratio), so
    that a negative change is fairer. Each metric is a family of its own: low and high hold for all
    of its choices and groups at once. The CSV file has every metric.""",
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
    caption="""A true effect of this size would be called clear four times in five (the median over
    a factor's levels; log scale for ratios). A smaller one may exist unseen.""",
    number=("B", 2),
    section=("effects", 4),
    frames=("effects",),
    when=_has_effects,
    on_page=lambda table, study: table[table["factor"] != "mitigation"],
)
def detectable(frames: Frames, item: Item) -> pd.DataFrame:
    metrics = list(dict.fromkeys([*frames.study.reported, "f1", "bcr"]))
    sizes = frames("effects").groupby([*SUBJECT[:3], "factor", "metric"], sort=False)["detectable"]
    table = sizes.median().unstack(sort=False)[metrics]
    return table.rename(columns=lambda name: METRICS[name].label).reset_index()
