"""A user's own metrics, and the stretch of code in which they are known by name."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    field_serializer,
    field_validator,
    model_validator,
)

from fairstudy.config.base import Section, Text, listed
from fairstudy.core.errors import FairstudyError
from fairstudy.metrics.catalogue import METRICS
from fairstudy.metrics.own import Function, computed, loaded
from fairstudy.metrics.registry import Metric, check_name

_IDEALS = {"difference": 0, "ratio": 1}
# Three pairs of groups, each alike in all its rates. Shaped (pair, group, truth, decision).
_TABLES = np.array([[[500, 100], [150, 250]], [[130, 170], [110, 590]], [[90, 20], [40, 30]]])
_ALIKE = np.stack([_TABLES, _TABLES], axis=1)
# The names of other gaps that audits measure, and of other columns in a study's tables.
_TAKEN = {"impact_ratio", "conditional_spd", "adjusted_spd", "smd", "adjusted_smd", "cost"}
_TAKEN |= {"dataset", "encoding", "sampler", "learner", "classifier", "mitigation", "strength"}
_TAKEN |= {"sensitive_attribute", "attribute_at_decision", "attribute", "group", "reference"}
_TAKEN |= {"split", "seed", "fold", "spd_ratio", "npi_ratio", "selection_rate", "criterion"}
_TAKEN |= {"gap", "four_fifths", "pareto", "one_decision", "value", "metric", "low", "high"}


class OwnMetric(Section):
    """See docs/metrics.md. The function is tried once, so that a fault shows before any work."""

    function: str | Callable
    kind: Literal["difference", "ratio", "score"] | None = None
    label: Text | None = None
    needs: Literal["decisions", "labels"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _allow_a_function_alone(cls, given: Any) -> Any:
        return {"function": given} if isinstance(given, str) or callable(given) else given

    @field_validator("function", mode="before")
    @classmethod
    def _path_or_function(cls, given: Any) -> Any:
        if not (isinstance(given, str) or callable(given)):
            raise ValueError("give an import path such as module.function")
        return given

    @model_validator(mode="after")
    def _settle(self) -> Self:
        """Equal groups show whether the ideal is 0 or 1."""
        function = self._loaded()
        needs = self.needs or _needs_of(function)
        values = computed(function, _ALIKE, needs == "labels")
        shown = next((kind for kind, it in _IDEALS.items() if np.allclose(values, it)), None)
        if self.kind is None and shown is None:
            raise ValueError(
                f"it gives {values[0]:.3g} for two equal groups, where a difference gives 0 and a "
                "ratio 1; if it measures performance, and higher is better, set `kind: score`"
            )
        if self.kind in _IDEALS and self.kind != shown and not np.isnan(values).all():
            raise ValueError(
                f"a {self.kind} gives {_IDEALS[self.kind]} for two equal groups, "
                f"and this gives {values[0]:.3g}"
            )
        return self.model_copy(update={"kind": self.kind or shown, "needs": needs})

    @field_serializer("function")
    def _as_text(self, function: str | Callable) -> str:
        return function if isinstance(function, str) else getattr(function, "__name__", "function")

    def metric(self, name: str) -> Metric:
        """The user's module is imported only if the metric is computed, and not just named."""
        assert self.kind and self.needs
        function = cache(self._loaded)

        def compute(counts: np.ndarray) -> np.ndarray:
            return computed(function(), counts, self.needs == "labels")

        label = self.label or name.replace("_", " ").capitalize()
        return Metric(label, self.kind, compute, self.needs, source=self)

    def _loaded(self) -> Function:
        return loaded(self.function) if isinstance(self.function, str) else self.function


def _needs_of(function: Function) -> str:
    try:
        computed(function, _ALIKE, knows_outcomes=False)
    except FairstudyError:
        return "labels"
    return "decisions"


def _with_free_names(metrics: dict[str, OwnMetric]) -> dict[str, OwnMetric]:
    for name in metrics:
        check_name(name)
        is_column = name.startswith(("group_", "reference_", "sample_"))
        if name in _TAKEN or is_column or name.endswith(("_low", "_high")):
            raise ValueError(f"the results already use names such as {name!r}; choose another")
    return metrics


def _by_name(given: Any) -> Any:
    """The command gives a list of NAME=PATH. A path alone is named after its function."""
    if not isinstance(given, list | str):
        return given
    found: dict[str, str] = {}
    for text in listed(given):
        name, _, path = str(text).rpartition("=")
        name = name or path.rpartition(".")[2]
        if found.setdefault(name, path) != path:
            raise ValueError(f"two functions have the name {name!r}")
    return found


OwnMetrics = Annotated[
    dict[Text, OwnMetric], BeforeValidator(_by_name), AfterValidator(_with_free_names)
]


@contextmanager
def using(metrics: Mapping[str, OwnMetric]) -> Iterator[None]:
    """Within it, `METRICS` holds these as well as the built-in ones, and nobody else's."""
    with METRICS.adding({name: it.metric(name) for name, it in metrics.items()}):
        yield


def in_use() -> dict[str, OwnMetric]:
    return {name: it.source for name, it in METRICS.items() if it.source}


def call_using(metrics: Mapping[str, OwnMetric], function: str, arguments: dict[str, Any]) -> Any:
    """A task that knows the study's own metrics, in whatever process it runs."""
    with using(metrics):
        return resolve_name(function)(**arguments)
