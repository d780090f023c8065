"""The built-in definitions, which every config is laid over."""

import yaml

from fairstudy.config.dataset import Dataset
from fairstudy.config.download import DOWNLOAD
from fairstudy.core.resources import ROOT

BUILTIN = yaml.safe_load((ROOT / "config/builtin.yaml").read_text(encoding="utf-8"))


def is_public(dataset: Dataset) -> bool:
    """Whether all its files are built-in downloads, whose rows anybody can read."""
    return set(dataset.files) <= {DOWNLOAD + name for name in BUILTIN["downloads"]}
