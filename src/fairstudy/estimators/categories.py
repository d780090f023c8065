"""Which learners read a frame's categories themselves, and so need no one-hot columns."""

from typing import Any

from fairstudy.estimators.nested import class_name, parameters, parts

MOST_CATEGORIES = 255  # in one column: the limit of scikit-learn's histogram boosting

_XGBOOST = {"xgboost.XGBClassifier", "xgboost.XGBRFClassifier"}
_HISTOGRAM = "sklearn.HistGradientBoostingClassifier"
_BOOSTING = {_HISTOGRAM, "lightgbm.LGBMClassifier", *_XGBOOST}
# These hand their rows on as they get them.
_WRAPPERS = {
    "sklearn.CalibratedClassifierCV",
    "sklearn.FixedThresholdClassifier",
    "sklearn.TunedThresholdClassifierCV",
    "sklearn.VotingClassifier",
}
# Whoever sets one of these counts on the one-hot columns' places.
_BY_COLUMN = {
    "cat_column",
    "cat_feature",
    "categorical_column",
    "categorical_feature",
    "feature_contri",
    "feature_types",
    "feature_weights",
    "interaction_constraints",
    "interaction_cst",
    "max_bin_by_feature",
    "monotone_constraints",
    "monotonic_cst",
}


def reads_categories(model: Any) -> bool:
    """Whether the model is boosting that can split on categories, or only wraps such models.

    Examples
    --------
    >>> from sklearn.ensemble import HistGradientBoostingClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.preprocessing import StandardScaler
    >>> reads_categories(HistGradientBoostingClassifier())
    True
    >>> reads_categories(make_pipeline(StandardScaler(), HistGradientBoostingClassifier()))
    False
    """
    inner = [
        it for it in parts(model) if hasattr(it, "get_params") and class_name(it) not in _WRAPPERS
    ]
    return bool(inner) and all(map(_splits_on_categories, inner))


def enable_categories(model: Any) -> int:
    """Have the model expect categories. Returns how many of them one column may hold."""
    most = MOST_CATEGORIES
    for part in parts(model):
        if class_name(part) in _XGBOOST:
            part.set_params(enable_categorical=True)
        elif class_name(part) == _HISTOGRAM:
            most = min(most, part.max_bins)
    return most


def _splits_on_categories(part: Any) -> bool:
    if class_name(part) not in _BOOSTING:
        return False
    settings = parameters(part)
    return (
        all(settings.get(name) is None for name in _BY_COLUMN)
        and str(settings.get("categorical_features", "from_dtype")) == "from_dtype"
        and settings.get("booster") != "gblinear"
        and settings.get("tree_method") != "exact"
    )
