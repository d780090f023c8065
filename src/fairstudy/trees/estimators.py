"""The tree and the forest as scikit-learn classifiers."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from fairstudy.config.trees import FOREST_SIZE, Settings
from fairstudy.data.coded import Coded
from fairstudy.estimators.columns import column_mask
from fairstudy.trees.design import Design
from fairstudy.trees.ensemble import Ensemble

_ANY_CELLS = {"dtype": None, "ensure_all_finite": "allow-nan"}
_MOST_BINS = 255  # of an ordered column


def _categories(values: np.ndarray, ordered: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each row's code, and each code's value or, if ordered, upper edge. Blanks come last."""
    if not ordered:
        return pd.factorize(values, sort=True, use_na_sentinel=False)
    values = values.astype(float)
    known = values[~np.isnan(values)]
    points = np.sort(pd.unique(known))
    edges = (points[1:] + points[:-1]) / 2
    if len(points) > _MOST_BINS:
        tops = np.quantile(known, np.arange(1, _MOST_BINS) / _MOST_BINS, method="lower")
        edges = edges[np.unique(np.searchsorted(points, tops).clip(max=len(edges) - 1))]
    edges = np.append(edges, np.inf)
    if len(known) < len(values):
        edges = np.append(edges, np.nan)
    return np.searchsorted(edges, values), edges


class _Categorical(ClassifierMixin, BaseEstimator):
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        group: np.ndarray | None = None,
        group_penalty: float = 0,
    ) -> Self:
        """Grow the trees.

        Parameters
        ----------
        X : array-like or DataFrame
            The features, which may hold text and blanks.
        y : array-like
            The labels, of at most two classes.
        sample_weight : array-like, optional
            A whole weight acts exactly like that many copies of its row.
        group : ndarray, optional
            Each row's group, as `fairstudy.mitigation.FairSplits` gives it.
        group_penalty : float, default 0
            A split loses this many times its Gini gain on the groups.
        """
        parameters = self.get_params()
        ordered = parameters.pop("ordered")
        seed = check_random_state(parameters.pop("random_state", 0)).randint(2**31)
        settings = Settings(**parameters)
        table, target = validate_data(self, X, y, **_ANY_CELLS)
        label, self.classes_ = pd.factorize(target, sort=True)
        check_classification_targets(self.classes_)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported.")
        weights = _check_sample_weight(sample_weight, table, dtype=float, ensure_non_negative=True)
        if not weights.any():
            raise ValueError("Sample weights must not all be zero.")
        if sample_weight is None:
            weights = weights.astype(np.uint8)  # whole weights need no rounding
        held = slice(None) if weights.all() else weights > 0
        table, label, weights = table[held], label[held], weights[held]

        is_ordered = column_mask(ordered, X if hasattr(X, "columns") else table, "ordered")
        coding = list(map(_categories, np.ascontiguousarray(table.T), is_ordered))
        self.categories_ = [categories for _, categories in coding]
        if group is not None and group_penalty:
            coding.append(_categories(group[held], False))  # a last feature, in no column
        sizes = np.array([len(categories) for _, categories in coding])
        coded = Coded(
            np.array([codes for codes, _ in coding], np.uint32).T, sizes, np.zeros(len(sizes), bool)
        )
        design = Design.of(coded.codes, sizes, label)
        self._offsets = design.offsets[:-1]
        self._columns = design.columns(coded, "integer")[: len(is_ordered)]
        self._columns["ordered"] = is_ordered
        fairness = design.fairness(group_penalty) if len(sizes) > len(is_ordered) else None
        self.trees_ = Ensemble(design, self._columns, settings, fairness).trees(weights, seed)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The class shares of each row's leaves. A category that a node never saw goes right."""
        bins = self._bins(X)
        total = np.zeros(len(bins))
        for tree in self.trees_:
            shares = tree.shares(bins, self._columns)
            total += shares > 0.5 if getattr(self, "voting", "soft") == "hard" else shares
        share = total / len(self.trees_)
        return np.column_stack([1 - share, share])[:, : len(self.classes_)]

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likelier class; a tie goes to the first."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the Gini gain."""
        check_is_fitted(self)
        gains = np.sum([tree.gains(self._columns, self.n_features_in_) for tree in self.trees_], 0)
        return gains / (gains.sum() or 1)

    def _bins(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        table = validate_data(self, X, reset=False, **_ANY_CELLS)
        bins = np.empty(table.shape, np.uint32)
        for feature, categories in enumerate(self.categories_):
            if self._columns["ordered"][feature]:
                codes = np.searchsorted(categories, table[:, feature].astype(float))
            else:
                codes = pd.Index(categories).get_indexer(pd.Index(table[:, feature]))
            bins[:, feature] = self._offsets[feature] + np.where(codes < 0, len(categories), codes)
        return bins

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.categorical = tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class CategoricalTree(_Categorical):
    """A Gini decision tree that splits a feature's categories into two sets.

    Parameters
    ----------
    max_depth : int, default 30
        The most splits between the root and a leaf.
    category_order : {"count", "rate"}
        A node tries each prefix of the categories in this order: by their count of class 1, as
        Spark MLlib does, or by their rate of it, which finds the best of all subsets.
    ordered : bool, or a list of names, of positions or of one bool per column
        The numeric columns, which are split at a threshold. In any other, every distinct
        value is a category, and so is a blank.

    Examples
    --------
    >>> X, y = [["red"], ["green"], ["blue"], ["green"]], [1, 0, 1, 0]
    >>> CategoricalTree(max_depth=1).fit(X, y).predict([["blue"], ["green"], ["red"]])
    array([1, 0, 1])
    """

    def __init__(
        self, *, max_depth: int = 30, category_order: str = "count", ordered: Any = False
    ) -> None:
        self.max_depth = max_depth
        self.category_order = category_order
        self.ordered = ordered

    def apply(self, X: ArrayLike) -> np.ndarray:
        """The number of the leaf that each row reaches."""
        bins = self._bins(X)
        return self.trees_[0].apply(bins, self._columns)


class CategoricalForest(_Categorical):
    """`CategoricalTree`s on Poisson bootstraps, each node drawing ⌈√features⌉ features.

    Parameters
    ----------
    n_estimators : int, default 10
        The number of trees.
    max_depth, category_order, ordered
        As in `CategoricalTree`.
    voting : {"soft", "hard"}
        Average the trees' class shares, as Spark MLlib does, or their decisions.
    merge_leaves : bool, default False
        Merge sibling leaves that predict the same class, bottom up, as Spark MLlib does. Each
        tree decides as before, but its class shares, and so the forest's average, change.
    random_state : int, RandomState or None, default 0
        Seeds the bootstraps and the draws of features. With None, each fit differs.

    Examples
    --------
    >>> X, y = [[age] for age in range(20, 60)], [int(age >= 40) for age in range(20, 60)]
    >>> CategoricalForest(ordered=True).fit(X, y).predict([[25.5], [70]])
    array([0, 1])
    """

    merge_leaves = False  # for a forest that was saved without this parameter

    def __init__(
        self,
        n_estimators: int = FOREST_SIZE,
        *,
        max_depth: int = 30,
        category_order: str = "count",
        ordered: Any = False,
        voting: str = "soft",
        merge_leaves: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.category_order = category_order
        self.ordered = ordered
        self.voting = voting
        self.merge_leaves = merge_leaves
        self.random_state = random_state
