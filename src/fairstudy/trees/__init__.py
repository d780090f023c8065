"""Decision trees and random forests with true categorical splits."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fairstudy.trees.estimators import CategoricalForest, CategoricalTree

__all__ = ["CategoricalForest", "CategoricalTree"]


def __getattr__(name: str) -> type:
    # On demand: training jobs use the grower without paying for scikit-learn's import.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("fairstudy.trees.estimators"), name)
