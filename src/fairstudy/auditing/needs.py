"""What each family of metrics needs from an audit's inputs."""

from fairstudy.auditing.options import Options

SCORES = "Calibration, balance, ROC and AUC"
ALIKE = "Consistency, and fairness through awareness and unawareness"

_DECISIONS = "decisions (--decision or --threshold)"
_LABELS = "true labels (--label)"
_OUTCOMES = "outcomes for both decisions, not for one alone"
_STRATA = "legitimate factors (--by or --control)"
_SCORE = "scores (--score)"
_FEATURES = "the features that make people alike (--features)"
_UNWEIGHTED = "rows without weights"
_ONE_ROW = "one row for each person"
_MODEL = "a fitted model, in Python (model=)"
_NEEDS = {
    "Demographic parity, impact ratios and NPI": [_DECISIONS],
    "Error rates, equalised odds, sufficiency, treatment equality and GE": [
        _DECISIONS,
        _LABELS,
        _OUTCOMES,
    ],
    "Conditional demographic parity": [_DECISIONS, _STRATA],
    SCORES: [_SCORE, _LABELS, _OUTCOMES],
    ALIKE: [_DECISIONS, _FEATURES, _UNWEIGHTED, _ONE_ROW],
    "Causal discrimination": [_MODEL],
}


def unmet_needs(
    options: Options, selective_labels: bool, people_repeat: bool, has_model: bool
) -> dict[str, str]:
    """What each family of metrics that cannot be computed would need."""
    met = {
        _DECISIONS: options.has_decisions,
        _LABELS: options.label,
        _OUTCOMES: not selective_labels,
        _STRATA: options.by or options.control,
        _SCORE: options.score,
        _FEATURES: options.features,
        _UNWEIGHTED: not options.weight,
        _ONE_ROW: not people_repeat,
        _MODEL: has_model,
    }
    unmet = {name: [it for it in needs if not met[it]] for name, needs in _NEEDS.items()}
    return {name: " and ".join(needs) for name, needs in unmet.items() if needs}
