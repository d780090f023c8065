"""Where each group and each configuration stands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairstudy.metrics.catalogue import METRICS
from fairstudy.report.exhibit import Exhibit, Item
from fairstudy.report.words import SUBJECT

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames


@Exhibit(
    kind="table",
    topic="gaps",
    title="Each group's gap",
    caption="""Every compared group: the gap in its labels, the range of the gap in decisions across
    configurations, and how many configurations surely show a gap or surely break the 80% rule.""",
    number=("B", 3),
    section=("gaps", 1),
    frames=("standings", "data-metrics"),
)
def gaps(frames: Frames, item: Item) -> pd.DataFrame:
    import pandas as pd

    standings = frames("standings")
    grouped = standings.assign(breach=standings["four_fifths"] == "breach").groupby(
        SUBJECT, sort=False
    )
    columns = {
        "lowest SPD": ("spd", "min"),
        "median SPD": ("spd", "median"),
        "highest SPD": ("spd", "max"),
        "median DI": ("di", "median"),
        "configurations": ("spd", "size"),
        "with a real gap": ("gap_is_real", "sum"),
        "outside the 80% band": ("breach", "sum"),
    }
    data = frames("data-metrics").groupby(SUBJECT, sort=False)["spd"].first()
    return pd.concat(
        [data.rename("SPD of the labels"), grouped.agg(**columns)], axis=1
    ).reset_index()


@Exhibit(
    kind="figure",
    topic="group-gaps",
    title="Each group's gap",
    caption="""Each dot is a configuration without mitigation, on the primary metric. The bar is the
    95% interval of the group's median configuration.""",
    number=("B", 6),
    section=("gaps", 0),
    frames=("focus", "data-metrics", "standings"),
    per="attribute",
    when=lambda study, dataset: not study.replication,
)
def group_gaps(frames: Frames, item: Item) -> Figure:
    from fairstudy.output import style

    subject, metric = frames.subject(item.dataset, item.attribute), frames.study.intervals.primary
    rows = frames("standings", dataset=item.dataset, attribute=item.attribute)
    groups = dict(list(rows.sort_values(metric).groupby("group")))
    figure, axes = style.panels(1, 1, 1.5 + 0.3 * len(groups), frames.heading_of_all(subject))
    panel, handles = axes[0, 0], []
    for y, points in enumerate(groups.values()):
        middle = points.iloc[points[metric].count() // 2]
        ends = middle[[f"{metric}_low", f"{metric}_high"]]
        handles = panel.plot(ends, [y + 0.2] * 2, color=style.INK, lw=2, label="95% interval")
        look: dict = {"color": style.GROUPS[0], "ms": 3.5, "alpha": 0.5, "label": "a configuration"}
        handles += panel.plot(points[metric], [y] * len(points), "o", **look)
    panel.set_yticks(range(len(groups)), [style.short(name) for name in groups])
    panel.set(xlabel=METRICS[metric].label, ylim=(len(groups) - 0.4, -0.5))
    ideal = 1 if METRICS[metric].kind == "ratio" else 0
    style.legend(figure, [*handles, style.ideal(panel, ideal, "no gap")])
    return figure


@Exhibit(
    kind="table",
    topic="largest-gaps",
    title="The worst group, and the largest gap between any two",
    caption="""For each configuration, on the primary metric: the group that is furthest from the
    reference, and the two groups that are furthest apart. A difference is given without its sign,
    and a ratio as the smaller rate over the larger. The 95% interval allows for all the groups.""",
    number=("B", 5),
    section=("gaps", 2),
    frames=("extremes",),
    when=lambda study, dataset: not study.replication,
    explore=True,
)
def largest_gaps(frames: Frames, item: Item) -> pd.DataFrame:
    table = frames("extremes").drop(columns="classifier")
    if frames.study.mitigates:
        return table
    return table.drop(columns=["mitigation", "strength", "attribute_at_decision"])


@Exhibit(
    kind="table",
    topic="configurations",
    title="All configurations",
    caption="""Click a heading to sort, and use the menus to filter. Values come from counts pooled
    over folds, on the rows that all encodings share, so ratios and NPI differ a little from the
    means of the other tables. SPD's interval is 95% for that row alone; each column of verdicts
    allows for all its rows.""",
    number=("B", 4),
    section=("configurations", 1),
    frames=("standings",),
    explore=True,
)
def configurations(frames: Frames, item: Item) -> pd.DataFrame:
    keys = [*SUBJECT[:3], "encoding", "sampler", "learner", "sensitive_attribute"]
    values = ["spd", "spd_low", "spd_high", "bcr", *frames.study.reported, "f1", "accuracy"]
    marks = ["gap_is_real", "four_fifths", "pareto"]
    return frames("standings")[list(dict.fromkeys(keys + values + marks))]
