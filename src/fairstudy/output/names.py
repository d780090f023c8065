"""The built-in learners, samplers, encodings and mitigations in words. Others keep their names."""

from typing import Any

from fairstudy.config.dataset import Baseline
from fairstudy.config.levels import LINK, NO_MITIGATION, NO_SAMPLER

_BALANCES = {"label": "by outcome", "protected": "by group", "multivariate": "by group and outcome"}
_CRITERIA = {
    "parity": "for parity",
    "opportunity": "for equal opportunity",
    "odds": "for equal odds",
}
_SYNTHESES = {
    "smote": "SMOTE",
    "adasyn": "ADASYN",
    "smote-tomek": "SMOTE-Tomek",
    "smote-enn": "SMOTE-ENN",
}
_AIMED = {
    "covariance": "covariance constraint",
    "gradient": "exponentiated gradient",
    "costs": "fair costs",
    "thresholds": "group thresholds",
    "adversarial": "adversarial debiasing",
}


def _pairs(starts: dict[str, str], ends: dict[str, str]) -> dict[str, str]:
    return {f"{a}-{b}": f"{starts[a]} {ends[b]}" for a in starts for b in ends}


_NAMES = {
    "learner": {
        "DT": "decision tree",
        "RF": "random forest",
        "LR": "logistic regression",
        "NB": "naive Bayes",
        "SVM": "support vector machine",
        "GB": "gradient boosting",
        "MLP": "neural network",
    },
    "encoding": {it: f"{it} encoding" for it in ("integer", "one-hot", "numeric")},
    "sampler": {NO_SAMPLER: "no resampling"}
    | _pairs({it: it for it in ("undersampling", "oversampling")}, _BALANCES),
    "sensitive_attribute": {it: f"attribute {it}" for it in ("kept", "removed")},
    "mitigation": {
        NO_MITIGATION: "no mitigation",
        "preferential-sampling": "preferential sampling",
        "uniform-sampling": "uniform sampling",
        "suppression": "proxy suppression",
        "impact-remover": "disparate impact remover",
        "correlation-remover": "correlation remover",
        "fair-representations": "fair representations",
        "modified-bayes": "modified naive Bayes",
        "two-bayes": "naive Bayes per group",
        "latent-bayes": "latent naive Bayes",
        "prejudice-remover": "prejudice remover",
        "fair-splits": "fair splits",
        "leaf-relabelling": "leaf relabelling",
        "reject-option": "reject option",
        "shifted-boundary": "shifted boundary",
        "fairgan": "FairGAN",
    }
    | _pairs(_SYNTHESES, _BALANCES)
    | _pairs(_AIMED, _CRITERIA),
}
FACTORS = list(_NAMES)


def level(factor: str, name: str) -> str:
    """A factor's level, such as a learner, as it reads inside a sentence."""
    steps = name.split(LINK) if factor == "mitigation" else [name]
    return " + ".join(_NAMES[factor].get(it, it) for it in steps)


def classifier(row: Any) -> str:
    """A row's learner, and whether it saw the sensitive attribute."""
    return f"{level('learner', row.learner)}, attribute {row.sensitive_attribute}"


def described(row: Any) -> str:
    """A row with a configuration's keys."""
    steps = [level("encoding", row.encoding)]
    if row.sampler != NO_SAMPLER:
        steps.append(level("sampler", row.sampler))
    if row.mitigation != NO_MITIGATION:
        steps.append(f"{level('mitigation', row.mitigation)} at strength {row.strength:g}")
    steps.append(f"sensitive attribute {row.sensitive_attribute}")
    return f"{level('learner', row.learner)} ({', '.join(steps)})"


def rival(baseline: Baseline | None) -> str:
    """What a chosen model is compared with."""
    return "the current model" if baseline else "the best model without mitigation"


def roles(baseline: Baseline | None) -> dict[str, str]:
    """The two models on the test set, under the names that files give them."""
    return {"chosen": "the chosen model", "baseline": rival(baseline)}


def cut(baseline: Baseline) -> str:
    """The current model."""
    if baseline.threshold is None:
        return f"the score “{baseline.score}”"
    return f"the score “{baseline.score}” cut at {baseline.threshold:g}"
