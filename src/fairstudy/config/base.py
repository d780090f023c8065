"""What every part of the config shares: no unknown keys, and one-line errors."""

from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    ValidationError,
    model_validator,
)

from fairstudy.core.errors import FairstudyError, require_known


def listed(value: Any) -> list:
    return value if isinstance(value, list) else [value]


# Names become folders, so they are kept plain.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=60)]
# YAML reads 1, 2020-01-31 and true as other types; a table's cells are matched as text.
Text = Annotated[
    str,
    BeforeValidator(lambda value: value if isinstance(value, list | dict | None) else str(value)),
]
Texts = Annotated[list[Text], BeforeValidator(listed)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    fault: ClassVar[str] = "Config error"

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            valid = [field.alias or name for name, field in cls.model_fields.items()]
            require_known("key", given, valid)
        return given

    @classmethod
    def parse(cls, given: Any) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as failure:
            raise FairstudyError(cls.fault + _one_line(failure.errors()[0])) from None


def _one_line(error: Any) -> str:
    place = ".".join(str(part) for part in error["loc"] if part != "[key]")
    if error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["type"] == "literal_error":
        problem = f"unknown name {error['input']!r}; valid choices: {error['ctx']['expected']}"
    elif error["type"] == "string_pattern_mismatch":
        problem = f"{error['input']!r} may hold only letters, digits, '-' and '_'"
    else:
        problem = error["msg"].lower()
    return f"{f' in {place}' if place else ''}: {problem}."
