"""A table whole, as its files hold it, and as the page shows it."""

from pkgutil import resolve_name

import pandas as pd

from fairstudy.metrics.catalogue import METRICS
from fairstudy.report.exhibit import DECLARED, Item
from fairstudy.report.frames import Frames

_HEADINGS = {
    "spd_low": "SPD low",
    "spd_high": "SPD high",
    "gap_is_real": "real gap",
    "four_fifths": "80% rule",
    "p_adjusted": "adjusted p",
    "attribute_at_decision": "needs attribute †",
}


def build_table(frames: Frames, item: Item) -> pd.DataFrame:
    table = resolve_name(item.code)(frames, item)
    return table.drop(columns="dataset", errors="ignore") if item.dataset else table


def on_page(frames: Frames, item: Item) -> pd.DataFrame:
    """The part that the page shows, with readable names."""
    table = build_table(frames, item)
    table = DECLARED[item.code].on_page(table, frames.study)
    headings = {name: metric.label for name, metric in METRICS.items()} | _HEADINGS
    if "metric" in table:
        labels = headings | {"selection_rate": "Selection rate"}
        table = table.assign(metric=table["metric"].map(lambda name: labels.get(name, name)))
    if "dataset" in table:
        table = table.assign(dataset=table["dataset"].astype(str).replace(frames.study.titles))
    return table.rename(columns=lambda name: headings.get(name, name.replace("_", " ")))
