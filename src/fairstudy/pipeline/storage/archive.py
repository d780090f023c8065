"""The ZIP file around a saved pipeline, and the limits on its size."""

import io
import zipfile
import zlib
from pathlib import Path

from fairstudy.core.errors import FairstudyError

ABOUT, DOCUMENT, ARRAYS, PICKLE = "about.json", "model.json", "arrays.bin", "model.pickle"
_MEGABYTE = 10**6
_MOST_MEGABYTES = {ABOUT: 100, DOCUMENT: 100, ARRAYS: 2_000, PICKLE: 2_000}  # when unpacked
# `zipfile` would unpack the other methods without a limit.
_METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED


def write(path: str | Path, members: dict[str, bytes]) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            _check_size(path, name, len(content))
            archive.writestr(name, content)
    Path(path).write_bytes(packed.getbuffer())


def read(path: str | Path) -> dict[str, bytes]:
    """The members that a pipeline has. All sizes are checked before anything is unpacked."""
    if Path(path).stat().st_size > sum(_MOST_MEGABYTES.values()) * _MEGABYTE:
        raise FairstudyError(f"{path} is too large to be a saved pipeline.")
    try:
        with zipfile.ZipFile(path) as archive:
            if not archive.namelist():
                raise FairstudyError(
                    f"{path} is empty, because the study chose no pipeline. Its report says why."
                )
            members = {it.filename: it for it in archive.infolist()}
            wanted = [members[name] for name in _MOST_MEGABYTES if name in members]
            for member in wanted:
                _check_size(path, member.filename, member.file_size)
                if member.compress_type not in _METHODS:
                    raise zipfile.BadZipFile
            # Reading no more than the stated size defeats a member that understates it.
            return {it.filename: archive.open(it).read(it.file_size) for it in wanted}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, IsADirectoryError):
        raise FairstudyError(f"{path} is not a saved pipeline.") from None


def _check_size(path: str | Path, name: str, size: int) -> None:
    if size > _MOST_MEGABYTES[name] * _MEGABYTE:
        raise FairstudyError(
            f"{path} is too large: its {name} takes {size // _MEGABYTE:,} MB, and the limit is "
            f"{_MOST_MEGABYTES[name]:,} MB."
        )
