"""Measure how each choice in a machine-learning pipeline changes fairness and performance."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fairstudy.core.errors import FairstudyError

if TYPE_CHECKING:
    from fairstudy.api.run import run
    from fairstudy.auditing.epsilon import epsilon_fairness
    from fairstudy.auditing.run import audit
    from fairstudy.pipeline.saved import load_pipeline
    from fairstudy.study.scored import scored_rows

__all__ = ["FairstudyError", "audit", "epsilon_fairness", "load_pipeline", "run", "scored_rows"]
_HOMES = {
    "audit": "fairstudy.auditing.run",
    "epsilon_fairness": "fairstudy.auditing.epsilon",
    "load_pipeline": "fairstudy.pipeline.saved",
    "run": "fairstudy.api.run",
    "scored_rows": "fairstudy.study.scored",
}


def __getattr__(name: str) -> Any:
    # On demand: `fairstudy --help` and the workflow's jobs must not wait for pandas.
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(_HOMES[name]), name)
