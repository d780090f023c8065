"""Row weights for any learner, whether or not scikit-learn's metadata routing is switched on."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from fairstudy.estimators.nested import parameters, parts

_WEIGHT = "sample_weight"


def takes_weights(model: Any) -> bool:
    """Whether `fit_weighted` can get weights to the classifiers in the model."""
    return bool(_keyword(model)) or _can_route(model)


def fit_weighted(model: Any, X: Any, label: np.ndarray, weights: np.ndarray) -> None:
    """The weights reach the classifiers in `model`, and not the steps that prepare their rows.

    Parameters
    ----------
    model : classifier
        It is fitted in place.
    X, label, weights : array-like
        The rows, and the label and weight of each.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> model = Pipeline([("last", DummyClassifier())])
    >>> fit_weighted(model, [[0], [1]], np.array([0, 1]), np.array([1.0, 3.0]))
    >>> model[-1].class_prior_
    array([0.25, 0.75])
    """
    keyword = _keyword(model)
    with config_context(enable_metadata_routing=not keyword):
        if not keyword:
            _request_weights(model)
        model.fit(X, label, **{keyword or _WEIGHT: weights})


def _keyword(model: Any) -> str:
    """The argument of `fit` that takes weights without routing, or an empty string."""
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        inner = _keyword(last)
        return f"{name}__{inner}" if inner else ""
    if isinstance(model, GridSearchCV | RandomizedSearchCV):
        return _keyword(model.estimator)
    wraps_another = isinstance(model, CalibratedClassifierCV) and model.estimator is not None
    if wraps_another and not has_fit_parameter(model.estimator, _WEIGHT):
        return ""  # it would accept them, and weight only the calibration
    return _WEIGHT if has_fit_parameter(model, _WEIGHT) else ""


def _can_route(model: Any) -> bool:
    innermost = [it for it in _classifiers(model) if len(_classifiers(it)) == 1]
    if not innermost or not all(has_fit_parameter(it, _WEIGHT) for it in innermost):
        return False
    with config_context(enable_metadata_routing=True):
        trial = clone(model)
        _request_weights(trial)
        try:
            return bool(get_routing_for_object(trial).consumes("fit", [_WEIGHT]))
        except NotImplementedError:  # a part that scikit-learn cannot route through
            return False


def _request_weights(model: Any) -> None:
    for part in parts(model):
        for method in "fit", "score":
            request = getattr(part, f"set_{method}_request", None)
            if request and has_fit_parameter(part, _WEIGHT):
                request(sample_weight=is_classifier(part))
        scoring = parameters(part).get("scoring")
        if scoring and scoring != "loss":  # boosting's own loss is no scorer
            scorer = get_scorer(scoring) if isinstance(scoring, str) else scoring
            if hasattr(scorer, "set_score_request"):
                part.set_params(scoring=scorer.set_score_request(sample_weight=True))


def _classifiers(model: Any) -> list[Any]:
    return [it for it in parts(model) if isinstance(it, BaseEstimator) and is_classifier(it)]
