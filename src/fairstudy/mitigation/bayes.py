"""Calders and Verwer's three naive Bayes models.

In each, a row's log odds are those of a naive Bayes model plus its group's shift, which stands for
a change to the joint distribution of group and label. At strength 0 each is the plain learner.
"""

from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB
from sklearn.utils import check_array

from fairstudy.mitigation.base import Mitigation

_FEWEST = 10  # rows of each label, for a group to have a model of its own


class ModifiedBayes(Mitigation):
    """Moves each group's prior until the groups are selected at one rate.

    That rate is the share of favourable labels, as in the paper. Another `threshold` moves it as
    it would move the model's decisions, and a `rate` replaces it. The paper gets there in small
    steps; here each prior is read off the group's sorted log odds.

    Parameters
    ----------
    estimator : GaussianNB, BernoulliNB, CategoricalNB or MultinomialNB
        The learner. A copy of it is fitted.
    strength : float, default 1
        How far each group's selection rate moves from the learner's to the common one.
    threshold : float, default 0.5
        The decision is favourable where the score is above this.
    rate : float, optional
        The share of all rows to select, in place of a threshold.

    Examples
    --------
    >>> X, y = np.arange(8.0).reshape(-1, 1), [0, 0, 0, 1, 0, 1, 1, 1]
    >>> sex = list("FFFFMMMM")
    >>> model = ModifiedBayes(GaussianNB()).fit(X, y, sensitive_features=sex)
    >>> model.predict(X, sensitive_features=sex)
    array([0, 0, 1, 1, 0, 0, 1, 1])
    """

    stage, needs_attribute = "in", True

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 1.0,
        threshold: float = 0.5,
        rate: float | None = None,
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.threshold = threshold
        self.rate = rate

    def obstacle(self) -> str:
        if not isinstance(self.estimator, GaussianNB | BernoulliNB | CategoricalNB | MultinomialNB):
            return "it changes a naive Bayes model, and the learner is not one"
        return super().obstacle()

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        X = check_array(X)
        self.estimator_ = self._fitted(X, label)
        self.own_models_: dict[int, Any] = {}
        self.shifts_ = np.zeros(len(self.groups_))
        odds = _log_odds(self.estimator_, X)
        if self.strength:
            wanted = self._wanted_rates(odds, label, group)
            self._fit_own_models(X, label, group)
            if self.own_models_:
                odds = self._unshifted(X, group)
            cuts = [_cut(odds[group == member], share) for member, share in enumerate(wanted)]
            self.shifts_ = logit(self.threshold) - np.array(cuts)
        self.cut_off_ = self._cut_off(expit(odds + self.shifts_[group]))

    def _wanted_rates(self, odds: np.ndarray, label: np.ndarray, group: np.ndarray) -> np.ndarray:
        """Each group's selection rate at this strength, given the plain learner's log odds."""
        if self.rate is None:
            selected = odds > logit(self.threshold)
            centred = odds - _cut(odds, label.mean())
            moved = np.mean(centred > logit(self.threshold)) - np.mean(centred > 0)
            common = np.clip(label.mean() + moved, 0, 1)
        else:
            selected, common = odds > _cut(odds, self.rate), self.rate
        rates = np.bincount(group, selected) / np.bincount(group)
        return rates + self.strength * (common - rates)

    def _fit_own_models(self, X: np.ndarray, label: np.ndarray, group: np.ndarray) -> None:
        """Here all groups share one model."""

    def _unshifted(self, X: np.ndarray, group: np.ndarray) -> np.ndarray:
        odds = np.empty(len(X))
        for member in np.unique(group):
            model = self.own_models_.get(member, self.estimator_)
            odds[group == member] = _log_odds(model, X[group == member])
        return odds

    def _scores(self, X: Any, group: np.ndarray) -> np.ndarray:
        return expit(self._unshifted(check_array(X), group) + self.shifts_[group])


class TwoBayes(ModifiedBayes):
    """One model for each group, with the priors then moved as in `ModifiedBayes`.

    A group with fewer than 10 rows of either label uses the model of all rows.

    Parameters
    ----------
    estimator : GaussianNB, BernoulliNB, CategoricalNB or MultinomialNB
        The learner. Copies of it are fitted.
    strength : float, default 1
        How far each group's selection rate moves from the learner's to the common one.
    threshold : float, default 0.5
        The decision is favourable where the score is above this.
    rate : float, optional
        The share of all rows to select, in place of a threshold.

    Examples
    --------
    >>> x, sex = np.tile(np.arange(20.0), 2), np.repeat(["F", "M"], 20)
    >>> y = np.where(sex == "F", x < 10, x >= 10)  # the feature counts in opposite ways
    >>> model = TwoBayes(GaussianNB()).fit(x[:, None], y, sensitive_features=sex)
    >>> model.predict([[3], [3]], sensitive_features=["F", "M"])
    array([1, 0])
    """

    def _fit_own_models(self, X: np.ndarray, label: np.ndarray, group: np.ndarray) -> None:
        extremes = np.array([X.min(axis=0), X.max(axis=0)])
        for member in range(len(self.groups_)):
            rows = group == member
            if np.bincount(label[rows], minlength=2).min() >= _FEWEST:
                model = self._own_model(X[rows], label[rows], label.mean(), extremes)
                self.own_models_[member] = model

    def _own_model(
        self, X: np.ndarray, label: np.ndarray, base_rate: float, extremes: np.ndarray
    ) -> Any:
        """The model of one group's rows. `base_rate` and `extremes` are those of all rows."""
        return self._fitted_on_chances(X, label, extremes)

    def _fitted_on_chances(self, X: np.ndarray, chance: np.ndarray, extremes: np.ndarray) -> Any:
        """A model of rows that each count as favourable by their `chance`, and as not by the rest.

        The weightless `extremes` tell it of categories and variation that this group lacks.
        """
        no, yes = chance < 1, chance > 0
        label = np.repeat([0, 1], [len(extremes) + no.sum(), yes.sum()])
        weights = np.r_[np.zeros(len(extremes)), 1 - chance[no], chance[yes]]
        return self._fitted(np.vstack([extremes, X[no], X[yes]]), label, weights)


class LatentBayes(TwoBayes):
    """Learns an unbiased label, which is hidden and independent of the group, by EM.

    The observed label is the hidden one, but for errors in one direction: a worse-off group has
    lost favourable labels at random, and a better-off group has gained them. As in the paper, the
    rates of those errors are fixed beforehand, and each group has its own model of the features.

    The paper stops there, which levels the hidden label but not the decisions. Here the priors are
    then moved as in `ModifiedBayes`. A group with fewer than 10 rows of either label uses the
    model of all rows.

    Parameters
    ----------
    estimator : GaussianNB, BernoulliNB, CategoricalNB or MultinomialNB
        The learner. Copies of it are fitted.
    strength : float, default 1
        How far each group's share of favourable hidden labels, and its selection rate, move toward
        everybody's.
    max_iter : int, default 10
        The most rounds of EM.
    threshold : float, default 0.5
        The decision is favourable where the score is above this.
    rate : float, optional
        The share of all rows to select, in place of a threshold.

    Examples
    --------
    >>> x, sex = np.tile(np.arange(60.0), 2), np.repeat(["F", "M"], 60)
    >>> y = np.where(sex == "F", x >= 40, x >= 20)  # women need twice as much
    >>> model = LatentBayes(GaussianNB()).fit(x[:, None], y, sensitive_features=sex)
    >>> model.predict([[25], [25], [35], [35]], sensitive_features=list("FMFM"))
    array([0, 0, 1, 1])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 1.0,
        max_iter: int = 10,
        threshold: float = 0.5,
        rate: float | None = None,
    ) -> None:
        super().__init__(estimator, strength=strength, threshold=threshold, rate=rate)
        self.max_iter = max_iter

    def _own_model(
        self, X: np.ndarray, label: np.ndarray, base_rate: float, extremes: np.ndarray
    ) -> Any:
        wrong = self.strength * (base_rate - label.mean())  # the share of rows, signed
        doubted_label = int(wrong < 0)
        doubted = label == doubted_label
        prior = doubted_label + wrong / doubted.mean()  # P(hidden label is 1), among the doubted
        chance, unsure = np.where(doubted, prior, label), X[doubted]
        model = self._fitted_on_chances(X, chance, extremes)
        for _ in range(self.max_iter):
            evidence = _log_odds(model, unsure) - _prior_log_odds(model)
            posterior = expit(evidence + logit(prior))
            if abs(posterior - chance[doubted]).mean() < 1e-3:
                break
            chance[doubted] = posterior
            model = self._fitted_on_chances(X, chance, extremes)
        return model


def _log_odds(model: Any, X: np.ndarray) -> np.ndarray:
    """Probabilities would lose the order of the many rows that naive Bayes is sure about."""
    return model.predict_joint_log_proba(X) @ [-1.0, 1.0]


def _prior_log_odds(model: Any) -> float:
    logs = np.log(model.class_prior_) if isinstance(model, GaussianNB) else model.class_log_prior_
    return logs[1] - logs[0]


def _cut(odds: np.ndarray, share: float) -> float:
    """The finite cut-off that has the nearest possible to this share of the log odds above it."""
    values, counts = np.unique(odds, return_counts=True)
    cuts = np.r_[values[0] - 1, (values[1:] + values[:-1]) / 2, values[-1] + 1]
    above = 1 - np.r_[0, counts.cumsum()] / len(odds)
    return cuts[abs(above - share).argmin()]
