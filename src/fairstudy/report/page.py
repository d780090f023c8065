"""The study's report."""

import platform
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

import yaml

from fairstudy.config.study import Study
from fairstudy.core import formats
from fairstudy.data.coded import FEWEST_CORRECTED
from fairstudy.data.cohort import Cohort
from fairstudy.output.html import fill
from fairstudy.report import mitigation, summary
from fairstudy.report.choice import choice
from fairstudy.report.contents import Item, contents
from fairstudy.report.exhibit import DECLARED
from fairstudy.report.files import files_of
from fairstudy.report.frames import Frames
from fairstudy.report.sentences import Narrator
from fairstudy.report.tables import build_table, on_page

_PACKAGES = "fairstudy snakemake numpy numba pandas scipy scikit-learn imbalanced-learn"
_PACKAGES += " fairlearn matplotlib seaborn"


def render(
    frames: Frames, cohort: dict[str, Cohort], figures: Path, notes: Sequence[str] = ()
) -> str:
    study, items = frames.study, contents(frames.study)
    return fill(
        "study.html",
        study=study,
        cohort=cohort,
        notes=notes,
        items=items,
        exhibits=DECLARED,
        shown_in=_by_section(study, items),
        narrators=[Narrator(frames, subject) for subject in frames.subjects()],
        warnings=summary.warnings(frames),
        replication=summary.replication(frames),
        methods=partial(mitigation.methods, frames),
        choice=partial(choice, frames),
        tested=set(frames("test")["dataset"]) if study.choose else set(),
        fewest_corrected=FEWEST_CORRECTED,
        picture=lambda item: (figures / f"{item.stem}.png").read_bytes(),
        table_of=partial(on_page, frames),
        whole_table=partial(build_table, frames),
        files_of=files_of,
        config=yaml.safe_dump(
            study.in_use(), sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        versions={"Python": platform.python_version()}
        | {name: version(name) for name in _PACKAGES.split()},
        format_version=formats.VERSION,
    )


def _by_section(study: Study, items: list[Item]) -> dict[str, list[Item]]:
    def position(item: Item) -> tuple[int, int]:
        dataset = study.grid.datasets.index(item.dataset) if item.dataset else -1
        return DECLARED[item.code].section[1], dataset

    sections = defaultdict(list)
    for item in sorted(items, key=position):
        sections[DECLARED[item.code].section[0]].append(item)
    return sections
