"""How well the scores rank each group, and whether a score means the same in all of them."""

from __future__ import annotations

import math
from itertools import product
from typing import TYPE_CHECKING

from fairstudy.output import names
from fairstudy.report.exhibit import Exhibit, Item, varies

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fairstudy.config.study import Study
    from fairstudy.report.frames import Frames

_DASHES = "-", "--", "-.", ":"
_DRAWN = "auc", "auc_difference", "calibration_difference"
_MOST_NAMED = 8  # groups whose AUC fits inside a panel


def _has_scores(study: Study, dataset: str) -> bool:
    return study.measures_scores


@Exhibit(
    kind="figure",
    topic="roc",
    title="ROC curves by group",
    caption="""Each panel is a model under the first encoding and sampler, without mitigation. Its
    key gives the area under each group's curve. The points are cut-offs within each fold's scores,
    pooled over the folds, and no step between them rests on only a few people. The dotted diagonal
    is chance.""",
    number=("B", 8),
    section=("scores", 1),
    frames=("curves",),
    per="attribute",
    when=_has_scores,
    metrics=lambda frames, item: ["tpr", "fpr", "auc"],
    seconds=0.4,
)
def roc(frames: Frames, item: Item) -> Figure:
    from matplotlib.lines import Line2D

    from fairstudy.output import style

    grid = frames.study.grid
    first = {"encoding": grid.encodings[0], "sampler": grid.samplers[0]}
    points = frames("curves", dataset=item.dataset, attribute=item.attribute, **first)
    classifiers = dict(list(points.groupby("classifier", sort=False)))
    groups = points["group"].unique()
    patterns = list(product(_DASHES, style.GROUPS))
    looks: dict[str, dict] = {
        group: dict(zip(("ls", "color"), patterns[at % len(patterns)], strict=True))
        for at, group in enumerate(groups)
    }
    columns = 2 if len(classifiers) in (1, 2, 4) else 3
    rows = math.ceil(len(classifiers) / columns)
    height = 0.7 + rows * 5.8 / columns + 0.17 * math.ceil(len(groups) / 3)
    title = f"{frames.study.titles[str(item.dataset)]}, {item.attribute}"
    columns = min(columns, len(classifiers))
    figure, axes = style.panels(rows, columns, height, title, sharex=True, sharey=True)
    for panel, own in zip(axes.flat, classifiers.values(), strict=False):
        _draw_curves(panel, own, looks)
        panel.set_title(names.classifier(own.iloc[0]).replace(", ", ",\n"))
        panel.set(aspect="equal", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    for panel in axes.flat[len(classifiers) :]:
        panel.set_axis_off()
    for panel in axes[:, 0]:
        panel.set_ylabel("True positive rate")
    for panel in axes[-1]:
        panel.set_xlabel("False positive rate")
    drawn, keys = set(points.dropna(subset="fpr")["group"]), []
    for group, look in looks.items():
        remark = "" if group in drawn or not drawn else " (too few people)"
        keys.append(Line2D([], [], label=style.short(group, 30) + remark, **look))
    style.legend(figure, keys, columns=3)
    return figure


def _draw_curves(panel: Axes, points: pd.DataFrame, looks: dict[str, dict]) -> None:
    from fairstudy.output import style

    panel.plot([0, 1], [0, 1], ":", color=style.GREY, lw=0.7)
    lines = []
    for group, curve in points.dropna(subset="fpr").groupby("group", sort=False):
        look: dict = looks[str(group)] | {"label": f"{curve['auc'].iloc[0]:.3f}"}
        lines += panel.plot(curve["fpr"], curve["tpr"], marker="o", ms=2, lw=1, **look)
    if not lines:
        panel.text(0.5, 0.2, "No curve: the scores are only\n0 or 1, or too few", ha="center")
    elif len(lines) <= _MOST_NAMED:
        panel.legend(handles=lines, title="Area", loc="lower right", title_fontsize=7)


@Exhibit(
    kind="figure",
    topic="score-effects",
    title="The effect of each choice on the scores",
    caption="""As for the other effects, but on the scores before any cut-off: how well they rank
    people, and whether a score means the same chance in a group as in the reference group.""",
    number=("B", 9),
    section=("scores", 2),
    frames=("focus", "data-metrics", "effects"),
    per="attribute",
    when=lambda study, dataset: study.measures_scores and varies(study, dataset),
    metrics=lambda frames, item: _DRAWN,
    seconds=0.45,
)
def score_effects(frames: Frames, item: Item) -> Figure:
    from fairstudy.report import forest

    return forest.of_choices(frames, item, _DRAWN)


def _without_ends(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    return table.drop(columns=["reference", *table.filter(regex="(?<!^auc)_(low|high)$")])


@Exhibit(
    kind="table",
    topic="scores",
    title="Each configuration's scores",
    caption="""Calibration error runs high on small samples. A value is undefined if the scores
    are only 0 or 1, and calibration error also if they are not probabilities. The CSV file has
    each value's 95% interval, for that value alone.""",
    number=("B", 8),
    section=("scores", 3),
    frames=("scores",),
    when=_has_scores,
    on_page=_without_ends,
    explore=True,
)
def scores_table(frames: Frames, item: Item) -> pd.DataFrame:
    table = frames("scores").drop(columns="classifier")
    if frames.study.mitigates:
        return table
    return table.drop(columns=["mitigation", "strength", "attribute_at_decision"])
