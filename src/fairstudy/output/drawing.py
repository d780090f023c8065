"""Give any figure the width, font and title that the `figures` settings ask for."""

import io
import math
import textwrap
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text

from fairstudy.config.figures import Figures
from fairstudy.output import fonts, style

_USUAL = Figures()
_NARROWEST, _MARGINS, _PANEL = 5.5, 2.7, 1.3  # inches that type of the full size needs
_TITLE_LETTERS_PER_INCH = 11.5


def styled(settings: Figures = _USUAL) -> AbstractContextManager:
    """Draw and save within this."""
    look: dict[Any, Any] = dict(style.RC)
    if settings.font:
        look["font.family"] = [settings.font, fonts.FULL]
        if fonts.file_of(settings.font).suffix != ".ttf":
            look["pdf.fonttype"] = 3  # Type 42 cannot hold an OpenType font's outlines
    return rc_context(look)


def for_python(settings: Figures = _USUAL) -> AbstractContextManager:
    """As `styled`, with a font that also has the letters that a user may add."""
    return styled(settings.model_copy(update={"font": settings.font or fonts.FULL}))


def adapt(figure: Figure, settings: Figures) -> None:
    if not settings.titles and figure.get_suptitle():
        figure.suptitle("").set_in_layout(False)
    if settings.width:
        _resize(figure, settings.width)


def handed_over(figure: Figure, settings: Figures = _USUAL) -> Figure:
    """Finish a figure for a user to change and save. Call it within `for_python`."""
    adapt(figure, settings)
    with fonts.missing_characters() as missing:
        figure.draw_without_rendering()  # makes the ticks while our style still holds
    if missing:
        fonts.fall_back(figure, fonts.lacking(missing))
    # A notebook shows no figure that pyplot did not make, unless it has this method.
    vars(figure)["_repr_png_"] = partial(_png, figure)
    return figure


def _png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    return picture.getvalue()


def _narrowest(figure: Figure) -> float:
    usual = figure.get_figwidth()
    if usual != style.WIDTH:  # it was sized to its content
        return usual
    grids = filter(None, (axes.get_gridspec() for axes in figure.axes))
    side_by_side = max((grid.ncols for grid in grids), default=1)
    return min(usual, max(_NARROWEST, _MARGINS + _PANEL * side_by_side))


def _resize(figure: Figure, width: float) -> None:
    """Type keeps its size while there is room for it. Below that, the whole figure shrinks."""
    height, room = figure.get_figheight(), max(width, _narrowest(figure))
    scale = width / room
    figure.set_size_inches(width, height * scale)
    if title := figure.get_suptitle():
        figure.suptitle(textwrap.fill(title, int(room * _TITLE_LETTERS_PER_INCH)))
    if scale < 1:
        for text in figure.findobj(Text):
            text.set_fontsize(float(text.get_fontsize()) * scale)
        for line in figure.findobj(Line2D):
            line.set_markersize(line.get_markersize() * scale)
            line.set_linewidth(line.get_linewidth() * scale)
        for axes in figure.axes:
            for points in axes.collections:
                if isinstance(points, PathCollection):
                    points.set_sizes(points.get_sizes() * scale**2)
    for legend in list(figure.legends):
        _reflow(figure, legend)


def _reflow(figure: Figure, legend: Legend) -> None:
    """Put the legend in as many columns as fit, and make the figure taller by any added rows."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    handles: list[Any] = list(legend.legend_handles)
    labels = [text.get_text() for text in legend.texts]
    with fonts.missing_characters():
        before = box = legend.get_window_extent(renderer)
        columns = len(labels)
        while box.width > figure.bbox.width and columns > 1:
            columns = min(columns - 1, math.ceil(figure.get_figwidth()))
            size = legend.texts[0].get_fontsize()
            legend.remove()
            legend = figure.legend(
                handles, labels, loc="outside lower center", ncols=columns, fontsize=size
            )
            box = legend.get_window_extent(renderer)
    figure.set_figheight(figure.get_figheight() + (box.height - before.height) / figure.dpi)
