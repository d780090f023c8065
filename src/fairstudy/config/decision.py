"""How a dataset's scores become decisions."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from fairstudy.config.base import Section
from fairstudy.config.levels import OperatingPoint

_Share = Annotated[float, Field(gt=0, lt=1)]
_Cost = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Costs(Section):
    false_positive: _Cost  # of a favourable decision for someone whose label is unfavourable
    false_negative: _Cost

    @property
    def threshold(self) -> float:
        """The probability above which a favourable decision has the lower expected cost."""
        return self.false_positive / (self.false_positive + self.false_negative)


class Decision(Section):
    threshold: _Share | None = None
    rate: _Share | None = None
    costs: Costs | None = None

    @property
    def point(self) -> OperatingPoint:
        if self.costs:
            return OperatingPoint(self.costs.threshold)
        if self.threshold:
            return OperatingPoint(self.threshold)
        return OperatingPoint(rate=self.rate)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if [self.threshold, self.rate, self.costs].count(None) != 2:
            raise ValueError("give exactly one of threshold, rate and costs")
        return self
