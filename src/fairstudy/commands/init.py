"""`fairstudy init`: a short, commented study.yaml for a table."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from fairstudy.commands.run import PACKAGED
from fairstudy.config.dataset import Dataset, Reading
from fairstudy.config.study import Study
from fairstudy.data import cells, kinds
from fairstudy.data.read import column, read_table
from fairstudy.data.select import select
from fairstudy.errors import FairstudyError, listing
from fairstudy.resources import ROOT
from fairstudy.workflow.preflight import check, seeds_for


def main(
    file: str,
    label: str,
    favourable: str,
    sensitive: dict[str, str | None],
    cut: dict[str, list[str]],
    out: str,
    codes: Sequence[str] = (),
    missing: list[str] | None = None,
    **reading: Any,
) -> int:
    target = Path(out)
    if target.exists():
        raise FairstudyError(f"{target} exists already. Remove it, or choose another --out.")
    if stray := cut.keys() - sensitive.keys():
        raise FairstudyError(f"--cut is for sensitive columns, not {listing(stray)}.")
    table = read_table(file, [label, *sensitive], Reading(**reading))
    named = set(map(cells.name_key, [label, *sensitive, *codes]))
    found = {it: kinds.kind(column(table, it)) for it in table if cells.name_key(it) not in named}
    dropped = {
        name: kind for name, kind in found.items() if kind not in (kinds.NUMBER, kinds.CATEGORY)
    }
    keys = [
        name for name, kind in dropped.items() if kind == kinds.IDENTIFIER and kinds.is_key(name)
    ]
    given = {
        "file": file,
        "read": reading,
        "missing": missing,
        "label": label,
        "favourable": favourable,
        "sensitive": {
            name: {"reference": it, "cut": cut.get(name, [])} for name, it in sensitive.items()
        },
        "drop": list(dropped),
        "codes": list(codes),
        "person": next(
            (name for name in keys if column(table, name).dropna().duplicated().any()), None
        ),
    }
    dataset = Dataset.parse(given)
    selection = select([table], dataset)
    for attribute, it in dataset.sensitive.items():
        if it.reference:
            cells.require(
                selection.features[attribute].value_counts(sort=False),
                it.reference,
                "reference",
                attribute,
            )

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
        reading=reading,
        dropped=dropped,
        numbers=[it for it in selection.features if selection.features[it].dtype == float],
        seeds=seeds_for(len(selection.label)),
    )
    target.write_text(text, encoding="utf-8")
    for column_name, kind in dropped.items():
        print(f"Left out {column_name!r}: {kind}.")
    if dataset.person:
        print(f"Rows with the same {dataset.person!r} count as one person, and stay in one fold.")
    try:
        check(Study.load({"study": study, "datasets": {study: given}}), study, selection)
    except FairstudyError as error:
        raise FairstudyError(
            f"Wrote {target}, but it needs an edit before it can run. {error}"
        ) from None
    print(f"Wrote {target}. Read it, then: fairstudy run {target}")
    return 0
