"""Fit one configuration on the whole training part, as a fold fits it on its share."""

from typing import Any

import numpy as np

from fairstudy.core.streams import stream
from fairstudy.data.coded import corrected_groups
from fairstudy.data.preparation import Preparation
from fairstudy.estimators.learners import instance
from fairstudy.pipeline.rules import fitted_rule
from fairstudy.pipeline.saved import About, SavedPipeline
from fairstudy.pipeline.steps import Step, without_last
from fairstudy.study.calibrate import inner_fits, on_scale_of_first
from fairstudy.study.inputs import TrainingPart
from fairstudy.study.matrix_scorer import fitted_models, scorer
from fairstudy.study.operating import operating_point
from fairstudy.study.postprocess import held_out_scores
from fairstudy.study.recipe import Recipe
from fairstudy.study.records import Fit
from fairstudy.study.resample import sample_weights
from fairstudy.study.tally import CONFIGURATION
from fairstudy.study.train import each_fit


def refit(source: TrainingPart, candidate: dict[str, Any]) -> SavedPipeline:
    name, dataset, features, (part,), cohort, definitions = source
    encoding, strength = candidate["encoding"], candidate["strength"]
    sampler, learner = (definitions[kind][candidate[kind]] for kind in ("sampler", "learner"))
    mitigation = definitions["mitigation"].get(candidate["mitigation"])
    rule, point = None, operating_point(dataset, part)
    if mitigation and instance(mitigation).stage == "post":
        rule, mitigation = Step(mitigation, strength), without_last(mitigation)
    elif mitigation:
        mitigation = mitigation | {"strengths": [strength]}
    recipe = Recipe(learner, {encoding: [candidate["sensitive_attribute"]]}, mitigation, point)

    rows = features.iloc[part.rows]
    preparation = Preparation.fit(rows, dataset)
    table, training = preparation.table(rows), part.usable(encoding)
    weights = sample_weights(part, training, sampler, stream(name, "final", "sample"))
    whole = Fit(weights, rows=np.empty(0, int), random_state=stream(name, "final", "train"))
    ((_, _, model),) = fitted_models(recipe, encoding, table, part, whole)

    inner_folds = [(whole.rows, np.empty(0))]
    if rule or point.rate is not None:
        score = scorer(recipe, encoding, table, part)
        inner = inner_fits(part, training, sampler, name, "final")
        if point.rate is None:
            found = each_fit(score, inner, part)
        else:
            found = on_scale_of_first(score, [whole, *inner], part)
        inner_folds = [(scored, scores) for scored, _, _, scores in found]
    fitted = fitted_rule(rule, whole.random_state, *held_out_scores(part, inner_folds), point)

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
