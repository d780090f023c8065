"""Forest plots: effects with their intervals."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fairstudy.output import style
from fairstudy.study.effects import BETTER, NEGLIGIBLE, WORSE

_PALE = "#c8c8c8"


def draw(panel: Axes, y: np.ndarray, effect: pd.DataFrame, colours: pd.Series) -> list:
    """Draw an effect at each height, and return the legend's entries."""
    real = effect["verdict"].isin([BETTER, WORSE]).to_numpy()
    panel.hlines(y, effect["low"], effect["high"], list(colours), lw=0.7)
    panel.hlines(y, effect["low_alone"], effect["high_alone"], list(colours), lw=2.2)
    is_negligible = (effect["verdict"] == NEGLIGIBLE).to_numpy()
    face = list(colours.where(real, "white").mask(is_negligible, _PALE))
    panel.scatter(effect["change"], y, 22, face, ec=list(colours), lw=0.9, zorder=3)
    bars = [
        Line2D([], [], color=style.INK, lw=width, label=label)
        for width, label in ((2.2, "95% alone"), (0.7, "95% for its family"))
    ]
    keys = [style.key("real"), style.key("too uncertain", filled=False)]
    keys.append(Line2D([], [], ls="", marker="o", mfc=_PALE, mec=style.INK, label=NEGLIGIBLE))
    return [*keys, *bars, style.ideal(panel, 0, "no change")]
