"""Templates for self-contained pages. Everything put into one is escaped."""

import base64
import io
from typing import Any

import jinja2
import pandas as pd
from PIL import Image

from fairstudy.core.resources import ROOT
from fairstudy.output.tables import is_number, printed


def fill(template: str, **values: Any) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ROOT / "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["image_address"] = _image_address
    pages.globals["layout"] = _layout
    return pages.get_template(template).render(**values)


def _image_address(png: bytes) -> str:
    """The figure as a data address: the SVG that its PNG carries, if it does, and else the PNG."""
    svg = Image.open(io.BytesIO(png)).info.get("svg")
    kind, content = ("svg+xml", svg.encode()) if svg else ("png", png)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _layout(table: pd.DataFrame, decimals: int) -> dict[str, Any]:
    return {
        "header": list(table.columns),
        "numeric": [is_number(column) for _, column in table.items()],
        "rows": printed(table, decimals).to_numpy().tolist(),
    }
