"""What an audit is asked to do."""

import re
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, FiniteFloat, field_validator, model_validator

from fairstudy.config.base import Section, Text, Texts, require_known
from fairstudy.metrics.catalogue import FOUR_FIFTHS, METRICS

Numbers = Annotated[list[FiniteFloat], BeforeValidator(lambda it: np.ravel(it).tolist())]
RATIOS = [name for name, metric in METRICS.items() if metric.kind == "ratio"] + ["impact_ratio"]
DIFFERENCES = [n for n, it in METRICS.items() if it.rates and it.kind in ("difference", "index")]
DIFFERENCES += ["conditional_spd", "auc_difference", "calibration_difference"]
DIFFERENCES += ["balance_positive", "balance_negative"]
TOLERANCE = 0.1  # for a difference; a convention, like the 80% rule for ratios
_BOUND = re.compile(r"\s*(\w+)\s*(?:[<>=:]=?\s*(\d*\.?\d+))?\s*")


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
            "a threshold needs a score, and replaces the decision column": self.threshold
            and (self.decision or not self.score),
        }
        for message, found in faults.items():
            if found:
                raise ValueError(message)
        require_known("column to cut", self.cut, [*self.sensitive, *self.by])
        self.stated_bounds()
        return self

    def stated_bounds(self) -> dict[str, tuple[float, float]]:
        """The range that passes for each metric in `fail_on`. It treats both groups alike."""
        bounds = {}
        for text in self.fail_on:
            if not (match := _BOUND.fullmatch(text)):
                raise ValueError(f"cannot read the bound {text!r}; write it as di<0.8 or spd>0.1")
            metric, number = match[1].lower(), match[2]
            require_known("metric", [metric], RATIOS + DIFFERENCES)
            if number and not (0 < float(number) != 1 if metric in RATIOS else float(number) < 1):
                raise ValueError(f"nothing or everything would pass the bound {text!r}")
            bounds[metric] = _range(metric, float(number) if number else None)
        return bounds

    def bounds(self) -> dict[str, tuple[float, float]]:
        return {name: _range(name) for name in RATIOS + DIFFERENCES} | self.stated_bounds()


def _range(metric: str, limit: float | None = None) -> tuple[float, float]:
    if metric in RATIOS:
        ends = limit or FOUR_FIFTHS[0], 1 / (limit or FOUR_FIFTHS[0])
        return min(ends), max(ends)
    limit = TOLERANCE if limit is None else limit
    return -limit, limit
