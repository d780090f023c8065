"""Read a study's file, given its path or the name of a built-in study."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from fairstudy.core.errors import FairstudyError
from fairstudy.core.resources import ROOT

PACKAGED = {"thesis": "config.yaml", "quick": "quick.yaml", "mitigation": "mitigation.yaml"}


class StudyFile(NamedTuple):
    config: dict[str, Any]
    path: Path
    home: Path  # paths in the study are relative to this folder, and its results land there


class _Loader(yaml.SafeLoader):
    """Reads yes and no as the text that a table holds, and refuses a key that is given twice."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        mapping = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in mapping.value:
            if not isinstance(key, yaml.ScalarNode) or key.value == "<<":
                continue
            line = key.start_mark.line + 1
            if key.value in lines:
                raise FairstudyError(
                    f"{self.name} gives the key {key.value!r} twice, at line {lines[key.value]} "
                    f"and again at line {line}. Keep one, or merge them."
                )
            lines[key.value] = line
        return mapping


_Loader.add_constructor(
    "tag:yaml.org,2002:bool",
    lambda _, node: {"true": True, "false": False}.get(node.value, node.value),
)
_Loader.add_constructor(  # 010 is not octal, and 12:30 is not a number
    "tag:yaml.org,2002:int",
    lambda _, node: int(node.value) if node.value.lstrip("-").isdigit() else node.value,
)


def read_study(study: str | Path) -> StudyFile:
    """A file of that name comes before a built-in study."""
    path = Path(study)
    home = path.parent
    if isinstance(study, str) and study in PACKAGED and not path.is_file():
        path = ROOT / "config" / PACKAGED[study]
    if not path.is_file():
        raise FairstudyError(f"There is no file {path}. `fairstudy init` writes one.")
    try:
        with path.open("rb") as file:
            config = yaml.load(file, _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        raise FairstudyError(f"{path} is not valid YAML{place}.") from None
    if not isinstance(config, dict):
        raise FairstudyError(f"{path} is not a study. `fairstudy init` writes one.")
    return StudyFile(config, path, home)


def refuse_repeated_keys(path: Path) -> None:
    """For a file that Snakemake has read, which keeps the last of them. It may be JSON."""
    with path.open("rb") as file, suppress(yaml.YAMLError):
        yaml.compose(file, _Loader)
