"""Results that a stage takes together. In the wiring, the fields hold `Result`s."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fairstudy.config.levels import Definition
from fairstudy.data.records import Part
from fairstudy.study.records import Counted, Sample, Scored

if TYPE_CHECKING:
    import pandas as pd

    from fairstudy.config.dataset import Dataset
    from fairstudy.data.cohort import Cohort


class Models(NamedTuple):
    """The models of one sampler, learner and mitigation."""

    sampler: str
    learner: str
    mitigation: str
    criterion: str  # the gap that the mitigation aims at
    needs_attribute: bool  # whether the mitigation does, to decide
    scored: Iterable[Scored]
    gives_chances: bool = True  # whether the scores are probabilities, and not margins


class Spread(NamedTuple):
    """One configuration's counts in sets of people, shaped (scope, set, cell, truth, decision)."""

    encoding: str
    sampler: str
    learner: str
    sensitive_attribute: str
    mitigation: str
    strength: float
    seed: int  # of the quarters
    counts: np.ndarray
    scores: np.ndarray | None = None  # sums shaped (own or shared, set, row, sum)


class Counting(NamedTuple):
    """A batch's decisions, and all that it takes to count them."""

    parts: Iterable[Part]
    cohort: "Cohort"
    encodings: Sequence[str]
    samples: dict[str, Iterable[Sample]]
    models: Sequence[Models]
    with_scores: bool = False  # whether the scores are summed too


class Measured(NamedTuple):
    """All that a dataset's statistics are made from."""

    cohort: "Cohort"
    parts: Iterable[Part]
    batches: Sequence[Iterable[Counted]]
    buckets: Sequence[Iterable[Spread]]
    halves: Sequence[Iterable[Spread]]


class Questions(NamedTuple):
    """What the analysis is asked."""

    metrics: Sequence[str]  # those that get effects
    reported: Sequence[str]
    grid: dict[str, list[str]]  # the main one's levels
    primary: str = "spd"
    margin: float = 0.01


class TrainingPart(NamedTuple):
    """A dataset's training part, and the definitions of all that can be fitted on it."""

    name: str
    dataset: "Dataset"
    features: "pd.DataFrame"
    parts: Iterable[Part]  # of the main split alone
    cohort: "Cohort"
    definitions: dict[str, dict[str, Definition]]
