"""FairGAN (Xu et al.)."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from fairstudy.core.errors import FairstudyError
from fairstudy.mitigation.base import Mitigation
from fairstudy.mitigation.deep import missing_extra
from fairstudy.mitigation.tables import (
    as_table,
    category_mask,
    feature_columns,
    numbers,
    pattern_codes,
)

MAX_CATEGORIES = 5_000  # of all features together: each is an output of the generator


class FairGAN(Mitigation):
    """Trains the learner on made-up rows and labels, which look real but do not tell the group.

    A generator, given a group, plays against one discriminator that tells its rows from real ones,
    and one that tells their group. The second has the weight λ, which is `strength` × `penalty`.
    In place of the paper's autoencoder, categories are drawn with a Gumbel softmax, and numbers
    are generated as ranks, so that each value is one that the feature really takes. Both
    discriminators have a gradient penalty. The second takes several groups, and the generator aims
    to leave it guessing, not to mislead it. Fitting needs the extra `deep`, and deciding does not:
    only the learner is kept.

    Parameters
    ----------
    estimator : classifier
        The learner, or another mitigation. A copy of it is fitted, on as many made-up rows as
        there are real ones, up to about 25 for each step.
    strength : float, default 1
        From 0, at which the learner trains on the real rows, to 1.
    penalty : float, default 8
        λ at full strength.
    categorical : list of names, of positions or of one bool per column, optional
        The categorical columns. A column of text always counts as one.
    features : array-like, optional
        Each column's feature, so that the columns of a one-hot feature go together.
    max_iter : int, default 2000
        The number of steps, each on a random batch of rows.
    random_state : int, default 0
        Seeds the networks, the batches and the new rows.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> rng = np.random.default_rng(0)
    >>> sex = rng.integers(2, size=1000)
    >>> X = np.column_stack([rng.normal(sex), rng.normal(2 * sex)])
    >>> y = rng.normal(X[:, 0], 0.5) > 0.5
    >>> model = FairGAN(LogisticRegression(), max_iter=300).fit(X, y, sensitive_features=sex)
    >>> model.predict([[-2, 1], [3, 1]])
    array([0, 1])
    """

    wraps_methods = True

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 1.0,
        penalty: float = 8.0,
        categorical: ArrayLike = (),
        features: ArrayLike | None = None,
        max_iter: int = 2000,
        random_state: int = 0,
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.penalty = penalty
        self.categorical = categorical
        self.features = features
        self.max_iter = max_iter
        self.random_state = random_state

    def obstacle(self) -> str:
        if self.penalty < 0 or self.max_iter < 1:
            return "its penalty must be at least 0, and its max_iter at least 1"
        return missing_extra() or super().obstacle()

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        if self.strength:
            X, label, group = self._made_up(as_table(X), label, group)
        self.estimator_ = self._fitted(X, label, group=group)

    def _made_up(
        self, X: Any, label: np.ndarray, group: np.ndarray
    ) -> tuple[Any, np.ndarray, np.ndarray]:
        """Each new value is copied from a real row, its donor, so that every type is kept."""
        from fairstudy.mitigation.deep import gan  # optional, and slow to import

        table, is_category = pd.DataFrame(X), category_mask(X, self.categorical)
        amounts = np.flatnonzero(~is_category)
        features = [it[is_category[it]] for it in feature_columns(self.features, X.shape[1])]
        features = [it for it in features if len(it)]
        codes = np.column_stack([label, *(pattern_codes(table.iloc[:, it]) for it in features)])
        if (count := (codes[:, 1:].max(axis=0) + 1).sum()) > MAX_CATEGORIES:
            raise FairstudyError(
                f"FairGAN takes at most {MAX_CATEGORIES:,} categories in all, not {count:,}."
            )
        # Ties are broken by lot, which spreads a common value such as 0 over a range of ranks.
        values, rng = numbers(X, amounts), np.random.default_rng(self.random_state)
        by_rank = np.lexsort([rng.random(values.shape), values], axis=0)
        normal = ndtri((by_rank.argsort(axis=0) + 0.5) / len(X))

        weight = self.strength * self.penalty
        new = gan.imitate(gan.Rows(normal, codes, group), weight, self.max_iter, self.random_state)
        new_label = new.codes[:, 0]
        if not np.isfinite(new.amounts).all() or np.ptp(new_label) == 0:
            raise FairstudyError(
                "FairGAN made no usable rows of both labels. It needs a lower strength, or more "
                "real rows of the rarer label."
            )

        donors = np.empty((X.shape[1], len(new_label)), int)
        ranks = (ndtr(new.amounts) * len(X)).astype(int).clip(max=len(X) - 1)
        donors[amounts] = np.take_along_axis(by_rank, ranks, axis=0).T
        for place, columns in enumerate(features, start=1):
            donors[columns] = np.unique(codes[:, place], return_index=True)[1][new.codes[:, place]]
        if not isinstance(X, pd.DataFrame):
            return np.take_along_axis(X, donors.T, axis=0), new_label, new.group
        made = [X.iloc[rows, [at]].reset_index(drop=True) for at, rows in enumerate(donors)]
        return pd.concat(made, axis=1), new_label, new.group
