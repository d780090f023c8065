"""What an audit is asked to do."""

import datetime
import re
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, FiniteFloat, field_validator, model_validator

from fairstudy.config.base import Section, Text, Texts, listed
from fairstudy.config.metrics import OwnMetrics, using
from fairstudy.core.errors import require_known
from fairstudy.data.cells import name_key
from fairstudy.metrics.bounds import bounded_metrics, read_bounds
from fairstudy.metrics.registry import Kind

Numbers = Annotated[list[FiniteFloat], BeforeValidator(lambda it: np.ravel(it).tolist())]
Blank = Literal["unfavourable", "favourable", "unknown"]
Period = Literal["month", "quarter", "year"]
MEDIAN = "median"
MAX_MODELS, MAX_STAGES = 6, 12
SCORE_GAPS = ("auc_difference", "calibration_difference", "balance_positive", "balance_negative")
_STANDARDISED = ("smd", "adjusted_smd")
_STANDARDISED_BOUND = 0.3  # lenders look at 30 or more, on a scale of 100
# The gaps that only audits measure, because they need more than two groups' confusion counts.
_OWN_GAPS: dict[str, Kind] = {"impact_ratio": "ratio"}
for _name in "conditional_spd", "adjusted_spd", *SCORE_GAPS, *_STANDARDISED:
    _OWN_GAPS[_name] = "difference"
_MOSTLY_ONE = ("decision", "score", "favourable", "favourable_label")


def bounded_gaps() -> dict[str, Kind]:
    """The kind of each gap that gets a verdict."""
    return bounded_metrics() | _OWN_GAPS


class Options(Section):
    """See docs/audit.md."""

    fault = "Error"

    sensitive: dict[Text, Text | None] = Field(min_length=1)
    decision: Texts = Field(default=[], max_length=MAX_MODELS)
    favourable: Texts = []
    unfavourable: Texts = []
    label: Text | None = None
    favourable_label: Texts = []
    score: Texts = Field(default=[], max_length=MAX_MODELS)
    higher_is: Literal["favourable", "unfavourable"] | None = None
    threshold: list[FiniteFloat | Literal["median"]] = Field(default=[], max_length=50)
    top: Text | None = None
    stages: Texts = Field(default=[], max_length=MAX_STAGES)
    amount: Text | None = None
    weight: Text | None = None
    count: Text | None = None
    person: Text | None = None
    blank_decision: Blank | None = None
    blank_label: Blank | None = None
    by: Texts = []
    over: dict[Text, Period] = Field(default={}, max_length=1)
    control: Texts = []
    codes: Texts = []
    cut: dict[Text, Numbers] = {}
    merge: dict[Text, dict[Text, Texts]] = {}
    features: Texts = []
    intersect: bool = True
    min_group: int = Field(default=5, ge=1)
    metrics: OwnMetrics = {}
    fail_on: Texts = []
    standard: Literal["ll144"] | None = None
    data_source: Text | None = None
    in_use_since: datetime.date | None = None
    exclude_under: float = Field(default=2, ge=0, le=2)
    missing: Texts | None = None
    sheet: Text | None = None
    decimal: Literal[".", ","] | None = None

    @field_validator("sensitive", mode="before")
    @classmethod
    def _allow_names_alone(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else dict.fromkeys(np.ravel(given).tolist())

    @field_validator(*_MOSTLY_ONE, "unfavourable", "stages", "control", "codes", mode="before")
    @classmethod
    def _allow_tuples(cls, given: Any) -> Any:
        return list(given) if isinstance(given, tuple) else given

    @field_validator("threshold", mode="before")
    @classmethod
    def _read_thresholds(cls, given: Any) -> Any:
        found = np.ravel(given).tolist()
        if found == [MEDIAN]:
            return found
        try:
            if np.isfinite(numbers := [float(it) for it in found]).all():
                return numbers
        except (TypeError, ValueError):
            pass
        raise ValueError("give finite numbers, or the word median on its own")

    @field_validator("top")
    @classmethod
    def _check_top(cls, given: str) -> str:
        share = re.fullmatch(r"(\d{0,2}(?:\.\d+)?) ?%|(0?\.\d+)", given)
        if not (float(share[1] or share[2] or 0) if share else re.fullmatch(r"[1-9]\d*", given)):
            raise ValueError("give a share under 100%, such as 10%, or a number of people")
        return given

    @field_validator("over", mode="before")
    @classmethod
    def _allow_one_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        name, _, period = given.rpartition("=")
        if not name:
            raise ValueError(f"name the period too: {given}=month, quarter or year")
        return {name: period}

    @model_validator(mode="after")
    def _check(self) -> Self:
        for message, found in (self._faults_of_outcomes() | self._faults_of_additions()).items():
            if found:
                raise ValueError(message)
        for name, metric in self.metrics.items():
            if not self.has_decisions or (metric.needs == "labels" and not self.label):
                needed = "true labels" if self.has_decisions else "decisions"
                raise ValueError(f"the metric {name} needs {needed}")
        require_known("column to cut", self.cut, [*self.sensitive, *self.by, *self.control])
        require_known("column to merge", self.merge, [*self.sensitive, *self.by, *self.control])
        require_known("control", self.codes, self.control)
        self.stated_bounds()
        return self

    def _faults_of_outcomes(self) -> dict[str, Any]:
        kinds = sum(map(bool, [self.decision or self.score, self.stages, self.amount]))
        has_values = self.favourable or self.unfavourable or self.favourable_label
        binary = [self.stages, self.models, self.score, self.unfavourable, self.favourable_label]
        needs_value = any(binary) or self.blank_decision or self.blank_label
        return {
            "name a decision column or a score column, or else stages or an amount": kinds == 0,
            "audit one of these at a time: decisions and scores, stages, or an amount": kinds > 1,
            "an amount has no favourable value or blank outcome; say what a higher one is with "
            "higher_is (--higher-is)": self.amount and (has_values or self.blank_label),
            "name the favourable value": not self.favourable
            and (self.decision or self.stages)
            and needs_value,
            "name the favourable value of the label": self.label and self.score and not has_values,
            "say what a higher score is: higher_is (--higher-is) favourable or unfavourable": (
                self.score and not self.higher_is
            ),
            "say what a higher amount is: higher_is (--higher-is) favourable, as for pay, or "
            "unfavourable, as for a price": self.amount and not self.higher_is,
            "blank_decision (--blank-decision) needs a decision column": self.blank_decision
            and not (self.decision or self.stages),
            "unfavourable values (--unfavourable) need a decision column": self.unfavourable
            and not (self.decision or self.stages),
            "a threshold needs a score, and replaces the decision column": self.threshold
            and (self.decision or not self.score),
            "top (--top) needs a score, and replaces the decision column and the threshold": (
                self.top and (self.decision or self.threshold or not self.score)
            ),
            "several scores take one threshold": len(self.score) > 1 and len(self.threshold) > 1,
            "give one score for each decision column, in the same order": self.decision
            and len(self.score) not in (0, len(self.decision)),
            "a funnel needs two or more stages": len(self.stages) == 1,
            "a column is named twice": any(
                len(set(map(name_key, it))) < len(it)
                for it in (self.decision, self.score, self.stages, self.control)
            ),
        }

    def _faults_of_additions(self) -> dict[str, Any]:
        audited = [*self.sensitive, *self.decision, *self.stages, *listed(self.amount or [])]
        of_summary = self.data_source or self.in_use_since or self.exclude_under != 2
        return {
            "a row of counts (--count) is several people, so it has no person column (--person)": (
                self.count and self.person and name_key(self.person) != "none"
            ),
            "one column cannot be both the counts (--count) and the weights (--weight)": (
                self.count and self.weight and name_key(self.count) == name_key(self.weight)
            ),
            "a control cannot be a sensitive column or the audited one": not set(
                map(name_key, self.control)
            ).isdisjoint(map(name_key, audited)),
            "controls and trends need decisions or an amount; give a threshold, or audit the "
            "score with --amount": (self.control or self.over)
            and not (self.has_decisions or self.amount),
            "a column is either cut or merged": self.cut.keys() & self.merge.keys(),
            "ll144 needs two sensitive columns, sex and race or ethnicity, and their "
            "intersection": self.standard and (len(self.sensitive) != 2 or not self.intersect),
            "ll144 needs scores, or decisions with a favourable value": self.standard
            and (self.amount or self.has_classes),
            "ll144 audits one tool's decisions; name its stage with --decision": self.standard
            and self.stages,
            "ll144 counts applicants, so it takes no weights; for a table of counts use --count": (
                self.standard and self.weight
            ),
            "--data-source, --in-use-since and --exclude-under belong to --standard ll144": (
                of_summary and not self.standard
            ),
        }

    @property
    def models(self) -> list[str]:
        """The columns that are compared with each other, if there are several."""
        named = self.decision or self.score
        return named if len(named) > 1 else []

    @property
    def has_classes(self) -> bool:
        return bool(self.decision and not self.favourable)

    @property
    def main_gap(self) -> str:
        """The metric that a headline is about."""
        if self.amount:
            return "smd"
        return "spd" if self.has_classes else "impact_ratio"

    @property
    def thresholds(self) -> list[float]:
        """Those that are given as numbers."""
        return [it for it in self.threshold if not isinstance(it, str)]

    @property
    def at_median(self) -> bool:
        """Comparing scores and New York's tables both need decisions, and default to this."""
        if self.threshold or self.top or self.decision:
            return MEDIAN in self.threshold
        return bool(self.score and (self.models or self.standard))

    @property
    def has_decisions(self) -> bool:
        return bool(self.decision or self.stages or self.threshold or self.top or self.at_median)

    def columns_in_use(self) -> list[str]:
        named = [*self.decision, *self.score, *self.stages, self.amount, self.label]
        named += [self.weight, self.count, *self.sensitive, *self.by, *self.over, *self.control]
        return [name for name in named if name]

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults, as plain data."""
        found = self.model_dump(mode="json", exclude_defaults=True)
        return found | {it: found[it][0] for it in _MOSTLY_ONE if len(found.get(it, [])) == 1}

    def stated_bounds(self) -> dict[str, tuple[float, float]]:
        """The range that passes for each metric in `fail_on`."""
        with using(self.metrics):
            return _read_bounds(self.fail_on)

    def bounds(self) -> dict[str, tuple[float, float]]:
        """The same for every gap, by default where none is stated. A user's metric has none."""
        built_in = [name for name in bounded_gaps() if name not in self.metrics]
        return _read_bounds(built_in) | self.stated_bounds()


def _read_bounds(texts: list[str]) -> dict[str, tuple[float, float]]:
    limited = {name: f"{name}>{_STANDARDISED_BOUND}" for name in _STANDARDISED}
    return read_bounds([limited.get(it.strip().lower(), it) for it in texts], bounded_gaps())
