"""`fairstudy predict`: a saved pipeline's decisions on new rows."""

import sys
from collections.abc import Sequence
from pathlib import Path

from fairstudy.config.dataset import Reading
from fairstudy.core.errors import FairstudyError
from fairstudy.data.read import column
from fairstudy.output.tables import write_csv
from fairstudy.pipeline.saved import load_pipeline


def main(
    pipeline: str,
    file: str,
    out: str,
    keep: Sequence[str] = (),
    trust: Sequence[str] = (),
    **reading: str,
) -> int:
    if Path(out).exists():
        raise FairstudyError(f"{out} exists already. Remove it, or choose another --out.")
    if trust:
        sys.path.append(str(Path.cwd()))  # for a learner in a module of the user's own
    saved = load_pipeline(pipeline, trust=trust)
    raw = saved.about.preparation.raw_table(file, Reading.parse(reading))
    decided = saved.predict(raw, decimal=reading.get("decimal"))
    for note in decided.attrs["notes"]:
        print(note)
    for place, name in enumerate(keep):
        decided.insert(place, f"{name} (input)" if name in decided else name, column(raw, name))
    decided.insert(0, "row" if "row" not in decided else "row number", range(1, len(raw) + 1))
    write_csv(out, decided)
    print(f"Wrote {out}: {decided['favourable'].sum():,} of {len(raw):,} decisions are favourable.")
    if unfamiliar := (decided["unfamiliar"] > 0).sum():
        print(f"{unfamiliar:,} rows hold a value that was rare or unseen in training.")
    return 0
