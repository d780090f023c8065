"""Each metric spelt out and explained, for a reader who does not know its abbreviation."""

from fairstudy.metrics.catalogue import METRICS

_GOOD, _BAD = "with a favourable outcome", "with an unfavourable outcome"
_SELECTED, _REFUSED = "who get the favourable decision", "who get the unfavourable decision"
# Each rate's name, and what it is.
RATES = {
    "selection_rate": ("selection rate", f"the share of people {_SELECTED}"),
    "accuracy": ("accuracy", "the share of decisions that are right"),
    "bcr": ("balanced accuracy", "the mean of the accuracies among people with each outcome"),
    "tpr": ("true positive rate", f"the share of people {_GOOD} {_SELECTED}"),
    "tnr": ("true negative rate", f"the share of people {_BAD} {_REFUSED}"),
    "fpr": ("false positive rate", f"the share of people {_BAD} {_SELECTED}"),
    "fnr": ("false negative rate", f"the share of people {_GOOD} {_REFUSED}"),
    "ppv": ("positive predictive value", "the share of favourable decisions that are right"),
    "npv": ("negative predictive value", "the share of unfavourable decisions that are right"),
    "fdr": ("false discovery rate", "the share of favourable decisions that are wrong"),
    "for": ("false omission rate", "the share of unfavourable decisions that are wrong"),
}
_GAP = "the reference group's {} minus the group's"
_TERMS = RATES | {
    "cost": ("expected cost", "the mean cost of a decision, at the stated costs of the two errors"),
    "f1": ("F1 score", "the harmonic mean of precision and the true positive rate"),
    "auc": (
        "area under the ROC curve",
        "how well the scores rank people, where 0.5 is chance and 1 is perfect",
    ),
    "spd": (
        "statistical parity difference",
        f"the reference group's share of people {_SELECTED}, minus the group's",
    ),
    "di": (
        "disparate impact",
        f"the group's share of people {_SELECTED}, divided by the reference group's",
    ),
    "npi": (
        "normalised prejudice index",
        "how much the decisions reveal about the group, which runs high on small samples",
    ),
    "ge": ("generalised entropy", "how unequally errors fall on individuals, whatever their group"),
    "theil": ("Theil index", "how unequally errors fall on individuals, whatever their group"),
    "equalised_odds": (
        "equalised odds gap",
        "the larger of the gaps in the true positive rate and in the false positive rate",
    ),
    "sufficiency": (
        "sufficiency gap",
        "the larger of the gaps in how often favourable and unfavourable decisions are right",
    ),
    "treatment_equality": (
        "treatment equality",
        "the group's false negatives per false positive, divided by the reference group's",
    ),
    "auc_difference": ("gap in ranking", _GAP.format("area under the ROC curve")),
    "calibration_difference": (
        "calibration gap",
        "how much the groups' outcomes differ among people with the same score",
    ),
    "calibration_error": (
        "calibration error",
        "how far the scores are from the chances that they state, in the worse of the two groups",
    ),
    "balance_positive": (
        "score gap, favourable outcomes",
        _GAP.format(f"mean score among people {_GOOD}"),
    ),
    "balance_negative": (
        "score gap, unfavourable outcomes",
        _GAP.format(f"mean score among people {_BAD}"),
    ),
}
_FORMS = {
    "difference": ("{} difference", "the reference group's {} ({}) minus the group's"),
    "ratio": ("{} ratio", "the group's {} ({}) divided by the reference group's"),
    "mean": ("mean {} of the groups", "the mean of both groups' {} ({})"),
}
_IDEALS = {
    "ratio": " Its ideal is 1.",
    "difference": " Its ideal is 0.",
    "index": " Its ideal is 0.",
}


def _term(name: str) -> tuple[str, str]:
    """A metric that is not known here keeps its label, and has no explanation."""
    if name in _TERMS:
        return _TERMS[name]
    metric = METRICS[name]
    if metric.form in _FORMS and metric.rates[0] in RATES:
        (words, meaning), rate = _FORMS[metric.form], RATES[metric.rates[0]]
        return words.format(rate[0]), meaning.format(*rate)
    return metric.label, ""


def is_metric(name: object) -> bool:
    return name in _TERMS or name in METRICS


def spelt(name: str) -> str:
    """As it reads inside a sentence."""
    return _term(name)[0]


def heading(name: str) -> str:
    return capital(spelt(name))


def explained(name: str) -> str:
    """What the metric is, in a sentence or two."""
    meaning = _term(name)[1] or "a metric that was added to this study"
    ideal = _IDEALS.get(METRICS[name].kind, "") if name in METRICS else ""
    return f"{heading(name)} is {meaning}.{ideal}"


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]
