"""Run a study in the calling process."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from fairstudy.api.computation import Computation, with_frames
from fairstudy.api.result import StudyResult
from fairstudy.config.files import read_study
from fairstudy.config.study import Study
from fairstudy.core.errors import require_known
from fairstudy.study.preflight import settle
from fairstudy.study.settling import settled
from fairstudy.thesis.wiring import whole_study


def run(
    study: str | Path | Mapping[str, Any], data: Mapping[str, pd.DataFrame] | None = None
) -> StudyResult:
    """Run a study in this process, with the numbers that the workflow gives.

    Nothing is written or drawn until the result is saved. It uses one core and keeps every model's
    scores in memory, so give a large study to the `fairstudy run` command.

    Parameters
    ----------
    study
        The path of a study's YAML file, the name of a built-in study ("thesis", "quick" or
        "mitigation"), or a dict with the YAML's keys.
    data
        Frames by dataset name. Each stands in for that dataset's `file`.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> draws = np.random.default_rng(0).integers(0, 2, (400, 3))
    >>> loans = pd.DataFrame(draws, columns=["sex", "owns_home", "repaid"])
    >>> dataset = {"label": "repaid", "favourable": 1, "sensitive": {"sex": {}}}
    >>> result = run({"seeds": 3, "datasets": {"loans": dataset}}, data={"loans": loans})
    >>> sorted(result.metrics["learner"].unique())
    ['DT', 'RF']
    """
    frames, home = dict(data or {}), Path()
    if isinstance(study, Mapping):
        config = {"study": "study"} | dict(study)
    else:
        config, _, home = read_study(study)
    config = with_frames(config, frames)
    with _working_in(home):
        given = Study.load(config)
        require_known("dataset in data", frames, given.grid.datasets)
        final, inspection = settled(given, config, lambda grid: settle(given, grid, frames))
        computation = Computation(final, frames)
        tasks = whole_study(computation)
        for task in tasks:
            computation.store.compute(task)
    return StudyResult(computation, tasks, inspection.notes)


@contextmanager
def _working_in(home: Path) -> Iterator[None]:
    """Paths in a study are relative to its file, and a learner's module may lie beside it."""
    with chdir(home):
        sys.path.append(folder := str(Path.cwd()))
        try:
            yield
        finally:
            sys.path.remove(folder)
