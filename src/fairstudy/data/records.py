"""What the stages that prepare a dataset hand on. In a file, each is one row."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fairstudy.data.coded import Coded


class Part(NamedTuple):
    """A split's training part. Every later array follows the order of its `rows` in the table."""

    split: int
    cells: int  # the combinations of sensitive values
    rows: np.ndarray
    label: np.ndarray
    cell: np.ndarray
    person: np.ndarray
    complete: np.ndarray  # the rows that every encoding keeps
    measured: np.ndarray | None = None  # set by `Cohort.marked`
    baseline: np.ndarray | None = None  # today's scores, higher where favourable, if there are any

    @property
    def counted(self) -> np.ndarray:
        """The rows that count toward what is published."""
        return np.ones(len(self.rows), bool) if self.measured is None else self.measured

    def usable(self, encoding: str) -> np.ndarray:
        """The rows that the encoding keeps."""
        complete = self.complete.astype(bool)
        return complete if encoding == "integer" else np.ones_like(complete)

    def shared(self, encodings: Iterable[str]) -> np.ndarray:
        """The rows that all these encodings keep."""
        return np.all([self.usable(it) for it in encodings], axis=0)


class HeldBack(NamedTuple):
    """The test part."""

    rows: np.ndarray
    label: np.ndarray
    person: np.ndarray
    baseline: np.ndarray


class Folds(NamedTuple):
    split: int
    seed: int
    fold_of: np.ndarray  # each row's fold
    trains_on_one: bool = False  # a fold's model trains on that fold, and scores the others

    @property
    def numbers(self) -> range:
        return range(int(self.fold_of.max()) + 1)

    def training(self, fold: int) -> np.ndarray:
        """Mark the rows that the fold's model trains on. It scores all the others."""
        return self.fold_of == fold if self.trains_on_one else self.fold_of != fold


class Encoded(NamedTuple):
    """A training part in the codes of one fold's preparation, or of one for all its folds."""

    split: int
    seed: int
    fold: int
    codes: np.ndarray
    sizes: np.ndarray
    sensitive: np.ndarray
    preparation: str  # as JSON

    @property
    def coded(self) -> Coded:
        codes = self.codes.reshape(-1, len(self.sizes))
        return Coded(codes, self.sizes, self.sensitive.astype(bool))


class Amounts(NamedTuple):
    """A training part's numbers before binning, and which features they are."""

    split: int
    amounts: np.ndarray
    features: np.ndarray
