"""Kamiran and Calders's ways to make the label independent of the group before training.

Each moves every group's share of favourable labels toward everybody's: at strength 1, all the way.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils import Tags

from fairstudy.estimators.copies import copies_obstacle
from fairstudy.estimators.learners import favourable_scores, takes_sparse
from fairstudy.metrics.information import crosstab
from fairstudy.mitigation.base import Mitigation
from fairstudy.mitigation.tables import as_table, category_mask, numbers


def found_and_wanted(
    label: np.ndarray, group: np.ndarray, strength: float
) -> tuple[np.ndarray, np.ndarray]:
    """The rows in each (group, label), as found and as wanted."""
    found = crosstab(group, label)
    independent = np.outer(found.sum(axis=1), found.sum(axis=0)) / found.sum()
    return found, found + strength * (independent - found)


class Reweighing(Mitigation):
    """Weights each (group, label) by P(group) P(label) / P(group, label).

    Parameters
    ----------
    estimator : classifier
        The learner, which must take weights. A copy of it is fitted.
    strength : float, default 1
        How far each group's share of favourable labels moves toward everybody's, from 0 to 1.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = np.arange(8.0).reshape(-1, 1), [0, 0, 0, 1, 0, 1, 1, 1]
    >>> sex = list("FFFFMMMM")
    >>> model = Reweighing(LogisticRegression()).fit(X, y, sensitive_features=sex)
    >>> model.weights_.round(2).tolist()  # by group and label
    [[0.67, 2.0], [2.0, 0.67]]
    """

    needs_weights = True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = takes_sparse(self.estimator)
        return tags

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        found, wanted = found_and_wanted(label, group, self.strength)
        self.weights_ = np.divide(wanted, found, out=np.ones_like(wanted), where=found > 0)
        self.estimator_ = self._fitted(X, label, self.weights_[group, label])


def _logistic_scores(X: Any, label: np.ndarray) -> np.ndarray:
    """A logistic regression's scores for its own training rows, which may hold text and blanks."""
    if issparse(X):
        features = StandardScaler(with_mean=False).fit_transform(X)
    else:
        X = as_table(X)
        is_text = category_mask(X)
        amounts = numbers(X, np.flatnonzero(~is_text))
        codes = [pd.factorize(it)[0] for _, it in pd.DataFrame(X).loc[:, is_text].items()]
        imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
        has_blanks = np.isnan(amounts).any()  # the imputer would sort every column all the same
        scaler = make_pipeline(imputer, StandardScaler()) if has_blanks else StandardScaler()
        preparation = make_column_transformer(
            (scaler, np.arange(amounts.shape[1])),
            (OneHotEncoder(), amounts.shape[1] + np.arange(len(codes))),
        )
        features = preparation.fit_transform(np.column_stack([amounts, *codes]))
    return favourable_scores(LogisticRegression(max_iter=1000).fit(features, label), features)


class _Borderline(Mitigation):
    """Acts on the rows whose label `ranker`, by default a logistic regression, doubts most."""

    wraps_methods = True

    def __init__(self, estimator: Any = None, *, strength: float = 1.0, ranker: Any = None) -> None:
        super().__init__(estimator, strength=strength)
        self.ranker = ranker

    def _strata(
        self, X: Any, label: np.ndarray, group: np.ndarray
    ) -> Iterator[tuple[np.ndarray, int]]:
        """Each (group, label)'s rows, the most doubted first, and how many it has too many."""
        if self.ranker is None:
            scores = _logistic_scores(X, label)
        else:
            scores = favourable_scores(self._seeded(self.ranker).fit(X, label), X)
        order = np.argsort(np.where(label, scores, -scores), kind="stable")
        found, wanted = found_and_wanted(label, group, self.strength)
        stratum = 2 * group + label
        by_stratum = order[np.argsort(stratum[order], kind="stable")]
        strata = np.split(by_stratum, found.cumsum()[:-1])
        return zip(strata, np.rint(found - wanted).astype(int).ravel(), strict=True)


class Massaging(_Borderline):
    """Changes the most doubted labels. The number of favourable ones stays, to rounding.

    Parameters
    ----------
    estimator : classifier
        The learner. A copy of it is fitted.
    strength : float, default 1
        How far each group's share of favourable labels moves toward everybody's, from 0 to 1.
    ranker : classifier, optional
        Scores the training rows, to find the doubtful labels. By default a logistic regression.

    Examples
    --------
    >>> from fairstudy.trees import CategoricalTree
    >>> X, y = np.arange(8.0).reshape(-1, 1), [0, 0, 0, 1, 0, 1, 1, 1]
    >>> sex = list("FFFFMMMM")
    >>> model = Massaging(CategoricalTree()).fit(X, y, sensitive_features=sex)
    >>> model.predict(X)  # the tree has learnt the changed labels
    array([0, 0, 1, 1, 0, 0, 1, 1])
    """

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        changed = label.copy()
        for rows, surplus in self._strata(X, label, group):
            if surplus > 0:
                doubted = rows[:surplus]
                changed[doubted] = 1 - label[doubted]
        self.estimator_ = self._fitted(X, changed, group=group)


class PreferentialSampling(_Borderline):
    """Drops the most doubted rows where there are too many, and repeats them where too few.

    Parameters
    ----------
    estimator : classifier
        The learner. A copy of it is fitted.
    strength : float, default 1
        How far each group's share of favourable labels moves toward everybody's, from 0 to 1.
    ranker : classifier, optional
        Scores the training rows, to find the doubtful labels. By default a logistic regression.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = np.arange(8.0).reshape(-1, 1), [0, 0, 0, 1, 0, 1, 1, 1]
    >>> sex = list("FFFFMMMM")
    >>> model = PreferentialSampling(LogisticRegression()).fit(X, y, sensitive_features=sex)
    >>> model.predict([[0], [7]])
    array([0, 1])
    """

    def obstacle(self) -> str:
        if obstacle := copies_obstacle(self.estimator, as_weights=True):
            return f"it repeats rows; {obstacle}"
        return super().obstacle()

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        kept = [
            rows[surplus:] if surplus >= 0 else np.resize(rows, len(rows) - surplus)
            for rows, surplus in self._strata(X, label, group)
            if len(rows)
        ]
        rows = np.sort(np.concatenate(kept))
        self.estimator_ = self._fitted_on_rows(X, label, group, rows)
