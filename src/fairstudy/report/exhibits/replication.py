"""Our values and findings against the published ones."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairstudy.config.study import Study
from fairstudy.report.exhibit import Exhibit, Item, replicates

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames


@Exhibit(
    kind="figure",
    topic="replication",
    title="Our values against the published ones",
    caption="""Each point is a published value. Above, it agrees exactly on the diagonal. Below, the
    difference is scaled so that the shaded band is the range that counts as agreement.""",
    number=("B", 6),
    section=("replication", 1),
    frames=("replication",),
    when=replicates,
    seconds=0.4,
)
def replication_figure(frames: Frames, item: Item) -> Figure:
    import seaborn as sns

    from fairstudy.output import style

    cells = frames("replication").dropna(subset="agrees")
    datasets = cells["dataset"].unique()
    figure, axes = style.panels(2, max(len(datasets), 1), 5, sharex="col")
    agreeing = {"s": 5, "lw": 0, "alpha": 0.6, "zorder": 2}
    differing = {"s": 30, "lw": 1.5, "marker": "x", "zorder": 3}
    for (upper, lower), dataset in zip(axes.T, datasets, strict=False):
        rows = cells[cells["dataset"] == dataset]
        agrees = rows["agrees"].to_numpy(bool)
        used = (rows["ours"] - rows["value"]) / (rows["high"] - rows["ours"])
        upper.axline((0, 0), slope=1, color=style.GREY, lw=0.7)
        lower.axhspan(-1, 1, color=style.BAND, lw=0)
        for panel, y in (upper, rows["ours"]), (lower, used):
            for kept, look in (agrees, agreeing), (~agrees, differing):
                x = rows["value"].to_numpy()[kept]
                sns.scatterplot(x=x, y=y.to_numpy()[kept], color=style.INK, ax=panel, **look)
        upper.set_title(f"{frames.study.titles[dataset]}: {agrees.sum()} of {len(rows)} agree")
        lower.set_xlabel("Published")
    axes[0, 0].set_ylabel("Ours")
    axes[1, 0].set_ylabel("(Ours − published) ÷ tolerance")
    style.legend(figure, [style.key("agrees", "."), style.key("does not agree", "x")])
    return figure


def _disagreeing(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    return table[table["agrees"].eq(False).fillna(False)].rename(columns={"value": "published"})


@Exhibit(
    kind="table",
    topic="replication",
    title="Our values against the published ones",
    caption="""Every published value that does not agree. Low and high bound the values that would
    agree. The CSV file has all the values.""",
    number=("B", 6),
    section=("replication", 2),
    frames=("replication",),
    when=replicates,
    on_page=_disagreeing,
    decimals=5,
)
def replication_table(frames: Frames, item: Item) -> pd.DataFrame:
    return frames("replication")


@Exhibit(
    kind="table",
    topic="verdicts",
    title="The thesis's findings, judged",
    caption="""The verdict is judged on SPD, unless the finding names its own metric, with the other
    metrics beside it. Under each row are its margins, which are positive where the claim is true,
    with intervals from the main split. A finding holds if every interval is above zero and it is
    true on at least 90% of the further splits; it does not hold if an interval is below zero and it
    is true on at most 10%. It depends on the split if the splits disagree. Otherwise we cannot
    tell: the splits reuse the same people, so their agreement alone proves nothing.""",
    number=("B", 7),
    section=("replication", 3),
    frames=("verdicts",),
    when=replicates,
    template="verdicts.html",
)
def verdicts(frames: Frames, item: Item) -> pd.DataFrame:
    return frames("verdicts").sort_values("finding", kind="stable")
