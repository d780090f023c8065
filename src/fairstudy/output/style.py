"""One look for all figures. In a study, colour always means sampler, and shape classifier."""

import textwrap
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fairstudy.metrics.catalogue import FOUR_FIFTHS
from fairstudy.output import fonts
from fairstudy.output.saving import save as save

fonts.install_latin()

WIDTH = 7.2  # inches: a full page's text width
INK, GREY, BAND = "#1a1a1a", "#8c8c8c", "#e6e6e6"
HARM = "#D55E00"
RC: dict[Any, Any] = {
    "font.family": fonts.LATIN,
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titley": 1.0,  # above the axes, with no search for what else is there
    "figure.titlesize": 9.5,
    "figure.titleweight": "bold",
    "figure.labelsize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.formatter.useoffset": False,
    "figure.dpi": 200,
    "text.hinting": "no_hinting",  # or text is wider in one format than it was laid out
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.hashsalt": "fairstudy",  # the same file on every run
    "text.parse_math": False,  # a $ in a user's column name is a dollar
}
# Okabe and Ito's palette, and Tol's muted one for further samplers: both colour-blind-safe.
_SAMPLERS = {
    "without-resampling": "#6e6e6e",
    "undersampling-label": "#E69F00",
    "oversampling-label": "#D55E00",
    "undersampling-protected": "#56B4E9",
    "oversampling-protected": "#0072B2",
    "undersampling-multivariate": "#CC79A7",
    "oversampling-multivariate": "#009E73",
}
_SPARE = ["#332288", "#999933", "#882255", "#DDCC77", "#44AA99"]
GROUPS = ["#332288", "#CC6677", "#44AA99", "#999933", "#AA4499", "#88CCEE", "#117733"]  # audits
_MARKERS = "os^DvP<X>*hpd8"


def colours(samplers: Sequence[str]) -> dict[str, str]:
    spare = cycle(_SPARE)
    return {name: _SAMPLERS.get(name) or next(spare) for name in samplers}


def face(colour: str, encoding: str) -> str:
    """Full for the integer encoding, hollow for one-hot and pale for numeric."""
    white = {"integer": 0, "one-hot": 1, "numeric": 0.6}[encoding]
    return to_hex(white + (1 - white) * np.array(to_rgb(colour)))


def markers(classifiers: Sequence[str]) -> dict[str, str]:
    return dict(zip(classifiers, cycle(_MARKERS)))


def panels(
    rows: int, columns: int, height: float, title: str = "", **options: Any
) -> tuple[Figure, np.ndarray]:
    figure = Figure(figsize=(options.pop("width", WIDTH), height), layout="constrained")
    if title:
        figure.suptitle(textwrap.fill(title, 85))
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def rows_named_once(axes: np.ndarray) -> None:
    """Where the first column names the rows, the others need no ticks, which are slow to draw."""
    for panel in axes[:, 1:].flat:
        panel.yaxis.set_visible(False)


def short(name: object, limit: int = 40) -> str:
    text = str(name)
    return text if len(text) <= limit else f"{text[: limit - 9]}…{text[-8:]}"


def wrapped(title: str, letters: int) -> str:
    """A narrow panel's title, in which a hyphenated name and its † stay together."""
    return textwrap.fill(title.replace(" †", "\xa0†"), letters, max_lines=3, break_on_hyphens=False)


def key(label: str, marker: str = "o", colour: str = INK, filled: bool = True) -> Line2D:
    """A legend entry for a kind of point."""
    inside = colour if filled else "white"
    return Line2D([], [], marker=marker, ls="", ms=5, color=colour, mfc=inside, label=label)


def remark(words: str) -> Line2D:
    """A legend entry of words alone."""
    return Line2D([], [], ls="", label=words)


def legend(figure: Figure, handles: Sequence[Any], columns: int = 4) -> None:
    distinct = {handle.get_label(): handle for handle in handles}
    figure.legend(handles=list(distinct.values()), loc="outside lower center", ncols=columns)


def encoding_keys(encodings: Sequence[str]) -> list[Patch]:
    return [Patch(fc=face(GREY, name), ec=GREY, label=name) for name in encodings]


def ideal(axes: Axes, value: float, label: str = "ideal") -> Line2D:
    return axes.axvline(value, color=INK, lw=0.7, ls="--", zorder=1, label=label)


def references(axes: Axes, metric: str) -> list[Any]:
    """Mark 1, the ideal of every shown metric, and for DI the 80% band. Call after plotting."""
    low, high = axes.get_xlim()
    low, high = min(low, 0.78 if metric == "di" else 1), max(high, 1)
    drawn: list[Any] = [ideal(axes, 1)]
    if metric == "di":
        axes.axvspan(*FOUR_FIFTHS, color=BAND, lw=0, zorder=0)
        drawn.append(Patch(color=BAND, label="80% rule (0.8 to 1.25)"))
    pad = 0.05 * (high - low)
    axes.set_xlim(low - pad if low == 1 else low, high + pad)
    axes.locator_params(axis="x", nbins=4)
    return drawn
