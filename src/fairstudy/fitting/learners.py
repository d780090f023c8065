"""Any scikit-learn classifier, made from its definition in a config and asked for scores."""

from pkgutil import resolve_name
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter


def instance(definition: dict[str, Any], **offered: Any) -> Any:
    """The defined class with its parameters, and with those `offered` that it takes."""
    model = resolve_name(definition["class"])(**definition["parameters"])
    taken = model.get_params(deep=False)
    return model.set_params(**{name: it for name, it in offered.items() if name in taken})


def favourable_scores(model: Any, X: Any) -> np.ndarray:
    """From 0 to 1, and above one half where the model decides favourably."""
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X) @ model.classes_
    if hasattr(model, "decision_function"):
        return expit(model.decision_function(X))
    return model.predict(X).astype(float)


def gives_scores(model: Any) -> bool:
    return hasattr(model, "predict_proba") or hasattr(model, "decision_function")


def takes_sparse(model: Any) -> bool:
    return isinstance(model, BaseEstimator) and get_tags(model).input_tags.sparse


def weight_keyword(model: Any) -> str:
    """The argument of `fit` that takes row weights, or an empty string if none does."""
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return (inner := weight_keyword(last)) and f"{name}__{inner}"
    return "sample_weight" * has_fit_parameter(model, "sample_weight")
