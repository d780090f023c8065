"""The audit's report, and New York's public summary."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from fairstudy.auditing.charts.selection import named_figures
from fairstudy.auditing.labels import HEADINGS, explanations, metric_words, option_words
from fairstudy.auditing.layout import RULE_KEYS, STRATUM_KEYS, keys_in
from fairstudy.auditing.options import Options
from fairstudy.auditing.record import Record
from fairstudy.auditing.sentences.opening import opening
from fairstudy.auditing.sentences.words import joined, place, rows_of
from fairstudy.output import drawing, style
from fairstudy.output.html import fill

_MOST_ROWS = 3_000  # of a table on the page; its CSV file has all


def render(
    folder: Path,
    options: Options,
    tables: Mapping[str, pd.DataFrame],
    findings: list[str],
    **values: Any,
) -> str:
    """Save the figures in `folder`, and return the page."""
    folder.mkdir()
    pictures: dict[str, dict[str, bytes]] = defaultdict(dict)  # by topic and name
    with drawing.styled():
        for name, figure in named_figures(tables, options):
            png = folder / f"{name}.png"
            style.save(figure, png, png.with_suffix(".pdf"))
            pictures[name.split("-")[1]][name] = png.read_bytes()
    return fill(
        "audit.html",
        subject=_subject(options),
        options=options,
        given={name.replace("_", " "): option_words(it) for name, it in options.given().items()},
        tables=tables,
        pictures=pictures,
        pick=_pick,
        findings=findings,
        first_page=opening(tables, options, findings),
        explained=explanations(tables["gaps"]["metric"].unique()),
        **values,
    )


def public_summary(table: pd.DataFrame, options: Options, record: Record) -> str:
    scored = options.at_median and options.higher_is == "favourable"
    names = {"category": "Category", "applicants": "Applicants"}
    names["selected"] = "Scored above the median" if scored else "Selected"
    names["rate"] = "Scoring rate" if scored else "Selection rate"
    names |= {"impact_ratio": "Impact ratio", "note": "Note"}
    parts = []
    for _, rows in table.groupby(keys_in(table, "attribute"), sort=False):
        known = rows.iloc[:-1][list(names)].rename(columns=names)
        for name, form in (names["selected"], ","), (names["rate"], ".1%"), ("Impact ratio", ".3f"):
            known[name] = [
                "–" if pd.isna(it) else format(it, form) for it in known[name].astype(object)
            ]
        shown = known if known["Note"].any() else known.drop(columns="Note")
        parts.append((place(rows_of(rows)[0]), shown, rows["applicants"].iloc[-1]))
    return fill(
        "ll144.html",
        subject=_subject(options),
        options=options,
        record=record,
        parts=parts,
        scored=scored,
        total=rows["applicants"].sum(),
    )


def _subject(options: Options) -> str:
    return joined(options.decision or options.score or options.stages or [str(options.amount)])


def _pick(frame: pd.DataFrame, names: str = "", metrics: str = "") -> pd.DataFrame:
    """A table for the page: the key columns and those of `names` that it has."""
    frame = frame[frame["metric"].isin(metrics.split())] if metrics else frame
    keys = [*RULE_KEYS, *STRATUM_KEYS, "attribute", "group"]
    frame = frame.filter(keys + names.split()) if names else frame
    seldom = frame.filter(regex="left_out|flip_flop|^no_")
    frame = frame.drop(columns=[it for it in seldom if not frame[it].any()])
    shown = frame.head(_MOST_ROWS)
    if "threshold" in shown:
        shown = shown.assign(
            threshold=[f"{it:g}" if pd.notna(it) else "" for it in shown["threshold"]]
        )
    keywords = {}
    if "metric" in shown:  # a search for the name that the CSV files use still finds its rows
        keywords = shown["metric"].to_dict()
        shown = shown.assign(metric=shown["metric"].map(metric_words))
    shown = shown.rename(columns=lambda name: HEADINGS.get(name, name.replace("_", " ")))
    shown.attrs = {"cut": len(frame) > _MOST_ROWS, "keywords": keywords}
    return shown
