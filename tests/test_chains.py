"""Mitigations that follow one another, as nested classes and by name in a study."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from studies import Run
from test_decisions import applicants, candidate, spread, study_of

from fairstudy.config.study import Study
from fairstudy.core.errors import FairstudyError
from fairstudy.mitigation import (
    CorrelationRemover,
    CovarianceConstraint,
    GroupThresholds,
    Massaging,
    PreferentialSampling,
    Reweighing,
    Suppression,
)
from fairstudy.pipeline.saved import load_pipeline
from fairstudy.study.compatibility import check

ROWS = applicants(900)
X, Y, AGE = ROWS[["income", "savings"]], ROWS["repaid"] == "yes", ROWS["age"]


def scores(model, rows):
    model.fit(rows, Y, sensitive_features=AGE)
    return model.predict_proba(rows, sensitive_features=AGE)[:, 1]


@pytest.mark.parametrize("first", [Suppression, CorrelationRemover])
def test_nested_methods_equal_one_applied_after_the_other(first):
    alone = first(LogisticRegression()).fit(X, Y, sensitive_features=AGE)
    rewritten = alone.transform(X, sensitive_features=AGE)
    expected = scores(Reweighing(LogisticRegression()), rewritten)
    np.testing.assert_allclose(scores(first(Reweighing(LogisticRegression())), X), expected)


def test_an_inner_method_gets_the_groups_of_the_rows_that_were_drawn():
    model = PreferentialSampling(Reweighing(LogisticRegression())).fit(X, Y, sensitive_features=AGE)
    np.testing.assert_allclose(model.estimator_.weights_, 1, atol=0.03)  # nothing is left to do


def test_a_chain_needs_the_attribute_if_any_of_its_methods_does():
    model = Massaging(CorrelationRemover(LogisticRegression())).fit(X, Y, sensitive_features=AGE)
    assert len(model.predict(X, sensitive_features=AGE)) == len(X)
    with pytest.raises(FairstudyError, match="needs sensitive_features"):
        model.predict(X)
    run = Run(study_of({}, mitigation="correlation-remover+massaging"), frame=ROWS)
    assert run.tally().configurations["attribute_at_decision"].tolist() == [False, True, True]


def test_an_outer_method_keeps_the_rate_of_the_inner():
    model = Massaging(CovarianceConstraint(LogisticRegression(), rate=0.3))
    assert model.fit(X, Y, sensitive_features=AGE).predict(X).mean() == pytest.approx(0.3, abs=0.01)


def test_post_processing_goes_around_the_others():
    model = GroupThresholds(Massaging(LogisticRegression(), strength=0.1), rate=0.5)
    decided = model.fit(X, Y, sensitive_features=AGE).predict(X, sensitive_features=AGE)
    assert spread(decided, AGE) < 0.05
    with pytest.raises(FairstudyError, match="must be the outermost"):
        Massaging(model).fit(X, Y, sensitive_features=AGE)


@pytest.mark.parametrize(
    ("chain", "message"),
    [
        ("thresholds-parity+massaging", "thresholds-parity makes the decisions"),
        ("reject-option+thresholds-parity", "reject-option makes the decisions"),
        ("prejudice-remover+massaging", "trains the learner itself"),
        ("reweighing+gradient-parity", "takes no weights"),
        ("gradient-parity+reject-option", "gives only decisions"),
        ("smote-label+massaging", "takes only a learner"),
        ("massaging+fair-splits+reject-option", "FairSplits cannot run, since it needs a learner"),
        ("massaging+massaging", "twice"),
        ("massaging+treshold", "unknown mitigation 'treshold'"),
        ("massaging+", "unknown mitigation ''"),
    ],
)
def test_a_senseless_chain_is_refused_before_anything_runs(chain, message):
    with pytest.raises(FairstudyError, match=message):
        check(study_of({}, mitigation=chain))


def test_the_last_method_sweeps_and_the_others_run_at_their_greatest_strength():
    chain, rule = "reweighing+thresholds-parity", {"thresholds-parity": {"strengths": [0, 1]}}
    study = study_of({}, mitigation=chain, mitigations=rule)
    assert Study.parse(study.model_dump()).mitigations[chain] == study.mitigations[chain]
    assert list(study.in_use()["mitigations"]) == chain.split("+")
    run = Run(study, frame=ROWS)
    full = {it.fold: it for it in run.scores("LR", mitigation="reweighing") if it.strength == 1}
    chained = list(run.scores("LR", mitigation=chain))
    assert [it.strength for it in chained] == [0, 1] * 3
    for model in chained:
        np.testing.assert_array_equal(model.scores, full[model.fold].scores)
    for model in chained[::2]:
        np.testing.assert_array_equal(model.favourable, full[model.fold].favourable)


def test_a_chain_of_all_stages_is_refitted_saved_and_loaded(tmp_path):
    chain = "suppression+massaging+prejudice-remover+thresholds-parity"
    study = study_of({"decision": {"rate": 0.5}}, mitigation=chain)
    check(study)
    pipeline = Run(study, frame=applicants(3000)).refit(candidate("LR", chain, 0.9, True))
    pipeline.save(tmp_path / "p.zip")
    loaded, new = load_pipeline(tmp_path / "p.zip"), applicants(5000, seed=1)
    assert [(type(it).__name__, it.strength) for it in loaded.steps[2:]] == [
        ("Suppression", 0.4),
        ("Massaging", 1),
        ("PrejudiceRemover", 1),
        ("GroupThresholds", 0.9),
    ]
    decided = loaded.predict(new)
    assert decided.equals(pipeline.predict(new))
    assert decided["favourable"].mean() == pytest.approx(0.5, abs=0.04)


def test_a_rule_takes_the_time_of_its_model_and_of_the_inner_folds():
    run = Run(study_of({}, mitigation="reject-option"), frame=ROWS)
    computation, levels = run.computation, (run.batch, "without-resampling", "LR")
    (plain,) = computation[computation.scores(*levels, "none")].where(fold=0)
    inner = computation[computation.calibration(*levels, "none")].where(fold=0)
    decided = computation[computation.scores(*levels, "reject-option")].where(fold=0)
    assert 0 < plain.seconds < plain.seconds + sum(it.seconds for it in inner) < decided[0].seconds
