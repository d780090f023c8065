"""Each feature's share of the trees' gain, beside its association with the attribute."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from fairstudy.config.study import Study
from fairstudy.config.trees import is_ours
from fairstudy.output.names import level
from fairstudy.report.exhibit import Exhibit, Item

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames


_MOST_FEATURES = 25


def _caption(study: Study) -> str:
    caption = f"""How closely each feature follows a group, against the reference group, from 0 (not
    at all) to 1 (exactly). At most {_MOST_FEATURES} features are shown."""
    if any(is_ours(study.learners[it].path) for it in study.levels.learners):
        caption += """ Beside that, how much of the trees' Gini gain the feature earns, in full
        trees grown on the first seed's folds with the first encoding and no resampling. A proxy
        has a long bar on the left, and takes over gain when the attribute is removed."""
    return caption


@Exhibit(
    kind="figure",
    topic="why",
    title="What stands in for the sensitive attribute",
    caption=_caption,
    number=("B", 3),
    section=("proxies", 1),
    frames=("focus", "data-metrics", "proxies", "gains"),
    per="attribute",
)
def why(frames: Frames, item: Item) -> Figure:
    from matplotlib.patches import Patch

    from fairstudy.output import style

    subject = frames.subject(item.dataset, item.attribute)
    found = frames("proxies", dataset=item.dataset, attribute=item.attribute)
    closest = found.sort_values("association", ascending=False, kind="stable")
    proxies = closest.drop_duplicates("feature").head(_MOST_FEATURES)
    gains = frames("gains", dataset=item.dataset)
    learners, y = gains["learner"].unique(), np.arange(len(proxies))
    height = 1.5 + 0.19 * len(proxies)
    title = frames.heading_of_all(subject)
    figure, axes = style.panels(1, 1 + len(learners), height, title, sharey=True)
    first, *others = axes[0]
    groups, keys = dict(list(found.groupby("group", sort=False))), list[Any]()
    first.barh(y, proxies["association"], 0.6, color=style.BAND if len(groups) > 1 else style.GREY)
    if len(groups) > 1:
        colours = cycle([*style.GROUPS[1:], style.GROUPS[0]])  # the first is the reference's
        for (name, rows), colour, marker in zip(groups.items(), colours, cycle("os^Dv")):
            values = rows.set_index("feature")["association"].reindex(proxies["feature"])
            look: dict = {"color": colour, "ms": 3.5, "clip_on": False, "label": style.short(name)}
            keys += first.plot(values, y, marker, **look)
    first.set_yticks(y, [style.short(name) for name in proxies["feature"]])
    first.set(xlim=(0, 1), ylim=(len(y) - 0.4, -0.6), xlabel="Cramér's V, corrected for chance")
    first.set_title(f"Association with {style.short(item.attribute, 20)}")
    faces = {"kept": style.INK, "removed": "white"}
    for panel, learner in zip(others, learners, strict=True):
        for offset, (variant, face) in zip((-0.19, 0.19), faces.items(), strict=True):
            rows = gains[(gains["learner"] == learner) & (gains["sensitive_attribute"] == variant)]
            share = rows.set_index("feature")["share"].reindex(proxies["feature"])
            panel.barh(y + offset, 100 * share, 0.34, color=face, ec=style.INK, lw=0.6)
        panel.set(title=level("learner", learner), xlabel="Share of gain (%)")
    if others:
        keys += [
            Patch(fc=it, ec=style.INK, label=f"attribute {name}") for name, it in faces.items()
        ]
    if keys:
        style.legend(figure, keys)
    return figure
