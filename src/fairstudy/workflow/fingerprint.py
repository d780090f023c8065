"""A hash of the code behind a stage. Snakemake does not notice edits to imported modules."""

import ast
import hashlib
import sys
from functools import cache
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec
from pathlib import Path

from fairstudy.resources import ROOT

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
    "duckdb": ["duckdb"],
}
_version = cache(version)
_distributions = cache(packages_distributions)


@cache
def fingerprint(script: str | None, *loads: str | None) -> str:
    """Hash a script, all that it `loads` by name, and all that they import.

    Our modules and the user's count by their source, and installed libraries by their version.
    """
    code, imports = _read(ROOT / "scripts" / f"{script}.py") if script else ("", [])
    # Each module, and whether anything but our own code asked for it.
    waiting = [(it, False) for it in imports] + [(_home(it), True) for it in loads if it]
    parts, seen = {code}, set()
    while waiting:
        module, foreign = entry = waiting.pop()
        package = module.split(".")[0]
        if entry in seen or package in sys.stdlib_module_names:
            continue
        seen.add(entry)
        if package != "fairstudy" and (installed := _libraries(package, foreign)) is not None:
            parts.update(f"{name} {_version(name)}" for name in installed)
        elif file := _locate(module):
            parent = module.rpartition(".")[0]
            code, imports = _read(file, module if file.stem == "__init__" else parent)
            parts.add(f"{module} {code}")
            theirs = package != "fairstudy"
            if theirs:
                imports = [*imports, parent, *map(_home, imports)]
            waiting += [(it, theirs) for it in imports if it]
    return hashlib.sha256("\n".join(sorted(parts)).encode()).hexdigest()[:16]


@cache
def _libraries(package: str, foreign: bool) -> list[str] | None:
    """The distributions that stand for a package, or None if it is the user's own source."""
    if package in LIBRARIES or not foreign:
        return LIBRARIES.get(package, [])
    is_installed = {"site-packages", "dist-packages"} & set((_locate(package) or Path()).parts)
    return _distributions().get(package) if is_installed else None


def _home(path: str) -> str:
    """The module that defines a name, where one of our packages only passes it on."""
    module, _, name = path.rpartition(".")
    if module.startswith("fairstudy.") and (file := _locate(module)) and file.stem == "__init__":
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and name in (it.name for it in node.names):
                return node.module or module
    return module


@cache
def _locate(module: str) -> Path | None:
    """A module's source file, found without importing its package."""
    package, *inner = module.split(".")
    spec = find_spec(package)
    if spec is None:
        return None
    if not inner:
        return Path(spec.origin) if spec.origin and spec.origin.endswith(".py") else None
    stems = [Path(folder, *inner) for folder in spec.submodule_search_locations or []]
    files = (file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py"))
    return next((file for file in files if file.is_file()), None)


@cache
def _read(file: Path, package: str = "") -> tuple[str, list[str]]:
    """The hash of a file's syntax, which comments and layout do not change, and its imports."""
    tree = ast.parse(file.read_bytes())
    for branch in tree.body:
        if isinstance(branch, ast.If) and ast.unparse(branch.test) == "TYPE_CHECKING":
            branch.body = []
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            anchor = package.rsplit(".", node.level - 1)[0] if node.level else None
            module = ".".join(filter(None, [anchor, node.module]))
            imports += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest(), imports
