"""A user's own module: a learner, a mitigation and a decision rule. Stored pipelines name it."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

from fairstudy.mitigation import Mitigation, PostProcessing


class Learner(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.inner_ = LogisticRegression().fit(X, y)
        self.classes_ = self.inner_.classes_
        return self

    def predict_proba(self, X):
        return self.inner_.predict_proba(X)

    def predict(self, X):
        return self.inner_.predict(X)


class EqualGroups(Mitigation):
    """Gives each group the same total weight."""

    needs_weights = True

    def _fit(self, X, label, group):
        weights = (len(group) / np.bincount(group))[group] ** self.strength
        self.estimator_ = self._fitted(X, label, weights)


class AboveGroupMedian(PostProcessing):
    """Selects the better half of each group."""

    def _fit_rule(self, scores, label, group):
        self.medians_ = np.array([np.median(scores[group == it]) for it in np.unique(group)])

    def _chances(self, scores, group):
        return scores > self.medians_[group]
