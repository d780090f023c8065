"""The study's report."""

import platform
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import yaml

from fairstudy import formats
from fairstudy.data.facts import Facts
from fairstudy.metrics.catalogue import METRICS
from fairstudy.report import summary
from fairstudy.report.contents import Item, contents
from fairstudy.report.frames import Frames
from fairstudy.report.html import fill
from fairstudy.report.sentences import Narrator
from fairstudy.tables.build import build_table

_PACKAGES = "fairstudy snakemake numpy numba pandas scipy scikit-learn imbalanced-learn matplotlib"
_HEADINGS = {name: metric.label for name, metric in METRICS.items()} | {
    "spd_low": "SPD low",
    "spd_high": "SPD high",
    "gap_is_real": "real gap",
    "four_fifths": "80% rule",
    "p_adjusted": "adjusted p",
    "value": "published",
}


def render(frames: Frames, facts: dict[str, Facts], figures: Path) -> str:
    study = frames.study
    return fill(
        "study.html",
        study=study,
        facts=facts,
        items=contents(study),
        narrators=[Narrator(frames, subject) for subject in frames.subjects()],
        warnings=summary.warnings(frames),
        replication=summary.replication(frames),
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
        table = table[table["agrees_strictly"].eq(False).fillna(False)].drop(
            columns="agrees_strictly"
        )
    elif item.topic == "effects":
        table = table[table["metric"].isin([*frames.study.reported, "f1", "bcr"])]
        table = table.drop(columns=["reference", "low_alone", "high_alone", "p_value"])
        table["metric"] = table["metric"].map(_HEADINGS)
    if "dataset" in table:
        table = table.assign(dataset=table["dataset"].astype(str).replace(frames.study.titles))
    return table.rename(columns=lambda name: _HEADINGS.get(name, name.replace("_", " ")))
