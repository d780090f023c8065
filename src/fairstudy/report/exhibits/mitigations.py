"""What each mitigation changes."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from fairstudy.config.study import Study
from fairstudy.metrics.catalogue import METRICS
from fairstudy.report.exhibit import Exhibit, Item, mitigated
from fairstudy.report.words import MARK_MEANS, SUBJECT, marked

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames


@Exhibit(
    kind="figure",
    topic="mitigation-effects",
    title="The effect of each mitigation",
    caption="""Each method at its highest strength, against the same pipelines without it. The gap
    is SPD, unless the method aims at equal opportunity (the difference in TPR) or at equalised
    odds. A filled point is real after allowing for all methods, strengths and groups.""",
    number=("C", 1),
    section=("mitigation", 1),
    frames=("focus", "data-metrics", "effects"),
    per="attribute",
    when=mitigated,
)
def effects_figure(frames: Frames, item: Item) -> Figure:
    import pandas as pd

    from fairstudy.output import style
    from fairstudy.report import forest

    subject = frames.subject(item.dataset, item.attribute)
    found = frames("effects", dataset=item.dataset, attribute=item.attribute, factor="mitigation")
    found = found[found["strength"] == found.groupby("level")["strength"].transform("max")]
    names, score = frames.study.mitigations_on(item.dataset or ""), frames.study.performance
    targeted = found.drop_duplicates(["group", "level"])  # a method's own gap comes first
    shown = {
        f"Targeted gap: {style.short(group, 20)}": rows
        for group, rows in targeted.groupby("group", sort=False)
    }
    shown[METRICS[score].label] = found[found["metric"] == score].drop_duplicates("level")
    y, columns = np.arange(len(names)), min(3, len(shown))
    rows = math.ceil(len(shown) / columns)
    height = 0.9 + rows * (0.7 + 0.17 * len(names))
    figure, axes = style.panels(rows, columns, height, frames.heading_of_all(subject), sharey=True)
    for panel, (title, effect) in zip(axes.flat, shown.items(), strict=False):
        gaps = effect.set_index("level").loc[names]
        handles = forest.draw(panel, y, gaps, pd.Series(style.INK, gaps.index))
        panel.set(title=title, xlabel="change in |gap| (← fairer)")
    panel.set_xlabel("change (better →)")
    for spare in axes.flat[len(shown) :]:
        spare.set_axis_off()
    style.rows_named_once(axes)
    labels = [
        f"{marked(style.short(name, 26), gap['attribute_at_decision'])} at {gap['strength']:g}"
        for name, gap in gaps.iterrows()
    ]
    axes[0, 0].set_yticks(y, labels)
    axes[0, 0].set_ylim(len(y) - 0.3, -0.7)
    style.legend(figure, [*handles, style.remark(MARK_MEANS)], columns=3)
    return figure


def _own_gap_and_score(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    own_gap = ~table.duplicated(["dataset", "attribute", "group", "mitigation", "strength"])
    table = table[own_gap | (table["metric"] == study.performance)]
    return table.drop(columns=["reference", "low_alone", "high_alone", "p_value"])


@Exhibit(
    kind="table",
    topic="mitigation-effects",
    title="The effect of each mitigation",
    caption="""The change from the same pipelines without mitigation: in the score itself, or in the
    distance from the ideal. The targeted gaps are one family, whose intervals hold at once for
    all methods, strengths and groups. Each other metric is a family of its own.""",
    number=("C", 1),
    section=("mitigation", 2),
    frames=("effects",),
    when=lambda study, dataset: study.mitigates,
    on_page=_own_gap_and_score,
)
def effects_table(frames: Frames, item: Item) -> pd.DataFrame:
    table = frames("effects", factor="mitigation").rename(columns={"level": "mitigation"})
    table = table.astype({"attribute_at_decision": bool}).drop(columns=["factor", "baseline"])
    keys = [*SUBJECT, "mitigation", "strength", "attribute_at_decision"]
    return table[keys].join(table.drop(columns=keys))
