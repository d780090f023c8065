"""Fit one configuration on the whole training part, as a fold fits it on its share."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fairstudy.config.dataset import Dataset
from fairstudy.config.levels import Definition
from fairstudy.core.records import Record
from fairstudy.core.streams import stream
from fairstudy.data.coded import corrected_groups, usable
from fairstudy.data.cohort import Cohort
from fairstudy.data.preparation import Preparation
from fairstudy.estimators.learners import instance
from fairstudy.pipeline.encoder import Encoder
from fairstudy.pipeline.model import Model
from fairstudy.pipeline.rules import Rule, Threshold
from fairstudy.pipeline.saved import About, SavedPipeline
from fairstudy.pipeline.steps import Step
from fairstudy.study.calibrate import inner_tasks
from fairstudy.study.matrix_scorer import scorer
from fairstudy.study.postprocess import fitted_rule
from fairstudy.study.recipe import Recipe
from fairstudy.study.resample import sample_weights
from fairstudy.study.tally import CONFIGURATION


class Source(NamedTuple):
    """A dataset's training part, and the definitions of all that can be fitted on it."""

    name: str
    dataset: Dataset
    features: pd.DataFrame
    part: Record
    cohort: Cohort
    definitions: dict[str, dict[str, Definition]]


def refit(source: Source, candidate: dict[str, Any]) -> SavedPipeline:
    name, dataset, features, part, cohort, definitions = source
    encoding, variant, strength = (
        candidate[k] for k in ("encoding", "sensitive_attribute", "strength")
    )
    sampler, learner = (definitions[kind][candidate[kind]] for kind in ("sampler", "learner"))
    mitigation = definitions["mitigation"].get(candidate["mitigation"])
    after = mitigation if mitigation and instance(mitigation).stage == "post" else None

    rows = features.iloc[part["rows"]]
    preparation = Preparation.fit(rows, dataset)
    table, training = preparation.table(rows), usable(part, encoding)
    group, other_group = corrected_groups(part["cell"])
    weights = sample_weights(part, training, sampler, stream(name, "final", "sample"))
    sample, seed = np.repeat(np.arange(len(weights)), weights), stream(name, "final", "train")
    encoder = Encoder(encoding, variant == "kept").fit(table.take(sample))
    steps = [Step(mitigation, strength)] if mitigation and not after else []
    model = Model.of(encoder, learner, steps, seed)
    model.fit(table.take(sample), part["label"][sample], group[sample], origin=sample)

    rule: Rule = Threshold()
    if after:
        score = scorer(Recipe(learner, {encoding: [variant]}), encoding, table, part)
        held_out = [
            {"rows": task["rows"], "scores": scored["scores"].astype(np.float32)}
            for task in inner_tasks(part, training, sampler, name, "final")
            for scored in score(task["weights"], task["rows"], task["random_state"])
        ]
        rule = fitted_rule(after, strength, seed, part, held_out)
    first = np.unique(part["cell"], return_index=True)[1]
    codes = table.coded.codes[first, -len(dataset.sensitive) :]
    about = About(
        configuration={key: candidate[key] for key in CONFIGURATION},
        outcomes=cohort.outcomes,
        preparation=preparation,
        groups=list(zip(codes.tolist(), group[first].tolist(), strict=True)),
        other_group=other_group,
    )
    return SavedPipeline(about, model, rule)
