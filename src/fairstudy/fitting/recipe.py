"""What a training job fits, as plain data, and which code fits it."""

from typing import Any, NamedTuple

from fairstudy.trees.settings import tree_settings

NONE = "none"  # the mitigation of a pipeline that has none
Definition = dict[str, Any]  # a `class` and its `parameters`, as in the config


class Recipe(NamedTuple):
    learner: Definition
    variants: dict[str, list[str]]  # by encoding: with the attribute kept, removed or both
    mitigation: Definition | None = None

    def engine(self, encoding: str) -> str:
        """The module whose `scorer` serves. A job imports no more than it needs."""
        ours = tree_settings(self.learner["class"], self.learner["parameters"])
        on_codes = ours and encoding != "numeric" and not self.mitigation
        return "fairstudy.trees.scorer" if on_codes else "fairstudy.fitting.model"
