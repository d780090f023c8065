"""Write a study's figures, tables and page into its folder. Only figures import matplotlib."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd

from fairstudy.data.cohort import Cohort
from fairstudy.output.tables import write_csv, write_latex
from fairstudy.report.contents import Item, contents
from fairstudy.report.frames import Frames
from fairstudy.report.page import render
from fairstudy.report.summary import summary_html, summary_text
from fairstudy.report.tables import build_table

__all__ = ["save_figures", "save_page", "save_tables", "summary_html", "summary_text", "tables_of"]


def save_figures(frames: Frames, items: Iterable[Item], folder: str | Path) -> None:
    """Save the figures among `items` in `figures/`, as PNG and PDF."""
    from matplotlib import rc_context

    from fairstudy.output import saving, style

    into = _made(folder, "figures")
    for item in items:
        if item.kind == "figure":
            png, pdf = into / f"{item.stem}.png", into / f"{item.stem}.pdf"
            with saving.garbage_deferred(), rc_context(style.RC):
                saving.save(resolve_name(item.code)(frames, item), png, pdf)


def save_tables(frames: Frames, items: Iterable[Item], folder: str | Path) -> None:
    """Save the tables among `items` in `tables/`, as CSV and LaTeX."""
    into = _made(folder, "tables")
    for item in items:
        if item.kind == "table":
            table = build_table(frames, item)
            write_csv(into / f"{item.stem}.csv", table)
            write_latex(into / f"{item.stem}.tex", table, item.title)


def save_page(
    frames: Frames, cohorts: dict[str, Cohort], notes: Sequence[str], folder: str | Path
) -> None:
    """Save report.html and summary.txt. The page holds the figures, so save those first."""
    page = render(frames, cohorts, Path(folder, "figures"), notes)
    Path(folder, "report.html").write_text(page, encoding="utf-8")
    Path(folder, "summary.txt").write_text(summary_text(frames, notes), encoding="utf-8")


def tables_of(frames: Frames) -> dict[str, pd.DataFrame]:
    """Every table, under the name of its CSV file without the ending."""
    tables = [item for item in contents(frames.study) if item.kind == "table"]
    return {item.stem: build_table(frames, item).reset_index(drop=True) for item in tables}


def _made(folder: str | Path, name: str) -> Path:
    path = Path(folder, name)
    path.mkdir(parents=True, exist_ok=True)
    return path
