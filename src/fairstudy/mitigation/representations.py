"""Zemel et al.'s learned fair representations."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit, softmax
from sklearn.utils import check_array

from fairstudy.mitigation.base import Mitigation, scores_of
from fairstudy.mitigation.features import refers_to_columns

_MOST_ROWS = 10_000  # of a group, to learn the prototypes from
_CORNER = 0.005  # the width over which the corner of |x| is rounded
_EDGE = 1e-6
RIDGE = 8  # for two prototypes, the penalty of a logistic regression with C = 0.5


class FairRepresentations(Mitigation):
    """Rewrites each row as its chances of belonging to a few prototypes, which groups use alike.

    The prototypes minimise log loss + `reconstruction` × the mean squared error of the rows that
    they rebuild + `strength` × `penalty` × the sum of the gaps in their use. The learner then
    trains on the chances. At strength 0 it gets the rows as they are.

    The paper also learns a weight for each feature and group. Here numbers are standardised
    instead, so that deciding needs no attribute. A ridge penalty on the prototypes, which fades as
    the rows grow, keeps them from overfitting a small table. A group of over 10,000 rows is
    sampled to learn them.

    Parameters
    ----------
    estimator : classifier
        The learner. A copy of it is fitted.
    strength : float, default 1
        From 0, the plain learner, to 1.
    prototypes : int, default 5
        How many there are: the paper's K.
    penalty : float, default 2
        The weight of equal use, at full strength.
    reconstruction : float, default 0.01
        The weight of rebuilding the rows.
    max_iter : int, default 100
        The most steps of the search.
    random_state : int, default 0
        Seeds the first prototypes and the sample.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = np.c_[np.tile(np.arange(4.0), 2), np.repeat([0, 1], 4)], [0, 0, 0, 1, 0, 1, 1, 1]
    >>> sex = list("FFFFMMMM")
    >>> model = FairRepresentations(LogisticRegression()).fit(X, y, sensitive_features=sex)
    >>> chances = model.transform(X)
    >>> bool(abs(chances[:4].mean(axis=0) - chances[4:].mean(axis=0)).max() < 0.01)
    True
    """

    needs_numbers = wraps_methods = True

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 1.0,
        prototypes: int = 5,
        penalty: float = 2.0,
        reconstruction: float = 0.01,
        max_iter: int = 100,
        random_state: int = 0,
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.prototypes = prototypes
        self.penalty = penalty
        self.reconstruction = reconstruction
        self.max_iter = max_iter
        self.random_state = random_state

    def transform(self, X: Any, *, sensitive_features: ArrayLike | None = None) -> Any:
        """The rows as the learner sees them."""
        return self._rewritten(self._inputs(X, sensitive_features)[0])

    def obstacle(self) -> str:
        if self.prototypes < 2:
            return "it needs at least two prototypes"
        if refers_to_columns(self.estimator):
            return "it replaces the columns, and the learner refers to some of them"
        return super().obstacle()

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        self.is_needed_ = self.strength > 0
        if self.is_needed_:
            self._learn_prototypes(check_array(X), label, group)
        self.estimator_ = self._fitted(self._rewritten(X), label, group=group)

    def _learn_prototypes(self, X: np.ndarray, label: np.ndarray, group: np.ndarray) -> None:
        rng = np.random.default_rng(self.random_state)
        kept_share = np.minimum(_MOST_ROWS / np.bincount(group), 1)[group]
        rows = np.flatnonzero(rng.random(len(X)) < kept_share)
        sample = X[rows].astype(float)
        is_flag = ((sample == 0) | (sample == 1)).all(axis=0) | (np.ptp(sample, axis=0) == 0)
        centre, scale = sample.mean(axis=0), np.where(is_flag, 1, sample.std(axis=0))
        standard = ((sample - centre) / scale).astype(np.float32)  # half the memory to read
        weights = self.reconstruction, self.strength * self.penalty
        loss = Loss(standard, label[rows], group[rows], 1 / kept_share[rows], *weights)
        start = np.c_[
            rng.normal(0, 0.1 / np.sqrt(X.shape[1]), (self.prototypes, X.shape[1])),
            np.linspace(-3, 3, self.prototypes),
        ]
        options = {"maxiter": self.max_iter, "ftol": 1e-6}
        found = minimize(loss, start.ravel(), method="L-BFGS-B", jac=True, options=options)
        places = found.x.reshape(start.shape)[:, :-1]
        self.prototypes_, self.scale_ = centre + scale * places, scale

    def _rewritten(self, X: Any) -> Any:
        if not self.is_needed_:
            return X
        # Minus the squared distance, less what all prototypes share, is linear in the row.
        middle = self.prototypes_.mean(axis=0)
        slopes = (self.prototypes_ - middle) / self.scale_**2
        offsets = (slopes * (self.prototypes_ + middle)).sum(axis=1)
        return softmax(2 * (check_array(X) @ slopes.T) - offsets, axis=1)

    def _scores(self, X: Any, group: np.ndarray) -> np.ndarray:
        return scores_of(self.estimator_, self._rewritten(X), group)


class Loss:
    """The objective and its gradient. Each prototype has its place, and then its log odds."""

    def __init__(
        self,
        X: np.ndarray,
        label: np.ndarray,
        group: np.ndarray,
        weights: np.ndarray,
        reconstruction: float,
        penalty: float,
    ) -> None:
        self.X, self.label = X, label == 1
        self.weights = (weights / weights.sum()).astype(X.dtype)
        self.group, self.sizes = group, np.bincount(group)
        self.reconstruction = reconstruction / X.shape[1]
        self.penalty = penalty * 2 / len(self.sizes)  # with two groups, the paper's sum of gaps
        self.ridge = RIDGE / len(X)
        self.spread = float(self.weights @ (X**2).sum(axis=1))

    def __call__(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        # Arrays have a row for each prototype and a column for each person.
        parameters = parameters.reshape(-1, self.X.shape[1] + 1).astype(self.X.dtype)
        places, votes = parameters[:, :-1], expit(parameters[:, -1])
        products, gram = np.ascontiguousarray((self.X @ places.T).T), places @ places.T
        chances = softmax(2 * products - gram.diagonal()[:, None], axis=0)
        weighted = chances * self.weights

        scores = _EDGE + (1 - 2 * _EDGE) * (votes @ chances)
        log_loss = -self.weights @ np.log(np.where(self.label, scores, 1 - scores))
        by_score = self.weights / np.where(self.label, -scores, 1 - scores)

        misfit = gram @ chances - products
        error = self.spread + np.vdot(weighted, misfit - products)

        use = np.array([np.bincount(self.group, it) for it in chances]) / self.sizes
        gaps = use - use.mean(axis=1, keepdims=True)
        rounded = np.sqrt(gaps**2 + _CORNER**2)
        by_use = gaps / rounded - (gaps / rounded).mean(axis=1, keepdims=True)

        by_chance = np.outer(votes, by_score) + 2 * self.reconstruction * self.weights * misfit
        by_chance += (self.penalty * by_use / self.sizes).astype(self.X.dtype).take(self.group, 1)
        by_nearness = chances * (by_chance - (chances * by_chance).sum(axis=0))
        by_place = 2 * (
            (by_nearness - self.reconstruction * weighted) @ self.X
            - by_nearness.sum(axis=1, keepdims=True) * places
            + self.reconstruction * (weighted @ chances.T) @ places
            + self.ridge * places
        )
        by_vote = chances @ by_score * votes * (1 - votes)
        value = log_loss + self.reconstruction * error + self.penalty * (rounded - _CORNER).sum()
        value += self.ridge * gram.trace()
        return float(value), np.c_[by_place, by_vote].ravel().astype(float)
