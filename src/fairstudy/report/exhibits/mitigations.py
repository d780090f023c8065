"""What each mitigation changes."""

from __future__ import annotations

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
    odds. A filled point is real after allowing for all comparisons of mitigations on the
    dataset.""",
    number=("C", 1),
    section=("mitigation", 1),
    frames=("focus", "effects"),
    per="attribute",
    when=mitigated,
)
def effects_figure(frames: Frames, item: Item) -> Figure:
    import pandas as pd

    from fairstudy.output import style
    from fairstudy.report import forest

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
    distance from the ideal. Intervals and verdicts allow for all comparisons of mitigations on the
    dataset.""",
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
