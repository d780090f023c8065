"""Where fairstudy's own files are, and how a file is recognised."""

import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# The workflow, configs and templates: inside a wheel, or at the checkout's root.
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]


def state_folder(study: str) -> Path:
    """What is kept between a study's runs, beside Snakemake's own records."""
    return Path(".snakemake/fairstudy", study)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_whole(path: Path, text: str) -> None:
    """After a kill or on a full disk, the file is as it was or is complete."""
    partial = path.with_name(f"{path.name}.partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)
