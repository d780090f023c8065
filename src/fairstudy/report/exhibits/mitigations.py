"""What each mitigation changes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fairstudy.config.study import Study
from fairstudy.output.names import level
from fairstudy.output.terms import heading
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
    caption="""Each method at its highest strength, which follows its name, against the same
    pipelines without it. A filled point is clear after allowing for all methods, strengths and
    groups. The gap is in the selection rate, or in error rates for a method whose name says that it
    aims at equal opportunity or equal odds.""",
    number=("C", 1),
    section=("mitigation", 1),
    frames=("focus", "data-metrics", "effects"),
    per="attribute",
    when=mitigated,
    metrics=lambda frames, item: ["selection_rate", frames.study.performance],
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
    shown = {f"Gap for {group}": rows for group, rows in targeted.groupby("group", sort=False)}
    shown[heading(score)] = found[found["metric"] == score].drop_duplicates("level")
    panels = {title: rows.set_index("level").loc[names] for title, rows in shown.items()}
    labels = [
        f"{marked(style.short(level('mitigation', name), 46), it.attribute_at_decision)}, "
        f"{it.strength:g}"
        for name, it in zip(names, panels[heading(score)].itertuples(), strict=True)
    ]
    remark = MARK_MEANS if found["attribute_at_decision"].any() else ""
    title, colours = frames.heading_of_all(subject), pd.Series(style.INK, names)
    return forest.grid(title, panels, np.arange(len(names)), labels, colours, 0.16, remark)


def _own_gap_and_score(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    own_gap = ~table.duplicated(["dataset", "attribute", "group", "mitigation", "strength"])
    table = table[own_gap | (table["metric"] == study.performance)]
    unshown = ["reference", "low_alone", "high_alone", "p_value", "settled_by", "people_needed"]
    return table.drop(columns=unshown)


@Exhibit(
    kind="table",
    topic="mitigation-effects",
    title="The effect of each mitigation",
    caption="""The change from the same pipelines without mitigation: in performance, or in a gap's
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
