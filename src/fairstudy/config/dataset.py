"""How a table is described. Built-in datasets and a user's own use the same keys."""

import codecs
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from fairstudy.config.base import Section, Text, Texts
from fairstudy.config.decision import Decision


class Reading(Section):
    """Only what cannot be worked out from the file itself."""

    sheet: Text | None = None
    names: Texts | None = None
    separator: str | None = None
    comment: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None  # of a text file that is not Unicode

    @field_validator("encoding")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"unknown encoding {name!r}") from None


class Filter(Section):
    column: Text
    min: float | None = None
    max: float | None = None
    keep: Texts | None = None
    exclude: Texts = []


class Grouping(Section):
    """A column of categories made from another: by naming and merging values, or by a cut."""

    source: Text | None = Field(default=None, alias="from")
    groups: dict[Text, Texts] = {}
    others: Text | None = None
    cut: list[float] = []
    names: Texts = []

    @model_validator(mode="before")
    @classmethod
    def _allow_one_cut(cls, given: object) -> object:
        if isinstance(given, dict) and not isinstance(given.get("cut", []), list):
            return given | {"cut": [given["cut"]]}
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cut and (self.groups or self.others):
            raise ValueError("give either `cut`, or `groups` and `others`")
        if self.cut != sorted(set(self.cut)):
            raise ValueError("the cut points must be in increasing order")
        if self.names and not len(set(self.names)) == len(self.names) == len(self.cut) + 1:
            raise ValueError(
                "`names` needs a different name for each range: one more than there are cut points"
            )
        return self


class Sensitive(Grouping):
    reference: Text | None = None


class Split(Section):
    """The test part: another file, marked rows, rows from a date on, or else a drawn share."""

    file: str | None = None
    column: Text | None = None
    test: Texts | None = None
    since: Text | None = None
    share: float = Field(default=0.3, ge=0, lt=1)

    @property
    def drawn(self) -> bool:
        return self.file is None and self.column is None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.column is not None) != (self.test is not None) + (self.since is not None):
            raise ValueError("`column` needs exactly one of `test` and `since`")
        if self.file and self.column:
            raise ValueError("give either `file` or `column`")
        return self


class Preparing(Section):
    fit: Literal["per-fold", "once"] = "per-fold"
    missing: Literal["category", "drop"] = "category"
    bins: int = Field(default=4, ge=2, le=250)
    pool_below: int = Field(default=10, ge=0)


class Baseline(Section):
    """A column of the scores in use today. It is no feature."""

    score: Text
    higher_is: Literal["favourable", "unfavourable"]
    threshold: float | None = Field(default=None, allow_inf_nan=False)  # today's cut-off

    def selects(self, scores: Any) -> Any:
        """Today's decisions, from the scores as a study holds them: negated if higher is worse.

        As in an audit, a score on the threshold counts as high.
        """
        assert self.threshold is not None
        if self.higher_is == "favourable":
            return scores >= self.threshold
        return scores > -self.threshold


class Dataset(Section):
    file: str
    label: Text
    favourable: Text
    sensitive: dict[Text, Sensitive] = Field(min_length=1)
    title: Text | None = None
    read: Reading = Reading()
    missing: Texts | None = None
    blank_label: Literal["favourable", "unfavourable"] | None = None
    filters: list[Filter] = []
    derive: dict[Text, Grouping] = {}
    features: Texts | None = None
    drop: Texts = []
    codes: Texts = []
    intersect: bool = False
    person: Text | None = None
    baseline: Baseline | None = None
    decision: Decision | None = None
    split: Split = Split()
    preparation: Preparing = Preparing()

    @property
    def files(self) -> list[str]:
        return [self.file, *([self.split.file] if self.split.file else [])]

    @property
    def follows_baseline(self) -> bool:
        """Whether candidates select the same share of the rows as today's cut-off does."""
        return not self.decision and bool(self.baseline and self.baseline.threshold is not None)

    @property
    def baseline_lacks_cut_off(self) -> bool:
        """Whether nothing says where to cut today's scores, which then can get no verdict."""
        return not self.decision and bool(self.baseline and self.baseline.threshold is None)

    @property
    def attributes(self) -> list[str]:
        """Everything that groups are formed on, the intersection last."""
        joint = self.intersect and len(self.sensitive) > 1
        return [*self.sensitive, *([" × ".join(self.sensitive)] if joint else [])]
