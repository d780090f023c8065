"""What a training job fits, as plain data, and which code fits it."""

from typing import Any, NamedTuple

from fairstudy.trees.settings import is_ours

NONE = "none"  # the mitigation of a pipeline that has none
ON_CODES, ON_MATRIX = "fairstudy.trees.scorer", "fairstudy.fitting.model"
# All of imbalanced-learn's other samplers read the features, which a study's samples do not have.
RANDOM_SAMPLERS = "RandomUnderSampler", "RandomOverSampler"
PICKS_BLINDLY = (
    "a sampler may only pick rows, by their class and the seed alone. SMOTE and ADASYN, also with "
    "Tomek links or edited nearest neighbours, are among the mitigations, such as smote-label"
)
Definition = dict[str, Any]  # a `class` and its `parameters`, as in the config


class Recipe(NamedTuple):
    learner: Definition
    variants: dict[str, list[str]]  # by encoding: with the attribute kept, removed or both
    mitigation: Definition | None = None

    def engine(self, encoding: str) -> str:
        """The module whose `scorer` serves. A job imports no more than it needs."""
        on_codes = is_ours(self.learner["class"]) and encoding != "numeric" and not self.mitigation
        return ON_CODES if on_codes else ON_MATRIX
