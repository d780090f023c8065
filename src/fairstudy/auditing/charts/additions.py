"""The figures for several models or stages, periods, amounts and controls."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from fairstudy.auditing.adjustment import RAW, REMAINING
from fairstudy.auditing.charts.groups import MOST_CURVES
from fairstudy.auditing.sentences.words import number
from fairstudy.metrics.catalogue import FOUR_FIFTHS
from fairstudy.output import style

_MOST_TICKS = 12
_IN_FULL = "{x:,.10g}"


def _looks(names: pd.Series) -> dict[str, dict]:
    drawn = zip(names.unique(), cycle(style.GROUPS), cycle("os^DvP"))
    return {name: {"color": colour, "marker": marker, "ms": 3.5} for name, colour, marker in drawn}


def _largest(groups: pd.DataFrame) -> pd.DataFrame:
    sizes = groups.groupby("group")["n"].sum()
    return groups[groups["group"].isin(sizes.nlargest(MOST_CURVES).index)]


def _name_rows(panel: Axes, names: list[str]) -> None:
    panel.set_yticks(range(len(names)), [style.short(it) for it in names])
    panel.set_ylim(len(names) - 0.5, -0.5)


def side_by_side(title: str, groups: pd.DataFrame, gaps: pd.DataFrame, key: str) -> Figure:
    """A row for each model, stage or class, with each group's rate and its impact ratio."""
    groups, names = _largest(groups), list(groups[key].unique())
    ratios = gaps[gaps["metric"] == "impact_ratio"].filter(
        [key, "group", "low_adjusted", "high_adjusted"]
    )
    groups, looks = groups.merge(ratios, "left"), _looks(groups["group"])
    panels = [("selection_rate", "selection_rate_low", "selection_rate_high")]
    if "impact_ratio" in groups:
        panels.append(("impact_ratio", "low_adjusted", "high_adjusted"))
    height = 1.4 + len(names) * (0.14 + 0.1 * len(looks))
    figure, (axes,) = style.panels(1, len(panels), height, title, sharey=True)
    handles = []
    for order, (name, look) in enumerate(looks.items()):
        own = groups[groups["group"] == name]
        y = own[key].map(names.index) + 0.7 * ((order + 0.5) / len(looks) - 0.5)
        for panel, (value, low, high) in zip(axes, panels, strict=True):
            panel.hlines(y, own[low], own[high], look["color"], lw=1)
            handles += panel.plot(own[value], y, ls="", label=style.short(name, 30), **look)
    for panel in axes:
        panel.hlines(np.arange(1, len(names)) - 0.5, 0, 2, style.BAND, lw=0.6, zorder=1)
    _name_rows(axes[0], names)
    label = {"stage": "Share who pass, of those who reach it", "class": "Share given the class"}
    axes[0].set(xlabel=label.get(key, "Selection rate"), xlim=(0, 1))
    axes[0].xaxis.set_major_formatter(PercentFormatter(1))
    for panel in axes[1:]:
        handles.append(
            panel.axvspan(*FOUR_FIFTHS, color=style.BAND, lw=0, zorder=0, label="80% rule met")
        )
        panel.set(xlabel="That rate over the most selected group's", xlim=(0, FOUR_FIFTHS[1]))
    style.legend(figure, handles)
    return figure


def over_time(title: str, groups: pd.DataFrame, gaps: pd.DataFrame, amount: str | None) -> Figure:
    """Each group's rate or mean by period, and under it the gap to the reference."""
    value, metric = ("mean", "mean_difference") if amount else ("selection_rate", "spd")
    groups, periods = _largest(groups), sorted(groups["period"].unique())
    figure, ((levels,), (apart,)) = style.panels(2, 1, 4.6, title, sharex=True)
    gaps, looks, handles = gaps[gaps["metric"] == metric], _looks(groups["group"]), []
    scale = 1 if amount else 100
    for order, (name, look) in enumerate(looks.items()):
        x = np.arange(len(periods)) + 0.3 * ((order + 0.5) / len(looks) - 0.5)
        own, gap = (
            it[it["group"] == name].set_index("period").reindex(periods) for it in (groups, gaps)
        )
        handles += levels.plot(x, own[value], lw=1, label=style.short(name, 30), **look)
        levels.vlines(x, own[f"{value}_low"], own[f"{value}_high"], look["color"], lw=0.6)
        # The tables give reference less group. Here a group that is behind is drawn lower.
        middle, low, high = (-scale * gap[it] for it in ("value", "low_adjusted", "high_adjusted"))
        apart.plot(x, middle, lw=1, **look)
        apart.vlines(x, low, high, look["color"], lw=0.6)
    apart.axhline(0, color=style.INK, lw=0.7, ls="--")
    reference = style.short(gaps["reference"].iloc[0], 24)
    if amount:
        levels.set_ylabel(f"Average {style.short(amount, 24)}")
        apart.set_ylabel(f"Above or below {reference}")
        levels.yaxis.set_major_formatter(StrMethodFormatter(_IN_FULL))
    else:
        levels.set(ylabel="Selection rate", ylim=(0, None))
        apart.set_ylabel(f"Points above or below\n{reference}")
        levels.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    step = -(-len(periods) // _MOST_TICKS)
    apart.set_xticks(range(0, len(periods), step), periods[::step])
    style.legend(figure, handles)
    return figure


def amounts(title: str, groups: pd.DataFrame, distribution: pd.DataFrame, amount: str) -> Figure:
    figure, ((means, curves),) = style.panels(1, 2, max(3, 1.4 + 0.2 * len(groups)), title)
    y, name, handles = np.arange(len(groups)), style.short(amount, 30), []
    means.hlines(y, groups["mean_low"], groups["mean_high"], style.INK, lw=1)
    means.plot(groups["mean"], y, "o", ms=4, color=style.INK)
    _name_rows(means, list(groups["group"]))
    means.set(title="Average", xlabel=name)
    for group, look in _looks(_largest(groups)["group"]).items():
        if len(own := distribution[distribution["group"] == group]):
            label = style.short(group, 30)
            handles += curves.plot(
                own["amount"], own["percentile"], lw=1, label=label, **look | {"ms": 2.5}
            )
    curves.set(
        title="Distribution", xlabel=name, ylabel="Share of the group under it", ylim=(0, 100)
    )
    curves.yaxis.set_major_formatter(PercentFormatter())
    for panel in means, curves:
        panel.xaxis.set_major_locator(MaxNLocator(4))
        panel.xaxis.set_major_formatter(StrMethodFormatter(_IN_FULL))
    if handles:
        style.legend(figure, handles)
    return figure


def explained(title: str, parts: pd.DataFrame, amount: str | None) -> Figure:
    """One gap as bars: the whole, each control's part, and what remains."""
    figure, ((panel,),) = style.panels(1, 1, 1.2 + 0.28 * len(parts), title)
    first, y = parts.iloc[0], np.arange(len(parts))
    scale = (1 if amount else 100) * (np.sign(first["value"]) or 1)
    value, low, high = (scale * parts[it] for it in ("value", "low", "high"))
    colours = parts["part"].map({RAW: style.GREY, REMAINING: style.HARM}).fillna(style.GROUPS[5])
    panel.barh(y, value, 0.6, color=colours)
    panel.hlines(y, low, high, style.INK, lw=1)
    panel.axvline(0, color=style.INK, lw=0.7)
    names = {RAW: "Whole gap", REMAINING: "Remaining gap"}
    _name_rows(panel, [names.get(it, f"Explained by {it}") for it in parts["part"]])
    margin = panel.secondary_yaxis("right")
    margin.set_yticks(y, [number(it) if amount else f"{it:z.1f}".replace("-", "−") for it in value])
    margin.tick_params(length=0)
    margin.spines["right"].set_visible(False)
    unit = f"Average {style.short(amount, 24)}" if amount else "Percentage points"
    side = "below" if first["value"] > 0 else "above"
    group, reference = (style.short(first[it], 28) for it in ("group", "reference"))
    panel.set_xlabel(f"{unit}: {group} {side} {reference}")
    return figure
