"""Keep a learner that holds rows out for itself from validating on copies of its training rows."""

from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing

from fairstudy.core.errors import FairstudyError
from fairstudy.estimators.nested import parameters, parts
from fairstudy.estimators.weights import fit_weighted, takes_weights


def copies_obstacle(learner: Any, as_weights: bool) -> str:
    """Why the learner cannot train on repeated rows, or an empty string.

    `as_weights` says whether each row could instead be given once, with its count as its weight.
    """
    insisting = [it for it in _validating(learner) if not _stops_automatically(it)]
    if not insisting or (as_weights and takes_weights(learner)):
        return ""
    return (
        f"{type(insisting[0]).__name__} holds rows out for early stopping or cross-validation, and "
        "would validate on copies of its training rows"
    )


def prepare_for_copies(learner: Any) -> None:
    """Switch off early stopping that nobody asked for, and refuse any other validation."""
    if obstacle := copies_obstacle(learner, as_weights=False):
        raise FairstudyError(f"The sample repeats rows: {obstacle}.")
    for part in filter(_stops_automatically, _validating(learner)):
        part.set_params(early_stopping=False)


def has_copies(origin: np.ndarray) -> bool:
    """Whether two rows have the same `origin`."""
    return bool(np.bincount(origin).max() > 1)


def fit_on_sample(learner: Any, X: Any, label: np.ndarray, origin: np.ndarray) -> None:
    """Fit the learner in place, without letting it validate on copies of its training rows.

    Parameters
    ----------
    learner : classifier
        If it holds rows out, it gets each row once, with its count as its weight.
    X, label : array-like
        The sample.
    origin : ndarray of int
        Rows with the same number are copies of one row.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> learner, origin = DummyClassifier(), np.array([0, 0, 0, 1])
    >>> fit_on_sample(learner, origin[:, None], origin, origin)
    >>> learner.class_prior_
    array([0.75, 0.25])
    """
    if has_copies(origin) and _validating(learner):
        if takes_weights(learner):
            _, first, counts = np.unique(origin, return_index=True, return_counts=True)
            fit_weighted(learner, _safe_indexing(X, first), label[first], counts.astype(float))
            return
        prepare_for_copies(learner)
    learner.fit(X, label)


def _validating(learner: Any) -> list[Any]:
    return [part for part in parts(learner) if _holds_rows_out(parameters(part))]


def _holds_rows_out(settings: dict[str, Any]) -> bool:
    if "cv" in settings or settings.get("probability") is True:  # an SVC's Platt scaling
        return True
    # GradientBoostingClassifier has no early_stopping: n_iter_no_change switches it on.
    stops_early = settings.get("early_stopping", settings.get("n_iter_no_change"))
    return bool(stops_early) and settings.get("validation_fraction", True) is not None


def _stops_automatically(part: Any) -> bool:
    """As histogram boosting does by default, on more than 10,000 rows."""
    return parameters(part).get("early_stopping") == "auto"
