"""Adversarial debiasing (Zhang et al.; Wadsworth et al.)."""

from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.utils import check_array

from fairstudy.core.errors import FairstudyError
from fairstudy.estimators.learners import favourable_scores
from fairstudy.mitigation.base import CRITERIA, Mitigation
from fairstudy.mitigation.deep import missing_extra
from fairstudy.mitigation.deep.layers import Layers
from fairstudy.mitigation.linear import settings_obstacle


class AdversarialDebiasing(Mitigation):
    """Trains the learner further, against an adversary that predicts the group from its score.

    For opportunity the adversary sees only the favourable rows, and for odds it is told the label.
    With L the learner's loss and A the adversary's, the learner descends
    ∇L − s × (the projection of ∇L on ∇A) − s × `penalty` × ∇A, where s is `strength`. At full
    strength that is Zhang et al.'s step. Unlike theirs, the game starts from the fitted learner,
    the adversary has a bias for each label, and it takes several groups. Fitting needs the extra
    `deep`, and deciding does not: `estimator_` is the learner with new weights.

    Parameters
    ----------
    estimator : LogisticRegression or MLPClassifier
        The learner. A copy of it is fitted.
    strength : float, default 1
        From 0, the learner as it is, to 1.
    criterion : {"parity", "opportunity", "odds"}, default "parity"
        What is to be equal: selection rates, true positive rates, or both error rates.
    penalty : float, default 10
        The weight of the adversary's loss at full strength.
    threshold : float, default 0.5
        The score above which a row is selected. The adversary looks hardest at scores near it.
    rate : float, optional
        The share of the rows to select, in place of a threshold.
    max_iter : int, default 1500
        The number of steps, each on a random batch of rows.
    random_state : int, default 0
        Seeds the batches.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> sex = rng.integers(2, size=1000)
    >>> X = np.column_stack([rng.normal(sex), rng.normal(2 * sex)])
    >>> y = rng.normal(X[:, 0], 0.5) > 0.5
    >>> model = AdversarialDebiasing(LogisticRegression()).fit(X, y, sensitive_features=sex)
    >>> decided = model.predict(X)
    >>> bool(abs(decided[sex == 0].mean() - decided[sex == 1].mean()) < 0.05)
    True
    """

    stage = "in"

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 1.0,
        criterion: str = "parity",
        penalty: float = 10.0,
        threshold: float = 0.5,
        rate: float | None = None,
        max_iter: int = 1500,
        random_state: int = 0,
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.criterion = criterion
        self.penalty = penalty
        self.threshold = threshold
        self.rate = rate
        self.max_iter = max_iter
        self.random_state = random_state

    def obstacle(self) -> str:
        if missing := missing_extra():
            return missing
        if type(self.estimator) not in (LogisticRegression, MLPClassifier):
            return "it trains a LogisticRegression or an MLPClassifier, and the learner is neither"
        if obstacle := settings_obstacle(self.estimator):
            return obstacle
        if self.penalty < 0 or self.max_iter < 1:
            return "its penalty must be at least 0, and its max_iter at least 1"
        return super().obstacle()

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        self.estimator_ = self._fitted(X, label)
        if self.strength and group.any():
            self._play(check_array(X, dtype=float), label, group)
        self.cut_off_ = self._cut_off(favourable_scores(self.estimator_, X))

    def _play(self, X: np.ndarray, label: np.ndarray, group: np.ndarray) -> None:
        from fairstudy.mitigation.deep import adversary  # optional, and slow to import

        # Steps of one size suit standard units. A rare category's indicator is left as it is.
        centre, spread = X.mean(axis=0), X.std(axis=0)
        scale = np.where(np.isin(X, (0, 1)).all(axis=0) | (spread == 0), 1, spread)[:, None]
        layers, l2 = _layers(self.estimator_), _l2(self.estimator_, len(X))
        (weights, biases), *later = layers
        standard = [(weights * scale, biases + centre @ weights), *later]
        ridge = [l2 / scale**2, *(np.array(l2) for _ in later)]

        told = np.zeros((len(X), 2))
        for place, labels in enumerate(CRITERIA[self.criterion]):
            told[:, place] = np.isin(label, labels)
        alpha = self.strength * self.penalty
        (weights, biases), *later = adversary.train(
            standard,
            getattr(self.estimator_, "activation", "identity"),
            (X - centre) / scale.T,
            label,
            group,
            told,
            adversary.Rules(self.strength, alpha, ridge, logit(self.threshold), self.rate),
            self.max_iter,
            self.random_state,
        )
        if not np.isfinite(weights).all():
            raise FairstudyError("Adversarial debiasing diverged. Try a lower strength.")
        trained = [(weights / scale, biases - centre @ (weights / scale)), *later]
        for (own_weights, own_biases), (weights, biases) in zip(layers, trained, strict=True):
            own_weights[:], own_biases[:] = weights, biases


def _layers(model: Any) -> Layers:
    """Views of a fitted learner's own weights and biases."""
    if isinstance(model, MLPClassifier):
        return list(zip(model.coefs_, model.intercepts_, strict=True))
    return [(model.coef_.T, model.intercept_)]


def _l2(model: Any, rows: int) -> float:
    """The weight of ‖w‖² / 2 beside the mean log loss, as scikit-learn sets it."""
    if isinstance(model, MLPClassifier):
        return model.alpha / min(200 if model.batch_size == "auto" else model.batch_size, rows)
    return 1 / (model.C * rows)
