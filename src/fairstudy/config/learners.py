"""How a learner is described: a class, the estimators nested in it, and the values to try."""

import math
import re
from collections.abc import Callable
from itertools import product
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from fairstudy.config.base import Section
from fairstudy.config.levels import Definition
from fairstudy.config.paths import ImportPath
from fairstudy.config.trees import Settings, tree_settings
from fairstudy.core.errors import FairstudyError, require_known

MAX_CANDIDATES = 200
Scoring = Literal["brier", "log_loss", "auc", "accuracy", "balanced_accuracy", "f1"]
_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")  # YAML reads 1e-3 as text
_NAMED_LISTS = "steps", "estimators", "transformers", "transformer_list"


class Estimator(Section):
    path: ImportPath = Field(alias="class")
    parameters: dict[str, Any] = {}

    @field_validator("parameters")
    @classmethod
    def _read_parameters(cls, parameters: dict[str, Any]) -> dict[str, Any]:
        return {name: _read(value, name) for name, value in parameters.items()}

    @model_validator(mode="after")
    def _check_parameters(self) -> Self:
        self._check_our_trees(self.parameters)
        if self.path.startswith(("sklearn.", "imblearn.")):
            for name in _NAMED_LISTS:
                members = self.parameters.get(name, [])
                if not isinstance(members, list | tuple) or not all(map(_is_named, members)):
                    raise ValueError(f"{name} must be a list of [name, {{class: ...}}] entries")
        return self

    def _check_our_trees(self, parameters: dict[str, Any]) -> None:
        if self.path.startswith("fairstudy."):
            require_known("parameter", parameters, list(Settings.__annotations__))
            if tree_settings(self.path, parameters) is None:
                raise ValueError("fairstudy.trees has CategoricalTree and CategoricalForest")


class Learner(Estimator):
    search: dict[str, Any] = {}
    scoring: Scoring = "brier"
    native_categories: bool = True

    @field_validator("search")
    @classmethod
    def _read_search(cls, search: dict[str, Any]) -> dict[str, Any]:
        for name, values in search.items():
            if not isinstance(values, list | tuple) or not values:
                raise ValueError(f"{name} needs a list of the values to try")
            if name.rpartition("__")[2] == "random_state":
                raise ValueError("random_state cannot be tuned, since the study sets the seeds")
        count = math.prod(map(len, search.values()))
        if count > MAX_CANDIDATES:
            raise ValueError(f"it has {count:,} combinations, and the limit is {MAX_CANDIDATES}")
        return {name: _read(list(values), name) for name, values in search.items()}

    @model_validator(mode="after")
    def _check_search(self) -> Self:
        if self.scoring != "brier" and not self.search:
            raise ValueError("`scoring` applies only together with `search`")
        for candidate in candidates({"search": self.search}):
            self._check_our_trees(self.parameters | first_values(candidate))
        return self


def candidates(learner: Definition) -> list[Definition]:
    """The learner once for each combination in its search, with only those values left in it.

    Examples
    --------
    >>> candidates({"search": {"C": [1, 2], "tol": [0.1]}})
    [{'search': {'C': [1], 'tol': [0.1]}}, {'search': {'C': [2], 'tol': [0.1]}}]
    """
    search = learner.get("search", {})
    return [
        learner | {"search": {name: [it] for name, it in zip(search, values, strict=True)}}
        for values in product(*search.values())
    ]


def first_values(learner: Definition) -> dict[str, Any]:
    """The values that a learner has until it is tuned."""
    return {name: values[0] for name, values in learner.get("search", {}).items()}


def with_nested(value: Any, change: Callable[[Definition], Any]) -> Any:
    """A copy of dicts and lists, in which `change` has replaced each definition, inmost first."""
    if type(value) in (list, tuple):
        return type(value)(with_nested(it, change) for it in value)
    if type(value) is not dict:
        return value
    inner = {key: with_nested(it, change) for key, it in value.items()}
    return change(inner) if "class" in inner else inner


def _is_named(member: Any) -> bool:
    """Whether it is a name and an estimator, and perhaps the estimator's columns."""
    if not isinstance(member, list | tuple) or len(member) < 2:
        return False
    name, estimator = member[:2]
    is_text = isinstance(estimator, str) and estimator not in ("passthrough", "drop")
    return isinstance(name, str) and not is_text


def _read(value: Any, place: str) -> Any:
    """A parameter's value, with its numbers read and its nested estimators checked."""
    if isinstance(value, str) and _EXPONENT.fullmatch(value):
        return float(value)
    if type(value) in (list, tuple):
        return type(value)(_read(it, f"{place}.{number}") for number, it in enumerate(value))
    if type(value) is not dict:
        return value
    if "class" not in value:
        return {key: _read(it, f"{place}.{key}") for key, it in value.items()}
    try:
        return Estimator.parse(value).model_dump()
    except FairstudyError as error:
        fault = str(error).removeprefix(Estimator.fault).removesuffix(".")
        raise ValueError(f"the estimator at {place} is not valid{fault}") from None
