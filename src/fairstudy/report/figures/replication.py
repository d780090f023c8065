"""Our values against the published ones."""

from matplotlib.figure import Figure

from fairstudy.output import style
from fairstudy.report.contents import Item
from fairstudy.report.frames import Frames


def replication(frames: Frames, item: Item) -> Figure:
    cells = frames("replication").dropna(subset="agrees")
    datasets = cells["dataset"].unique()
    figure, axes = style.panels(2, max(len(datasets), 1), 5, sharex="col")
    for (upper, lower), dataset in zip(axes.T, datasets, strict=False):
        rows = cells[cells["dataset"] == dataset]
        agrees = rows["agrees"].to_numpy(bool)
        used = (rows["ours"] - rows["value"]) / (rows["high"] - rows["ours"])
        upper.axline((0, 0), slope=1, color=style.GREY, lw=0.7)
        lower.axhspan(-1, 1, color=style.BAND, lw=0)
        for panel, y in (upper, rows["ours"]), (lower, used):
            panel.scatter(rows["value"][agrees], y[agrees], 5, style.INK, lw=0, alpha=0.6, zorder=2)
            panel.scatter(rows["value"][~agrees], y[~agrees], 30, style.INK, marker="x", zorder=3)
        upper.set_title(f"{frames.study.titles[dataset]}: {agrees.sum()} of {len(rows)} agree")
        lower.set_xlabel("Published")
    axes[0, 0].set_ylabel("Ours")
    axes[1, 0].set_ylabel("(Ours − published) ÷ tolerance")
    style.legend(figure, [style.key("agrees", "."), style.key("does not agree", "x")])
    return figure
