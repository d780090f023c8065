"""A table whole, as its CSV file holds it, and as the page and a paper show it."""

import re
from pkgutil import resolve_name

import pandas as pd

from fairstudy.config.study import Study
from fairstudy.metrics.catalogue import METRICS
from fairstudy.output.latex import latex_text
from fairstudy.report.exhibit import DECLARED, Exhibit, Item
from fairstudy.report.frames import Frames

_HEADINGS = {
    "gap_is_real": "real gap",
    "four_fifths": "80% rule",
    "p_adjusted": "adjusted p",
    "attribute_at_decision": "needs attribute †",
}
_LEARNERS = {
    "DT": "decision tree",
    "RF": "random forest",
    "LR": "logistic regression",
    "NB": "naive Bayes",
    "SVM": "support vector machine",
    "GB": "gradient boosting",
    "MLP": "neural network",
}
_PAPER_DECIMALS = 3


def build_table(frames: Frames, item: Item) -> pd.DataFrame:
    table = resolve_name(item.code)(frames, item)
    return table.drop(columns="dataset", errors="ignore") if item.dataset else table


def on_page(frames: Frames, item: Item) -> pd.DataFrame:
    """The part that the page shows, with readable names."""
    shown = DECLARED[item.code].on_page(build_table(frames, item), frames.study)
    table = _readable(shown, frames.study)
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
    headings = {name: metric.label for name, metric in METRICS.items()} | _HEADINGS

    def heading(name: str) -> str:
        value, _, end = name.rpartition("_")
        if value and end in ("low", "high"):
            return f"{heading(value)} {end}"
        return headings.get(name, name.replace("_", " "))

    if "metric" in table:
        labels = headings | {"selection_rate": "Selection rate"}
        table = table.assign(metric=table["metric"].map(lambda name: labels.get(name, name)))
    if "dataset" in table:
        table = table.assign(dataset=table["dataset"].astype(str).replace(study.titles))
    return table.rename(columns=heading)


def _keywords(table: pd.DataFrame, study: Study) -> dict[object, str]:
    """For each row, the other names of its learner that a reader may search for."""
    names = {it: _LEARNERS.get(it, "") for it in study.levels.learners}
    names |= {f"{learner}ns": f"{learner}ns {words}" for learner, words in names.items()}
    if {"learner", "sensitive_attribute"} <= set(table):
        learner = table["learner"].astype(str)
        classifiers = [learner.mask(table["sensitive_attribute"] == "removed", learner + "ns")]
    else:
        classifiers = [table[it] for it in ("classifier", "learner", "level") if it in table]
    return {key: names[it] for column in classifiers for key, it in column.items() if it in names}
