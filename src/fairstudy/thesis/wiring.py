"""A study's tasks, with those of the replication if it has one."""

from pathlib import Path

from fairstudy.core.resources import ROOT
from fairstudy.core.tasks import Output, Task
from fairstudy.study.batches import Span
from fairstudy.study.kinds import Frame
from fairstudy.study.wiring.results import Wiring, frames


def whole_study(wiring: Wiring) -> list[Task]:
    study = wiring.study
    if not study.replication:
        return wiring.results()
    grid, repeats = study.published_grid, Span(1, study.replication.splits)
    measurings, resplit = [wiring.metrics()], []
    if all(levels for _, levels in grid):
        resplit = [name for name in grid.datasets if study.datasets[name].split.drawn]
    if resplit:
        outputs = {
            "metrics": Output("split-metrics.parquet", Frame()),
            "data-metrics": Output("analysis/split-data-metrics.parquet", Frame()),
        }
        measurings.append(wiring.measuring(resplit, repeats, grid.encodings, outputs))
    arguments = {
        "published": _text(study.replication.published),
        "findings": _text(study.replication.findings),
        "grid": study.replication.grid.model_dump(),
        "main": wiring.with_errors(grid.datasets),
        "resplit": wiring.measured(resplit, repeats),
        "models": [it["metrics"] for it in measurings],
        "data": [it["data-metrics"] for it in measurings],
    }
    function, outputs = "fairstudy.thesis.judge.judge_thesis", frames("replication", "verdicts")
    return [*wiring.results(), Task("metrics", function, arguments, outputs)]


def _text(path: str) -> str:
    """A file beside the study, or else the one of that name that fairstudy ships."""
    file = Path(path) if Path(path).exists() else ROOT / path
    return file.read_text(encoding="utf-8")
