"""An audit's figures, each for one attribute."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fairstudy.metrics.catalogue import FOUR_FIFTHS
from fairstudy.output import style

MOST_GROUPS, MOST_CURVES = 40, 7
_RATES = {"selection_rate": "Selection rate", "tpr": "TPR", "fpr": "FPR", "ppv": "PPV"}


def _dots(title: str, groups: pd.DataFrame, columns: dict[str, str]) -> Figure:
    """A panel per column, and in it a point, an interval and its denominator per group."""
    figure, axes = style.panels(1, len(columns), 1.15 + 0.2 * len(groups), title, sharey=True)
    y = np.arange(len(groups))
    for panel, (name, label) in zip(axes[0], columns.items(), strict=True):
        panel.hlines(y, groups[f"{name}_low"], groups[f"{name}_high"], style.INK, lw=1)
        panel.plot(groups[name], y, "o", ms=4, color=style.INK, clip_on=False)
        panel.set(xlabel=label, xlim=(0, 1))
        out_of = ["" if pd.isna(rows) else f"of {rows:,}" for rows in groups[f"{name}_n"]]
        margin = panel.secondary_yaxis("right")
        margin.set_yticks(y, out_of, color=style.GREY, size="small")
        margin.tick_params(length=0)
        margin.spines["right"].set_visible(False)
    axes[0, 0].set_yticks(y, [style.short(name) for name in groups["group"]])
    axes[0, 0].set_ylim(len(y) - 0.5, -0.5)
    return figure


def rates(title: str, groups: pd.DataFrame) -> Figure:
    defined = {
        name: it for name, it in _RATES.items() if name in groups and groups[name].notna().any()
    }
    return _dots(title, groups, defined)


def impact(title: str, groups: pd.DataFrame, gaps: pd.DataFrame) -> Figure:
    ends = gaps.set_index("group")
    groups = groups.assign(
        impact_ratio_low=groups["group"].map(ends["low_adjusted"]),
        impact_ratio_high=groups["group"].map(ends["high_adjusted"]),
        impact_ratio_n=groups["selection_rate_n"],
    )
    label = "Selection rate over that of the most selected group"
    figure = _dots(title, groups, {"impact_ratio": label})
    panel = figure.axes[0]
    band = panel.axvspan(*FOUR_FIFTHS, color=style.BAND, lw=0, zorder=0, label="80% rule")
    panel.set_xlim(0, FOUR_FIFTHS[1])
    figure.set_figheight(figure.get_figheight() + 0.25)
    style.legend(figure, [style.ideal(panel, 1), band])
    return figure


def curves(title: str, points: pd.DataFrame, groups: pd.DataFrame) -> Figure:
    figure, ((calibration, roc),) = style.panels(1, 2, 4.1, title)
    largest = groups[groups["group"].isin(points["group"])].nlargest(MOST_CURVES, "n").sort_index()
    handles = []
    for group, colour, marker in zip(largest.itertuples(), style.GROUPS, cycle("os^Dv")):
        own = points[points["group"] == group.group]
        look = {"color": colour, "marker": marker, "ms": 3, "lw": 1}
        calibration.vlines(own["score"], own["low"], own["high"], colour, lw=0.6, alpha=0.6)
        calibration.plot(own["score"], own["observed"], **look)
        auc = "undefined" if pd.isna(group.auc) else f"{group.auc:.2f}"
        label = f"{style.short(group.group, 30)} (AUC {auc})"
        handles += roc.plot([1, *own["fpr"], 0], [1, *own["tpr"], 0], label=label, **look)
    for panel in calibration, roc:
        if panel is roc or "calibration_error" in groups:
            panel.axline((0, 0), slope=1, color=style.GREY, lw=0.7, ls="--")
        panel.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    calibration.set(title="Calibration", xlabel="Score, 0 to 1 (higher is favourable)")
    calibration.set_ylabel("Share of favourable outcomes")
    roc.set(title="ROC", xlabel="FPR", ylabel="TPR")
    style.legend(figure, handles, columns=2)
    return figure
