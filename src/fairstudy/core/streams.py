"""Randomness from names: no result depends on job order or on what else is in the grid."""

import hashlib


def stream(*names: str | int) -> int:
    """The 32-bit seed of the step named by, say, (dataset, split, seed, fold, "train")."""
    digest = hashlib.sha256("\0".join(map(str, names)).encode()).digest()
    return int.from_bytes(digest[:4], "little")
