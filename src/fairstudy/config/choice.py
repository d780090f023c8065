"""How one of a study's pipelines is chosen."""

from typing import Literal

from pydantic import Field, field_validator

from fairstudy.config.base import Section, Texts
from fairstudy.metrics.bounds import read_bounds


class Choice(Section):
    bounds: Texts = Field(min_length=1)
    maximise: Literal["accuracy", "f1", "bcr"] = "accuracy"
    attribute_at_decision: bool = False

    @field_validator("bounds")
    @classmethod
    def _readable(cls, bounds: list[str]) -> list[str]:
        read_bounds(bounds)
        return bounds
