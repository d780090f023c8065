"""Format 2: objects as a JSON document, with the bytes of their arrays beside it.

Numbers, text and lists stand for themselves. Anything else is a JSON object with one of these keys:

- `tuple`: a list of items. `dict`: a list of pairs.
- `bytes`: how many of the arrays' bytes come next.
- `name`: a class or function itself.
- `new` or `call`: a name to allocate or to call. It has an `id`, `args`, and perhaps `items`,
  `entries` and a `state`.
- `same`: the `id` of an earlier object.
"""

import copyreg
import io
import json
import pickle
import sys
from pkgutil import resolve_name
from types import FunctionType
from typing import Any

from fairstudy.pipeline.storage import known, values
from fairstudy.pipeline.storage.inert import Call, Description, Names

_PLAIN = type(None), bool, int, float, str
_PROTOCOL = 4  # of `__reduce_ex__`, by which any object tells its parts


def write(root: Any) -> tuple[bytes, bytes]:
    """The document, and the arrays' bytes."""
    writer = _Writer()
    document = json.dumps(writer.node(root), separators=(",", ":"))
    return document.encode(), writer.arrays.getvalue()


def read(document: bytes, arrays: bytes) -> Description:
    reader = _Reader(arrays)
    return Description(reader.part(json.loads(document)), reader.names)


class _Writer:
    def __init__(self) -> None:
        self.arrays = io.BytesIO()
        self.seen: dict[int, tuple[int, Any]] = {}  # each is kept alive, so that no id is reused

    def node(self, value: Any) -> Any:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind is list:
            return self._nodes(value)
        if kind is tuple:
            return {"tuple": self._nodes(value)}
        if kind is dict:
            return {"dict": self._pairs(value.items())}
        if kind is bytes:
            return {"bytes": self.arrays.write(value)}
        if isinstance(value, type | FunctionType):
            return {"name": _stored_name(value)}
        if id(value) in self.seen:
            return {"same": self.seen[id(value)][0]}
        return self._object(value)

    def _object(self, value: Any) -> dict[str, Any]:
        if plain := values.parts(value):
            maker, args = plain
            return {"call": maker, "id": self._number(value), "args": self._nodes(args)}
        reducer: Any = copyreg.dispatch_table.get(type(value))
        reduced = reducer(value) if reducer else value.__reduce_ex__(_PROTOCOL)
        if isinstance(reduced, str):
            return {"name": _stored_name(value, reduced)}
        return self._reduced(self._number(value), *reduced)

    def _reduced(
        self,
        number: int,
        function: Any,
        args: tuple,
        state: Any = None,
        items: Any = None,
        entries: Any = None,
    ) -> dict[str, Any]:
        how = "call"
        if function is copyreg.__newobj__:  # type: ignore[attr-defined]
            how, function, args = "new", args[0], args[1:]
        node = {how: _stored_name(function), "id": number, "args": self._nodes(args)}
        if items is not None:
            node["items"] = self._nodes(items)
        if entries is not None:
            node["entries"] = self._pairs(entries)
        if state is not None:
            node["state"] = self.node(state)
        return node

    def _number(self, value: Any) -> int:
        self.seen[id(value)] = len(self.seen), value
        return len(self.seen) - 1

    def _nodes(self, items: Any) -> list:
        return [self.node(item) for item in items]

    def _pairs(self, pairs: Any) -> list:
        return [self._nodes(pair) for pair in pairs]


def _stored_name(value: Any, name: str | None = None) -> str:
    """The tag of a class or function, or else the shortest path that imports it."""
    name = name or value.__qualname__
    module = pickle.whichmodule(value, name)  # type: ignore[attr-defined]
    location = f"{module}.{name}"
    if "<" in name or resolve_name(location) != value:
        raise ValueError(
            f"{location} cannot be imported by name. Define it with def or class, at the top "
            "level of a module"
        )
    if location in known.TAG_OF:
        return known.TAG_OF[location]
    packages = module.split(".")
    for depth in range(1, len(packages)):
        package = ".".join(packages[:depth])
        if getattr(sys.modules[package], name, None) is value:
            return f"{package}.{name}"
    return location


class _Reader:
    def __init__(self, arrays: bytes) -> None:
        self.arrays, self.names = io.BytesIO(arrays), Names()
        self.calls: dict[int, Call] = {}

    def part(self, node: Any) -> Any:
        match node:
            case list():
                return [self.part(item) for item in node]
            case {"tuple": list(items)}:
                return tuple(self.part(items))
            case {"dict": list(pairs)}:
                return dict(self.part(pairs))
            case {"bytes": int(size)}:
                return self.arrays.read(size)
            case {"name": str(name)}:
                return self.names[name]
            case {"same": int(number)}:
                return self.calls[number]
            case {"new": str(name)} | {"call": str(name)}:
                return self._call(name, node)
            case dict():
                raise ValueError("it holds an entry of an unknown kind")
        return node

    def _call(self, name: str, node: dict[str, Any]) -> Call:
        call = self.calls[node["id"]] = self.names[name]()
        call.is_called = "call" in node
        call.args = tuple(self.part(node["args"]))
        call.items = self.part(node.get("items", []))
        call.entries = self.part(node.get("entries", []))
        call.state = self.part(node.get("state"))
        return call
