"""What an audit is asked to do."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, FiniteFloat, field_validator, model_validator

from fairstudy.config.base import Section, Text, Texts
from fairstudy.core.errors import require_known
from fairstudy.metrics.bounds import bounded_metrics, read_bounds
from fairstudy.metrics.registry import Kind

Numbers = Annotated[list[FiniteFloat], BeforeValidator(lambda it: np.ravel(it).tolist())]
Blank = Literal["unfavourable", "favourable", "unknown"]
# The gaps that only audits measure, because they need scores, strata or all groups at once.
_OWN_GAPS: dict[str, Kind] = {
    "impact_ratio": "ratio",
    "conditional_spd": "difference",
    "auc_difference": "difference",
    "calibration_difference": "difference",
    "balance_positive": "difference",
    "balance_negative": "difference",
}


def bounded_gaps() -> dict[str, Kind]:
    """The kind of each gap that gets a verdict."""
    return bounded_metrics() | _OWN_GAPS


class Options(Section):
    """See docs/audit.md."""

    fault = "Error"

    sensitive: dict[Text, Text | None] = Field(min_length=1)
    decision: Text | None = None
    favourable: Text | None = None
    label: Text | None = None
    favourable_label: Text | None = None
    score: Text | None = None
    higher_is: Literal["favourable", "unfavourable"] | None = None
    threshold: Numbers = Field(default=[], max_length=50)
    weight: Text | None = None
    person: Text | None = None
    blank_decision: Blank | None = None
    blank_label: Blank | None = None
    by: Texts = []
    cut: dict[Text, Numbers] = {}
    features: Texts = []
    intersect: bool = True
    min_group: int = Field(default=5, ge=1)
    fail_on: Texts = []
    missing: Texts | None = None
    sheet: Text | None = None
    decimal: Literal[".", ","] | None = None

    @field_validator("sensitive", mode="before")
    @classmethod
    def _allow_names_alone(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else dict.fromkeys(np.ravel(given).tolist())

    @model_validator(mode="after")
    def _check(self) -> Self:
        faults = {
            "name a decision column or a score column": not (self.decision or self.score),
            "name the favourable value": self.favourable is None
            and (self.decision or (self.label and self.favourable_label is None)),
            "say what a higher score is: higher_is (--higher-is) favourable or unfavourable": (
                self.score and not self.higher_is
            ),
            "blank_decision (--blank-decision) needs a decision column": self.blank_decision
            and not self.decision,
            "a threshold needs a score, and replaces the decision column": self.threshold
            and (self.decision or not self.score),
        }
        for message, found in faults.items():
            if found:
                raise ValueError(message)
        require_known("column to cut", self.cut, [*self.sensitive, *self.by])
        self.stated_bounds()
        return self

    def columns_in_use(self) -> list[str]:
        named = [self.decision, self.score, self.label, self.weight, *self.sensitive, *self.by]
        return [name for name in named if name]

    def stated_bounds(self) -> dict[str, tuple[float, float]]:
        """The range that passes for each metric in `fail_on`."""
        return read_bounds(self.fail_on, bounded_gaps())

    def bounds(self) -> dict[str, tuple[float, float]]:
        """The same for every gap, by default where none is stated."""
        kinds = bounded_gaps()
        return read_bounds(kinds.keys(), kinds) | self.stated_bounds()
