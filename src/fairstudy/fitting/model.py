"""Any classifier in a study: an encoder and a learner, inside a mitigation if there is one."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator

from fairstudy.data.coded import Table, corrected_groups
from fairstudy.data.encoder import Encoder
from fairstudy.fitting.learners import favourable_scores, instance, takes_sparse
from fairstudy.fitting.recipe import Definition, Recipe
from fairstudy.fitting.train import Scorer
from fairstudy.records import Record
from fairstudy.trees.settings import is_ours

_MOST_CELLS = 10_000_000  # a larger matrix is sparse if the learner allows, and is scored in parts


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
        ordered = {"ordered": encoder.encoding == "numeric"} if is_ours(learner["class"]) else {}
        estimator = instance(learner, random_state=seed, **ordered)
        if mitigation:
            layout = {"categorical": encoder.categorical, "features": encoder.features}
            estimator = instance(
                mitigation, estimator=estimator, strength=strength, random_state=seed, **layout
            )
        return cls(encoder, estimator, bool(mitigation))

    def fit(self, table: Table, label: np.ndarray, group: np.ndarray) -> Self:
        groups = {"sensitive_features": group} if self.mitigated else {}
        self.estimator.fit(self.encoder.transform(table, self._is_sparse(label)), label, **groups)
        return self

    def scores(self, table: Table, group: np.ndarray) -> np.ndarray:
        scores, sparse = np.empty(len(group)), self._is_sparse(group)
        step = _MOST_CELLS // len(table.coded.sizes if sparse else self.encoder.features)
        for first in range(0, len(group), step):
            rows = slice(first, first + step)
            matrix = self.encoder.transform(table.take(rows), sparse)
            if self.mitigated:
                both = self.estimator.predict_proba(matrix, sensitive_features=group[rows])
                scores[rows] = both[:, 1]
            else:
                scores[rows] = favourable_scores(self.estimator, matrix)
        return scores

    def _is_sparse(self, rows: np.ndarray) -> bool:
        return len(rows) * len(self.encoder.features) > _MOST_CELLS and takes_sparse(self.estimator)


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
                keys = {"sensitive_attribute": variant, "strength": strength}
                yield keys | {"scores": model.scores(scored, group[rows])}

    return score
