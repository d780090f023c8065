"""Templates for self-contained pages. Everything put into one is escaped."""

import base64
import io
import re
from pathlib import PurePosixPath
from typing import Any

import jinja2
import pandas as pd
from PIL import Image

from fairstudy.core.resources import ROOT
from fairstudy.output.latex import latex_text
from fairstudy.output.tables import csv_text, is_number, label_columns, printed

_LONG = 45  # letters in a cell that may wrap on the screen
_PRINTED_LETTER, _PRINTED_PADDING, _PRINTED_PROSE = 0.66, 0.9, 18  # ems, in a wide font
_MOST_PINNED = 2
_VERDICT_CLASSES = dict.fromkeys(["breach", "is broken", "breaks a bound"], "breach")
_VERDICT_CLASSES |= dict.fromkeys(["inconclusive", "is not settled"], "inconclusive")


def fill(template: str, **values: Any) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ROOT / "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"image_address": _image_address, "text_address": _text_address}
    pages.filters |= {"csv": csv_text, "latex": latex_text, "path": PurePosixPath}
    pages.globals["layout"] = _layout
    return pages.get_template(template).render(**values)


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _text_address(text: str) -> str:
    return _address("application/octet-stream", text.encode())


def _image_address(png: bytes) -> str:
    """The SVG that a figure's PNG carries, if it does. Else the same pixels in a smaller format."""
    picture = Image.open(io.BytesIO(png))
    if svg := picture.info.get("svg"):
        return _address("image/svg+xml", svg.encode())
    webp = io.BytesIO()
    picture.save(webp, "webp", lossless=True, method=1, quality=30)  # the last two set its effort
    return _address("image/webp", webp.getvalue())


def _layout(table: pd.DataFrame, decimals: int) -> dict[str, Any]:
    """The header and the rows, each cell as its text and its classes."""
    text, pinned = printed(table, decimals), _pinned(table)
    classes = [pinned.get(name, "n" if is_number(column) else "") for name, column in table.items()]
    keywords = table.attrs.get("keywords", {})
    return {
        "header": list(zip(table.columns, classes, strict=True)),
        "rows": [
            (keywords.get(key, ""), list(map(_cell, cells, classes)))
            for key, cells in zip(table.index, text.to_numpy().tolist(), strict=True)
        ],
        "ems": round(sum(_printed_width(name, text[name]) for name in text)),
    }


def _cell(text: str, column_class: str) -> tuple[str, str]:
    if verdict := _VERDICT_CLASSES.get(text.lower()):
        return text, f"{column_class} {verdict}".strip()
    if len(text) > _LONG:
        return text, f"{column_class} long".strip()
    return text, column_class


def _pinned(table: pd.DataFrame) -> dict[str, str]:
    """The labels that best tell the rows apart, which stay in view on a narrow screen."""
    labels = label_columns(table)
    best = sorted(labels, key=lambda name: -table[name].nunique())[:_MOST_PINNED]
    kept = [name for name in labels if name in best and table[name].nunique() > 1] or labels[:1]
    return {name: f"pin{place}" for place, name in enumerate(kept, 1)}


def _printed_width(name: str, cells: pd.Series) -> float:
    """The least that a column needs on paper, where text wraps and numbers stay whole."""
    distinct = cells.unique()
    longest = max(len(word) for cell in (name, *distinct) for word in re.split(r"\s|-(?=\D)", cell))
    prose = _PRINTED_PROSE if any(len(cell) > _LONG for cell in distinct) else 0
    return max((longest + 1) * _PRINTED_LETTER, prose) + _PRINTED_PADDING
