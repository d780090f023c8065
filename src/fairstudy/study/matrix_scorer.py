"""Any classifier in a study: it reads a matrix, inside its mitigation if it has one."""

from collections.abc import Iterator

import numpy as np

from fairstudy.data.coded import Table, corrected_groups
from fairstudy.data.records import Part
from fairstudy.pipeline.encoder import Encoder
from fairstudy.pipeline.model import Model
from fairstudy.pipeline.steps import steps_of
from fairstudy.study.recipe import Recipe, Scorer
from fairstudy.study.records import Fit
from fairstudy.study.tuning import tuned


def fitted_models(
    recipe: Recipe, encoding: str, table: Table, part: Part, fit: Fit
) -> Iterator[tuple[str, float, Model]]:
    """The recipe's model for each variant and strength."""
    learner, variants, mitigation, point = recipe
    sample = np.repeat(np.arange(len(fit.weights)), fit.weights)
    training, group = table.take(sample), corrected_groups(part.cell)[0]
    person = _first_rows(part.person, sample) if mitigation else None
    for variant in variants[encoding]:
        encoder = Encoder(encoding, variant == "kept").fit(training)
        chosen = tuned(learner, encoder, table, part, fit)
        for strength in recipe.strengths:
            steps = steps_of(mitigation, strength) if mitigation else []
            model = Model.of(encoder, chosen, steps, fit.random_state, point)
            model.fit(training, part.label[sample], group[sample], sample, person)
            yield variant, strength, model


def _first_rows(person: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """For each row of the sample, its person's first row there."""
    _, first, place = np.unique(person[sample], return_index=True, return_inverse=True)
    return sample[first][place]


def scorer(recipe: Recipe, encoding: str, table: Table, part: Part) -> Scorer:
    group = corrected_groups(part.cell)[0]

    def score(fit: Fit) -> Iterator[tuple[str, float, np.ndarray]]:
        scored = table.take(fit.rows)
        for variant, strength, model in fitted_models(recipe, encoding, table, part, fit):
            yield variant, strength, model.scores(scored, group[fit.rows])

    return score
