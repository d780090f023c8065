"""Any classifier in a study: an encoder and a learner, inside any mitigations."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator

from fairstudy.config.levels import AT_HALF, Definition, OperatingPoint
from fairstudy.data.coded import Table
from fairstudy.estimators.copies import fit_on_sample
from fairstudy.estimators.learners import favourable_scores, instance, takes_sparse
from fairstudy.estimators.nested import seeded_numpy
from fairstudy.pipeline.encoder import Encoder
from fairstudy.pipeline.learner import learner_on
from fairstudy.pipeline.steps import Step

_MOST_CELLS = 10_000_000  # a larger matrix is sparse if the learner allows, and is scored in parts


class Model(NamedTuple):
    """The steps that give prepared rows their scores. `Model.of` makes one from definitions.

    Parameters
    ----------
    encoder : Encoder
        Already fitted.
    estimator : classifier
        The learner, or the outermost mitigation around it.
    mitigated : bool
        Whether `estimator` is a mitigation, and so takes the groups.
    sparse : bool, default False
        Whether it reads sparse matrices.
    seed : int, default 0
        Seeds whatever draws from NumPy's global generator while fitting.

    Examples
    --------
    >>> from fairstudy.data.coded import Coded
    >>> label, group = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    >>> table = Table.of_codes(Coded(label[:, None], np.array([2]), np.array([False])))
    >>> learner = {"class": "fairstudy.trees.CategoricalTree", "parameters": {}}
    >>> step = Step({"class": "fairstudy.mitigation.Reweighing", "parameters": {}}, strength=1)
    >>> model = Model.of(Encoder("integer", True).fit(table), learner, [step], seed=0)
    >>> model.fit(table, label, group).scores(table, group)
    array([0., 0., 1., 1.])
    """

    encoder: Encoder
    estimator: BaseEstimator
    mitigated: bool
    sparse: bool = False  # in fitting and scoring alike: XGBoost reads an absent zero as a blank
    seed: int = 0

    @classmethod
    def of(
        cls,
        encoder: Encoder,
        learner: Definition,
        mitigations: Sequence[Step],
        seed: int,
        point: OperatingPoint = AT_HALF,
    ) -> Self:
        """A model to be fitted, on a fitted encoder. The first mitigation is the outermost.

        The mitigations that aim at decisions are told the `point` at which the scores will be cut.
        """
        definitions = [step.definition for step in mitigations]
        encoder, estimator = learner_on(encoder, learner, definitions, seed)
        layout = {"categorical": encoder.categorical, "features": encoder.features}
        for step in reversed(mitigations):
            offered = layout | step.settings(point)
            estimator = instance(step.definition, estimator=estimator, random_state=seed, **offered)
        is_large = encoder.fitted_rows * len(encoder.features) > _MOST_CELLS
        sparse = is_large and encoder.blocks is None and takes_sparse(estimator)
        return cls(encoder, estimator, bool(mitigations), sparse, seed)

    def fit(
        self,
        table: Table,
        label: np.ndarray,
        group: np.ndarray,
        origin: np.ndarray | None = None,
        person: np.ndarray | None = None,
    ) -> Self:
        """In a sample, the copies of a row share an `origin`, and one person's rows a `person`."""
        matrix = self.encoder.transform(table, self.sparse)
        origin = np.arange(len(label)) if origin is None else origin
        with seeded_numpy(self.seed):
            if self.mitigated:
                self.estimator.fit_on_sample(matrix, label, group, origin, person)
            else:
                fit_on_sample(self.estimator, matrix, label, origin)
        return self

    def scores(self, table: Table, group: np.ndarray) -> np.ndarray:
        """From 0 to 1 for each row, and above one half where the model's decision is favourable."""
        scores = np.empty(len(group))
        step = _MOST_CELLS // len(table.coded.sizes if self.sparse else self.encoder.features)
        for first in range(0, len(group), step):
            rows = slice(first, first + step)
            matrix = self.encoder.transform(table.take(rows), self.sparse)
            if self.mitigated:
                both = self.estimator.predict_proba(matrix, sensitive_features=group[rows])
                scores[rows] = both[:, 1]
            else:
                scores[rows] = favourable_scores(self.estimator, matrix)
        return scores
