"""A computation as a graph of tasks, each a plain function whose arguments may be other results."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol


class Kind(Protocol):
    """How one kind of result is written, read, and held in memory."""

    def write(self, path: Path, value: Any) -> None: ...
    def read(self, path: Path) -> Any: ...
    def hold(self, value: Any) -> Any: ...


class Output(NamedTuple):
    path: str  # in the study's folder
    kind: Kind
    is_linked: bool = False  # a stage's working file, which is not worth a copy


@dataclass(frozen=True, eq=False)
class Task:
    """With several outputs, its function returns a dict of them."""

    rule: str
    function: str  # by name, so that planning imports no stage
    arguments: dict[str, Any]
    outputs: dict[str, Output]
    about: dict[str, Any] = field(default_factory=dict)  # its dataset, learner and so on
    loads: tuple[str, ...] = ()  # code that the function finds by name
    definitions: Any = None  # from the config: they may name the user's own code and files

    def __getitem__(self, name: str) -> "Result":
        return Result(self, name)

    @property
    def results(self) -> list["Result"]:
        return [Result(self, name) for name in self.outputs]

    @cached_property
    def needs(self) -> list["Task"]:
        found: list[Task] = []
        substituted(self.arguments, lambda result: found.append(result.task))
        return list(dict.fromkeys(found))

    def compute(self, value_of: Callable[["Result"], Any]) -> dict[str, Any]:
        value = resolve_name(self.function)(**substituted(self.arguments, value_of))
        return value if len(self.outputs) > 1 else dict.fromkeys(self.outputs, value)


@dataclass(frozen=True)
class Result:
    """One output of a task."""

    task: Task
    name: str

    @property
    def output(self) -> Output:
        return self.task.outputs[self.name]


def substituted(value: Any, replace: Callable[[Result], Any]) -> Any:
    """Nested dicts, lists and named tuples, with each `Result` in them replaced."""
    if isinstance(value, Result):
        return replace(value)
    if isinstance(value, dict):
        return {key: substituted(inner, replace) for key, inner in value.items()}
    if isinstance(value, list):
        return [substituted(inner, replace) for inner in value]
    if hasattr(value, "_make"):
        return value._make(substituted(inner, replace) for inner in value)
    return value


def in_order(tasks: Iterable[Task]) -> list[Task]:
    """The tasks and all that they need, each after what it needs."""
    seen: set[Task] = set()

    def visit(task: Task) -> Iterator[Task]:
        if task not in seen:
            seen.add(task)
            for needed in task.needs:
                yield from visit(needed)
            yield task

    return [found for task in tasks for found in visit(task)]
