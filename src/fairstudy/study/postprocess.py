"""The post-process stage: decisions at every strength, from scores that are already there."""

from collections.abc import Iterable, Iterator

import numpy as np

from fairstudy.core.records import Records
from fairstudy.core.streams import stream
from fairstudy.data.coded import corrected_groups
from fairstudy.data.records import Part
from fairstudy.pipeline.rules import fitted_rule
from fairstudy.pipeline.steps import Step
from fairstudy.study.recipe import Recipe
from fairstudy.study.records import Prepared, Scored

_SAME_MODEL = "split", "seed", "fold", "encoding", "sensitive_attribute"


def postprocess(
    recipe: Recipe, prepared: Prepared, scores: Iterable[Scored], calibration: Records[Scored]
) -> Iterator[Scored]:
    """Each model's scores once per strength, with the decisions of the rule at that strength."""
    assert recipe.mitigation
    for model in scores:
        if model.sensitive_attribute not in recipe.variants.get(model.encoding, []):
            continue
        run, part = (model.split, model.seed, model.fold), prepared.part(model.split)
        inner = calibration.where(**{key: getattr(model, key) for key in _SAME_MODEL})
        held_out = held_out_scores(part, [(it.rows, it.scores) for it in inner])
        seen = prepared.table(prepared.codes(*run)).take(model.rows).values(model.encoding)
        group = corrected_groups(part.cell)[0][model.rows]
        for strength in recipe.mitigation["strengths"]:
            step, seed = Step(recipe.mitigation, strength), stream(prepared.name, *run, "train")
            rule = fitted_rule(step, seed, *held_out)
            decided = rule.decide(model.scores, seen, sensitive_features=group)
            yield model._replace(strength=strength, decisions=decided == 1)


def held_out_scores(
    part: Part, inner_folds: list[tuple[np.ndarray, np.ndarray]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From the inner folds' rows and scores: the scores, labels and groups to fit a rule on."""
    rows, scores = map(np.concatenate, zip(*inner_folds, strict=True))
    return scores.astype(np.float32), part.label[rows], corrected_groups(part.cell)[0][rows]
