"""How a study's intervals are made and read."""

from pydantic import Field, field_validator

from fairstudy.config.base import Section
from fairstudy.core.errors import require_known
from fairstudy.metrics.catalogue import METRICS


class Intervals(Section):
    primary: str = "spd"
    margin: float = Field(default=0.01, gt=0, lt=1)
    budget: int | None = Field(default=None, ge=4, le=1_000)

    @field_validator("primary")
    @classmethod
    def _compares_groups(cls, name: str) -> str:
        gaps = [key for key, metric in METRICS.items() if metric.kind != "score"]
        gaps = [key for key in gaps if not METRICS[key].of_everybody]
        require_known("fairness metric", [name], gaps)
        return name
