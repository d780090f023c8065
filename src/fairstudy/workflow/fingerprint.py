"""A hash of the code behind a stage. Snakemake does not notice edits to imported modules."""

import ast
import hashlib
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from fairstudy.resources import ROOT

# Libraries whose version can move a number or a picture, by the name that imports them.
LIBRARIES = {
    "numpy": "numpy",
    "numba": "numba",
    "pandas": "pandas",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "imblearn": "imbalanced-learn",
    "fairlearn": "fairlearn",
    "matplotlib": "matplotlib",
    "duckdb": "duckdb",
}
_version = cache(version)


@cache
def fingerprint(script: str, *loads: str | None) -> str:
    """Hash a script, all that it `loads` by name, and all they import from their packages."""
    loaded = [_home(path) for path in loads if path]
    followed = {"fairstudy", *(module.split(".")[0] for module in loaded)}
    code, imports = _read(ROOT / "scripts" / f"{script}.py")
    parts, waiting, seen = {code}, [*imports, *loaded], set()
    while waiting:
        module = waiting.pop()
        package = module.split(".")[0]
        if package in LIBRARIES:
            parts.add(f"{package} {_version(LIBRARIES[package])}")
        elif package in followed and module not in seen and (file := _locate(module)):
            seen.add(module)
            code, imports = _read(
                file, module if file.stem == "__init__" else module.rpartition(".")[0]
            )
            parts.add(f"{module} {code}")
            waiting += imports
    return hashlib.sha256("\n".join(sorted(parts)).encode()).hexdigest()[:16]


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
    if spec is None or spec.origin is None:
        return None
    if not inner:
        return Path(spec.origin) if spec.origin.endswith(".py") else None
    stem = Path(spec.origin).parent.joinpath(*inner)
    return next((f for f in (stem.with_suffix(".py"), stem / "__init__.py") if f.is_file()), None)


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
