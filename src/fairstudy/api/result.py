"""A study that was run in the calling process."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from fairstudy.api.computation import Computation
from fairstudy.config.metrics import using
from fairstudy.core.errors import FairstudyError
from fairstudy.core.tasks import Task
from fairstudy.report import write
from fairstudy.report.contents import contents
from fairstudy.report.figures import Gallery
from fairstudy.report.files import files_of
from fairstudy.report.frames import Frames
from fairstudy.study import folder as results_folder
from fairstudy.study.batches import MAIN

_SAVED = "private/saved-from-python.txt"


class StudyResult:
    """What `fairstudy.run` returns. In a notebook it shows its findings.

    Attributes
    ----------
    metrics : pandas.DataFrame
        One row per fitted model and compared group, as in `metrics.parquet`.
    tables : dict of pandas.DataFrame
        Every table under the name of its CSV file, such as "effects".
    figures : mapping of matplotlib.figure.Figure
        Every figure under the name of its file, such as "figure-B.1-effects-adult". Each is drawn
        anew when it is asked for, with the study's `figures` settings.
    summary : str
        The headline findings.

    Examples
    --------
    >>> result = fairstudy.run("quick")  # doctest: +SKIP
    >>> result.tables["effects"], result.save("results/mine")  # doctest: +SKIP
    """

    def __init__(self, computation: Computation, tasks: list[Task], notes: list[str]) -> None:
        self._wiring, self._store = computation, computation.store
        self._tasks, self._notes = tasks, notes
        self._frames = self._frames_for(None)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return self._store[self._wiring.metrics()["metrics"]].copy()

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return write.tables_of(self._frames)

    @property
    def figures(self) -> Gallery:
        return Gallery(self._frames)

    @cached_property
    def summary(self) -> str:
        with using(self._wiring.study.own_metrics):
            return write.summary_text(self._frames, self._notes)

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        with using(self._wiring.study.own_metrics):
            return write.summary_html(self._frames, self._notes)

    def save(self, folder: str | Path) -> Path:
        """Write all that the workflow would: the report, figures, tables and private files.

        Parameters
        ----------
        folder
            A new or empty folder, or one that `save` wrote before.

        Returns
        -------
        The report's path.
        """
        folder, study = Path(folder), self._wiring.study
        if folder.exists() and any(folder.iterdir()) and not (folder / _SAVED).exists():
            raise FairstudyError(f"{folder} holds other files. Save to a new or empty folder.")
        items = contents(study)
        results_folder.prepare(folder, self._tasks, files_of(items))
        (folder / _SAVED).write_text("Saving another result here replaces this one.\n")
        results_folder.export(self._store, self._tasks, folder)
        frames = self._frames_for(folder)
        cohorts = {it: self._store[self._wiring.cohort(it, MAIN)] for it in study.grid.datasets}
        write.save_figures(frames, items, folder)
        write.save_tables(frames, items, folder)
        write.save_page(frames, cohorts, self._notes, folder)
        return folder / "report.html"

    def _frames_for(self, folder: Path | None) -> Frames:
        sources = results_folder.frame_sources(self._store, self._tasks, folder)
        return Frames(sources, self._wiring.study)
