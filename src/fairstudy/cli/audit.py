"""`fairstudy audit`."""

import sys
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairstudy.auditing.record import Record
from fairstudy.auditing.result import TABLES
from fairstudy.auditing.run import audit
from fairstudy.cli.columns import cut_points, merged_groups, possible_names, values_by_column
from fairstudy.config.dataset import Reading
from fairstudy.core.errors import FairstudyError
from fairstudy.data.read import read_table
from fairstudy.metrics.bounds import BREACH, INCONCLUSIVE

_STATUS = {BREACH: 3, INCONCLUSIVE: 4}


def main(
    file: str,
    sensitive: list[str],
    json: bool,
    cut: Sequence[str] = (),
    merge: Sequence[list[str]] = (),
    out: str | None = None,
    **options: Any,
) -> int:
    out = out or (None if json else "audit")
    if out and Path(file).resolve() in [Path(out, f"{name}.csv").resolve() for name in TABLES]:
        raise FairstudyError(f"The results would overwrite {file}. Choose another --out.")
    wanted = [name for role in ("decision", "score", "stages") for name in options.get(role, [])]
    wanted += [options[role] for role in ("amount", "label") if role in options]
    table = read_table(
        file, wanted + possible_names(sensitive), Reading(sheet=options.get("sheet"))
    )
    references = values_by_column(sensitive, table, "--sensitive")
    options |= {"cut": cut_points(cut, table), "merge": merged_groups(merge, table)}
    result = replace(audit(table, sensitive=references, **options), record=Record.of(file))
    report = result.save(out) if out else None
    if json:
        print(result.to_json())
    else:
        for sentence in result.findings:
            print(textwrap.fill(sentence, 96, initial_indent="- ", subsequent_indent="  "))
    notes = sys.stderr if json else sys.stdout
    if result.outcome:
        print(f"Stated bounds ({', '.join(result.options.fail_on)}): {result.outcome}", file=notes)
    if report:
        print(f"Report: {report}", file=notes)
        if result.options.standard:
            print(f"Public summary: {report.with_name('ll144.html')}", file=notes)
    return _STATUS.get(result.outcome or "", 0)
