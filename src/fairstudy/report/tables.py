"""A table whole, as its CSV file holds it, and as the page and a paper show it."""

import re
from pkgutil import resolve_name

import pandas as pd

from fairstudy.config.study import Study
from fairstudy.metrics.catalogue import METRICS
from fairstudy.output import names, terms
from fairstudy.output.latex import latex_text
from fairstudy.report.exhibit import DECLARED, Exhibit, Item
from fairstudy.report.frames import Frames

_HEADINGS = {
    "gap_is_real": "clear gap",
    "four_fifths": "80% rule",
    "p_adjusted": "adjusted p",
    "attribute_at_decision": "needs attribute †",
    "baseline": "compared with",
    "detectable": "smallest detectable",
    "pareto": "on the Pareto front",
    "levels_down": "levelling down",
}
_SAME_THROUGHOUT = ["dataset", "encoding", "sampler", "sensitive_attribute"]
_PAPER_DECIMALS = 3


def build_table(frames: Frames, item: Item) -> pd.DataFrame:
    table = resolve_name(item.code)(frames, item)
    return table.drop(columns="dataset", errors="ignore") if item.dataset else table


def on_page(frames: Frames, item: Item) -> pd.DataFrame:
    """The part that the page shows, with readable names."""
    shown = DECLARED[item.code].on_page(build_table(frames, item), frames.study)
    table = _readable(shown, frames.study)
    table.attrs["metrics"] = _metrics_in(shown)
    table.attrs["keywords"] = _keywords(shown, frames.study)
    return table


def in_latex(frames: Frames, item: Item) -> str:
    """The part that the page shows, and the intervals that it has no room for."""
    whole, exhibit = build_table(frames, item), DECLARED[item.code]
    table = _with_intervals(exhibit.on_page(whole, frames.study), whole)
    note = re.sub(r"\bClick [^.]*\.", "", item.caption)
    decimals = _PAPER_DECIMALS if exhibit.decimals == Exhibit.decimals else exhibit.decimals
    return latex_text(_readable(table, frames.study), item.title, item.stem, note, decimals)


def _with_intervals(shown: pd.DataFrame, whole: pd.DataFrame) -> pd.DataFrame:
    """Put back the intervals that were left out, where the rows can still be matched."""
    for name in shown.columns.intersection(whole.columns):
        ends = [it for it in (f"{name}_low", f"{name}_high") if it in whole and it not in shown]
        if ends and whole.index.is_unique and whole[name].reindex(shown.index).equals(shown[name]):
            shown = shown.assign(**{end: whole[end] for end in ends})
    return shown


def _readable(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """A replication keeps the thesis's abbreviations, and any other study has words."""
    if "dataset" in table:
        table = table.assign(dataset=table["dataset"].astype(str).replace(study.titles))
    if not study.replication:
        table = _in_words(table, study)

    def label(name: str) -> str:
        if study.replication and name in METRICS:
            return METRICS[name].label
        return terms.heading(name) if terms.is_metric(name) else name

    def heading(name: str) -> str:
        value, _, end = name.rpartition("_")
        if value and end in ("low", "high"):
            return f"{heading(value)} {end}"
        if terms.is_metric(name):
            return label(name)
        words = _HEADINGS.get(name, name.replace("_", " "))
        for metric in [] if study.replication else _abbreviated_in(words):
            words = words.replace(METRICS[metric].label, terms.spelt(metric))
        return words

    if "metric" in table:
        table = table.assign(metric=table["metric"].map(label))
    return table.rename(columns=heading)


def _in_words(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """With the levels named, and without the columns that could say nothing in this study."""
    words = {}
    for factor in table.columns.intersection(["learner", "sampler", "mitigation"]):
        words[factor] = [names.level(factor, it) for it in table[factor]]
    if {"factor", "level", "baseline"} <= set(table):
        for column in "level", "baseline":
            words[column] = list(map(names.level, table["factor"], table[column]))
    if "strength" in table:
        words["strength"] = [f"{it:g}" for it in table["strength"]]
    if "factor" in table:
        words["factor"] = [it.replace("_", " ") for it in table["factor"]]
    levels = {"dataset": study.grid.datasets} | study.levels.factors
    unvaried = [it for it in _SAME_THROUGHOUT if len(levels[it]) == 1]
    return table.assign(**words).drop(columns=unvaried, errors="ignore")


def _abbreviated_in(header: str) -> list[str]:
    """The metrics whose label is a header, or a word of it."""
    return [name for name, it in METRICS.items() if it.label in (header, *header.split())][-1:]


def _metrics_in(table: pd.DataFrame) -> list[str]:
    found = [*table.columns, *table.get("metric", pd.Series()).unique()]
    found += [metric for header in table.columns for metric in _abbreviated_in(header)]
    return list(filter(terms.is_metric, found))


def _keywords(table: pd.DataFrame, study: Study) -> dict[object, str]:
    """For each row, the other names of its levels that a reader may search for."""
    searched = table.filter(["classifier", "learner", "level", "sampler", "mitigation"]).astype(str)
    if {"learner", "sensitive_attribute"} <= set(table):
        searched["learner"] += table["sensitive_attribute"].map({"kept": "", "removed": "ns"})
    learners = {it: names.level("learner", it) for it in study.levels.learners}
    learners |= {f"{name}ns": words for name, words in learners.items()}
    return {
        key: " ".join(f"{it} {learners[it]}" if it in learners else it for it in row)
        for key, row in zip(table.index, searched.fillna("").to_numpy().tolist(), strict=True)
    }
