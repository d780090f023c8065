"""`fairstudy audit`."""

import sys
import textwrap
from pathlib import Path
from typing import Any

from fairstudy.auditing.result import TABLES
from fairstudy.auditing.run import audit
from fairstudy.auditing.verdicts import BREACH, INCONCLUSIVE
from fairstudy.errors import FairstudyError

_STATUS = {BREACH: 3, INCONCLUSIVE: 4}


def main(file: str, json: bool, out: str | None = None, **options: Any) -> int:
    out = out or (None if json else "audit")
    if out and Path(file).resolve() in [Path(out, f"{name}.csv").resolve() for name in TABLES]:
        raise FairstudyError(f"The results would overwrite {file}. Choose another --out.")
    result = audit(file, **options)
    if json:
        print(result.to_json())
    else:
        for sentence in result.findings:
            print(textwrap.fill(sentence, 96, initial_indent="- ", subsequent_indent="  "))
    notes = sys.stderr if json else sys.stdout
    if result.outcome:
        print(f"Stated bounds ({', '.join(result.options.fail_on)}): {result.outcome}", file=notes)
    if out:
        print(f"Report: {result.save(out)}", file=notes)
    return _STATUS.get(result.outcome or "", 0)
