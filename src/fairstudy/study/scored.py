"""A study's own decisions as a table, so that `audit` can apply the whole catalogue to them."""

from pathlib import Path

import numpy as np
import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.core.errors import FairstudyError
from fairstudy.core.frames import read_frame
from fairstudy.core.records import read_records


def scored_rows(
    results: str | Path,
    dataset: str,
    *,
    learner: str,
    sampler: str = "without-resampling",
    encoding: str = "integer",
    sensitive_attribute: str = "kept",
    mitigation: str = NO_MITIGATION,
    strength: float = 1.0,
    seed: int = 0,
) -> pd.DataFrame:
    """The training rows, each scored by the fold's model that did not see it.

    Beside the features are `study_label`, `study_decision` (True is favourable) and `study_score`.
    These are individual rows: treat them as you would the study's private folder.
    """
    part = Path(results, "private", dataset, "splits-0-0")
    wanted = {"encoding": encoding, "sensitive_attribute": sensitive_attribute, "seed": seed}
    pattern = f"scores/{sampler}/{learner}"
    if mitigation != NO_MITIGATION:
        pattern, wanted["strength"] = f"*/{sampler}/{learner}/{mitigation}", strength
    # Models that have left the study are not kept up to date. Of the rest, the newest counts.
    private = Path(results, "private")
    retired = {
        private / it for file in private.glob("retired.txt") for it in file.read_text().split()
    }
    files = set(part.glob(f"seeds-*/{pattern}.arrow")) - retired
    for file in sorted(files, key=lambda it: -it.stat().st_mtime):
        models = [
            it for it in read_records(str(file)) if all(it[k] == v for k, v in wanted.items())
        ]
        if models:
            break
    else:
        raise FairstudyError(f"{results} has no such model of {dataset!r}.")
    rows, scores = (np.concatenate([it[key] for it in models]) for key in ("rows", "scores"))
    training = next(read_records(str(part / "parts.arrow")))
    table = read_frame(str(part / "table.parquet")).iloc[training["rows"][rows]]
    label = training["label"][rows].astype(bool)
    return table.assign(
        study_label=label, study_decision=scores > 0.5, study_score=scores
    ).sort_index()
