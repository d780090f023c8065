"""The words that an audit's page uses for its columns, metrics and options."""

from typing import Any

from fairstudy.metrics.catalogue import METRICS

HEADINGS = {
    "n": "people",
    "low_adjusted": "low",
    "high_adjusted": "high",
    "p_adjusted": "p",
    "by": "stratum",
    "z": "standard deviations from the reference",
    "flip_flop": "one selection would reverse it",
    "sd": "standard deviation",
    "mean": "average",
    "mean_low": "average low",
    "mean_high": "average high",
    "p10": "10th percentile",
    "p25": "25th percentile",
    "p75": "75th percentile",
    "p90": "90th percentile",
    "share": "share of the gap",
    "unmatched": "share with no match",
}
_RATES = {
    "selection_rate": "selection rate",
    "accuracy": "accuracy",
    "bcr": "balanced accuracy",
    "tpr": "true positive rate",
    "tnr": "true negative rate",
    "fpr": "false positive rate",
    "fnr": "false negative rate",
    "ppv": "positive predictive value",
    "npv": "negative predictive value",
    "fdr": "false discovery rate",
    "for": "false omission rate",
}
_FORMS = {"difference": "Gap in", "ratio": "Ratio of the", "mean": "Average of the"}
_METRICS = {
    "npi": "Normalised prejudice index",
    "impact_ratio": "Selection rate over the highest",
    "conditional_spd": "Gap in selection rate within strata",
    "adjusted_spd": "Gap in selection rate after controls",
    "auc": "Area under the ROC curve",
    "auc_difference": "Gap in the area under the ROC curve",
    "calibration_difference": "Gap in outcomes at the same score",
    "balance_positive": "Gap in score among good outcomes",
    "balance_negative": "Gap in score among bad outcomes",
    "mean_difference": "Gap in the average",
    "smd": "Gap in standard deviations",
    "adjusted_mean_difference": "Gap in the average after controls",
    "adjusted_smd": "Gap in standard deviations after controls",
    "p10_difference": "Gap in the 10th percentile",
    "median_difference": "Gap in the median",
    "p90_difference": "Gap in the 90th percentile",
    "error_difference": "Gap in the average error",
    "absolute_error_difference": "Gap in the size of errors",
    "ge": "Generalised entropy",
    "ge0": "Mean log deviation",
    "theil": "Theil index",
    "trend": "Trend line, first period to last",
    "departure": "Other periods, then this one",
}


def metric_words(name: str) -> str:
    metric = METRICS.get(name)
    if name in _METRICS or metric is None:
        return _METRICS.get(name, name.replace("_", " ").capitalize())
    if metric.form in _FORMS and metric.rates[0] in _RATES:
        return f"{_FORMS[metric.form]} {_RATES[metric.rates[0]]}"
    return metric.label


def option_words(value: Any) -> str:
    if isinstance(value, dict):
        named = (key if it is None else f"{key} ({option_words(it)})" for key, it in value.items())
        return "; ".join(named)
    if isinstance(value, list):
        return ", ".join(map(option_words, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.12g}" if isinstance(value, float) else str(value)
