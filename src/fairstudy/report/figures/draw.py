"""Draw a figure by its topic, and save it for the page and for a paper."""

from pathlib import Path

import matplotlib as mpl

from fairstudy.output import style
from fairstudy.report.contents import Item
from fairstudy.report.figures import (
    boxes,
    forest,
    heatmaps,
    mitigation,
    replication,
    tradeoffs,
    why,
)
from fairstudy.report.frames import Frames

FIGURES = {
    "associations": heatmaps.associations,
    "one-hot-nmi": heatmaps.one_hot,
    "one-hot-cramers-v": heatmaps.one_hot,
    "sample-fairness": boxes.sample_fairness,
    "spd-ratio": boxes.ratio,
    "npi-ratio": boxes.ratio,
    "f1-trade-off": tradeoffs.trade_off,
    "bcr-trade-off": tradeoffs.trade_off,
    "effects": forest.effects,
    "variation": heatmaps.variation,
    "why": why.why,
    "pareto": tradeoffs.pareto,
    "agreement": heatmaps.agreement,
    "mitigation-effects": mitigation.effects,
    "frontiers": mitigation.frontiers,
    "levelling": mitigation.levelling,
    "candidates": mitigation.candidates,
    "replication": replication.replication,
}


def save_figure(frames: Frames, item: Item, png: Path, pdf: Path) -> None:
    with mpl.rc_context(style.RC):
        style.save(FIGURES[item.topic](frames, item), png, pdf)
