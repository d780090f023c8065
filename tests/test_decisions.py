"""A stated threshold, rate or costs hold in every stage, and in the saved pipeline."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from studies import Run, frame_study

from fairstudy.api.computation import Computation
from fairstudy.config.dataset import Dataset
from fairstudy.core.errors import FairstudyError
from fairstudy.core.resources import ROOT
from fairstudy.core.stores import FileStore
from fairstudy.core.tasks import in_order
from fairstudy.mitigation import (
    ExponentiatedGradient,
    GroupThresholds,
    PostProcessing,
    RejectOption,
)
from fairstudy.mitigation.cutoffs import CutOff
from fairstudy.pipeline.saved import load_pipeline
from fairstudy.study.compatibility import check

DATASET = {"label": "repaid", "favourable": "yes", "sensitive": {"age": {"reference": "old"}}}
PLAIN = {"encodings": "numeric", "samplers": "without-resampling", "sensitive_attribute": "removed"}
STUMP = {"class": "sklearn.tree.DecisionTreeClassifier", "parameters": {"max_depth": 2}}


def applicants(size, seed=0):
    """Nearly all are likelier to repay than not, and the young are rare among the best."""
    rng = np.random.default_rng(seed)
    is_young = rng.random(size) < 0.4
    income, savings = rng.normal(-0.7 * is_young), rng.normal(size=size)
    repaid = rng.random(size) < 1 / (1 + np.exp(-2.3 - income - 0.5 * savings))
    columns = {"age": np.where(is_young, "young", "old"), "repaid": np.where(repaid, "yes", "no")}
    return pd.DataFrame(columns | {"income": income, "savings": savings})


def study_of(dataset, learner="LR", mitigation="none", **config):
    grid = PLAIN | {"learners": learner, "mitigations": mitigation}
    config = {"grid": grid, "seeds": 1, "folds": 3, "learners": {"stump": STUMP}} | config
    return frame_study(DATASET | dataset, **config)


def candidate(learner="LR", mitigation="none", strength=1.0, needs_attribute=False):
    levels = {"encoding": "numeric", "sampler": "without-resampling", "learner": learner}
    levels |= {"sensitive_attribute": "removed", "mitigation": mitigation, "strength": strength}
    return levels | {"attribute_at_decision": needs_attribute, "criterion": "parity"}


def scored_people(size=4000, seed=0):
    """Calibrated scores, with ties."""
    rng = np.random.default_rng(seed)
    group = rng.integers(3, size=size)
    scores = rng.beta(2 + group, 3).round(2)
    return scores, (rng.random(size) < scores).astype(int), group


def spread(decided, group):
    return np.ptp(pd.Series(decided).groupby(group).mean())


@pytest.mark.parametrize(
    ("decision", "message"),
    [
        ({}, "exactly one"),
        ({"rate": 0.3, "threshold": 0.5}, "exactly one"),
        ({"rate": 30}, "less than 1"),
        ({"threshold": 0}, "greater than 0"),
        ({"costs": {"false_positive": 5}}, "false_negative"),
        ({"costs": {"false_positive": 0, "false_negative": 1}}, "greater than 0"),
    ],
)
def test_a_senseless_decision_is_refused(decision, message):
    with pytest.raises(FairstudyError, match=message):
        Dataset.parse(DATASET | {"file": "f", "decision": decision})


def test_a_cut_off_selects_exactly_its_rate_whatever_the_ties():
    rng = np.random.default_rng(0)
    for _ in range(200):
        scores = rng.integers(rng.integers(1, 30), size=rng.integers(1, 50)) / 30
        rate = rng.choice([0, 1, rng.random()])
        cut_off = CutOff.selecting(scores, rate)
        assert 0 <= cut_off.tie_chance <= 1
        assert cut_off.chances(scores).mean() == pytest.approx(rate)


def test_a_bound_that_holds_at_one_half_fails_at_the_users_rate():
    def outcome(dataset):
        study = study_of(dataset, choose={"bounds": "di>=0.8"})
        computation = Computation(study, {"d": applicants(3000)})
        return computation[computation.candidates("d")].iloc[0]

    assert outcome({})["outcome"] == "chosen"
    at_rate = outcome({"decision": {"rate": 0.5}})
    assert at_rate["outcome"] == "breaks a bound"
    assert at_rate["high"] < 0.8


def test_costs_cut_the_same_scores_at_their_threshold():
    costs = {"decision": {"costs": {"false_positive": 9, "false_negative": 1}}}
    plain, costly = (Run(study_of(it), frame=applicants(600)) for it in ({}, costs))
    for before, after in zip(plain.scores("LR"), costly.scores("LR"), strict=True):
        np.testing.assert_array_equal(after.scores, before.scores)
        np.testing.assert_array_equal(after.favourable, before.scores > 0.9)
        assert 0 < after.favourable.mean() < before.favourable.mean()
    new = costly.refit(candidate()).predict(applicants(300, seed=1))
    assert (new["favourable"] == (new["score"] > 0.9)).all()


@pytest.mark.parametrize(
    ("learner", "mitigation"),
    [
        ("LR", "none"),
        ("stump", "none"),  # four scores, which differ from the inner models'
        ("RF", "none"),  # it memorises its training rows
        ("LR", "massaging"),
        ("stump", "thresholds-parity"),
        ("LR", "reject-option"),
    ],
)
def test_the_saved_pipeline_selects_the_stated_rate_of_new_rows(learner, mitigation, tmp_path):
    run = Run(study_of({"decision": {"rate": 0.4}}, learner, mitigation), frame=applicants(6000))
    is_rule = mitigation in ("thresholds-parity", "reject-option")
    run.refit(candidate(learner, mitigation, needs_attribute=is_rule)).save(tmp_path / "p.zip")
    new = applicants(20_000, seed=1)
    selected = load_pipeline(tmp_path / "p.zip").predict(new)["favourable"]
    # A cut-off comes from three sets of scores, so it is a little noisier than one proportion.
    error = np.sqrt(0.4 * 0.6 * (1 / len(run.part.rows) + 1 / len(new)))
    assert abs(selected.mean() - 0.4) < 4 * error


def test_the_draw_between_tied_scores_ignores_the_attribute_and_the_batch():
    run = Run(study_of({"decision": {"rate": 0.4}}, "stump"), frame=applicants(600))
    pipeline, new = run.refit(candidate("stump")), applicants(500, seed=1)
    decided = pipeline.predict(new)
    assert (decided.groupby("score")["favourable"].nunique() == 2).any()
    for rows in new.drop(columns="age"), new.assign(age="young"), new.iloc[::-7]:
        assert pipeline.predict(rows)["favourable"].equals(decided["favourable"][rows.index])


def test_no_validation_row_moves_a_folds_cut_off():
    study, frame = study_of({"decision": {"rate": 0.4}}), applicants(600)
    run = Run(study, frame=frame)
    validation = run.part.rows[run.folds[0].fold_of == 0]
    frame = frame.copy()
    frame.loc[validation[::2], "income"] += 3
    before, after = (next(iter(it.scores("LR"))) for it in (run, Run(study, frame=frame)))
    np.testing.assert_array_equal(before.favourable[1::2], after.favourable[1::2])
    assert after.favourable[::2].mean() > 0.9


@pytest.mark.parametrize("higher_is", ["favourable", "unfavourable"])
def test_candidates_run_at_todays_selection_rate(higher_is):
    frame = applicants(3000)
    frame["today"] = np.where(frame.index % 10, frame["income"].round(), np.nan)
    baseline = {"score": "today", "higher_is": higher_is, "threshold": 1}
    run = Run(study_of({"baseline": baseline}), frame=frame)
    is_high = frame["today"].iloc[run.part.rows].dropna() >= 1
    today = is_high.mean() if higher_is == "favourable" else 1 - is_high.mean()
    assert run.refit(candidate()).rule.rate == pytest.approx(today)
    selected = np.concatenate([it.favourable for it in run.scores("LR")])
    assert selected.mean() == pytest.approx(today, abs=0.03)

    stated = Run(study_of({"baseline": baseline, "decision": {"rate": 0.1}}), frame=frame)
    assert stated.refit(candidate()).rule.rate == 0.1
    outside = Run(study_of({"baseline": baseline | {"threshold": 600}}), frame=frame)
    with pytest.raises(FairstudyError, match="600 gives everyone the same decision"):
        outside.refit(candidate())


def test_another_decision_retrains_only_the_methods_that_aim_at_it(tmp_path):
    def fits(decision):
        methods = ["reweighing", "gradient-parity", "thresholds-parity"]
        wiring = Computation(study_of({"decision": decision}, mitigation=methods))
        levels = wiring.batches("d")[0], "without-resampling", "LR"
        tasks = in_order(wiring.scores(*levels, name).task for name in ["none", *methods])
        keys = FileStore(tmp_path, tasks, tmp_path).keys
        fitting = [it for it in tasks if it.rule in ("train", "mitigate", "calibrate")]
        return {keys[it]: (it.rule, it.about.get("mitigation")) for it in fitting}

    def new(before, after):
        return {task for key, task in after.items() if key not in before}

    gradient = ("mitigate", "gradient-parity")
    assert new(fits(None), fits({"threshold": 0.7})) == {gradient}
    assert new(fits({"rate": 0.3}), fits({"rate": 0.4})) == {gradient, ("calibrate", gradient[1])}


@pytest.mark.parametrize("method", [GroupThresholds, RejectOption])
@pytest.mark.parametrize("point", [{"threshold": 0.7}, {"rate": 0.2}])
def test_a_rule_starts_from_the_stated_point(method, point):
    scores, label, group = scored_people()
    rows = np.arange(len(scores))[:, None]
    off, full = (
        method(strength=strength, **point)
        .fit_scores(scores, label, sensitive_features=group)
        .decide(scores, rows, sensitive_features=group)
        for strength in (0, 1)
    )
    cut = point.get("threshold") or np.quantile(scores, 0.8)
    assert off[scores > cut].all()
    assert not off[scores < cut].any()
    assert spread(full, group) < spread(off, group) * 0.6
    assert full.mean() == pytest.approx(off.mean(), abs=0.01 if "rate" in point else 0.08)


@pytest.mark.parametrize("criterion", ["opportunity", "odds"])
def test_group_thresholds_meet_a_rate_and_an_error_criterion_together(criterion):
    scores, label, group = scored_people()
    rule = GroupThresholds(criterion=criterion, rate=0.2)
    chances = rule.fit_scores(scores, label, sensitive_features=group)._chances(
        scores, rule._groups(group, scores)
    )
    assert chances.mean() == pytest.approx(0.2)
    assert spread(chances[label == 1], group[label == 1]) < 1e-6


def test_a_rule_that_fits_its_own_learner_keeps_the_rate_on_new_rows():
    train, new = applicants(4000), applicants(20_000, seed=1)
    features = ["income", "savings"]
    model = GroupThresholds(DecisionTreeClassifier(max_depth=2), rate=0.4)
    model.fit(train[features], train["repaid"] == "yes", sensitive_features=train["age"])
    decided = model.predict(new[features], sensitive_features=new["age"])
    assert decided.mean() == pytest.approx(0.4, abs=0.025)


@pytest.mark.parametrize("point", [{"threshold": 0.9}, {"rate": 0.4}])
def test_the_gradient_closes_the_gap_at_the_stated_point(point):
    rows = applicants(1500)
    X, y = np.c_[rows[["income", "savings"]], rows["age"] == "old"], rows["repaid"] == "yes"
    off, full = (
        ExponentiatedGradient(LogisticRegression(), strength=strength, max_iter=15, **point)
        .fit(X, y, sensitive_features=rows["age"])
        .predict(X)
        for strength in (0, 1)
    )
    assert off.mean() == pytest.approx(point.get("rate", 0.45), abs=0.1)
    assert full.mean() == pytest.approx(off.mean(), abs=0.03 if "rate" in point else 0.1)
    assert spread(full, rows["age"]) < spread(off, rows["age"]) / 2


class AboveHalf(PostProcessing):
    def __init__(self, estimator=None, *, strength=1.0):
        super().__init__(estimator, strength=strength)

    def _fit_rule(self, scores, label, group):
        pass

    def _chances(self, scores, group):
        return scores > 0.5


def test_a_users_rule_cannot_ignore_the_decision():
    own = {"own": {"class": f"{__name__}.AboveHalf"}}
    check(study_of({}, mitigation="own", mitigations=own))
    with pytest.raises(FairstudyError, match="own at the dataset's decision"):
        check(study_of({"decision": {"threshold": 0.7}}, mitigation="own", mitigations=own))
    scores, label, group = scored_people()
    rule = AboveHalf()
    rule.rate = 0.1
    with pytest.raises(FairstudyError, match="must keep to the rate of 10"):
        rule.fit_scores(scores, label, sensitive_features=group)


def test_the_keys_that_init_suggests_are_valid():
    template = (ROOT / "config/study.yaml.jinja").read_text(encoding="utf-8")
    suggested = re.findall(r"# ((?:decision|baseline): .*)", template)
    datasets = [Dataset.parse(DATASET | {"file": "f"} | yaml.safe_load(it)) for it in suggested]
    assert [it.follows_baseline for it in datasets] == [False, False, False, True]
    assert len({it.decision.point for it in datasets[:3]}) == 3
