"""Kamiran and Calders's ways to make the label independent of the group before training.

Each moves every group's share of favourable labels toward everybody's: at strength 1, all the way.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags, _safe_indexing

from fairstudy.fitting.learners import favourable_scores, takes_sparse, weight_keyword
from fairstudy.metrics.information import crosstab
from fairstudy.mitigation.base import Mitigation


def _counts(label: np.ndarray, group: np.ndarray, strength: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows in each (group, label), as found and as wanted."""
    found = crosstab(group, label)
    independent = np.outer(found.sum(axis=1), found.sum(axis=0)) / found.sum()
    return found, found + strength * (independent - found)


class Reweighing(Mitigation):
    """Weights each (group, label) by P(group) P(label) / P(group, label)."""

    needs_weights = True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = takes_sparse(self.estimator)
        return tags

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        found, wanted = _counts(label, group, self.strength)
        self.weights_ = np.divide(wanted, found, out=np.ones_like(wanted), where=found > 0)
        weights = {weight_keyword(self.estimator): self.weights_[group, label]}
        self.estimator_ = clone(self.estimator).fit(X, label, **weights)


class _Borderline(Mitigation):
    """Acts on the rows whose label `ranker`, by default a logistic regression, doubts most."""

    def __init__(self, estimator: Any = None, *, strength: float = 1.0, ranker: Any = None) -> None:
        super().__init__(estimator, strength=strength)
        self.ranker = ranker

    def _strata(
        self, X: Any, label: np.ndarray, group: np.ndarray
    ) -> Iterator[tuple[np.ndarray, int]]:
        """Each (group, label)'s rows, the most doubted first, and how many it has too many."""
        ranker = self.ranker
        if ranker is None:
            ranker = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
        scores = favourable_scores(clone(ranker).fit(X, label), X)
        order = np.argsort(np.where(label, scores, -scores), kind="stable")
        found, wanted = _counts(label, group, self.strength)
        strata = np.split(
            order[np.argsort((2 * group + label)[order], kind="stable")], found.cumsum()[:-1]
        )
        return zip(strata, np.rint(found - wanted).astype(int).ravel(), strict=True)


class Massaging(_Borderline):
    """Changes the most doubted labels. The number of favourable ones stays, to rounding."""

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        changed = label.copy()
        for rows, surplus in self._strata(X, label, group):
            changed[rows[: max(surplus, 0)]] ^= 1
        self.estimator_ = clone(self.estimator).fit(X, changed)


class PreferentialSampling(_Borderline):
    """Drops the most doubted rows where there are too many, and repeats them where too few."""

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        kept = [
            rows[surplus:] if surplus >= 0 else np.resize(rows, len(rows) - surplus)
            for rows, surplus in self._strata(X, label, group)
            if len(rows)
        ]
        rows = np.sort(np.concatenate(kept))
        self.estimator_ = clone(self.estimator).fit(_safe_indexing(X, rows), label[rows])
