"""Every file in this folder is loaded, and registers its metrics."""

from importlib import import_module
from pkgutil import iter_modules

from fairstudy.metrics.definitions import standard  # first, so that its columns come first

__all__ = ["standard"]

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
