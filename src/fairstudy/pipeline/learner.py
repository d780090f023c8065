"""A learner, and the columns that suit it."""

from collections.abc import Iterable
from typing import Any

from fairstudy.config.learners import with_nested
from fairstudy.config.levels import Definition
from fairstudy.config.trees import is_ours
from fairstudy.estimators.categories import enable_categories, reads_categories
from fairstudy.estimators.learners import instance
from fairstudy.estimators.nested import parameters, parts, seed_parts
from fairstudy.pipeline.encoder import Encoder


def learner_on(
    encoder: Encoder, learner: Definition, mitigations: Iterable[Definition], seed: int
) -> tuple[Encoder, Any]:
    """The encoder as the learner needs it inside these mitigations, and the seeded learner."""
    if encoder.encoding == "numeric":
        learner = with_nested(learner, _ordered)
    estimator = instance(learner, random_state=seed)
    seed_parts(estimator, seed)
    if encoder.encoding == "numeric" and is_native(learner, estimator, mitigations):
        encoder = encoder.with_categories(enable_categories(estimator))
    return encoder, estimator


def is_native(learner: Definition, estimator: Any, mitigations: Iterable[Definition]) -> bool:
    """Whether the numeric encoding gives this learner categories, and not one-hot columns."""
    return (
        learner.get("native_categories", True)
        and reads_categories(estimator)
        and all(_keeps_categories(instance(it)) for it in mitigations)
    )


def _keeps_categories(mitigation: Any) -> bool:
    if not type(mitigation).__module__.startswith("fairstudy."):
        return False  # a user's own may count on an array of numbers
    if len(list(parts(mitigation))) > 1:
        return False  # so may an estimator that the user has put in it, such as a ranker
    return not mitigation.needs_numbers or "categorical" in parameters(mitigation)


def _ordered(definition: Definition) -> Definition:
    """Our trees must be told that the numeric encoding's columns are amounts."""
    if not is_ours(definition["class"]):
        return definition
    return definition | {"parameters": {"ordered": True} | definition.get("parameters", {})}
