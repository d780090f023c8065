"""How a learner is described."""

from typing import Any, Self

from pydantic import Field, model_validator

from fairstudy.config.base import Section
from fairstudy.config.paths import ImportPath
from fairstudy.config.trees import Settings, tree_settings
from fairstudy.core.errors import require_known


class Learner(Section):
    path: ImportPath = Field(alias="class")
    parameters: dict[str, Any] = {}

    @model_validator(mode="after")
    def _check_our_trees(self) -> Self:
        if self.path.startswith("fairstudy."):
            require_known("parameter", self.parameters, list(Settings.__annotations__))
            if tree_settings(self.path, self.parameters) is None:
                raise ValueError("fairstudy.trees has CategoricalTree and CategoricalForest")
        return self
