"""What the stages that fit models hand on. In a file, each is one row."""

from typing import NamedTuple

import numpy as np

from fairstudy.core.records import Records
from fairstudy.data.coded import Table
from fairstudy.data.records import Amounts, Encoded, Folds, Part

ALL_ROWS, COMPLETE_ROWS = "all", "complete"


class Sample(NamedTuple):
    split: int
    seed: int
    fold: int
    drawn_from: str  # ALL_ROWS, or the COMPLETE_ROWS for an encoding that drops the others
    weights: np.ndarray  # how many times each row of the training part is in the sample


class Fit(NamedTuple):
    """What to fit a learner on, and which rows to score."""

    weights: np.ndarray
    rows: np.ndarray
    random_state: int


class Scored(NamedTuple):
    """One fitted model's scores."""

    split: int
    seed: int
    fold: int
    encoding: str
    role: str  # of the rows: validation or calibration
    sensitive_attribute: str
    strength: float
    rows: np.ndarray
    scores: np.ndarray
    decisions: np.ndarray | None = None  # of a rule other than the threshold of one half
    seconds: float = 0.0  # of CPU, to fit and score: with a rule, its inner folds and itself too
    unrounded: np.ndarray | None = None  # empty, unless single precision ties many of the scores

    @property
    def exact_scores(self) -> np.ndarray:
        """For ranking: an overconfident model puts many people within a rounding error of 1."""
        return self.scores if self.unrounded is None or not len(self.unrounded) else self.unrounded

    @property
    def favourable(self) -> np.ndarray:
        return self.scores > 0.5 if self.decisions is None else self.decisions.astype(bool)


class Counted(NamedTuple):
    """One fitted model's confusion counts, each shaped (cell, truth, decision)."""

    split: int
    seed: int
    fold: int
    encoding: str
    sampler: str
    learner: str
    mitigation: str
    criterion: str
    attribute_at_decision: bool
    sensitive_attribute: str
    strength: float
    own: np.ndarray  # on its validation rows
    shared: np.ndarray  # on those that all encodings keep
    sample: np.ndarray  # of its sample, with each label standing in for the decision
    sums: np.ndarray | None = None  # of its scores, if they are measured: see study/score_sums.py


class Prepared(NamedTuple):
    """A batch of splits and seeds, ready for fitting."""

    name: str  # of the dataset
    parts: Records[Part]
    folds: Records[Folds]
    encoded: Records[Encoded]
    amounts: Records[Amounts] | None  # only the numeric encoding needs them
    quartered: bool = False  # its folds are quarters, whose models only estimate the errors

    def part(self, split: int) -> Part:
        return self.parts.where(split=split)[0]

    def codes(self, split: int, seed: int, fold: int) -> Encoded:
        """The fold's own, or else the only ones of its split."""
        own = self.encoded.where(split=split, seed=seed, fold=fold)
        (codes,) = own or self.encoded.where(split=split)
        return codes

    def table(self, codes: Encoded) -> Table:
        coded = codes.coded
        if self.amounts is None:
            return Table.of_codes(coded)
        _, amounts, features = self.amounts.where(split=codes.split)[0]
        return Table(coded, amounts.reshape(len(coded.codes), len(features)), features)


def drawn_from(part: Part, encoding: str) -> str:
    """Encodings that keep the same rows share their sample."""
    return ALL_ROWS if encoding != "integer" or part.complete.all() else COMPLETE_ROWS
