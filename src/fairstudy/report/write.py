"""Write a study's figures, tables and page into its folder. Only figures import matplotlib."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from fairstudy.config.metrics import using
from fairstudy.data.cohort import Cohort
from fairstudy.output.tables import write_csv
from fairstudy.report.contents import Item, contents
from fairstudy.report.figures import draw
from fairstudy.report.frames import Frames
from fairstudy.report.page import render
from fairstudy.report.summary import summary_html, summary_text
from fairstudy.report.tables import build_table, in_latex

__all__ = ["save_figures", "save_page", "save_tables", "summary_html", "summary_text", "tables_of"]

_DECIMALS = 6  # of a figure's data, which can have a row for every fitted model


def save_figures(frames: Frames, items: Iterable[Item], folder: str | Path) -> None:
    """Save the figures among `items` in `figures/`, each in its formats and with its data."""
    from fairstudy.output import drawing, saving

    into, settings = _made(folder, "figures"), frames.study.figures
    own = frames.study.own_metrics
    for item in items:
        if item.kind == "figure":
            with saving.garbage_deferred(), drawing.styled(settings), using(own):
                figure, data = draw(frames, item)
                drawing.adapt(figure, settings)
                saving.save(figure, *(into / f"{item.stem}.{it}" for it in settings.endings))
            write_csv(into / f"{item.stem}.csv", data.round(_DECIMALS))


def save_tables(frames: Frames, items: Iterable[Item], folder: str | Path) -> None:
    """Save the tables among `items` in `tables/`, as CSV and LaTeX."""
    into = _made(folder, "tables")
    for item in items:
        if item.kind == "table":
            with using(frames.study.own_metrics):
                table, latex = build_table(frames, item), in_latex(frames, item)
            write_csv(into / f"{item.stem}.csv", table)
            (into / f"{item.stem}.tex").write_text(latex, encoding="utf-8")


def save_page(
    frames: Frames, cohorts: dict[str, Cohort], notes: Sequence[str], folder: str | Path
) -> None:
    """Save report.html and summary.txt. The page holds the figures, so save those first."""
    with using(frames.study.own_metrics):
        page = render(frames, cohorts, Path(folder, "figures"), notes)
        summary = summary_text(frames, notes)
    Path(folder, "report.html").write_text(page, encoding="utf-8")
    Path(folder, "summary.txt").write_text(summary, encoding="utf-8")


def tables_of(frames: Frames) -> dict[str, pd.DataFrame]:
    """Every table, under the name of its CSV file without the ending."""
    tables = [item for item in contents(frames.study) if item.kind == "table"]
    with using(frames.study.own_metrics):
        return {item.stem: build_table(frames, item).reset_index(drop=True) for item in tables}


def _made(folder: str | Path, name: str) -> Path:
    path = Path(folder, name)
    path.mkdir(parents=True, exist_ok=True)
    return path
