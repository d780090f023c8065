"""At some strength each built-in method halves the gap that it aims at, or its reference cannot."""

from functools import cache

import numpy as np
import pytest
from matrices import Fold, Rows, folds_of
from sklearn.base import clone
from test_mitigation import (
    LAYOUT,
    METHODS,
    SIDES,
    aif360_rows,
    gap,
    made,
    people,
    repaired_by_aif360,
)

# Balancing the groups aims at their sizes, and at no gap in the decisions.
AIMING = [it for it in METHODS if not it.endswith("-protected")]
STRENGTHS = 1, 0.6, 0.8, 0.4, 0.2


@cache
def folds(data):
    if data == "adult":
        return list(folds_of("adult"))
    return [Fold(Rows(*people(0, 2500)), Rows(*people(1, 20_000)), LAYOUT)]


def weighted_by_aif360(learner, fold):
    """Uniform sampling has no peer, but draws each row as often on average as this weights it."""
    from aif360.algorithms.preprocessing import Reweighing

    X, label, group = fold.training
    weights = Reweighing(**SIDES).fit_transform(aif360_rows(label, group)).instance_weights
    return learner.fit(X, label, sample_weight=weights).predict(fold.held_out.X)


def repaired(learner, fold):
    def rewritten(rows):
        X = rows.X.copy()
        amounts = np.setdiff1d(np.arange(X.shape[1]), fold.layout["categorical"])
        X[:, amounts] = repaired_by_aif360(X[:, amounts], np.unique_inverse(rows.group)[1], 1)
        return X

    learner.fit(rewritten(fold.training), fold.training.label)
    return learner.predict(rewritten(fold.held_out))


def decorrelated_by_fairlearn(learner, fold):
    from fairlearn.preprocessing import CorrelationRemover

    training, held_out = (np.c_[it.group, it.X] for it in (fold.training, fold.held_out))
    remover = CorrelationRemover(sensitive_feature_ids=[0]).fit(training)
    learner.fit(remover.transform(training), fold.training.label)
    return learner.predict(remover.transform(held_out))


def rejected_by_aif360(learner, fold):
    """It knows only two sides. One margin serves all the worse-off groups, in ours too."""
    from aif360.algorithms.postprocessing import RejectOptionClassification

    learner.fit(*fold.training[:2])
    training, held_out = (
        aif360_rows(it.label, it.group == "a", learner.predict_proba(it.X)[:, 1])
        for it in (fold.training, fold.held_out)
    )
    cut = {"low_class_thresh": 0.5, "high_class_thresh": 0.51, "num_class_thresh": 1}
    rule = RejectOptionClassification(**SIDES, **cut).fit(training, training)
    return rule.predict(held_out).labels[:, 0]


def balanced_by_imbalanced_learn(name):
    def decide(learner, fold):
        from imblearn import combine, over_sampling

        X, label, group = fold.training
        sampler = getattr(over_sampling, name, None) or getattr(combine, name)
        X, cell = sampler(random_state=0).fit_resample(X, 2 * np.unique_inverse(group)[1] + label)
        return learner.fit(X, cell % 2).predict(fold.held_out.X)

    return decide


# The methods that may fall short, each with the reference that must then fall short too.
REFERENCES = {
    ("planted", "impact-remover"): repaired,
    ("planted", "reject-option"): rejected_by_aif360,
    ("adult", "reweighing"): weighted_by_aif360,
    ("adult", "uniform-sampling"): weighted_by_aif360,
    ("adult", "impact-remover"): repaired,
    ("adult", "correlation-remover"): decorrelated_by_fairlearn,
    ("adult", "smote-multivariate"): balanced_by_imbalanced_learn("SMOTE"),
    ("adult", "adasyn-multivariate"): balanced_by_imbalanced_learn("ADASYN"),
    ("adult", "smote-tomek-multivariate"): balanced_by_imbalanced_learn("SMOTETomek"),
    ("adult", "smote-enn-multivariate"): balanced_by_imbalanced_learn("SMOTEENN"),
}


@pytest.mark.parametrize("name", AIMING)
@pytest.mark.parametrize("data", ["planted", pytest.param("adult", marks=pytest.mark.slow)])
def test_a_method_halves_its_gap_and_beats_a_constant(data, name):
    label = np.concatenate([it.held_out.label for it in folds(data)])
    group = np.concatenate([it.held_out.group for it in folds(data)])
    learner, criterion = made(name).estimator, made(name).criterion

    def measured(decide):
        """The gap and the accuracy, on the held-out rows of all folds."""
        decided = np.concatenate([decide(fold) for fold in folds(data)])
        if name.endswith("-label"):  # these aim at the gap between the two labels' recalls
            found = abs(decided[label == 1].mean() + decided[label == 0].mean() - 1)
        else:
            found = gap(decided, label, group, criterion)
        return found, (decided == label).mean()

    def at(strength):
        def decide(fold):
            method = made(name, strength=strength, **fold.layout)
            method.fit(*fold.training[:2], sensitive_features=fold.training.group)
            return method.predict(fold.held_out.X, sensitive_features=fold.held_out.group)

        return decide

    before, _ = measured(lambda it: clone(learner).fit(*it.training[:2]).predict(it.held_out.X))
    constant = max(label.mean(), 1 - label.mean())
    assert before > 0.05
    if reference := REFERENCES.get((data, name)):
        theirs, _ = measured(lambda it: reference(clone(learner), it))
        if theirs > before / 2:
            ours, accuracy = measured(at(1))
            # The samplers' reference blends one-hot columns and cleans by cell, so it is no twin.
            if not name.endswith("-multivariate"):
                assert ours < theirs + before / 10
            assert accuracy > constant
            return
    tried = {}
    for strength in STRENGTHS:
        after, accuracy = tried[strength] = measured(at(strength))
        if after <= before / 2 and accuracy > constant:
            return
    pytest.fail(f"The gap is {before:.3f} without it. Gap and accuracy by strength: {tried}")
