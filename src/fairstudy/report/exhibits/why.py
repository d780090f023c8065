"""Each feature's share of the trees' gain, beside its association with the attribute."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fairstudy.report.exhibit import Exhibit, Item

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames


_MOST_FEATURES = 25


@Exhibit(
    kind="figure",
    topic="why",
    title="What the trees use, and what stands in for the attribute",
    caption="""On the left, how closely each feature follows the sensitive attribute. Beside it, how
    much of the trees' Gini gain the feature earns, in full trees grown on the first seed's folds
    with the first encoding and no resampling. A proxy has a long bar on the left and takes over
    gain when the attribute is removed. At most 25 features are shown.""",
    number=("B", 3),
    section=("proxies", 1),
    frames=("focus", "proxies", "gains"),
    per="attribute",
)
def why(frames: Frames, item: Item) -> Figure:
    from matplotlib.patches import Patch

    from fairstudy.output import style

    subject = frames.subject(item.dataset, item.attribute)
    proxies = frames("proxies", **subject).nlargest(_MOST_FEATURES, "association")
    gains = frames("gains", dataset=item.dataset)
    learners, y = gains["learner"].unique(), np.arange(len(proxies))
    height = 1.5 + 0.19 * len(proxies)
    figure, axes = style.panels(1, 1 + len(learners), height, frames.heading(subject), sharey=True)
    first, *others = axes[0]
    first.barh(y, proxies["association"], 0.6, color=style.GREY)
    first.set_yticks(y, [style.short(name) for name in proxies["feature"]])
    first.set(xlim=(0, 1), ylim=(len(y) - 0.4, -0.6), xlabel="Cramér's V, corrected for chance")
    first.set_title(f"Association with {style.short(item.attribute, 20)}")
    faces = {"kept": style.INK, "removed": "white"}
    for panel, learner in zip(others, learners, strict=True):
        for offset, (variant, face) in zip((-0.19, 0.19), faces.items(), strict=True):
            rows = gains[(gains["learner"] == learner) & (gains["sensitive_attribute"] == variant)]
            share = rows.set_index("feature")["share"].reindex(proxies["feature"])
            panel.barh(y + offset, 100 * share, 0.34, color=face, ec=style.INK, lw=0.6)
        panel.set(title=learner, xlabel="Share of gain (%)")
    keys = [Patch(fc=face, ec=style.INK, label=f"attribute {name}") for name, face in faces.items()]
    if others:
        style.legend(figure, keys)
    return figure
