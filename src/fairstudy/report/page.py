"""The study's report."""

import platform
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import yaml

from fairstudy.core import formats
from fairstudy.data.coded import FEWEST_CORRECTED
from fairstudy.data.cohort import Cohort
from fairstudy.metrics.catalogue import METRICS
from fairstudy.output.html import fill
from fairstudy.report import mitigation, summary
from fairstudy.report.contents import Item, contents
from fairstudy.report.frames import Frames
from fairstudy.report.sentences import Narrator
from fairstudy.report.tables import build_table

_PACKAGES = "fairstudy snakemake numpy numba pandas scipy scikit-learn imbalanced-learn"
_PACKAGES += " fairlearn matplotlib"
_HEADINGS = {name: metric.label for name, metric in METRICS.items()} | {
    "spd_low": "SPD low",
    "spd_high": "SPD high",
    "gap_is_real": "real gap",
    "four_fifths": "80% rule",
    "p_adjusted": "adjusted p",
    "attribute_at_decision": "needs attribute †",
}
_UNSHOWN = {
    "effects": "reference low_alone high_alone p_value strength attribute_at_decision",
    "mitigation-effects": "reference low_alone high_alone p_value",
    "frontier": "reference criterion",
    "candidates": "reference attribute group metric value low high beats_constant",
    "test": "reference looks",
}


def render(
    frames: Frames, cohort: dict[str, Cohort], figures: Path, notes: Sequence[str] = ()
) -> str:
    study = frames.study
    return fill(
        "study.html",
        study=study,
        cohort=cohort,
        notes=notes,
        items=contents(study),
        narrators=[Narrator(frames, subject) for subject in frames.subjects()],
        warnings=summary.warnings(frames),
        replication=summary.replication(frames),
        methods=partial(mitigation.methods, frames),
        choice=partial(mitigation.choice, frames),
        tested=set(frames("test")["dataset"]) if study.choose else set(),
        fewest_corrected=FEWEST_CORRECTED,
        picture=lambda item: (figures / f"{item.stem}.png").read_bytes(),
        table_of=lambda item: _on_page(frames, item),
        config=yaml.safe_dump(
            study.in_use(), sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        versions={"Python": platform.python_version()}
        | {name: version(name) for name in _PACKAGES.split()},
        format_version=formats.VERSION,
    )


def _on_page(frames: Frames, item: Item) -> pd.DataFrame:
    """The part of a table that the page shows; its CSV file holds the whole."""
    table = build_table(frames, item)
    if item.topic == "replication":
        table = (
            table[table["agrees_strictly"].eq(False).fillna(False)]
            .drop(columns="agrees_strictly")
            .rename(columns={"value": "published"})
        )
    elif item.topic == "effects":
        shown = table["metric"].isin([*frames.study.reported, "f1", "bcr"])
        table = table[shown & (table["factor"] != "mitigation")]
    elif item.topic == "mitigation-effects":
        own_gap = ~table.duplicated(["dataset", "attribute", "group", "mitigation", "strength"])
        table = table[own_gap | (table["metric"] == frames.study.performance)]
    elif item.topic == "frontier":
        table = table.loc[:, ~table.columns.str.contains("_low|_high|_tpr|_accuracy")]
    elif item.topic == "candidates":
        first = ["dataset", "learner", "mitigation", "strength", "attribute_at_decision"]
        table = table[list(dict.fromkeys([*first, "performance", "outcome", "why", *table]))]
    elif item.topic == "test":
        table = table.fillna(dict.fromkeys(["attribute", "group", "verdict"], ""))
    table = table.drop(columns=_UNSHOWN.get(item.topic, "").split(), errors="ignore")
    if "metric" in table:
        table = table.assign(
            metric=table["metric"].replace(_HEADINGS | {"selection_rate": "Selection rate"})
        )
    if "dataset" in table:
        table = table.assign(dataset=table["dataset"].astype(str).replace(frames.study.titles))
    return table.rename(columns=lambda name: _HEADINGS.get(name, name.replace("_", " ")))
