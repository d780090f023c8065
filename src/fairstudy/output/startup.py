"""A quicker start for a process that only draws."""

import sys
from importlib import import_module

# seaborn can do without these, and no figure here is a density, a regression or a dendrogram.
_UNUSED = ["scipy.stats", "scipy.cluster", "statsmodels", "ipywidgets"]


def import_seaborn_alone() -> None:
    """Import seaborn without its optional libraries, in less than half of the time.

    It then lacks them for as long as the process lasts, so this is for a job and never for a
    user's own session.
    """
    hidden = [name for name in _UNUSED if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module("seaborn")
    finally:
        for name in hidden:
            del sys.modules[name]
