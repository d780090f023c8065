"""The parameters of our trees, apart from the code that needs numba or scikit-learn."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

FOREST_SIZE = 10
_DEFAULTS: dict[str, dict[str, Any]] = {
    "fairstudy.trees.CategoricalTree": {},
    "fairstudy.trees.CategoricalForest": {"n_estimators": FOREST_SIZE},
}


@dataclass(frozen=True)
class Settings:
    """The estimators' parameters. Without `n_estimators` it is one tree on all rows and columns."""

    n_estimators: int | None = None
    max_depth: int = 30
    category_order: str = "count"
    voting: str = "soft"
    merge_leaves: bool = False

    def __post_init__(self) -> None:
        for name, choices in ("category_order", ("count", "rate")), ("voting", ("soft", "hard")):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of: {', '.join(choices)}")
        for name in ("max_depth",) if self.n_estimators is None else ("max_depth", "n_estimators"):
            if not isinstance(getattr(self, name), Integral) or getattr(self, name) < 1:
                raise ValueError(f"{name} must be a whole number of at least 1")
        if self.merge_leaves not in (True, False):
            raise ValueError("merge_leaves must be true or false")


def is_ours(path: str) -> bool:
    return path in _DEFAULTS


def tree_settings(path: str, parameters: dict[str, Any]) -> Settings | None:
    """The settings of a learner named in config, or None if it is not one of our trees."""
    if not is_ours(path):
        return None
    settings = Settings(**_DEFAULTS[path] | parameters)
    if "merge_leaves" in parameters and not settings.n_estimators:
        raise ValueError("merge_leaves is for forests: it changes no decision of a single tree")
    return settings
