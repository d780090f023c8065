"""Which models are fitted together: a batch of a dataset's splits and seeds."""

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.first}-{self.last}"

    @property
    def numbers(self) -> list[int]:
        return list(range(self.first, self.last + 1))


MAIN = Span(0, 0)  # the main split


class Batch(NamedTuple):
    dataset: str
    splits: Span
    seeds: Span
    quartered: bool = False  # its models train on quarters of the people, to estimate the errors

    @property
    def folder(self) -> str:
        kind = "quarters" if self.quartered else "seeds"
        return f"{splits_folder(self.dataset, self.splits)}/{kind}-{self.seeds}"


def splits_folder(dataset: str, splits: Span) -> str:
    return f"private/{dataset}/splits-{splits}"


def seed_blocks(seeds: int, size: int, earlier: Iterable[Span] = ()) -> list[Span]:
    """Seeds in blocks of at most `size`. An `earlier` block stays when more are asked for."""
    fitting = [it for it in earlier if it.last < seeds and len(it.numbers) <= size]
    first, blocks = 0, []
    while first < seeds:
        fresh = Span(first, min(first + size, seeds) - 1)
        blocks.append(max((it for it in fitting if it.first == first), default=fresh))
        first = blocks[-1].last + 1
    return blocks
