"""Any classifier in a study: an encoder and a learner, inside a mitigation if there is one."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator

from fairstudy.data.coded import Table, corrected_groups
from fairstudy.data.encoder import Encoder
from fairstudy.learners import favourable_scores, instance
from fairstudy.recipe import Definition, Recipe
from fairstudy.records import Record
from fairstudy.train import Scorer


class Model(NamedTuple):
    encoder: Encoder
    estimator: BaseEstimator
    mitigated: bool

    @classmethod
    def of(
        cls,
        encoder: Encoder,
        learner: Definition,
        mitigation: Definition | None,
        strength: float,
        seed: int,
    ) -> Self:
        """A model to be fitted, on a fitted encoder."""
        ours = learner["class"].startswith("fairstudy.")
        ordered = {"ordered": encoder.encoding == "numeric"} if ours else {}
        estimator = instance(learner, random_state=seed, **ordered)
        if mitigation:
            layout = {"categorical": encoder.categorical, "features": encoder.features}
            estimator = instance(
                mitigation, estimator=estimator, strength=strength, random_state=seed, **layout
            )
        return cls(encoder, estimator, bool(mitigation))

    def fit(self, table: Table, label: np.ndarray, group: np.ndarray) -> Self:
        groups = {"sensitive_features": group} if self.mitigated else {}
        self.estimator.fit(self.encoder.transform(table), label, **groups)
        return self

    def scores(self, table: Table, group: np.ndarray) -> np.ndarray:
        matrix = self.encoder.transform(table)
        if not len(matrix):
            return np.empty(0)
        if self.mitigated:
            return self.estimator.predict_proba(matrix, sensitive_features=group)[:, 1]
        return favourable_scores(self.estimator, matrix)


def scorer(recipe: Recipe, encoding: str, table: Table, part: Record) -> Scorer:
    learner, variants, mitigation = recipe
    label, group = part["label"], corrected_groups(part["cell"])[0]

    def score(weights: np.ndarray, rows: np.ndarray, seed: int) -> Iterator[Record]:
        sample = np.repeat(np.arange(len(weights)), weights)
        training, scored = table.take(sample), table.take(rows)
        for variant in variants[encoding]:
            encoder = Encoder(encoding, variant == "kept").fit(training)
            for strength in mitigation["strengths"] if mitigation else [0.0]:
                model = Model.of(encoder, learner, mitigation, strength, seed)
                model.fit(training, label[sample], group[sample])
                yield {
                    "sensitive_attribute": variant,
                    "scores": model.scores(scored, group[rows]),
                } | ({"strength": strength} if mitigation else {})

    return score
