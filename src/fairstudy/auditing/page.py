"""The audit's report."""

from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from fairstudy.auditing import figures as draw
from fairstudy.auditing.layout import pooled
from fairstudy.auditing.options import Options
from fairstudy.output import style
from fairstudy.output.html import fill

_TOPICS = ("rates", "impact", "curves")
_HEADINGS = {"low_adjusted": "low", "high_adjusted": "high", "p_adjusted": "p"}
_MOST_ROWS = 3_000  # of a table on the page; its CSV file has all


def render(
    folder: Path,
    options: Options,
    tables: Mapping[str, pd.DataFrame],
    findings: list[str],
    needs: dict[str, str],
    outcome: str | None,
) -> str:
    """Save the figures in `folder`, and return the page."""
    folder.mkdir()
    pictures: dict[str, list[bytes]] = {topic: [] for topic in _TOPICS}
    with mpl.rc_context(style.RC):
        for topic, figure in _figures(tables, options.threshold):
            png = folder / f"audit-{topic}-{len(pictures[topic]) + 1}.png"
            style.save(figure, png, png.with_suffix(".pdf"))
            pictures[topic].append(png.read_bytes())
    return fill(
        "audit.html",
        options=options,
        tables=tables,
        findings=findings,
        unmet=needs,
        outcome=outcome,
        pictures=pictures,
        pick=_pick,
        version=version("fairstudy"),
    )


def _pick(frame: pd.DataFrame, names: str = "", metrics: str = "") -> pd.DataFrame:
    """A table for the page: the key columns and those of `names` that it has."""
    frame = frame[frame["metric"].isin(metrics.split())] if metrics else frame
    keys = ["threshold", "by", "attribute", "group"]
    frame = frame.filter(keys + names.split()) if names else frame
    frame = frame.drop(columns=[it for it in frame.filter(like="left_out") if not frame[it].any()])
    frame = frame.rename(columns=_HEADINGS)
    if "threshold" in frame:
        frame = frame.assign(
            threshold=[f"{it:g}" if pd.notna(it) else "" for it in frame["threshold"]]
        )
    shown = frame.head(_MOST_ROWS).rename(columns=lambda name: name.replace("_", " "))
    shown.attrs["cut"] = len(frame) > _MOST_ROWS
    return shown


def _figures(
    tables: Mapping[str, pd.DataFrame], thresholds: list[float]
) -> Iterator[tuple[str, Figure]]:
    groups, gaps, suffix = pooled(tables["groups"]), pooled(tables["gaps"]), ""
    calibration = tables["calibration"]
    if thresholds:
        first = thresholds[0]
        groups, gaps = (it[it["threshold"] == first] for it in (groups, gaps))
        suffix = f", at threshold {first:g}"
    for attribute, rows in groups[~groups["withheld"]].groupby("attribute", sort=False):
        rows, title = rows.nlargest(draw.MOST_GROUPS, "n").sort_index(), f"By {attribute}"
        if rows["selection_rate"].notna().any():
            yield "rates", draw.rates(title + suffix, rows)
        if rows["impact_ratio"].notna().any():
            own = gaps[(gaps["attribute"] == attribute) & (gaps["metric"] == "impact_ratio")]
            yield "impact", draw.impact(title + suffix, rows, own)
        if len(calibration) and len(points := calibration.query("attribute == @attribute")):
            yield "curves", draw.curves(title, points, rows)
