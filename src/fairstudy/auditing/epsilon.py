"""Feldman et al.'s ε-fairness of a table."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_consistent_length

from fairstudy.core.errors import FairstudyError, listing
from fairstudy.data.split import draw_folds
from fairstudy.estimators.nested import seed_parts
from fairstudy.estimators.weights import fit_weighted, takes_weights
from fairstudy.metrics.predictability import least_balanced_error

_FOLDS = 3
_FEWEST = 10  # people on each side; with fewer, an error rate says nothing
_MOST_CATEGORIES = 100  # of a column of text; the rarer ones count as one


def epsilon_fairness(
    X: Any,
    *,
    sensitive_features: ArrayLike,
    reference: Any = None,
    person: ArrayLike | None = None,
    estimator: Any = None,
    random_state: int = 0,
) -> pd.Series:
    """For each group, the balanced error rate at which the features tell it from the reference.

    At 0.5 the features say nothing about the group, and at 0 they give it away. Each row is guessed
    by a model that did not train on it. The true ε is the least error of any classifier, so a
    better one could find a lower value. It is NaN if either side has fewer than 10 people.

    Parameters
    ----------
    X : array-like or DataFrame
        The features, without the attribute. They may hold text and blanks.
    sensitive_features : array-like
        Each row's group. A row with a blank is left out.
    reference : optional
        The group that the others are compared with. By default the largest.
    person : array-like, optional
        Each row's person, if people have several rows. A person's rows are held out together.
    estimator : classifier, optional
        Guesses the group, and must take weights. By default histogram boosting.
    random_state : int, default 0
        Seeds the folds and the classifier.

    Examples
    --------
    >>> sex = ["F"] * 60 + ["M"] * 90
    >>> X = pd.DataFrame({"job": ["nurse"] * 48 + ["driver"] * 102})
    >>> epsilon_fairness(X, sensitive_features=sex).round(2).to_dict()
    {'F': 0.1}
    """
    check_consistent_length(X, sensitive_features, person)
    if np.ndim(sensitive_features) != 1:
        raise FairstudyError("sensitive_features must be one column.")
    group, names = pd.factorize(pd.Series(sensitive_features), sort=True)
    if len(names) < 2:
        raise FairstudyError("sensitive_features must hold at least two groups.")
    if reference is not None and reference not in names:
        raise FairstudyError(f"The reference {reference!r} is not one of {listing(names)}.")
    base = (
        np.bincount(group[group >= 0]).argmax() if reference is None else names.get_loc(reference)
    )
    people = np.arange(len(group)) if person is None else pd.factorize(pd.Series(person))[0]
    people = np.where(people < 0, len(group) + np.arange(len(group)), people)  # a blank is nobody's
    if estimator is None:
        X, estimator = _text_and_numbers(X), _boosting()
    if not takes_weights(estimator):
        raise FairstudyError("The estimator must take weights, to count both groups equally.")
    found = {}
    for other in np.delete(np.arange(len(names)), base):
        rows = np.flatnonzero((group == other) | (group == base))
        pair = _safe_indexing(X, rows), group[rows] == other, people[rows]
        found[names[other]] = _held_out_error(estimator, *pair, random_state)
    return pd.Series(found, name="epsilon")


def _held_out_error(
    estimator: Any, X: Any, member: np.ndarray, person: np.ndarray, seed: int
) -> float:
    if min(len(np.unique(person[side])) for side in (member, ~member)) < _FEWEST:
        return np.nan
    side, guessed = member.astype(int), np.empty(len(member), bool)
    fold_of = draw_folds(side, person, _FOLDS, seed)
    for fold in range(_FOLDS):
        held, rest = np.flatnonzero(fold_of == fold), np.flatnonzero(fold_of != fold)
        model, weights = clone(estimator), len(rest) / (2 * np.bincount(side[rest]))
        seed_parts(model, seed)
        fit_weighted(model, _safe_indexing(X, rest), side[rest], weights[side[rest]])
        guessed[held] = model.predict(_safe_indexing(X, held))
    return least_balanced_error(guessed, member)


def _text_and_numbers(X: Any) -> pd.DataFrame:
    table = pd.DataFrame(X).infer_objects()
    table = table.set_axis(range(table.shape[1]), axis=1).rename(columns=str)
    numbers = table.select_dtypes(["number", "bool"]).columns
    return table.astype({name: float if name in numbers else str for name in table})


def _boosting() -> Any:
    one_hot = OneHotEncoder(
        handle_unknown="ignore", max_categories=_MOST_CATEGORIES, sparse_output=False
    )
    columns = make_column_transformer(
        (one_hot, make_column_selector(dtype_exclude="number")), remainder="passthrough"
    )
    # Shallow, since a model that memorises a small group never guesses it for a new row.
    return make_pipeline(columns, HistGradientBoostingClassifier(max_depth=4, max_iter=60))
