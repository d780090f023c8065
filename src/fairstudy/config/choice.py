"""How one of a study's pipelines is chosen."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from fairstudy.config.base import Section, Texts
from fairstudy.config.dataset import Dataset
from fairstudy.core.errors import require_known
from fairstudy.metrics.bounds import bounded_metrics, read_bounds
from fairstudy.metrics.catalogue import METRICS

COST = "cost"  # the expected cost of a decision, of which less is better


class Choice(Section):
    """The best performance within `bounds`, or the `fairest` that performs about as today's."""

    bounds: Texts = []
    fairest: str | None = None
    within: float = Field(default=0.01, ge=0, allow_inf_nan=False)
    maximise: Literal["accuracy", "f1", "bcr", "auc", "cost"] = "accuracy"
    attribute_at_decision: bool = False

    @property
    def gaps(self) -> list[str]:
        """The metrics that the choice goes by."""
        first = [self.fairest] if self.fairest else []
        return list(dict.fromkeys([*first, *read_bounds(self.bounds)]))

    def check(self, name: str, dataset: Dataset) -> None:
        if self.maximise == COST and not (dataset.decision and dataset.decision.costs):
            raise ValueError(f"choose.maximise is cost, so dataset {name!r} needs decision.costs")
        if self.fairest and dataset.baseline_lacks_cut_off:
            raise ValueError(
                f"choose.fairest compares with the current model's decisions, so dataset {name!r} "
                "needs baseline.threshold or a decision"
            )

    @field_validator("bounds")
    @classmethod
    def _readable(cls, bounds: list[str]) -> list[str]:
        read_bounds(bounds)
        return bounds

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if self.fairest:
            gaps = [name for name in bounded_metrics() if not METRICS[name].of_scores]
            require_known("gap in decisions", [self.fairest], gaps)
        elif not self.bounds:
            raise ValueError("give `bounds`, `fairest` or both")
        elif self.within != type(self).model_fields["within"].default:
            raise ValueError("`within` applies only together with `fairest`")
        return self
