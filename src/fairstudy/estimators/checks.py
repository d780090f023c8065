"""Find the faults in a learner's definition without fitting it."""

from typing import Any

from fairstudy.config.learners import first_values, with_nested
from fairstudy.config.levels import Definition
from fairstudy.core.errors import FairstudyError, require_known
from fairstudy.estimators.learners import built, instance
from fairstudy.estimators.nested import class_name, parts


def check_learner(name: str, learner: Definition) -> None:
    """Refuse a class that cannot be made, and a parameter or a value that it does not take."""
    try:
        with_nested(learner["parameters"], _check_nested)
        with_nested(first_values(learner), _check_nested)
        _check_searched_names(learner)
        _check_values(instance(learner))
    except Exception as error:  # a user's own module can fail in any way
        raise FairstudyError(f"Config error in learners.{name}: {_cause(error)}") from None


def _check_nested(definition: Definition) -> Definition:
    try:
        built(definition)
    except Exception as error:
        raise FairstudyError(f"{definition['class']} cannot be made: {_cause(error)}") from None
    return definition


def _check_searched_names(learner: Definition) -> None:
    """XGBoost and LightGBM would accept a misspelt name, and ignore it."""
    search = learner.get("search", {})
    model = instance(learner | {"search": {}})
    for name in sorted(search, key=lambda it: it.count("__")):  # a part, and then its parameters
        require_known("parameter in search", [name], list(model.get_params()))
        model.set_params(**{name: built(search[name][0])})


def _check_values(model: Any) -> None:
    for part in parts(model):
        if class_name(part).startswith("sklearn.") and hasattr(part, "_parameter_constraints"):
            part._validate_params()  # as its `fit` would


def _cause(error: Exception) -> str:
    if isinstance(error, FairstudyError):
        return str(error)
    return f"{type(error).__name__}: {error}"
