"""Any classifier in a study: it reads a matrix, inside its mitigation if it has one."""

from collections.abc import Iterator

import numpy as np

from fairstudy.core.records import Record
from fairstudy.data.coded import Table, corrected_groups
from fairstudy.pipeline.encoder import Encoder
from fairstudy.pipeline.model import Model
from fairstudy.pipeline.steps import Step
from fairstudy.study.recipe import Recipe
from fairstudy.study.train import Scorer


def scorer(recipe: Recipe, encoding: str, table: Table, part: Record) -> Scorer:
    learner, variants, mitigation = recipe
    label, group = part["label"], corrected_groups(part["cell"])[0]

    def score(weights: np.ndarray, rows: np.ndarray, seed: int) -> Iterator[Record]:
        sample = np.repeat(np.arange(len(weights)), weights)
        training, scored = table.take(sample), table.take(rows)
        for variant in variants[encoding]:
            encoder = Encoder(encoding, variant == "kept").fit(training)
            for strength in mitigation["strengths"] if mitigation else [0.0]:
                steps = [Step(mitigation, strength)] if mitigation else []
                model = Model.of(encoder, learner, steps, seed)
                model.fit(training, label[sample], group[sample], origin=sample)
                keys = {"sensitive_attribute": variant, "strength": strength}
                yield keys | {"scores": model.scores(scored, group[rows])}

    return score
