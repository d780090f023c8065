"""What a file says of its objects, before any of them is made."""

import re
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple, Self

_NAME = re.compile(r"[\w.-]{1,300}")
_MOST_NAMES = 1_000


class Call:
    """An object to be made from `name` and `args`, and then given its contents and `state`.

    Each name has a subclass, which stands for the named class or function itself. The methods are
    those that an unpickler calls, and they only take notes.
    """

    name: ClassVar[str]
    args: tuple
    items: list
    entries: list[tuple[Any, Any]]
    state: Any = None
    is_called = False  # otherwise it is allocated, and its `__init__` does not run

    def __new__(cls, *args: Any) -> Self:
        call = super().__new__(cls)
        call.args, call.items, call.entries = args, [], []
        return call

    def __init__(self, *args: Any) -> None:
        self.is_called = True

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.entries.append((key, value))

    def extend(self, items: Iterable) -> None:
        self.items.extend(items)


class Names(dict[str, type[Call]]):
    """The stand-in for each name that has been looked up."""

    def __missing__(self, name: str) -> type[Call]:
        if not _NAME.fullmatch(name):
            raise ValueError("it holds a malformed name")
        if len(self) >= _MOST_NAMES:
            raise ValueError(f"it names more than {_MOST_NAMES:,} classes and functions")
        self[name] = type("Call", (Call,), {"name": name})
        return self[name]


class Description(NamedTuple):
    """`root` holds only numbers, text, bytes, Python's containers and the stand-ins in `names`."""

    root: Any
    names: Names
