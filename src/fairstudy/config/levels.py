"""Levels of a study's factors that have a meaning of their own."""

from typing import Any, NamedTuple

Definition = dict[str, Any]  # a level's `class` and its `parameters`, as in the config
NO_MITIGATION = "none"
LINK = "+"  # between the mitigations of a chain
NO_SAMPLER = "without-resampling"
# All of imbalanced-learn's other samplers read the features, which a study's samples do not have.
RANDOM_SAMPLERS = "RandomUnderSampler", "RandomOverSampler"
PICKS_BLINDLY = (
    "a sampler may only pick existing rows, using nothing but their class and the seed. To use "
    "SMOTE or ADASYN, list a mitigation such as smote-label"
)


class OperatingPoint(NamedTuple):
    """Select the scores above `threshold` or, if a `rate` is given, the best share of them."""

    threshold: float = 0.5
    rate: float | None = None


AT_HALF = OperatingPoint()
