"""`fairstudy clean`: delete the stored results that a study no longer uses."""

import os
from pathlib import Path

from fairstudy.config.files import read_study
from fairstudy.core.errors import FairstudyError
from fairstudy.workflow import housekeeping, ownership


def main(study: str, everything: bool) -> int:
    config, _, home = read_study(study)
    os.chdir(home)
    name = str(config.get("study"))
    if name not in (it.name for it in Path("results").glob("*")):
        raise FairstudyError(f"The study has no results in {home / 'results'}.")
    with ownership.lock(name):
        freed = housekeeping.clear(Path("results", name), everything)
    print(
        f"Freed {freed / 1e6:,.1f} MB. The report, tables, figures and saved pipelines were kept."
    )
    return 0
