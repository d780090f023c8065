"""Fairness from one cost-sensitive fit (Menon and Williamson)."""

from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.utils import _safe_indexing

from fairstudy.data.split import CALIBRATION_FOLDS, strata
from fairstudy.estimators.learners import favourable_scores
from fairstudy.mitigation.base import CRITERIA
from fairstudy.mitigation.inner_folds import WithInnerFolds
from fairstudy.mitigation.multipliers import Gains, Rates, Trial, search

_ENOUGH_ROWS = 400  # held out behind each rate: its standard error is then at most 0.025


class FairCosts(WithInnerFolds):
    """One weighted fit of the learner that closes the share `strength` of its gap.

    Selecting a training row gains y − `threshold` + an offset for its group. The learner is given
    the sign of that gain as the label, and its size as the weight. The offsets are found on
    held-out rows, so that the largest difference between two groups' rates is the one asked for.
    The result, `estimator_`, is deterministic, and neither reads nor estimates anybody's group.
    `gains_` has a row for each of `groups_`, with the gains of its two labels.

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
    threshold : float, default 0.5
        The score above which a row is selected.
    rate : float, optional
        The share of the rows to select, in place of a threshold.
    max_iter : int, default 6
        The most sets of offsets that are tried.
    random_state : int, default 0
        Seeds the inner folds.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> rng = np.random.default_rng(0)
    >>> sex = rng.integers(2, size=1000)
    >>> X = np.column_stack([rng.normal(sex), rng.normal(2 * sex)])
    >>> y = rng.normal(X[:, 0], 0.5) > 0.5
    >>> decided = FairCosts(LogisticRegression()).fit(X, y, sensitive_features=sex).predict(X)
    >>> bool(abs(decided[sex == 0].mean() - decided[sex == 1].mean()) < 0.05)
    True
    """

    stage, needs_weights = "in", True

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 1.0,
        criterion: str = "parity",
        tolerance: float = 0.0,
        threshold: float = 0.5,
        rate: float | None = None,
        max_iter: int = 6,
        random_state: int = 0,
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.criterion = criterion
        self.tolerance = tolerance
        self.threshold = threshold
        self.rate = rate
        self.max_iter = max_iter
        self.random_state = random_state

    def obstacle(self) -> str:
        if not 0 <= self.tolerance <= 1:
            return "its tolerance must be from 0 to 1"
        if self.max_iter < 1:
            return "its max_iter must be at least 1"
        return super().obstacle()

    def _fit_in_folds(
        self, X: Any, label: np.ndarray, group: np.ndarray, fold_of: np.ndarray
    ) -> None:
        cell = strata(label, group)
        for folds in range(1, CALIBRATION_FOLDS + 1):
            is_held = fold_of < folds
            rates = Rates(cell[is_held], len(self.groups_), CRITERIA[self.criterion])
            if len(rates.sizes) and rates.sizes.min() >= _ENOUGH_ROWS:
                break

        def attempt(gains: Gains) -> Trial:
            scores = np.empty(len(cell))
            for fold in range(folds):
                held, rest = np.flatnonzero(fold_of == fold), np.flatnonzero(fold_of != fold)
                model = self._weighted(_safe_indexing(X, rest), cell[rest], rates, gains)
                scores[held] = favourable_scores(model, _safe_indexing(X, held))
            scores = scores[is_held]
            return Trial(gains, scores, rates.of(scores > self._cut_off(scores)))

        gains = Gains(self.threshold, np.zeros(len(rates.sizes)))
        last = attempt(gains)
        gap = rates.gap(last.rates)
        allowed = max((1 - self.strength) * gap, self.tolerance)
        if allowed < gap:
            gains = search(rates, last, attempt, allowed, self.rate, self.max_iter)
            if self.rate is not None:
                last = attempt(gains)
        self.cut_off_ = self._cut_off(last.scores)
        self.gains_ = rates.by_cell(gains).reshape(-1, 2)
        self.estimator_ = self._weighted(X, cell, rates, gains)

    def _weighted(self, X: Any, cell: np.ndarray, rates: Rates, gains: Gains) -> Any:
        """A learner whose score is above the threshold where the expected gain is positive."""
        gain = rates.by_cell(gains)[cell]
        wanted = (gain > 0).astype(int)
        if np.ptp(wanted) == 0:
            return DummyClassifier().fit(X, wanted)
        if not gains.offsets.any():
            return self._fitted(X, wanted)
        weights = abs(gain) / np.where(wanted, 1 - gains.threshold, gains.threshold)
        return self._fitted(X, wanted, weights / weights.mean())
