"""What all mitigations share: one interface, and a statement of what each needs."""

from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.metrics import accuracy_score
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_consistent_length, check_is_fitted, has_fit_parameter

from fairstudy.core.errors import FairstudyError, listing
from fairstudy.estimators.columns import in_fitted_order
from fairstudy.estimators.copies import fit_on_sample, has_copies, prepare_for_copies
from fairstudy.estimators.learners import favourable_scores
from fairstudy.estimators.nested import seed_parts, seeded_numpy
from fairstudy.estimators.weights import fit_weighted, takes_weights
from fairstudy.mitigation.tables import pattern_codes

# The rates that each criterion makes equal: P(D = 1), given these labels.
CRITERIA: dict[str, list[tuple[int, ...]]] = {
    "parity": [(0, 1)],
    "opportunity": [(1,)],
    "odds": [(1,), (0,)],
}


class Mitigation(ClassifierMixin, BaseEstimator):
    """Wraps `estimator`. `strength` runs from 0, which corrects nothing, to 1.

    A subclass defines `_fit`, and `_scores` unless it leaves a classifier in `estimator_`.

    A pipeline applies its decision rule to `predict_proba`: it selects the scores above a
    `threshold`, or the best share `rate` of them. Costs A and B of a false positive and a false
    negative arrive as the threshold A / (A + B). A method that aims at decisions takes `threshold`
    and `rate` in its constructor, and a study then sets them. `_cut_off` gives it the cut-off for
    some scores, and `predict` uses the one that it leaves in `cut_off_`, or else `threshold`. A
    method that settles decisions itself, with scores of 0 or 1, must itself meet the threshold or
    the rate, because no later cut-off can tell its rows apart.

    Mitigations nest, as in `GroupThresholds(Suppression(Reweighing(learner)))`. A method that can
    hold another sets `wraps_methods`, gives `_fitted` the groups, and scores with `scores_of`.

    Parameters
    ----------
    estimator : classifier
        The learner, or another mitigation. A copy of it is fitted.
    strength : float, default 1
        From 0 to 1.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> class EqualGroups(Mitigation):
    ...     needs_weights = True
    ...
    ...     def _fit(self, X, label, group):
    ...         weights = (len(group) / np.bincount(group))[group] ** self.strength
    ...         self.estimator_ = self._fitted(X, label, weights)
    >>> X, y = np.arange(8.0).reshape(-1, 1), [0, 0, 0, 1, 0, 1, 1, 1]
    >>> sex = list("FFFFMMMM")
    >>> model = EqualGroups(LogisticRegression()).fit(X, y, sensitive_features=sex)
    >>> model.predict([[0], [7]])
    array([0, 1])
    """

    stage: ClassVar[str] = "pre"  # or sampler, in, post
    needs_attribute: ClassVar[bool] = False  # to decide, and not only to learn
    needs_weights: ClassVar[bool] = False
    needs_numbers: ClassVar[bool] = False  # it moves values, which would mean nothing in codes
    settles_decisions: ClassVar[bool] = False  # its scores are 0 or 1
    wraps_methods: ClassVar[bool] = False  # its estimator may be another mitigation
    criterion = "parity"
    threshold = 0.5
    rate: float | None = None  # the share to select; if it is set, `threshold` is not used
    random_state = 0  # also seeds whatever in the learner has no seed
    _person: np.ndarray | None = None  # each row's, while `fit_on_sample` runs

    # With metadata routing on, scikit-learn passes the attribute without being asked to.
    __metadata_request__fit = {"sensitive_features": True}
    __metadata_request__predict = {"sensitive_features": True}
    __metadata_request__predict_proba = {"sensitive_features": True}
    __metadata_request__score = {"sensitive_features": True}

    def __init__(self, estimator: Any = None, *, strength: float = 1.0) -> None:
        self.estimator = estimator
        self.strength = strength

    def fit(self, X: Any, y: ArrayLike, *, sensitive_features: ArrayLike) -> Self:
        """Fit the mitigation, and the learner inside it.

        Parameters
        ----------
        X : array-like or DataFrame
            The features.
        y : array-like
            1 or True where the label is favourable, and otherwise 0 or False.
        sensitive_features : array-like or DataFrame
            Each row's group. Several columns form their combinations.
        """
        with seeded_numpy(self.random_state):
            self._fit(X, *self._learn_inputs(X, y, sensitive_features))
        return self

    def fit_on_sample(
        self,
        X: Any,
        label: np.ndarray,
        group: np.ndarray,
        origin: np.ndarray,
        person: np.ndarray | None = None,
    ) -> Self:
        """As `fit`, on a sample in which rows with the same `origin` are copies of one row.

        Those, and all the rows of one `person`, share an inner fold in any method of the chain.
        """
        if has_copies(origin):
            prepare_for_copies(self.estimator)
        self._person = origin if person is None else person
        offered: dict[str, Any] = {}
        if has_fit_parameter(self, "origin"):
            offered["origin"] = self._person
        try:
            return self.fit(X, label, sensitive_features=group, **offered)
        finally:
            del self._person  # a fitted model holds nothing of single rows

    def predict_proba(self, X: Any, *, sensitive_features: ArrayLike | None = None) -> np.ndarray:
        """The scores. A method that settles the decision itself gives 0 or 1.

        Parameters
        ----------
        X : array-like or DataFrame
            The features.
        sensitive_features : array-like or DataFrame, optional
            Each row's group, for a method that `needs_attribute`.
        """
        scores = self._scores(*self._inputs(X, sensitive_features)).astype(float)
        return np.column_stack([1 - scores, scores])

    def predict(self, X: Any, *, sensitive_features: ArrayLike | None = None) -> np.ndarray:
        """1 where the decision is favourable, and 0 elsewhere. See `predict_proba`."""
        scores = self.predict_proba(X, sensitive_features=sensitive_features)[:, 1]
        return (scores > self._final_cut_off()).astype(int)

    def score(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        sensitive_features: ArrayLike | None = None,
    ) -> float:
        """The accuracy."""
        decided = self.predict(X, sensitive_features=sensitive_features)
        return accuracy_score(y, decided, sample_weight=sample_weight)

    def obstacle(self) -> str:
        """Why this cannot be fitted, or an empty string."""
        if not 0 <= self.strength <= 1:
            return "its strength must be from 0 to 1"
        if not 0 < self.threshold < 1:
            return "its threshold must be above 0 and below 1"
        if self.rate is not None and not 0 < self.rate < 1:
            return "its rate must be above 0 and below 1"
        if self.criterion not in CRITERIA:
            return f"its criterion must be one of {listing(CRITERIA)}"
        if self.needs_weights and not takes_weights(self.estimator):
            return "it weights rows, and the learner takes no weights"
        return ""

    def chain(self) -> list["Mitigation"]:
        """This mitigation and those inside it, from the outermost."""
        inner = self.estimator.chain() if isinstance(self.estimator, Mitigation) else []
        return [self, *inner]

    def chain_obstacle(self) -> str:
        """Why this or a mitigation inside it cannot be fitted, or an empty string."""
        methods = self.chain()
        obstacles = [_nesting_obstacle(outer, inner) for outer, inner in pairwise(methods)]
        obstacles.append(self.obstacle())
        for inner in methods[1:]:
            if obstacle := inner.obstacle():
                obstacles.append(f"{type(inner).__name__} cannot run, since {obstacle}")
        return next(filter(None, obstacles), "")

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        raise NotImplementedError

    def _scores(self, X: Any, group: np.ndarray) -> np.ndarray:
        return scores_of(self.estimator_, X, group)

    def _final_cut_off(self) -> float:
        """A method that passes on the scores of another passes on its cut-off too."""
        inner = getattr(self, "estimator_", None)
        if isinstance(inner, Mitigation) and not self.settles_decisions:
            return inner._final_cut_off()
        return getattr(self, "cut_off_", self.threshold)

    def _cut_off(self, scores: np.ndarray) -> float:
        """`threshold`, or else the cut-off with the share nearest to `rate` of `scores` above."""
        if self.rate is None:
            return self.threshold
        values, counts = np.unique(scores, return_counts=True)
        cuts = np.r_[-np.inf, (values[1:].astype(float) + values[:-1]) / 2, np.inf]
        above = 1 - np.r_[0, counts.cumsum()] / len(scores)
        return float(cuts[abs(above - self.rate).argmin()])

    def _seeded(self, estimator: Any) -> Any:
        """An unfitted copy in which nothing lacks a seed."""
        model = clone(estimator)
        seed_parts(model, self.random_state)
        return model

    def _fitted(
        self,
        X: Any,
        label: np.ndarray,
        weights: np.ndarray | None = None,
        *,
        group: np.ndarray | None = None,
    ) -> Any:
        """A copy of the learner, trained on these rows. Another mitigation needs their `group`."""
        model = self._seeded(self.estimator)
        if isinstance(model, Mitigation):
            assert group is not None
            has_same_rows = self._person is not None and len(self._person) == len(label)
            person = self._person if has_same_rows else None
            model.fit_on_sample(X, label, group, np.arange(len(label)), person)
        elif weights is None:
            model.fit(X, label)
        else:
            fit_weighted(model, X, label, weights)
        return model

    def _fitted_on_rows(
        self, X: Any, label: np.ndarray, group: np.ndarray, rows: np.ndarray
    ) -> Any:
        """A copy of the learner or inner mitigation, trained on these `rows`, which may repeat."""
        model, sample = self._seeded(self.estimator), (_safe_indexing(X, rows), label[rows])
        if isinstance(model, Mitigation):
            person = None if self._person is None else self._person[rows]
            model.fit_on_sample(*sample, group[rows], rows, person)
        else:
            fit_on_sample(model, *sample, origin=rows)
        return model

    def _learn_inputs(
        self, X: Any, y: ArrayLike, sensitive: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray]:
        """Check what `fit` was given, note its columns, and return the labels and groups."""
        self._require_no_obstacle()
        check_consistent_length(X, y)
        self._note("feature_names_in_", getattr(X, "columns", None))
        self._note("sensitive_columns_", _columns_holding(sensitive, X))
        return self._learn_groups(y, sensitive)

    def _inputs(self, X: Any, sensitive: ArrayLike | None) -> tuple[Any, np.ndarray]:
        """The rows with their columns as in `fit`, and their groups."""
        check_is_fitted(self)
        X = in_fitted_order(X, getattr(self, "feature_names_in_", None), "X")
        if sensitive is None and hasattr(self, "sensitive_columns_") and hasattr(X, "columns"):
            sensitive = X[list(self.sensitive_columns_)]
        return X, self._groups(sensitive, X)

    def _note(self, attribute: str, names: Any) -> None:
        """As in scikit-learn, an attribute with names exists only if the input had names."""
        if names is not None:
            setattr(self, attribute, np.array(list(names), object))
        elif hasattr(self, attribute):
            delattr(self, attribute)

    def _require_no_obstacle(self) -> None:
        if obstacle := self.chain_obstacle():
            raise FairstudyError(f"{type(self).__name__} cannot run: {obstacle}.")

    def _learn_groups(self, y: ArrayLike, sensitive: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        check_consistent_length(y, sensitive)
        label = np.ravel(y)
        if set(pd.unique(label)) != {0, 1}:
            raise FairstudyError("y must hold 1 (or True) for favourable, and 0 (or False).")
        self.classes_ = np.array([0, 1])
        self._note("sensitive_names_in_", getattr(sensitive, "columns", None))
        group, self.groups_ = _combinations(sensitive)
        return label.astype(int), group

    def _groups(self, sensitive: ArrayLike | None, rows: Any) -> np.ndarray:
        if not any(it.needs_attribute for it in self.chain()):
            return np.empty(0, int)
        if sensitive is None:
            raise FairstudyError(
                f"{type(self).__name__} needs sensitive_features to decide. In cross-validation, "
                "switch on scikit-learn's metadata routing, or keep the attribute as a column of X."
            )
        fitted_names = getattr(self, "sensitive_names_in_", None)
        sensitive = in_fitted_order(sensitive, fitted_names, "sensitive_features")
        check_consistent_length(rows, sensitive)
        group, names = _combinations(sensitive)
        known = {name: place for place, name in enumerate(self.groups_)}
        if unseen := [name for name in names if name not in known]:
            raise FairstudyError(f"No training row was in these groups: {listing(unseen)}.")
        return np.array([known[name] for name in names])[group]


def scores_of(model: Any, X: Any, group: np.ndarray) -> np.ndarray:
    """The scores of a fitted learner, or of a mitigation, which may need each row's group."""
    if isinstance(model, Mitigation):
        return model.predict_proba(X, sensitive_features=group)[:, 1]
    return favourable_scores(model, X)


def _nesting_obstacle(outer: Mitigation, inner: Mitigation) -> str:
    first, second = type(outer).__name__, type(inner).__name__
    if inner.stage == "post":
        return f"{second} makes the decisions, so it must be the outermost"
    if outer.stage == "in":
        return f"{first} trains the learner itself, so {second} cannot come after it"
    if outer.needs_weights:
        return f"{first} weights rows, and {second}, which comes after it, takes no weights"
    if not outer.wraps_methods:
        return f"{first} takes only a learner, and cannot be combined with {second} in this order"
    if outer.stage == "post" and inner.chain()[-1].settles_decisions:
        return f"{first} needs scores, and {type(inner.chain()[-1]).__name__} gives only decisions"
    return ""


def _columns_holding(sensitive: Any, X: Any) -> pd.Index | None:
    """The names of the sensitive columns, if X holds them all, with the same values."""
    if not isinstance(X, pd.DataFrame) or not isinstance(sensitive, pd.Series | pd.DataFrame):
        return None
    table = pd.DataFrame(sensitive)
    is_held = table.columns.isin(X.columns).all() and X[table.columns].equals(table)
    return table.columns if is_held else None


def _combinations(sensitive: Any) -> tuple[np.ndarray, list[tuple]]:
    """Each row's group, and each group's values. A blank is a value, None."""
    table = pd.DataFrame(sensitive)
    group = table.groupby(list(table), sort=False, dropna=False).ngroup().to_numpy()
    first = table.iloc[np.unique(group, return_index=True)[1]].astype(object)
    return group, list(map(tuple, first.where(first.notna(), None).to_numpy()))


def patterns(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A categorical feature's columns as one code per row, and each code's values."""
    codes = pattern_codes(block)
    return codes, block[np.unique(codes, return_index=True)[1]]
