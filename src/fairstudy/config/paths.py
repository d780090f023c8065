"""Import paths, by which a config names classes and functions."""

from importlib.util import find_spec
from typing import Annotated

from pydantic import AfterValidator


def _importable(path: str) -> str:
    if "." not in path or not path[0].isalpha() or find_spec(path.split(".")[0]) is None:
        raise ValueError(f"cannot find {path!r}; give an import path such as package.module.Class")
    return path


ImportPath = Annotated[str, AfterValidator(_importable)]
