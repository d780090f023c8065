"""Fit one configuration on the whole training part, as a fold fits it on its share."""

from typing import Any

import numpy as np

from fairstudy.core.streams import stream
from fairstudy.data.coded import corrected_groups
from fairstudy.data.preparation import Preparation
from fairstudy.estimators.learners import instance
from fairstudy.pipeline.rules import fitted_rule
from fairstudy.pipeline.saved import About, SavedPipeline
from fairstudy.pipeline.steps import Step
from fairstudy.study.calibrate import inner_fits
from fairstudy.study.inputs import TrainingPart
from fairstudy.study.matrix_scorer import fitted_models, scorer
from fairstudy.study.postprocess import held_out_scores
from fairstudy.study.recipe import Recipe
from fairstudy.study.records import Fit
from fairstudy.study.resample import sample_weights
from fairstudy.study.tally import CONFIGURATION


def refit(source: TrainingPart, candidate: dict[str, Any]) -> SavedPipeline:
    name, dataset, features, (part,), cohort, definitions = source
    encoding, strength = candidate["encoding"], candidate["strength"]
    sampler, learner = (definitions[kind][candidate[kind]] for kind in ("sampler", "learner"))
    mitigation = definitions["mitigation"].get(candidate["mitigation"])
    recipe = Recipe(learner, {encoding: [candidate["sensitive_attribute"]]})
    rule = None
    if mitigation and instance(mitigation).stage == "post":
        rule = Step(mitigation, strength)
    elif mitigation:
        recipe = recipe._replace(mitigation=mitigation | {"strengths": [strength]})

    rows = features.iloc[part.rows]
    preparation = Preparation.fit(rows, dataset)
    table, training = preparation.table(rows), part.usable(encoding)
    weights = sample_weights(part, training, sampler, stream(name, "final", "sample"))
    whole = Fit(weights, rows=np.empty(0, int), random_state=stream(name, "final", "train"))
    ((_, _, model),) = fitted_models(recipe, encoding, table, part, whole)

    inner_folds = [(whole.rows, np.empty(0))]
    if rule:
        score = scorer(recipe, encoding, table, part)
        inner = inner_fits(part, training, sampler, name, "final")
        inner_folds = [(fit.rows, scores) for fit in inner for _, _, scores in score(fit)]
    fitted = fitted_rule(rule, whole.random_state, *held_out_scores(part, inner_folds))

    group, other_group = corrected_groups(part.cell)
    first = np.unique(part.cell, return_index=True)[1]
    codes = table.coded.codes[first, -len(dataset.sensitive) :]
    about = About(
        configuration={key: candidate[key] for key in CONFIGURATION},
        outcomes=cohort.outcomes,
        preparation=preparation,
        groups=list(zip(codes.tolist(), group[first].tolist(), strict=True)),
        other_group=other_group,
    )
    return SavedPipeline(about, model, fitted)
