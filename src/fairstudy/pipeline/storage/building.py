"""Make the objects that a file describes, from known and trusted names alone."""

from collections.abc import Callable, Collection, Mapping
from pkgutil import resolve_name
from typing import Any

from fairstudy.pipeline.storage import checks, known
from fairstudy.pipeline.storage.inert import Call, Description

Makers = Mapping[str, Callable]  # each takes a call's arguments, and its `state` if it has one


def untrusted(description: Description, makers: Makers, trust: Collection[str] = ()) -> list[str]:
    """The names in a file that are neither known nor trusted."""
    foreign = (name for name in description.names if name not in makers and name not in known.ALL)
    return sorted(name for name in foreign if known.match(name, trust) is None)


def build(description: Description, makers: Makers, trust: Collection[str]) -> Any:
    builder = _Builder(makers, trust)
    root = builder.build(description.root)
    for made in builder.to_check:
        checks.check(made)
    return root


class _Builder:
    def __init__(self, makers: Makers, trust: Collection[str]) -> None:
        self.makers, self.trust = makers, trust
        self.built: dict[int, Any] = {}  # by the description's id, so that shared parts stay shared
        self.to_check: list[Any] = []

    def build(self, part: Any) -> Any:
        if id(part) in self.built:
            return self.built[id(part)]
        made: Any
        if isinstance(part, Call):
            made = self._object(part)
        elif isinstance(part, type) and issubclass(part, Call):
            made = self._named(part.name)
        elif isinstance(part, list):  # noted before it is filled, since its items may refer to it
            made = self.built[id(part)] = []
            made.extend(map(self.build, part))
        elif isinstance(part, dict):
            made = self.built[id(part)] = {}
            made.update((self.build(key), self.build(value)) for key, value in part.items())
        elif isinstance(part, tuple | set | frozenset):
            made = type(part)(map(self.build, part))
        else:
            return part
        self.built[id(part)] = made
        return made

    def _named(self, name: str) -> Any:
        if name in self.makers and not known.match(name, self.trust):
            return None  # only mentioned to another maker, as NumPy mentions its array class
        return self._find(name, known.VALUES)

    def _object(self, call: Call) -> Any:
        args = [self.build(it) for it in call.args]
        if call.name in self.makers:
            keywords = {} if call.state is None else {"state": self.build(call.state)}
            return self.makers[call.name](*args, **keywords)
        if call.is_called:
            made = self._find(call.name, known.CONSTRUCTORS)(*args)
        else:
            cls = self._find(call.name, known.CLASSES)
            made = cls.__new__(cls, *args)
        self.built[id(call)] = made
        items = [self.build(item) for item in call.items]
        entries = [(self.build(key), self.build(value)) for key, value in call.entries]
        state = self.build(call.state)
        if call.name in known.ALL:
            if not isinstance(state, dict | None):
                raise ValueError(f"the attributes of {call.name} are malformed")
            checks.check_attribute_names(type(made), state or ())
            if call.name in known.CLASSES:  # a Bunch's entries are its attributes
                checks.check_attribute_names(object, (key for key, _ in entries))
            self.to_check.append(made)
        _fill(made, items, entries, state)
        return made

    def _find(self, name: str, allowed: Collection[str]) -> Any:
        """The only place that imports."""
        if name in allowed:
            return resolve_name(known.TAGS.get(name, name))
        if trusted := known.match(name, self.trust):
            return resolve_name(trusted)
        raise ValueError(f"it uses {name} in a way that needs that name to be trusted")


def _fill(made: Any, items: list, entries: list[tuple], state: Any) -> None:
    """Follow Python's protocol for copying and pickling objects."""
    for item in items:
        made.append(item)
    for key, value in entries:
        made[key] = value
    if state is None:
        return
    if hasattr(type(made), "__setstate__"):
        made.__setstate__(state)
        return
    attributes, slots = state if isinstance(state, tuple) else (state, {})
    if attributes:
        vars(made).update(attributes)
    for name, value in slots.items():
        setattr(made, name, value)
