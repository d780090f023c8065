"""Whether the metrics rank the configurations alike."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairstudy.metrics.catalogue import METRICS
from fairstudy.report.exhibit import Exhibit, Item, has_thesis_figures, varies

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames


@Exhibit(
    kind="figure",
    topic="agreement",
    title="Agreement between metrics",
    caption="""Whether two metrics rank the configurations alike, each from best to worst. At 1 they
    agree; below 0, what one calls better the other tends to call worse.""",
    number=("B", 5),
    section=("agreement", 1),
    frames=("focus", "agreement"),
    per="attribute",
    when=lambda study, dataset: has_thesis_figures(study, dataset) and varies(study, dataset),
    seconds=0.4,
)
def agreement(frames: Frames, item: Item) -> Figure:
    from fairstudy.output import style
    from fairstudy.report import plots

    subject, names = frames.subject(item.dataset, item.attribute), frames.study.metrics
    pairs = frames("agreement", **subject)
    table = pairs.pivot(index="metric", columns="other", values="correlation").loc[names, names]
    figure, axes = style.panels(1, 1, 5.6, frames.heading(subject))
    labels = [METRICS[name].label for name in names]
    mesh = plots.heatmap(axes[0, 0], table.to_numpy(), labels, labels, 7, ".2f", signed=True)
    figure.colorbar(mesh, shrink=0.7, aspect=30, pad=0.02, label="Rank correlation")
    return figure
