"""A hash of the code behind a stage, and of the files that the user's own code reads."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import (
    Distribution,
    PackageNotFoundError,
    distribution,
    packages_distributions,
    version,
)
from importlib.util import find_spec, resolve_name
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from fairstudy.core import attachments
from fairstudy.core.resources import checksum
from fairstudy.core.syntax import read_syntax

# Libraries whose version can move a number or a picture, and those that each computes with.
LIBRARIES = {
    "numpy": ["numpy"],
    "numba": ["numba", "numpy"],
    "pandas": ["pandas", "numpy"],
    "scipy": ["scipy", "numpy"],
    "sklearn": ["scikit-learn", "scipy", "numpy"],
    "imblearn": ["imbalanced-learn", "scikit-learn", "scipy", "numpy"],
    "fairlearn": ["fairlearn", "scikit-learn", "pandas", "scipy", "numpy"],
    "matplotlib": ["matplotlib"],
    "seaborn": ["seaborn", "matplotlib"],
    "duckdb": ["duckdb"],
    "jax": ["jax", "jaxlib"],
    "optax": ["optax"],
}
_QUOTED = "fairstudy.thesis."  # its docstrings are printed in the verdicts
_providers = cache(packages_distributions)


def fingerprint(*loads: str | None, parameters: Any = None, outputs: str | Path = "results") -> str:
    """Hash the modules of some functions or classes, given by dotted name, and all they import.

    Our modules and the user's count by their syntax, and libraries by their release. So do the
    files that the user's code names, and the files and classes named anywhere in `parameters`
    (nested dicts and lists, such as whole definitions), but no file in the folder `outputs`.
    The user's files are read at every call, and all else once in a process.
    """
    named = list(_texts(parameters))
    classes = [text for key, text in named if key == "class" and text.partition(".")[0]]
    parts: set[str] = set()
    files = [it for _, text in named for it in attachments.named([text], Path())]

    waiting, seen = [_home(it) for it in (*loads, *classes) if it], {""}
    while waiting:
        module = waiting.pop()
        package = module.partition(".")[0]
        if module in seen or package in sys.stdlib_module_names:
            continue
        seen.add(module)
        if package == "fairstudy" or package in LIBRARIES:
            parts.add(_ours(module))
            continue
        release, is_library = _installation(package)
        parts.add(release)
        if is_library or not (file := _locate(module)):
            continue
        if file.suffix != ".py":
            parts.add(f"{module} {checksum(file)}")
            continue
        syntax = read_syntax(file.read_bytes())
        parts.add(f"{module} {syntax.digest}")
        imports = _absolute(syntax.imports, module, file)
        waiting += [*imports, *map(_home, imports), module.rpartition(".")[0]]
        for folder in file.parent, Path():
            files += attachments.named(syntax.texts, folder)
        if file.stem == "__init__":
            files += attachments.packaged(file.parent)
    return _digest((parts | attachments.checksums(files, outputs)) - {""})


@cache
def _version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:  # it belongs to an extra
        return ""


def _digest(parts: set[str]) -> str:
    return hashlib.sha256("\n".join(sorted(parts)).encode()).hexdigest()[:16]


def _texts(value: Any, key: Any = None) -> Iterator[tuple[Any, str]]:
    """Each string or path in nested dicts and lists, with its key."""
    if isinstance(value, str | Path):
        yield key, str(value)
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _texts(inner, name)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _texts(inner, key)


@cache
def _ours(*modules: str) -> str:
    """Hash some of our modules, those that they import, and the versions of their LIBRARIES."""
    parts, waiting, seen = set(), set(modules), set()
    while waiting:
        module = waiting.pop()
        seen.add(module)
        package = module.partition(".")[0]
        if package == "fairstudy":
            code, imports = _our_module(module)
            parts.add(code)
            waiting |= imports - seen
        else:
            parts.update(f"{name} {_version(name)}" for name in LIBRARIES.get(package, []))
    return _digest(parts - {""})


@cache
def _our_module(module: str) -> tuple[str, set[str]]:
    """Its hash and its imports. Both are empty if the name is that of a function, say."""
    file = _locate(module)
    if file is None:
        return "", set()
    syntax = read_syntax(file.read_bytes())
    digest = checksum(file) if module.startswith(_QUOTED) else syntax.digest
    imports = set(_absolute(syntax.imports, module, file))
    if file.stem == "__init__" and "pkgutil.iter_modules" in imports:  # it loads its whole folder
        imports |= {f"{module}.{it.name}" for it in iter_modules([str(file.parent)])}
    return f"{module} {digest}", imports


def _absolute(imports: list[str], module: str, file: Path) -> list[str]:
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    names = []
    for name in imports:
        with suppress(ImportError):  # a relative import outside a package, as in a `try`
            names.append(resolve_name(name, package))
    return names


@cache
def _installation(package: str) -> tuple[str, bool]:
    """What was installed, if anything, and whether it is a library and not the user's source."""
    if not {"site-packages", "dist-packages"} & set((_locate(package) or Path()).parts):
        return "", False
    try:
        installed = [distribution(package)]
    except PackageNotFoundError:  # it goes by another name, which is slow to find
        installed = [distribution(name) for name in _providers().get(package, [])]
    parts = {f"{it.name} {it.version}" for it in installed}
    if not installed or any(map(_is_local, installed)):
        return _digest(parts), False
    # A private index can serve new code under an old version, so the files' hashes count too.
    for it in installed:
        lines = (it.read_text("RECORD") or "").splitlines()
        parts.update(line for line in lines if line.startswith(package) and _is_shipped(line))
    return _digest(parts), True


def _is_local(installed: Distribution) -> bool:
    """Whether it came from a folder, a file or a repository. Conda's builds all say that."""
    installer = (installed.read_text("INSTALLER") or "").strip()
    return installed.read_text("direct_url.json") is not None and installer != "conda"


def _is_shipped(record: str) -> bool:
    return ".dist-info/" not in record and "__pycache__" not in record


def _home(path: str) -> str:
    """The module that defines a name, where one of our packages only passes it on."""
    module, _, name = path.rpartition(".")
    if module.startswith("fairstudy.") and (file := _locate(module)) and file.stem == "__init__":
        origins = (it.rpartition(".") for it in sorted(_our_module(module)[1]))
        return next((origin for origin, _, last in origins if last == name), module)
    return module


def _locate(module: str) -> Path | None:
    """A module's file, found without importing its package."""
    package, *inner = module.split(".")
    try:
        spec = find_spec(package)
    except ValueError:  # a module without a file, such as a notebook's
        return None
    if spec is None:
        return None
    if not inner:
        return Path(spec.origin) if spec.origin and spec.has_location else None
    stems = [Path(folder, *inner) for folder in spec.submodule_search_locations or []]
    files = (file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py"))
    return next((file for file in files if file.is_file()), None)
