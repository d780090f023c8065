"""Which pipelines a study runs, and what they are made of."""

from itertools import product
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from fairstudy.config.base import Section, listed
from fairstudy.config.levels import NO_MITIGATION, PICKS_BLINDLY, RANDOM_SAMPLERS
from fairstudy.config.paths import ImportPath

_SAMPLERS = ["without-resampling"] + [
    f"{way}sampling-{balance}"
    for balance in ("label", "protected", "multivariate")
    for way in ("under", "over")
]


def _distinct(names: list) -> list:
    if not names or len(set(names)) < len(names):
        raise ValueError("list at least one name, and each only once")
    return names


Names = Annotated[list[str], BeforeValidator(listed), AfterValidator(_distinct)]
Encodings = Annotated[
    list[Literal["integer", "one-hot", "numeric"]],
    BeforeValidator(listed),
    AfterValidator(_distinct),
]
Variants = Annotated[
    list[Literal["kept", "removed"]], BeforeValidator(listed), AfterValidator(_distinct)
]


class Sampler(Section):
    path: ImportPath | None = Field(None, alias="class")
    balance: Literal["label", "protected", "multivariate"] = "label"
    parameters: dict[str, Any] = {}

    @field_validator("path")
    @classmethod
    def _needs_no_features(cls, path: str | None) -> str | None:
        if path and path.startswith("imblearn.") and not path.endswith(RANDOM_SAMPLERS):
            raise ValueError(f"{path} reads the features, and {PICKS_BLINDLY}")
        return path


class Method(Section):
    path: ImportPath = Field(alias="class")
    parameters: dict[str, Any] = {}
    strengths: Annotated[list[Annotated[float, Field(ge=0, le=1)]], BeforeValidator(listed)] = (
        Field([0.5, 1.0], min_length=1, max_length=101)
    )

    @field_validator("strengths")
    @classmethod
    def _rising(cls, strengths: list[float]) -> list[float]:
        return sorted(set(strengths))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if "strength" in self.parameters:
            raise ValueError("list the strength under strengths, not under parameters")
        if self.path.startswith("fairstudy.") and {"threshold", "rate"} & self.parameters.keys():
            raise ValueError("state a threshold or a rate under the dataset's decision")
        return self


class Chain(Method):
    """Its last method, which sweeps its strengths. Those `before` it run at their greatest."""

    before: list[Method]

    @classmethod
    def of(cls, methods: list[Method]) -> Self:
        *before, last = methods
        return cls(**last.model_dump(), before=before)


class Pipeline(NamedTuple):
    """One level of each factor. It runs at each of its mitigation's strengths."""

    encoding: str
    sampler: str
    learner: str
    sensitive_attribute: str
    mitigation: str


class Grid(Section):
    """The levels of each factor. The first of each is the baseline of its effects."""

    datasets: Names
    encodings: Encodings = ["integer", "one-hot"]
    samplers: Names = _SAMPLERS
    learners: Names = ["DT", "RF"]
    sensitive_attribute: Variants = ["kept", "removed"]
    mitigations: Names = [NO_MITIGATION]

    @field_validator("mitigations")
    @classmethod
    def _beside_none(cls, names: list[str]) -> list[str]:
        """A mitigation is measured against the same pipeline without it."""
        return list(dict.fromkeys([NO_MITIGATION, *names]))

    @property
    def factors(self) -> dict[str, list[str]]:
        """The levels of the four choices that come before a mitigation."""
        _, *levels, _ = (names for _, names in self)
        return dict(zip(Pipeline._fields, levels, strict=False))

    def pipelines(self) -> list[Pipeline]:
        return [Pipeline(*levels) for levels in product(*self.factors.values(), self.mitigations)]

    def shared_with(self, other: "Grid") -> "Grid":
        both = {key: [name for name in names if name in getattr(other, key)] for key, names in self}
        return self.model_copy(update=both)


class Addition(Section):
    """A further grid. What it leaves out, other than mitigations, is as in the main one."""

    datasets: Names | None = None
    encodings: Encodings | None = None
    samplers: Names | None = None
    learners: Names | None = None
    sensitive_attribute: Variants | None = None
    mitigations: Names = [NO_MITIGATION]

    def over(self, grid: Grid) -> Grid:
        return Grid(**grid.model_dump() | self.model_dump(exclude_none=True))
