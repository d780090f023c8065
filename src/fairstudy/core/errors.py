"""The error for faults that the user can mend."""

from collections.abc import Collection, Iterable

BAD_INPUT = 2  # the exit status
_MOST_LISTED = 40


class FairstudyError(ValueError):
    """Bad input or a bad config. The command shows its message without a traceback."""


def listing(names: Iterable[object]) -> str:
    """Names for a message, on one line."""
    texts = [" ".join(str(name).split()) for name in names]
    more = len(texts) - _MOST_LISTED
    return ", ".join(texts[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def require_known(kind: str, names: Iterable[object], valid: Collection[object]) -> None:
    for name in names:
        if name not in valid:
            raise FairstudyError(f"unknown {kind} {name!r}; valid choices: {listing(valid)}")
