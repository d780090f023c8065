"""The words that an audit's page uses for its columns, metrics and options."""

from collections.abc import Iterable
from typing import Any

from fairstudy.output import terms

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
    "tp": "true positives",
    "fp": "false positives",
    "fn": "false negatives",
    "tn": "true negatives",
    "auc": terms.spelt("auc"),
} | {rate: name for rate, (name, _) in terms.RATES.items()}
_METRICS = {
    "impact_ratio": "Selection rate over the highest",
    "conditional_spd": "Gap in selection rate within strata",
    "adjusted_spd": "Gap in selection rate after controls",
    "mean_difference": "Gap in the average",
    "smd": "Gap in standard deviations",
    "adjusted_mean_difference": "Gap in the average after controls",
    "adjusted_smd": "Gap in standard deviations after controls",
    "p10_difference": "Gap in the 10th percentile",
    "median_difference": "Gap in the median",
    "p90_difference": "Gap in the 90th percentile",
    "error_difference": "Gap in the average error",
    "absolute_error_difference": "Gap in the size of errors",
    "ge0": "Mean log deviation",
    "trend": "Trend line, first period to last",
    "departure": "Other periods, then this one",
}


def metric_words(name: str) -> str:
    if name not in _METRICS and terms.is_metric(name):
        return terms.heading(name)
    return _METRICS.get(name, terms.capital(name.replace("_", " ")))


def explanations(metrics: Iterable[str]) -> list[str]:
    """A sentence for each metric that its name alone does not explain."""
    return [terms.explained(it) for it in metrics if it not in _METRICS and terms.is_metric(it)]


def option_words(value: Any) -> str:
    if isinstance(value, dict):
        named = (key if it is None else f"{key} ({option_words(it)})" for key, it in value.items())
        return "; ".join(named)
    if isinstance(value, list):
        return ", ".join(map(option_words, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.12g}" if isinstance(value, float) else str(value)
