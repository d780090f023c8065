"""What a Python file says, apart from its comments, docstrings and layout."""

import ast
import hashlib
import json
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

_READER = Path(__file__).read_bytes() + sys.version.encode()  # another may read a file differently
_WRITERS = {"write_text", "write_bytes", "touch"}  # methods of a path
_LONGEST_NAME = 255


class Syntax(NamedTuple):
    digest: str
    imports: list[str]  # a relative one keeps its leading dots
    texts: list[str]  # the strings that could name a file which it reads


@cache
def read_syntax(source: bytes) -> Syntax:
    """Parsing is slow, so the answer is kept in the user's cache, under the source's hash."""
    kept = user_cache_path("fairstudy") / "syntax" / hashlib.sha256(_READER + source).hexdigest()
    with suppress(OSError, ValueError):  # not there, or half written
        return Syntax(*json.loads(kept.read_bytes()))
    syntax = _parse(source)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(syntax))
    return syntax


def _parse(source: bytes) -> Syntax:
    words: list[str] = []
    imports: list[str] = []
    texts: set[str] = set()
    written: set[str] = set()
    # One pass, which is quicker than `ast.walk` and `ast.dump`.
    waiting: list[Any] = [ast.parse(source)]
    while waiting:
        node = waiting.pop()
        kind = type(node)
        if kind is ast.Name:
            words.append(f"${node.id}")
        elif kind is ast.Constant:
            words.append(f"={node.value!r}")
            if isinstance(node.value, str) and 0 < len(node.value) <= _LONGEST_NAME:
                texts.add(node.value)
        elif kind is list:
            effective = [it for it in node if not _does_nothing(it)]
            words.append(f"[{len(effective)}")
            waiting += effective
        elif issubclass(kind, ast.AST):
            words.append(kind.__name__)
            if kind is ast.Import or kind is ast.ImportFrom:
                imports += _imported(node)
            elif kind is ast.Call:
                written.update(_written(node))
            elif kind is ast.If and getattr(node.test, "id", None) == "TYPE_CHECKING":
                node.body = []
            waiting += [getattr(node, field) for field in node._fields]
        else:
            words.append(repr(node))
    digest = hashlib.sha256("\n".join(words).encode()).hexdigest()
    return Syntax(digest, imports, sorted(texts - written))


def _does_nothing(node: Any) -> bool:
    """A docstring, or the `pass` or `...` that stands where there is none."""
    return type(node) is ast.Pass or (type(node) is ast.Expr and type(node.value) is ast.Constant)


def _imported(node: Any) -> list[str]:
    names = [alias.name for alias in node.names]
    if isinstance(node, ast.Import):
        return names
    dots = "." * node.level
    if not node.module:
        return [dots, *(dots + name for name in names)]
    return [dots + node.module, *(f"{dots}{node.module}.{name}" for name in names)]


def _written(call: Any) -> list[str]:
    """The strings in a call that writes a file. Such a file changes with every run."""
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
    if name in _WRITERS:
        return _texts(call.func)
    if name == "open" and {"w", "wb", "a", "ab", "x", "xb"} & set(_texts(call)):
        return _texts(call)
    return []


def _texts(node: ast.AST) -> list[str]:
    constants = [it.value for it in ast.walk(node) if isinstance(it, ast.Constant)]
    return [it for it in constants if isinstance(it, str)]
