"""Fairlearn's exponentiated gradient (Agarwal et al.)."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from fairlearn import reductions
from numpy.typing import ArrayLike
from sklearn.dummy import DummyClassifier
from sklearn.utils import _safe_indexing

from fairstudy.data.split import CALIBRATION_FOLDS
from fairstudy.estimators.learners import favourable_scores
from fairstudy.mitigation.cutoffs import CutOff, drawn
from fairstudy.mitigation.inner_folds import WithInnerFolds
from fairstudy.mitigation.moments import AtRate

_MOMENTS = {
    "parity": reductions.DemographicParity,
    "opportunity": reductions.TruePositiveRateParity,
    "odds": reductions.EqualizedOdds,
}
_MEMORISING = 0.75  # a learner memorises if its training errors are under this share of held-out


class ExponentiatedGradient(WithInnerFolds):
    """A random mixture of classifiers that closes the share `strength` of the learner's gap.

    The gap is Fairlearn's: the largest distance of a group's rate from everybody's. It need not
    fall below `tolerance`. It is measured on the training rows or, if the learner memorises them,
    on the decisions of inner folds. In the search, a false positive weighs `threshold` and a false
    negative 1 - `threshold`; a `rate` is one more constraint.

    `fit` also takes `origin`. Rows with the same one, such as a person's, share an inner fold.

    Parameters
    ----------
    estimator : classifier
        The learner, which must take weights. Copies of it are fitted.
    strength : float, default 1
        The share of the gap that is closed, from 0 to 1.
    criterion : {"parity", "opportunity", "odds"}, default "parity"
        What is to be equal: selection rates, true positive rates, or both error rates.
    tolerance : float, default 0
        A gap that need not be closed.
    max_iter : int, default 50
        The most rounds of the search.
    threshold : float, default 0.5
        The learner's own decisions are favourable above this score.
    rate : float, optional
        The share of all rows that is selected. It replaces `threshold`.
    random_state : int, default 0
        Seeds the inner folds and the random decisions.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> rng = np.random.default_rng(0)
    >>> sex = rng.integers(2, size=400)
    >>> X = np.column_stack([rng.normal(sex), sex])
    >>> y = X[:, 0] > 0.5
    >>> model = ExponentiatedGradient(LogisticRegression()).fit(X, y, sensitive_features=sex)
    >>> decided = model.predict(X)
    >>> bool(abs(decided[sex == 0].mean() - decided[sex == 1].mean()) < 0.1)
    True
    """

    stage, needs_weights = "in", True
    settles_decisions = True
    plain_: CutOff | None = None  # set if the learner alone is fair enough

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 1.0,
        criterion: str = "parity",
        tolerance: float = 0.0,
        max_iter: int = 50,
        threshold: float = 0.5,
        rate: float | None = None,
        random_state: int = 0,
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.criterion = criterion
        self.tolerance = tolerance
        self.max_iter = max_iter
        self.threshold = threshold
        self.rate = rate
        self.random_state = random_state

    def _fit_in_folds(
        self, X: Any, label: np.ndarray, group: np.ndarray, fold_of: np.ndarray
    ) -> None:
        plain = self._fitted(X, label)
        seen = favourable_scores(plain, X)
        unseen = self._held_out(X, label, None, fold_of, favourable_scores)
        memorises = ((seen > 0.5) != label).mean() < _MEMORISING * ((unseen > 0.5) != label).mean()

        def respond(wanted: np.ndarray, weights: np.ndarray) -> tuple[Any, np.ndarray]:
            model = self._fitted(X, wanted, weights)
            if memorises:
                return model, self._held_out(X, wanted, weights, fold_of, _decisions)
            return model, model.predict(X)

        scores = unseen if memorises else seen
        self.estimators_, self.shares_ = [plain], np.ones(1)
        self.plain_ = CutOff.at(scores, self.threshold, self.rate)
        self._search(_Response(respond), self.plain_.chances(scores), label, group)

    def _search(
        self, response: "_Response", decided: np.ndarray, label: np.ndarray, group: np.ndarray
    ) -> None:
        rows, moment = np.arange(len(label))[:, None], _MOMENTS[self.criterion]()
        moment.load_data(rows, label, sensitive_features=group)
        gap = moment.gamma(lambda _: decided).max()
        bound = max((1 - self.strength) * gap, self.tolerance)
        if bound >= gap:
            return
        constraint = _MOMENTS[self.criterion](difference_bound=bound)
        if self.rate is not None:
            constraint = AtRate(constraint, self.rate)
        costs = {"fp": 2 * self.threshold, "fn": 2 * (1 - self.threshold)}
        search = reductions.ExponentiatedGradient(
            response,
            constraint,
            objective=reductions.ErrorRate(costs=costs),
            max_iter=self.max_iter,
        )
        search.fit(rows, label, sensitive_features=group)
        # The search itself holds the training rows, so only its outcome is kept.
        shares: pd.Series = search.weights_[search.weights_ > 0]
        self.estimators_ = [
            it.model if isinstance(it, _Response) else it for it in search.predictors_[shares.index]
        ]
        self.shares_, self.plain_ = shares.to_numpy() / shares.sum(), None

    def _held_out(
        self,
        X: Any,
        label: np.ndarray,
        weights: np.ndarray | None,
        fold_of: np.ndarray,
        ask: Callable[[Any, Any], np.ndarray],
    ) -> np.ndarray:
        """Each row's decision or score from a model that did not train on it."""
        answers = np.empty(len(label))
        for fold in range(CALIBRATION_FOLDS):
            held, rest = np.flatnonzero(fold_of == fold), np.flatnonzero(fold_of != fold)
            training = _safe_indexing(X, rest), label[rest]
            if np.ptp(label[rest]) == 0:
                model = DummyClassifier().fit(*training)
            else:
                model = self._fitted(*training, None if weights is None else weights[rest])
            answers[held] = ask(model, _safe_indexing(X, held))
        return answers

    def _scores(self, X: Any, group: np.ndarray) -> np.ndarray:
        if self.plain_:
            chance = self.plain_.chances(favourable_scores(self.estimators_[0], X))
        else:
            chance = self.shares_ @ [estimator.predict(X) for estimator in self.estimators_]
        return drawn(chance, X, self.random_state)


def _decisions(model: Any, X: Any) -> np.ndarray:
    return model.predict(X)


class _Response:
    """The learner as Fairlearn sees it: it is given row numbers, and gives each row's decision."""

    def __init__(self, respond: Callable[[np.ndarray, np.ndarray], tuple[Any, np.ndarray]]) -> None:
        self.respond = respond

    def fit(self, rows: np.ndarray, y: ArrayLike, sample_weight: ArrayLike) -> Self:
        self.model, self.decided = self.respond(np.asarray(y), np.asarray(sample_weight))
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.decided[np.ravel(rows)]
