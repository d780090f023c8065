"""Results that a stage takes together. In the wiring, the fields hold `Result`s."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from fairstudy.config.levels import Definition
from fairstudy.data.records import Part
from fairstudy.study.records import Counted, Scored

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


class Measured(NamedTuple):
    """All that a dataset's statistics are made from."""

    cohort: "Cohort"
    parts: Iterable[Part]
    batches: Sequence[Iterable[Counted]]


class TrainingPart(NamedTuple):
    """A dataset's training part, and the definitions of all that can be fitted on it."""

    name: str
    dataset: "Dataset"
    features: "pd.DataFrame"
    parts: Iterable[Part]  # of the main split alone
    cohort: "Cohort"
    definitions: dict[str, dict[str, Definition]]
