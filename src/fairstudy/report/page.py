"""The study's report."""

import platform
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

import yaml

from fairstudy.core import formats
from fairstudy.data.coded import FEWEST_CORRECTED
from fairstudy.data.cohort import Cohort
from fairstudy.output import names, terms
from fairstudy.output.html import fill
from fairstudy.report import summary
from fairstudy.report.exhibit import DECLARED
from fairstudy.report.files import files_of
from fairstudy.report.frames import Frames
from fairstudy.report.openings import caveats, opening
from fairstudy.report.sentences import Narrator
from fairstudy.report.shelf import Shelf
from fairstudy.report.tables import build_table
from fairstudy.report.words import amount

_PACKAGES = "fairstudy snakemake numpy numba pandas scipy scikit-learn imbalanced-learn"
_PACKAGES += " fairlearn matplotlib seaborn"


def render(
    frames: Frames, cohort: dict[str, Cohort], figures: Path, notes: Sequence[str] = ()
) -> str:
    study = frames.study
    return fill(
        "thesis.html" if study.replication else "study.html",
        study=study,
        cohort=cohort,
        notes=notes,
        shelf=Shelf(frames),
        exhibits=DECLARED,
        narrators=[Narrator(frames, dataset) for dataset in study.grid.datasets],
        first_page=opening,
        warnings=summary.warnings(frames),
        replication=summary.replication(frames),
        audited=_audited(frames),
        primary=study.intervals.primary,
        margin=amount(study.intervals.primary, study.intervals.margin),
        spelt=terms.spelt,
        explained=terms.explained,
        cut_off=caveats.cut_off,
        fewest_corrected=FEWEST_CORRECTED,
        picture=lambda item: (figures / f"{item.stem}.png").read_bytes(),
        whole_table=partial(build_table, frames),
        files_of=files_of,
        config=yaml.safe_dump(
            study.in_use(), sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        versions={"Python": platform.python_version()}
        | {name: version(name) for name in _PACKAGES.split()},
        format_version=formats.VERSION,
    )


def _audited(frames: Frames) -> dict[str, dict[str, str]]:
    """For each dataset with a chosen model, the audits' folders and the model that each is of."""
    found: dict[str, dict[str, str]] = {}
    if frames.study.choose:
        for name, roles in frames("selections").groupby("dataset")["pipeline"]:
            models = names.roles(frames.study.datasets[str(name)].baseline)
            found[str(name)] = {role: models[role] for role in roles}
    return found
