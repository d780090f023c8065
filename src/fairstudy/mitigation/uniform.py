"""Kamiran and Calders's uniform sampling."""

from typing import Any

import numpy as np
from sklearn.utils import Tags

from fairstudy.estimators.copies import copies_obstacle
from fairstudy.estimators.learners import takes_sparse
from fairstudy.mitigation.base import Mitigation
from fairstudy.mitigation.labels import found_and_wanted


class UniformSampling(Mitigation):
    """Draws each (group, label) at random, to the size that it would have under independence.

    No row is repeated before all those of its group and label have been drawn.

    Parameters
    ----------
    estimator : classifier
        The learner. A copy of it is fitted.
    strength : float, default 1
        How far each group's share of favourable labels moves toward everybody's, from 0 to 1.
    random_state : int, default 0
        Seeds the draw.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> sex, y = np.repeat([0, 1], 4), [0, 0, 0, 1, 0, 1, 1, 1]
    >>> model = UniformSampling(GaussianNB()).fit(sex[:, None], y, sensitive_features=sex)
    >>> model.predict_proba([[0], [1]])[:, 1].round(2)  # sex no longer tells the label
    array([0.5, 0.5])
    """

    wraps_methods = True

    def __init__(
        self, estimator: Any = None, *, strength: float = 1.0, random_state: int = 0
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = takes_sparse(self.estimator)
        return tags

    def obstacle(self) -> str:
        if obstacle := copies_obstacle(self.estimator, as_weights=True):
            return f"it repeats rows; {obstacle}"
        return super().obstacle()

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        rng = np.random.default_rng(self.random_state)
        found, wanted = found_and_wanted(label, group, self.strength)
        drawn = []
        for member, outcome in np.argwhere(found):
            cell = np.flatnonzero((group == member) & (label == outcome))
            size = max(round(wanted[member, outcome]), 1)  # a rare label must not vanish
            drawn.append(np.resize(rng.permutation(cell), size))
        rows = np.sort(np.concatenate(drawn))
        self.estimator_ = self._fitted_on_rows(X, label, group, rows)
