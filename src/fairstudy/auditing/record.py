"""When an audit was made, and from which file."""

import datetime
import hashlib
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from fairstudy.data.read import Source

_VERSION = version("fairstudy")


class Record(NamedTuple):
    """A data frame has no file, and so no name or checksum."""

    date: str
    version: str
    file: str | None = None
    sha256: str | None = None

    @classmethod
    def of(cls, source: Source) -> "Record":
        today = datetime.date.today().isoformat()
        if isinstance(source, pd.DataFrame):
            return cls(today, _VERSION)
        with Path(source).open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
        return cls(today, _VERSION, Path(source).name, checksum)
