"""A user's own metric: a function of two groups' confusion counts, found by its import path."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import invalidate_caches
from pathlib import Path
from pkgutil import iter_modules, resolve_name
from typing import Any

import numpy as np

from fairstudy.core.errors import FairstudyError, listing
from fairstudy.metrics.rates import CELLS, RATES, total

_INSTALLED = {"site-packages", "dist-packages"}


class Confusion:
    """One group's counts (`tp`, `fp`, `fn`, `tn` and `n`) and each of `RATES`, as arrays.

    Examples
    --------
    >>> group = Confusion(np.array([[[50, 10], [10, 30]]]))
    >>> group.tp, group.n, group.tpr
    (array([30.]), array([100.]), array([0.75]))
    """

    def __init__(self, counts: np.ndarray, knows_outcomes: bool = True) -> None:
        self._counts = counts.astype(float)
        self._names = ["n", "selection_rate"]
        if knows_outcomes:
            self._names = [*CELLS, "n", *RATES]

    def __getattr__(self, name: str) -> np.ndarray:
        if name not in self._names:
            raise AttributeError(f"a group has no {name!r}, only {listing(self._names)}")
        if name == "n":
            return self._counts.sum(axis=(-2, -1))
        return total(self._counts, CELLS[name]) if name in CELLS else RATES[name](self._counts)


Function = Callable[[Confusion, Confusion], Any]


def computed(function: Function, counts: np.ndarray, knows_outcomes: bool) -> np.ndarray:
    """The function of counts shaped (..., group, truth, decision). Infinity is undefined."""
    shape, name = counts.shape[:-3], getattr(function, "__name__", repr(function))
    flat = counts.reshape(int(np.prod(shape)), *counts.shape[-3:])
    group, reference = (Confusion(flat[:, side], knows_outcomes) for side in (0, 1))
    try:
        with np.errstate(all="ignore"):
            values = np.asarray(function(group, reference), float)
    except Exception as error:
        raise FairstudyError(
            f"{name}(group, reference) failed with {type(error).__name__}: "
            f"{str(error).rstrip('.')}{_hint(error)}"
        ) from error
    if values.shape != flat.shape[:1]:
        raise FairstudyError(
            f"{name}(group, reference) must return one number for each entry of the arrays that "
            f"it is given, such as `reference.tpr - group.tpr`"
        )
    return np.where(np.isfinite(values), values, np.nan).reshape(shape)


def _hint(error: Exception) -> str:
    if "array" not in str(error):
        return ""
    return ". Counts and rates are arrays, so use np.where, np.maximum and np.log, not if or math"


def loaded(path: str) -> Function:
    """The function at an import path, in an installed package or in the working folder."""
    try:
        with _modules_of(Path.cwd()):
            function = resolve_name(path)
    except Exception as error:
        raise FairstudyError(
            f"cannot load {path!r} ({type(error).__name__}: {error}); give module.function, of a "
            "module that is installed or lies in the working folder, beside the study"
        ) from error
    if not callable(function):
        raise FairstudyError(f"{path!r} is not a function; give module.function")
    return function


@contextmanager
def _modules_of(folder: Path) -> Iterator[None]:
    """Import the folder's modules afresh, and forget them: another study may use their names."""
    local = {it.name for it in iter_modules([str(folder)])}
    local -= {"__main__", "fairstudy", *sys.stdlib_module_names}

    def taken_out() -> dict[str, Any]:
        names = [it for it in sys.modules if it.partition(".")[0] in local]
        return {it: sys.modules.pop(it) for it in names if _is_users(sys.modules[it])}

    earlier = taken_out()
    sys.path.append(str(folder))
    invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        taken_out()
        sys.modules.update(earlier)


def _is_users(module: Any) -> bool:
    file = getattr(module, "__file__", None)
    return file is not None and not _INSTALLED & set(Path(file).parts)
