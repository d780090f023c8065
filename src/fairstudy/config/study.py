"""A whole study's config: definitions in dicts, and a grid of lists that selects from them."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_serializer, model_validator

from fairstudy.config.base import Name, Section, Text
from fairstudy.config.builtin import BUILTIN
from fairstudy.config.choice import COST, Choice
from fairstudy.config.dataset import Dataset
from fairstudy.config.download import DOWNLOAD, FRAME, Download
from fairstudy.config.figures import Figures
from fairstudy.config.grid import Addition, Chain, Grid, Method, Names, Pipeline, Sampler
from fairstudy.config.intervals import Intervals
from fairstudy.config.learners import Learner
from fairstudy.config.levels import LINK, NO_MITIGATION
from fairstudy.config.metrics import OwnMetrics, using
from fairstudy.core.errors import require_known
from fairstudy.metrics.bounds import read_bounds
from fairstudy.metrics.catalogue import METRICS, OF_SCORES, REPORTED, THESIS_METRICS

_DEFINED = "datasets", "samplers", "learners", "mitigations"


class Replication(Section):
    published: str
    findings: str
    grid: Grid
    splits: int = Field(30, ge=2, le=1_000)
    seeds: int = Field(3, ge=1, le=1_000)


class _OwnMetrics(Section):
    metrics: OwnMetrics


class Study(Section):
    study: Name
    title: Text | None = None
    grid: Grid
    seeds: int = Field(30, ge=1, le=10_000)
    pipelines: list[Addition] = []
    choose: Choice | None = None
    folds: int = Field(5, ge=2, le=100)
    intervals: Intervals = Intervals.parse({})
    seeds_per_job: int = Field(30, ge=1)
    min_group: int = Field(5, ge=1)
    own_metrics: OwnMetrics = Field({}, alias="metrics")
    reported: Names = REPORTED
    figures: Figures = Figures.parse({})
    left_out: dict[Text, Text] = {}
    replication: Replication | None = None
    datasets: dict[Name, Dataset]
    samplers: dict[Name, Sampler]
    learners: dict[Name, Learner]
    mitigations: dict[Name, Method]  # with the chains that the grids name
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

    @cached_property
    def grids(self) -> list[Grid]:
        return [self.grid, *(addition.over(self.grid) for addition in self.pipelines)]

    @cached_property
    def levels(self) -> Grid:
        """Every level that any of the grids uses."""
        return Grid(
            **{key: _once(it for g in self.grids for it in getattr(g, key)) for key, _ in self.grid}
        )

    @cached_property
    def published_grid(self) -> Grid:
        """The replication stays on its own grid, whatever is added to the study's."""
        return self.replication.grid.shared_with(self.grid) if self.replication else self.grid

    def pipelines_on(self, dataset: str) -> list[Pipeline]:
        return _once(
            it for grid in self.grids if dataset in grid.datasets for it in grid.pipelines()
        )

    def mitigations_on(self, dataset: str) -> list[str]:
        return _once(
            it.mitigation for it in self.pipelines_on(dataset) if it.mitigation != NO_MITIGATION
        )

    @property
    def mitigates(self) -> bool:
        return len(self.levels.mitigations) > 1

    @property
    def binned(self) -> list[str]:
        """The encodings in which the data is described. Amounts are described by their bins."""
        return _once(it.replace("numeric", "integer") for it in self.grid.encodings)

    @property
    def performance(self) -> str:
        """The metric that mitigations are weighed against."""
        if self.choose is None or self.choose.maximise == COST:
            return "accuracy"
        return self.choose.maximise

    @property
    def metrics(self) -> list[str]:
        """The metrics that get effects."""
        return _once([*THESIS_METRICS, *self.reported, self.intervals.primary, *self.own_metrics])

    @cached_property
    def measures_scores(self) -> bool:
        """A replication has so many models that it measures scores only if it is asked to."""
        if not self.replication:
            return True
        asked = {*self.metrics, self.performance}
        if self.choose:
            with using(self.own_metrics):
                asked |= read_bounds(self.choose.bounds).keys()
        return not asked.isdisjoint(OF_SCORES)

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
        for kind in _DEFINED:
            definitions = getattr(self, kind)
            config[kind] = {
                name: definitions[name].model_dump(exclude_defaults=True)
                for level in getattr(self.levels, kind)
                for name in level.split(LINK)
                if name in definitions
            }
        return config

    @field_serializer("mitigations", mode="wrap")
    def _without_chains(self, methods: dict[str, Method], serialize: Any) -> Any:
        return serialize({name: it for name, it in methods.items() if not isinstance(it, Chain)})

    @model_validator(mode="after")
    def _define_chains(self) -> Self:
        defined = [name for name in self.mitigations if LINK not in name]
        for chain in (name for name in self.levels.mitigations if LINK in name):
            names = chain.split(LINK)
            require_known("mitigation", names, defined)
            if len(set(names)) < len(names):
                raise ValueError(f"the chain {chain} names a mitigation twice")
            self.mitigations[chain] = Chain.of([self.mitigations[name] for name in names])
        return self

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if NO_MITIGATION in self.mitigations:
            raise ValueError(f"a mitigation cannot be named {NO_MITIGATION!r}")
        for name in self.levels.samplers:
            if name in self.mitigations and name not in self.samplers:
                raise ValueError(f"{name} has a strength, so list it under mitigations")
        for kind in _DEFINED:
            known = list(getattr(self, kind))
            if kind == "mitigations":
                known.insert(0, NO_MITIGATION)
            require_known(kind[:-1], getattr(self.levels, kind), known)
        require_known("dataset in pipelines", self.levels.datasets, self.grid.datasets)
        require_known("metric", self.reported, METRICS)
        if self.choose and not self.choose.attribute_at_decision:
            for name in self.grid.datasets:
                if all(it.sensitive_attribute == "kept" for it in self.pipelines_on(name)):
                    raise ValueError(
                        "choose has nothing to choose from, because every pipeline uses the "
                        "sensitive attribute. Add `removed` to grid.sensitive_attribute, or set "
                        "choose.attribute_at_decision to true"
                    )
        for name in self.grid.datasets:
            if self.choose:
                self.choose.check(name, self.datasets[name])
            if (
                self.choose
                and self.datasets[name].split.drawn
                and not self.datasets[name].split.share
            ):
                raise ValueError(f"choose needs a test set, and dataset {name!r} has none")
            for file in self.datasets[name].files:
                if file.startswith(DOWNLOAD):
                    require_known("download", [file.removeprefix(DOWNLOAD)], self.downloads)
                elif not file.startswith(FRAME) and not Path(file).is_file():
                    raise ValueError(f"dataset {name!r} has no file {file}")
        return self

    @model_validator(mode="wrap")
    @classmethod
    def _know_own_metrics(cls, given: Any, validate: Any) -> Self:
        """Any other key may name them. This comes last, so that it surrounds the other checks."""
        if not isinstance(given, dict):
            return given if isinstance(given, cls) else validate(given)
        own = _OwnMetrics.model_validate({"metrics": given.get("metrics") or {}}).metrics
        with using(own):
            return validate(given | {"metrics": own})


def _once(items: Iterable) -> list:
    return list(dict.fromkeys(items))


def _merge(base: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Dicts merge, but a definition that names its own file or class starts afresh."""
    merged = dict(base)
    for key, value in given.items():
        amends = isinstance(value, dict) and not {"file", "class"} & value.keys()
        old = base.get(key)
        merged[key] = _merge(old, value) if amends and isinstance(old, dict) else value
    return merged
