"""Boosting on categories: the encoder's frame, every mitigation, other libraries, and saving."""

import numpy as np
import pandas as pd
import pytest
from fitting import GROUP, LABEL, PEOPLE, TABLE, definition, fitted
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from fairstudy import load_pipeline
from fairstudy.config.study import BUILTIN
from fairstudy.data.coded import Coded, Table
from fairstudy.estimators.learners import favourable_scores, instance
from fairstudy.mitigation import Mitigation
from fairstudy.pipeline.encoder import Encoder
from fairstudy.pipeline.model import Model
from fairstudy.pipeline.steps import Step

HISTOGRAM = "sklearn.ensemble.HistGradientBoostingClassifier"
FEW = {"n_estimators": 5, "learning_rate": 0.5, "n_jobs": 1}
GB = {"class": HISTOGRAM, "parameters": {"max_iter": 5, "learning_rate": 0.5}}
XGB = {"class": "xgboost.XGBClassifier", "parameters": FEW}
LGBM = {"class": "lightgbm.LGBMClassifier", "parameters": FEW | {"verbose": -1}}
LR = {"class": "sklearn.linear_model.LogisticRegression", "parameters": {}}
BOOSTING = pytest.mark.parametrize("learner", [GB, XGB, LGBM], ids=["sklearn", "xgboost", "lgbm"])


class OnArrays(Mitigation):
    def _fit(self, X, label, group):
        self.estimator_ = self._fitted(X[:, :], label)


def jobs(codes, size):
    coded = Coded(np.array(codes, np.uint16)[:, None], np.array([size]), np.array([False]))
    return Table.of_codes(coded)


def model_of(learner, table, label):
    model = Model.of(Encoder("numeric", False).fit(table), learner, [], 0)
    return model.fit(table, label, np.zeros(len(label), int))


def is_native(model):
    return isinstance(model.encoder.transform(TABLE), pd.DataFrame)


@pytest.mark.parametrize("seed", range(20))
def test_no_two_categories_merge_and_no_column_is_too_wide(seed):
    rng = np.random.default_rng(seed)
    size, most = rng.integers(1, 800), rng.choice([2, 16, 255])
    table = jobs(range(size + 1), size)  # the last code is "none of them"
    encoder = Encoder("numeric", False).fit(table).with_categories(most)
    frame = encoder.transform(table)
    assert not frame.duplicated().any()
    assert max(len(it.categories) for it in frame.dtypes) <= most
    assert encoder.features.tolist() == [0] * frame.shape[1]
    assert encoder.categorical.tolist() == list(range(frame.shape[1]))


@pytest.mark.parametrize("seed", range(10))
def test_amounts_are_filled_in_and_scaled_as_scikit_learn_does(seed):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(size=(50, 5)) * 10.0 ** rng.integers(-3, 6, 5)
    values[:, 0], values[:, 1] = 0.1, np.nan
    values[rng.random(50) < 0.3, 2] = np.nan
    coded = Coded(np.zeros((50, 5), np.uint16), np.ones(5, int), np.zeros(5, bool))
    table = Table(coded, values, np.arange(5))
    found = Encoder("numeric", False).fit(table.take(slice(30))).transform(table)
    imputer = SimpleImputer(strategy="median", keep_empty_features=True).fit(values[:30])
    filled = imputer.transform(values)
    expected = StandardScaler().fit(filled[:30]).transform(filled)
    np.testing.assert_allclose(found, np.c_[np.isnan(values[:, 1:3]), expected], atol=1e-5)


def test_the_scores_are_those_of_boosting_on_the_plain_codes():
    rng = np.random.default_rng(0)
    codes = rng.integers(30, size=1000)
    label = (rng.random(1000) < rng.random(30)[codes]).astype(int)
    peer = HistGradientBoostingClassifier(categorical_features=[0], **GB["parameters"])
    expected = peer.fit(codes[:, None], label).predict_proba(codes[:, None])[:, 1]
    table = jobs(codes, 30)
    np.testing.assert_allclose(model_of(GB, table, label).scores(table, label), expected)


@pytest.mark.parametrize(
    "learner",
    [GB, XGB, LGBM, GB | {"parameters": GB["parameters"] | {"max_bins": 100}}],
    ids=["sklearn", "xgboost", "lgbm", "few-bins"],
)
def test_each_of_529_categories_is_learnt_and_an_unseen_one_gets_a_score(learner):
    is_good = np.random.default_rng(0).integers(2, size=529)
    codes = np.arange(529).repeat(40)
    model = model_of(learner, jobs(codes, 800), is_good[codes])
    scores = model.scores(jobs(range(801), 800), np.zeros(801, int))
    assert is_native(model)
    assert ((scores[:529] > 0.5) == is_good).mean() > 0.99
    assert ((scores[529:] > 0) & (scores[529:] < 1)).all()
    for code in 3, 528, 800:  # alone as in a batch
        assert model.scores(jobs([code], 800), np.zeros(1, int)) == pytest.approx(scores[code])


def around_boosting(mitigation):
    return instance(definition("mitigations", mitigation), estimator=instance(GB))


@pytest.mark.parametrize(
    "mitigation", [it for it in BUILTIN["mitigations"] if not around_boosting(it).obstacle()]
)
def test_boosting_gets_categories_inside_each_mitigation(monkeypatch, mitigation):
    method = around_boosting(mitigation)
    given, fit = [], HistGradientBoostingClassifier.fit

    def watched(self, X, y, sample_weight=None):
        given.append(X)
        return fit(self, X, y, sample_weight)

    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", watched)
    pipeline = fitted(GB | {"parameters": {"max_iter": 2}}, mitigation)
    pipeline.model.scores(TABLE, GROUP)
    moves_every_column = method.needs_numbers and not hasattr(method, "categorical")
    assert is_native(pipeline.model) != moves_every_column
    assert given
    encoded = pd.DataFrame(pipeline.model.encoder.transform(TABLE))
    categories = set(encoded.select_dtypes("category"))
    for X in map(pd.DataFrame, given):
        assert set(X.select_dtypes("category")) == categories & set(X)


@pytest.mark.parametrize(
    ("chain", "expected"),
    [
        (["massaging", "reweighing"], True),
        (["massaging", "impact-remover"], True),
        (["massaging", "correlation-remover"], False),
    ],
)
def test_a_chain_keeps_categories_if_all_its_steps_do(chain, expected):
    steps = [Step(definition("mitigations", it), 0.2) for it in chain]
    model = Model.of(Encoder("numeric", True).fit(TABLE), GB, steps, 0).fit(TABLE, LABEL, GROUP)
    learner = model.estimator.estimator_.estimator_
    assert (learner.is_categorical_ is not None) == expected
    assert np.mean((model.scores(TABLE, GROUP) > 0.5) == LABEL) > max(
        LABEL.mean(), 1 - LABEL.mean()
    )


@BOOSTING
@pytest.mark.parametrize("mitigation", [None, "reweighing", "suppression", "smote-label"])
def test_a_saved_pipeline_decides_alike(tmp_path, learner, mitigation):
    pipeline = fitted(learner, mitigation)
    pipeline.save(tmp_path / "p.zip")
    trust = [] if learner is GB else [learner["class"], "xgboost.Booster", "lightgbm.Booster"]
    people = PEOPLE.assign(last_job=PEOPLE["last_job"].mask(PEOPLE.index % 9 == 0, "astronaut"))
    loaded = load_pipeline(tmp_path / "p.zip", trust=trust)
    assert is_native(loaded.model)
    pd.testing.assert_frame_equal(loaded.predict(people), pipeline.predict(people))


@BOOSTING
def test_categories_stay_categories_when_an_earlier_column_is_dropped(learner):
    rng = np.random.default_rng(0)
    group, job, is_good = rng.integers(2, size=2000), rng.integers(40, size=2000), rng.random(40)
    label = (is_good[job] > 0.5).astype(int)
    table = Table.of_codes(Coded(np.c_[group, job], np.array([2, 40]), np.zeros(2, bool)))
    one_split = {"max_leaf_nodes": 2} if learner is GB else {"max_depth": 1}
    learner = learner | {"parameters": learner["parameters"] | one_split}
    step = Step(definition("mitigations", "suppression"), 0.5)
    model = Model.of(Encoder("numeric", False).fit(table), learner, [step], 0)
    np.testing.assert_array_equal(model.fit(table, label, group).scores(table, group) > 0.5, label)


def around(path, **parameters):
    return {"class": f"sklearn.{path}", "parameters": parameters}


@pytest.mark.parametrize(
    ("learner", "mitigation", "expected"),
    [
        (around("calibration.CalibratedClassifierCV", estimator=XGB, cv=2), None, True),
        (around("ensemble.VotingClassifier", estimators=[["a", GB], ["b", LGBM]]), None, True),
        (around("ensemble.VotingClassifier", estimators=[["a", GB], ["b", LR]]), None, False),
        (around("calibration.CalibratedClassifierCV", cv=2), None, False),
        (GB | {"native_categories": False}, None, False),
        (GB | {"parameters": {"max_iter": 2, "interaction_cst": [[0, 1]]}}, None, False),
        (XGB | {"parameters": FEW | {"tree_method": "exact"}}, None, False),
        (GB, f"{__name__}.OnArrays", False),
        (GB, {"class": "fairstudy.mitigation.Massaging", "parameters": {"ranker": LR}}, False),
    ],
)
def test_what_counts_on_one_hot_columns_keeps_them(learner, mitigation, expected):
    assert is_native(fitted(learner, mitigation).model) == expected


def test_weights_reach_each_member_of_a_vote():
    vote = around("ensemble.VotingClassifier", estimators=[["a", GB]], voting="soft")
    found, expected = (fitted(it, "reweighing").model.scores(TABLE, GROUP) for it in (vote, GB))
    np.testing.assert_allclose(found, expected)


def test_the_other_encodings_stay_as_they_are():
    assert not is_native(fitted(GB, encoding="one-hot").model)


@pytest.mark.parametrize("name", ["DT", "RF", "LR", "NB", "SVM"])
def test_scores_agree_with_predict(name):
    model = fitted(name).model
    X = model.encoder.transform(TABLE)
    scores = favourable_scores(model.estimator, X)
    np.testing.assert_array_equal(scores > 0.5, model.estimator.predict(X))
