"""A study's own decisions as a table, so that `audit` can apply the whole catalogue to them."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from fairstudy.config.levels import NO_MITIGATION, NO_SAMPLER
from fairstudy.core.errors import FairstudyError
from fairstudy.core.frames import read_frame
from fairstudy.core.records import RecordFile
from fairstudy.data.records import Part
from fairstudy.study.batches import MAIN, splits_folder
from fairstudy.study.records import Scored


def scored_rows(
    results: str | Path,
    dataset: str,
    *,
    learner: str,
    sampler: str = NO_SAMPLER,
    encoding: str = "integer",
    sensitive_attribute: str = "kept",
    mitigation: str = NO_MITIGATION,
    strength: float = 1.0,
    seed: int = 0,
) -> pd.DataFrame:
    """The training rows of a finished study, each scored by the fold's model that did not see it.

    These are individual rows: treat them as you would the study's private folder.

    Parameters
    ----------
    results
        The study's folder, such as `results/thesis`.
    dataset
        The dataset's name in the study.
    learner, sampler, encoding, sensitive_attribute, mitigation, strength
        The configuration, as `metrics.parquet` names it.
    seed
        Which shuffle of the folds.

    Returns
    -------
    The features, with `study_label`, `study_decision` (True is favourable) and `study_score`.

    Examples
    --------
    >>> rows = scored_rows("results/thesis", "compas", learner="RF")  # doctest: +SKIP
    """
    folder = Path(results, splits_folder(dataset, MAIN))
    wanted: dict = {"encoding": encoding, "sensitive_attribute": sensitive_attribute, "seed": seed}
    trained = f"scores/{sampler}/{learner}"
    if mitigation != NO_MITIGATION:
        trained, wanted["strength"] = f"mitigated/{sampler}/{learner}/{mitigation}", strength
    # Where a rule made the decisions, the model's own file does not have them.
    patterns = f"decisions/{sampler}/{learner}/{mitigation}", trained
    found = (folder.glob(f"seeds-*/{pattern}.arrow") for pattern in patterns)
    for file in (it for files in found for it in _current(Path(results, "private"), files)):
        if models := RecordFile(file, Scored).where(**wanted):
            break
    else:
        raise FairstudyError(f"{results} has no such model of {dataset!r}.")
    rows = np.concatenate([it.rows for it in models])
    part = next(iter(RecordFile(folder / "parts.arrow", Part)))
    table = read_frame(folder / "table.parquet").iloc[part.rows[rows]]
    return table.assign(
        study_label=part.label[rows].astype(bool),
        study_decision=np.concatenate([it.favourable for it in models]),
        study_score=np.concatenate([it.exact_scores for it in models]),
    ).sort_index()


def _current(private: Path, files: Iterable[Path]) -> list[Path]:
    """A folder of format 1 also holds models that left the study, and lists them as retired."""
    listings = private.glob("retired.txt")
    retired = {private / it for file in listings for it in file.read_text().split()}
    current = [file for file in files if file not in retired and file.exists()]
    return sorted(current, key=lambda it: -it.stat().st_mtime)
