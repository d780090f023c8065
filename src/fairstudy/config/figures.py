"""How figures are drawn and saved. No result depends on it."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from fairstudy.config.base import Section, Text, listed

Format = Literal["pdf", "svg", "tiff", "png"]


class Figures(Section):
    width: float | None = Field(default=None, ge=3, le=20)  # inches
    font: Text | None = None
    formats: Annotated[list[Format], BeforeValidator(listed)] = ["pdf"]
    titles: bool = True
    thesis: bool = False  # also the kinds of figure that otherwise only a replication has

    @property
    def endings(self) -> tuple[str, ...]:
        """The page shows the PNG, so there always is one."""
        return tuple(dict.fromkeys(["png", *self.formats]))
