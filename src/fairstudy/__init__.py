"""Measure how each choice in a machine-learning pipeline changes fairness and performance."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fairstudy.errors import FairstudyError

if TYPE_CHECKING:
    from fairstudy.auditing.run import audit

__all__ = ["FairstudyError", "audit"]


def __getattr__(name: str) -> Any:
    # On demand: `fairstudy --help` and the workflow's jobs must not wait for pandas.
    if name != "audit":
        raise AttributeError(name)
    return import_module("fairstudy.auditing.run").audit
