"""Any scikit-learn classifier, made from its definition in a config and asked for scores."""

from copy import deepcopy
from pkgutil import resolve_name
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from fairstudy.config.learners import first_values, with_nested
from fairstudy.estimators.nested import class_name

# Their `predict` gives the likelier class, so asking for it too would do the work twice.
_DECIDE_BY_PROBABILITY = {
    "fairstudy.CategoricalForest",
    "fairstudy.CategoricalTree",
    "lightgbm.LGBMClassifier",
    "sklearn.DecisionTreeClassifier",
    "sklearn.ExtraTreesClassifier",
    "sklearn.GaussianNB",
    "sklearn.HistGradientBoostingClassifier",
    "sklearn.LogisticRegression",
    "sklearn.MLPClassifier",
    "sklearn.RandomForestClassifier",
}
_NUDGE = 1e-3  # small beside a score, and large enough to keep scores apart in single precision


def instance(definition: dict[str, Any], **offered: Any) -> Any:
    """The defined class with its parameters, and with those `offered` that it takes.

    Parameters
    ----------
    definition : dict
        A `class`, as an import path, and its `parameters`, among which may be further
        definitions. Each parameter under `search` gets its first value.
    **offered
        Parameters that are set only if the class has them.

    Examples
    --------
    >>> definition = {"class": "sklearn.svm.LinearSVC", "parameters": {"C": 2}}
    >>> instance(definition, random_state=7, strength=0.5)
    LinearSVC(C=2, random_state=7)
    """
    model = built({key: definition[key] for key in ("class", "parameters")})
    taken = model.get_params(deep=False)
    changes = built(first_values(definition))
    changes |= {name: it for name, it in offered.items() if name in taken}
    return model.set_params(**changes) if changes else model


def built(value: Any) -> Any:
    """A value from the config, with each definition in it replaced by the object that it names."""
    return with_nested(value, _made)


def _made(definition: dict[str, Any]) -> Any:
    given = {name: _as_tuples(it) for name, it in definition.get("parameters", {}).items()}
    # A user's function may return the same object, or the same parts, each time.
    return deepcopy(resolve_name(definition["class"])(**given))


def _as_tuples(value: Any) -> Any:
    """scikit-learn wants each named member as a tuple, which YAML cannot write."""
    if type(value) is not list:
        return value
    return [
        tuple(it) if type(it) is list and any(hasattr(part, "fit") for part in it) else it
        for it in value
    ]


def favourable_scores(model: Any, X: Any) -> np.ndarray:
    """From 0 to 1, and above one half exactly where the model's own `predict` is favourable.

    Parameters
    ----------
    model : classifier
        Fitted on labels of 0 and 1.
    X : array-like
        The rows to score.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> model = DummyClassifier().fit([[0], [0], [0], [0]], [0, 1, 1, 1])
    >>> favourable_scores(model, [[0]])
    array([0.75])
    """
    if class_name(model) in _DECIDE_BY_PROBABILITY:
        chances = model.predict_proba(X)
        decision, scores = model.classes_[chances.argmax(axis=1)], chances @ model.classes_
    elif gives_scores(model):
        decision, scores = np.ravel(model.predict(X)), _centred_scores(model, X)
    else:
        return np.ravel(model.predict(X)).astype(float)
    # Where the model decides by some other rule, the score moves just across one half.
    just_across = 0.5 + _NUDGE * np.where(decision == 1, 1 + scores, scores - 1)
    return np.where((scores > 0.5) == (decision == 1), scores, just_across)


def raw_scores(model: Any, X: Any, from_margins: bool = False) -> np.ndarray:
    """The probability of the favourable label, or else the margin on a scale from 0 to 1."""
    if hasattr(model, "predict_proba") and not from_margins:
        return model.predict_proba(X) @ model.classes_
    return expit(model.decision_function(X))


def gives_scores(model: Any) -> bool:
    """Whether the model can rank rows, and not only decide on them."""
    return hasattr(model, "predict_proba") or hasattr(model, "decision_function")


def takes_sparse(model: Any) -> bool:
    """Whether the model declares that it reads sparse matrices."""
    return isinstance(model, BaseEstimator) and get_tags(model).input_tags.sparse


def _centred_scores(model: Any, X: Any) -> np.ndarray:
    """Stretched so that a threshold that the model declares lies at one half."""
    decider = _last_to_decide(model)
    if isinstance(decider, TunedThresholdClassifierCV):
        cut = decider.best_threshold_
    elif isinstance(decider, FixedThresholdClassifier) and decider.threshold != "auto":
        cut = decider.threshold
    else:
        return raw_scores(model, X)
    from_margins = decider.response_method == "decision_function"
    if from_margins or not hasattr(decider, "predict_proba"):
        cut = expit(cut)
    if getattr(decider, "pos_label", None) == 0:
        cut = 1 - cut
    return np.interp(raw_scores(model, X, from_margins), [0, np.clip(cut, 0, 1), 1], [0, 0.5, 1])


def _last_to_decide(model: Any) -> Any:
    if isinstance(model, Pipeline):
        return _last_to_decide(model[-1])
    return _last_to_decide(model.best_estimator_) if hasattr(model, "best_estimator_") else model
