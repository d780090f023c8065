"""A whole study's config: definitions in dicts, and a grid of lists that selects from them."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, Field, model_validator

from fairstudy.config.base import Name, Section, Text, require_known
from fairstudy.config.dataset import Dataset
from fairstudy.config.download import DOWNLOAD, Download
from fairstudy.metrics.catalogue import METRICS, REPORTED, THESIS_METRICS
from fairstudy.resources import ROOT
from fairstudy.trees.settings import Settings, tree_settings

BUILTIN = yaml.safe_load((ROOT / "config/builtin.yaml").read_text(encoding="utf-8"))


def _distinct(names: list[str]) -> list[str]:
    if not names or len(set(names)) < len(names):
        raise ValueError("list at least one name, and each only once")
    return names


def _importable(path: str) -> str:
    if "." not in path or not path[0].isalpha() or find_spec(path.split(".")[0]) is None:
        raise ValueError(f"cannot find {path!r}; give an import path such as package.module.Class")
    return path


Levels = AfterValidator(_distinct)
ImportPath = Annotated[str, AfterValidator(_importable)]


class Sampler(Section):
    path: ImportPath | None = Field(None, alias="class")
    balance: Literal["label", "protected", "multivariate"] = "label"
    parameters: dict[str, Any] = {}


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


class Grid(Section):
    """The levels of each factor. The first of each is the baseline of its effects."""

    datasets: Annotated[list[str], Levels]
    encodings: Annotated[list[Literal["integer", "one-hot"]], Levels] = ["integer", "one-hot"]
    samplers: Annotated[list[str], Levels] = list(BUILTIN["samplers"])
    learners: Annotated[list[str], Levels] = list(BUILTIN["learners"])
    sensitive_attribute: Annotated[list[Literal["kept", "removed"]], Levels] = ["kept", "removed"]

    def shared_with(self, other: "Grid") -> "Grid":
        both = {key: [name for name in names if name in getattr(other, key)] for key, names in self}
        return self.model_copy(update=both)


class Replication(Section):
    published: str
    findings: str
    grid: Grid
    splits: int = Field(30, ge=2, le=1_000)
    seeds: int = Field(3, ge=1, le=1_000)


class Study(Section):
    study: Name
    title: Text | None = None
    grid: Grid
    seeds: int = Field(30, ge=1, le=10_000)
    folds: int = Field(5, ge=2, le=100)
    seeds_per_job: int = Field(30, ge=1)
    min_group: int = Field(5, ge=1)
    reported: Annotated[list[str], Levels] = REPORTED
    left_out: dict[Text, Text] = {}
    replication: Replication | None = None
    datasets: dict[Name, Dataset]
    samplers: dict[Name, Sampler]
    learners: dict[Name, Learner]
    downloads: dict[str, Download]

    @classmethod
    def load(cls, given: dict[str, Any]) -> Self:
        """Validate a config laid over the built-in definitions."""
        own = given.get("datasets")
        own = (
            [n for n, it in own.items() if isinstance(it, dict) and "file" in it]
            if isinstance(own, dict)
            else []
        )
        defaults = BUILTIN | {"grid": {"datasets": own or list(BUILTIN["datasets"])}}
        return cls.parse(_merge(defaults, given))

    @property
    def metrics(self) -> list[str]:
        """The metrics that get effects."""
        return list(dict.fromkeys([*THESIS_METRICS, *self.reported]))

    @property
    def titles(self) -> dict[str, str]:
        return {name: self.datasets[name].title or name for name in self.grid.datasets}

    @property
    def fewest(self) -> int:
        """The size below which a group is neither compared nor named."""
        return max(self.folds, self.min_group)

    def in_use(self) -> dict[str, Any]:
        """The config without the definitions that the grid does not select."""
        config = self.model_dump(exclude_none=True, exclude={"downloads"})
        for kind in "datasets", "samplers", "learners":
            definitions = getattr(self, kind)
            config[kind] = {
                name: definitions[name].model_dump(exclude_defaults=True)
                for name in getattr(self.grid, kind)
            }
        return config

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for kind in "datasets", "samplers", "learners":
            require_known(kind[:-1], getattr(self.grid, kind), getattr(self, kind))
        require_known("metric", self.reported, METRICS)
        for name in self.grid.datasets:
            for file in self.datasets[name].files:
                if file.startswith(DOWNLOAD):
                    require_known("download", [file.removeprefix(DOWNLOAD)], self.downloads)
                elif not Path(file).is_file():
                    raise ValueError(f"dataset {name!r} has no file {file}")
        return self


def _merge(base: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Dicts merge, but a definition that names its own file or class starts afresh."""
    merged = dict(base)
    for key, value in given.items():
        amends = isinstance(value, dict) and not {"file", "class"} & value.keys()
        old = base.get(key)
        merged[key] = _merge(old, value) if amends and isinstance(old, dict) else value
    return merged
