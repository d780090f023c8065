"""The version of the stored results' format, kept in each file's metadata."""

from collections.abc import Mapping

from fairstudy.core.errors import FairstudyError

VERSION = 2
STAMP = {b"fairstudy.format": str(VERSION).encode()}


def check(metadata: Mapping[bytes, bytes] | None, path: object) -> None:
    """Refuse a file that this release cannot be sure to read whole."""
    found = (metadata or {}).get(b"fairstudy.format")
    if found is None:
        raise FairstudyError(f"{path} is not a fairstudy result.")
    check_version(int(found), path)


def check_version(found: int, path: object) -> None:
    if found > VERSION:
        raise FairstudyError(
            f"{path} has format {found}, and this release reads up to {VERSION}. Upgrade fairstudy."
        )
