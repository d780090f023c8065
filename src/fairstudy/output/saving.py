"""Save a figure as PNG and in the formats for a paper, with the same bytes on every run."""

import gc
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from fairstudy.output import fonts

_MESH_DPI = 100  # in a PDF or SVG, only colour bars and large heat maps are pictures
_OPTIONS: dict[str, dict[str, Any]] = {
    ".pdf": {"dpi": _MESH_DPI, "metadata": {"CreationDate": None}},
    ".svg": {"dpi": _MESH_DPI, "metadata": {"Date": None}},
    ".tiff": {"dpi": 600, "pil_kwargs": {"compression": "tiff_lzw"}},
}
_OTHER_SCRIPTS: dict[Any, Any] = {
    "svg.fonttype": "none",  # text stays text
    "pdf.fonttype": 3,  # Type 42 cannot hold an OpenType font's outlines
}


@contextmanager
def garbage_deferred() -> Iterator[None]:
    """Collect a figure's garbage at the end, without searching all the older objects."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.collect(0)
            gc.collect(1)  # what seaborn has drawn takes a second round
            gc.enable()


def save(figure: Figure, png: str | Path, *others: str | Path) -> None:
    """Save for the page, and for a paper in the formats that the other files' endings name.

    Characters that our font lacks are drawn in any installed font that has them. There may be
    none, so the PNG then also carries the figure as SVG, whose text a browser draws.
    """
    engine = figure.get_layout_engine()
    with fonts.missing_characters() as missing:
        _write(figure, png, others)
    if not missing:
        return
    foreign = fonts.lacking(missing)
    fonts.fall_back(figure, foreign)
    figure.set_layout_engine(engine)
    with fonts.missing_characters(), rc_context(_OTHER_SCRIPTS if foreign else {}):
        _write(figure, png, others, with_svg=bool(foreign))


def _write(
    figure: Figure, png: str | Path, others: Sequence[str | Path], with_svg: bool = False
) -> None:
    canvas = FigureCanvasAgg(figure)  # the layout and the picture share its measures of text
    _lay_out(figure)
    carried = PngInfo()
    if with_svg:
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
        carried.add_text("svg", svg.getvalue())
    canvas.draw()
    picture = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    picture.convert("RGB").save(
        png, "png", pnginfo=carried, dpi=(figure.dpi, figure.dpi), compress_level=2
    )
    for file in others:
        figure.savefig(file, **_OPTIONS[Path(file).suffix])


def _lay_out(figure: Figure) -> None:
    """Once: left to itself, each save would do it again and draw twice."""
    for axes in figure.axes:
        for inner in *axes.spines.values(), *axes.lines, *axes.patches, *axes.collections:
            inner.set_in_layout(False)  # none of them reaches beyond the labels
        for axis in axes.xaxis, axes.yaxis:
            if not axis.get_label_text():
                axis.set_label_coords(0, 0)  # or a place is sought for it at every drawing
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
