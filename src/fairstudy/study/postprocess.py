"""The post-process stage: decisions by a rule, from scores that are already there."""

from collections.abc import Iterable, Iterator
from functools import partial
from time import process_time

import numpy as np

from fairstudy.core.records import Records
from fairstudy.core.streams import stream
from fairstudy.data.coded import corrected_groups
from fairstudy.data.records import Part
from fairstudy.pipeline.rules import Threshold, favourable, fitted_rule
from fairstudy.pipeline.steps import Step
from fairstudy.study.recipe import Recipe
from fairstudy.study.records import Prepared, Scored
from fairstudy.study.stand_ins import attempted

_SAME_MODEL = "split", "seed", "fold", "encoding", "sensitive_attribute", "strength"


def postprocess(
    recipe: Recipe,
    prepared: Prepared,
    scores: Iterable[Scored],
    calibration: Records[Scored] | None = None,
) -> Iterator[Scored]:
    """Each model's scores, with the decisions at the recipe's point.

    If its mitigation is a rule, they come once per strength. Only a plain threshold needs no
    `calibration`.
    """
    for model in scores:
        if model.sensitive_attribute not in recipe.variants.get(model.encoding, []):
            continue
        if calibration is None:
            decided = Threshold(recipe.point.threshold).decide(model.scores)
            yield model._replace(decisions=decided == 1)
        else:
            inner = calibration.where(**{key: getattr(model, key) for key in _SAME_MODEL})
            yield from _by_fitted_rules(recipe, prepared, model, inner)


def _by_fitted_rules(
    recipe: Recipe, prepared: Prepared, model: Scored, inner: list[Scored]
) -> Iterator[Scored]:
    run, part = (model.split, model.seed, model.fold), prepared.part(model.split)
    held_out = held_out_scores(part, [(it.rows, it.scores) for it in inner])
    table = prepared.table(prepared.codes(*run)).take(model.rows)
    group = corrected_groups(part.cell)[0][model.rows]

    def decisions(step: Step | None) -> np.ndarray:
        rule = fitted_rule(step, stream(prepared.name, *run, "train"), *held_out, recipe.point)
        return favourable(rule, model.scores, table, model.encoding, group)

    method, fitting = recipe.mitigation, model.seconds + sum(it.seconds for it in inner)
    for strength in method["strengths"] if method else [model.strength]:
        step, start = Step(method, strength) if method else None, process_time()
        decided = attempted(prepared.quartered, partial(decisions, step), partial(decisions, None))
        seconds = fitting + process_time() - start
        yield model._replace(strength=strength, decisions=decided, seconds=seconds)


def held_out_scores(
    part: Part, inner_folds: list[tuple[np.ndarray, np.ndarray]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From the inner folds' rows and scores: the scores, labels and groups to fit a rule on."""
    rows, scores = map(np.concatenate, zip(*inner_folds, strict=True))
    return scores.astype(np.float32), part.label[rows], corrected_groups(part.cell)[0][rows]
