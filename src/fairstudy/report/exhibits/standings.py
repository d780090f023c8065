"""Where each group and each configuration stands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairstudy.config.study import Study
from fairstudy.metrics.catalogue import METRICS
from fairstudy.output.terms import heading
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
    configurations without mitigation, and how many clearly show a gap or break the 80% rule.""",
    number=("B", 3),
    section=("gaps", 1),
    frames=("standings", "data-metrics"),
    on_page=lambda table, study: table.rename(columns={"with a real gap": "with a clear gap"}),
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
    caption="""Each dot is a configuration without mitigation. The bar is the 95% interval of the
    group's median configuration.""",
    number=("B", 6),
    section=("gaps", 0),
    frames=("focus", "data-metrics", "standings"),
    per="attribute",
    when=lambda study, dataset: not study.replication,
    metrics=lambda frames, item: [frames.study.intervals.primary],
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
    panel.set(xlabel=heading(metric), ylim=(len(groups) - 0.4, -0.5))
    ideal = 1 if METRICS[metric].kind == "ratio" else 0
    style.legend(figure, [*handles, style.ideal(panel, ideal, "no gap")])
    return figure


@Exhibit(
    kind="table",
    topic="largest-gaps",
    title="The worst group, and the largest gap between any two",
    caption="""For each configuration: the group that is furthest from the reference, and the two
    groups that are furthest apart. A difference is given without its sign, and a ratio as the
    smaller rate over the larger. The 95% interval allows for all the groups.""",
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


def _configurations_caption(study: Study) -> str:
    caption = """Click a heading to sort, and use the menus to filter. Values come from counts
    pooled over the folds. An interval is 95% for its row alone, and each column of verdicts allows
    for all its rows."""
    if len(study.levels.encodings) > 1:
        caption += " Encodings are compared on the rows that they share."
    if study.mitigates:
        caption += " Mitigated ones get no verdicts here, and are measured on all their own rows."
    return caption


@Exhibit(
    kind="table",
    topic="configurations",
    title="All configurations",
    caption=_configurations_caption,
    number=("B", 4),
    section=("configurations", 1),
    frames=("standings", "pooled", "frontier", "candidates"),
    explore=True,
)
def configurations(frames: Frames, item: Item) -> pd.DataFrame:
    import pandas as pd

    from fairstudy.config.levels import NO_MITIGATION
    from fairstudy.study.choose import CHOSEN
    from fairstudy.study.tally import CONFIGURATION, FACTORS

    study, keys = frames.study, [*SUBJECT[:3], *FACTORS]
    values = ["spd", "spd_low", "spd_high", "bcr", *study.reported, "f1", "accuracy"]
    marks, table = ["gap_is_real", "four_fifths", "pareto"], frames("standings")
    if study.mitigates:
        keys = [*SUBJECT[:3], *CONFIGURATION]
        points = frames("frontier")[[*keys, "spd_low", "spd_high"]]
        mitigated = points[points["mitigation"] != NO_MITIGATION].merge(frames.whole("pooled"))
        is_kept = table["sensitive_attribute"] == "kept"
        table = table.assign(mitigation=NO_MITIGATION, strength=0.0, attribute_at_decision=is_kept)
        table = pd.concat([table, mitigated], ignore_index=True)
        table = table.astype({"gap_is_real": "boolean", "pareto": "boolean"})
    if study.choose:
        chosen = frames("candidates", outcome=CHOSEN).filter(keys).assign(chosen=True)
        table = table.assign(chosen=table[keys].merge(chosen, "left")["chosen"].notna().to_numpy())
        keys.append("chosen")
    return table[list(dict.fromkeys(keys + values + marks))]
