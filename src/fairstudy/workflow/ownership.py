"""A results folder belongs to one study, and to one run at a time."""

import os
from collections.abc import Sequence
from pathlib import Path

import yaml
from filelock import AcquireReturnProxy, FileLock, Timeout

from fairstudy.core.errors import FairstudyError
from fairstudy.core.resources import ROOT, state_folder

_PACKAGED = "packaged:"
_held: list[FileLock] = []


def owner_file(study: str) -> Path:
    return Path(f"results/{study}/private/owner.txt")


def naming(files: Sequence[Path]) -> str | None:
    """The config file that names the study. One that only amends a study is not a second study."""
    return next((str(file) for file in reversed(files) if _study_in(Path(file))), None)


def claim(study: str, origin: str | None) -> str:
    """The study's owner, unless another file that still names this study got there first."""
    file = owner_file(study)
    known = file.read_text(encoding="utf-8") if file.is_file() else ""
    if origin is None:
        return known
    own = Path(origin).resolve()
    other = ROOT / known.removeprefix(_PACKAGED) if known.startswith(_PACKAGED) else Path(known)
    if other.resolve() != own and _study_in(other).casefold() == study.casefold():
        raise FairstudyError(
            f"results/{study} holds the results of {other}. Give {origin} another `study` name."
        )
    is_packaged = own.parent == ROOT.resolve() / "config"
    return f"{_PACKAGED}config/{own.name}" if is_packaged else os.path.relpath(own)


def lock(study: str) -> AcquireReturnProxy:
    """Held for a `with` block, or else until the process ends, even by a hard kill."""
    state_folder(study).mkdir(parents=True, exist_ok=True)
    _held.append(FileLock(state_folder(study) / "lock"))
    try:
        return _held[-1].acquire(blocking=False)
    except Timeout:
        raise FairstudyError(
            f"The study {study!r} is already running in this folder. Wait for that run to end."
        ) from None


def _study_in(file: Path) -> str:
    try:
        return str(yaml.load(file.read_bytes(), yaml.BaseLoader)["study"])
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        return ""
