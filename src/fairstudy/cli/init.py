"""`fairstudy init`: a short, commented study.yaml for a table."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from fairstudy.cli.columns import cut_points, possible_names, values_by_column
from fairstudy.config.dataset import Dataset, Reading
from fairstudy.config.files import PACKAGED
from fairstudy.config.study import Study
from fairstudy.core.errors import FairstudyError, listing
from fairstudy.core.resources import ROOT
from fairstudy.data import cells, kinds
from fairstudy.data.groups import group_people
from fairstudy.data.persons import person_numbers
from fairstudy.data.read import column, read_table
from fairstudy.data.select import select
from fairstudy.study.preflight import check, person_note, person_of, seeds_for


def main(
    file: str,
    label: str,
    favourable: str,
    sensitive: list[str],
    out: str,
    cut: Sequence[str] = (),
    codes: Sequence[str] = (),
    missing: list[str] | None = None,
    person: str | None = None,
    blank_label: str | None = None,
    **reading: Any,
) -> int:
    target = Path(out)
    if target.exists():
        raise FairstudyError(f"{target} exists already. Remove it, or choose another --out.")
    table = read_table(file, [label, *possible_names(sensitive)], Reading(**reading))
    references, points = values_by_column(sensitive, table, "--sensitive"), cut_points(cut, table)
    if stray := points.keys() - references.keys():
        raise FairstudyError(f"--cut is for sensitive columns, not {listing(stray)}.")
    given = {
        "file": file,
        "read": reading,
        "missing": missing,
        "label": label,
        "favourable": favourable,
        "sensitive": {
            name: {"reference": it, "cut": points.get(name, [])} for name, it in references.items()
        },
        "codes": list(codes),
        "person": person,
        "blank_label": blank_label,
    }
    key = person_of([table], Dataset.parse(given))
    dropped = _unfit_columns(table, key, [label, *references, *codes])
    given |= {"person": key, "drop": list(dropped)}
    dataset = Dataset.parse(given)
    selection = select([table], dataset)
    for attribute, it in dataset.sensitive.items():
        if it.reference:
            people = group_people(selection.features[attribute].array, selection.person)
            cells.require(pd.Series(people), it.reference, "reference", attribute)

    name = re.sub(r"[^A-Za-z0-9]+", "-", Path(file).stem)[:40].strip("-").lower() or "table"
    # The built-in studies' folders are not a user's to overwrite.
    study = f"my-{name}" if name in PACKAGED else name
    template = jinja2.Template(
        (ROOT / "config/study.yaml.jinja").read_text(encoding="utf-8"),
        trim_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: json.dumps(value, ensure_ascii=False),  # JSON is valid YAML
    )
    text = template.render(
        name=study,
        file=Path(os.path.relpath(file, target.parent)).as_posix(),
        dataset=dataset,
        person=key or person,
        reading=reading,
        dropped=dropped,
        numbers=[it for it in selection.features if selection.features[it].dtype == float],
        seeds=seeds_for(len(selection.label)),
    )
    target.write_text(text, encoding="utf-8")
    for note in selection.notes:
        print(note)
    for column_name, kind in dropped.items():
        print(f"Left out {column_name!r}: {kind}.")
    print(person_note(key) if key else "Each row counts as a different person.")
    try:
        check(Study.load({"study": study, "datasets": {study: given}}), study, dataset, selection)
    except FairstudyError as error:
        raise FairstudyError(
            f"Wrote {target}, but it needs an edit before it can run. {error}"
        ) from None
    print(f"Wrote {target}. Check it, then run: fairstudy run {target}")
    return 0


def _unfit_columns(table: pd.DataFrame, key: str | None, named: Sequence[str]) -> dict[str, str]:
    """The columns that must not be features, each with what it holds."""
    person = person_numbers(column(table, key)) if key else None
    taken, unfit = set(map(cells.name_key, named)), {}
    for name in table.columns:
        if key and cells.name_key(name) == cells.name_key(key):
            unfit[name] = kinds.IDENTIFIER
        elif cells.name_key(name) not in taken:
            unfit[name] = kinds.kind(column(table, name), person)
    return {name: it for name, it in unfit.items() if it not in (kinds.NUMBER, kinds.CATEGORY)}
