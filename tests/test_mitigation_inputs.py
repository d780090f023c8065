"""The Python classes among scikit-learn's own: frames, columns, seeds, weights and searches."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    VotingClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    KFold,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from test_mitigation import LR, NEW_S, NEW_X, NEW_Y, S, X, Y, gap, people, seen_by

from fairstudy import FairstudyError, mitigation, trees
from fairstudy.mitigation import (
    DisparateImpactRemover,
    ExponentiatedGradient,
    GroupThresholds,
    Massaging,
    PostProcessing,
    PreferentialSampling,
    Reweighing,
    Suppression,
    Synthesis,
)
from fairstudy.trees import CategoricalForest, CategoricalTree

CLASSES = [name for name in mitigation.__all__ if name not in ("Mitigation", "PostProcessing")]
LABEL, GROUP = Y[:600], S[:600]
FRAME = pd.DataFrame({"merit": X[:600, 0], "proxy": X[:600, 1], "job": X[:600, 3:].argmax(axis=1)})
MIXED = FRAME.assign(
    job=pd.Series(np.take(["cook", "clerk", "nurse"], FRAME["job"])).mask(FRAME.index % 17 == 0),
    merit=FRAME["merit"].mask(FRAME.index % 11 == 0),
)


def made(name, learner=LR):
    """With this learner, or else with one that the method can work with."""
    forest = CategoricalForest(ordered=True, random_state=None)
    learners = learner, LR, forest, CategoricalTree(ordered=True, max_depth=6), GaussianNB()
    method = next(it for it in map(getattr(mitigation, name), learners) if not it.obstacle())
    few_steps = {"ExponentiatedGradient": 2, "AdversarialDebiasing": 20, "FairGAN": 20}
    return method.set_params(max_iter=few_steps[name]) if name in few_steps else method


def by_name():
    columns = (OneHotEncoder(), ["job"]), (SimpleImputer(), ["merit", "proxy"])
    return make_pipeline(make_column_transformer(*columns), LR)


@pytest.mark.parametrize("name", CLASSES + trees.__all__)
@settings(max_examples=2)
@given(seed=st.integers(0, 1000))
def test_every_class_decides_alike_on_two_runs(name, seed):
    rows, label, group = people(seed, 150)

    def run():
        if name in trees.__all__:
            return getattr(trees, name)(ordered=True).fit(rows, label).predict(NEW_X[:500])
        method = made(name, make_pipeline(StandardScaler(), RandomForestClassifier(3)))
        if "ranker" in method.get_params():
            method.set_params(ranker=RandomForestClassifier(3))
        method.fit(rows, label, sensitive_features=group)
        return method.predict(NEW_X[:500], sensitive_features=NEW_S[:500])

    np.testing.assert_array_equal(run(), run())


def test_fitting_leaves_the_users_learner_and_random_numbers_alone():
    learner, before = RandomForestClassifier(2), np.random.get_state()[1]  # noqa: NPY002
    Reweighing(learner).fit(FRAME, LABEL, sensitive_features=GROUP)
    assert learner.random_state is None
    np.testing.assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002


@pytest.mark.parametrize("name", CLASSES)
def test_columns_are_matched_by_name(name):
    two = pd.DataFrame({"a": GROUP == "a", "tall": X[:600, 2] > 0})
    method = made(name).fit(FRAME, LABEL, sensitive_features=two)
    np.testing.assert_array_equal(
        method.predict_proba(FRAME.iloc[:, ::-1], sensitive_features=two.iloc[:, ::-1]),
        method.predict_proba(FRAME, sensitive_features=two),
    )
    with pytest.raises(FairstudyError, match=r"X lacks columns .*: merit"):
        method.predict(FRAME.rename(columns={"merit": "other"}), sensitive_features=two)
    if method.needs_attribute:
        with pytest.raises(FairstudyError, match=r"sensitive_features lacks columns .*: a"):
            method.predict(FRAME, sensitive_features=two.rename(columns={"a": "b"}))


def test_the_order_of_columns_changes_no_random_draw():
    scores = (FRAME["merit"] > FRAME["proxy"]) * 0.6 + 0.2  # ties, which need draws
    rule = GroupThresholds().fit_scores(scores, LABEL, sensitive_features=GROUP)
    first, second = (
        rule.decide(scores, it, sensitive_features=GROUP) for it in (FRAME, FRAME.iloc[:, ::-1])
    )
    assert pd.Series(first).groupby([scores, GROUP]).nunique().max() == 2
    np.testing.assert_array_equal(first, second)


def test_an_array_of_another_width_is_refused():
    method = Suppression(LR).fit(X, Y, sensitive_features=S)
    with pytest.raises(FairstudyError, match="X has 7 columns, and had 6"):
        method.predict(np.c_[Y, X])


@pytest.mark.parametrize(
    "job", [["job"], "job", [2], [-1], [False, False, True], FRAME.columns == "job"], ids=str
)
def test_columns_are_given_by_name_position_or_mask(job):
    repaired = seen_by(DisparateImpactRemover(categorical=job), FRAME, LABEL, GROUP).X_
    assert repaired["job"].equals(FRAME["job"])
    assert not (repaired.iloc[:, :2] == FRAME.iloc[:, :2]).all().any()
    grown = seen_by(Synthesis(categorical=job, balance="multivariate"), FRAME, LABEL, GROUP).X_
    assert set(grown["job"]) == {0, 1, 2}
    assert grown["merit"].nunique() > len(FRAME)
    tree = CategoricalTree(ordered=job).fit(FRAME, LABEL)
    assert [len(it) for it in tree.categories_] == [600, 600, 3]
    assert tree.categories_[2].tolist() == [0.5, 1.5, np.inf]


def test_suppression_measures_a_named_category_as_one():
    # Each of 60 codes belongs to one group, which ten bins of the codes would hide.
    codes = 3 * np.random.default_rng(0).integers(20, size=600) + pd.factorize(GROUP)[0]
    method = Suppression(LR, categorical=["job"])
    assert method.fit(FRAME.assign(job=codes), LABEL, sensitive_features=GROUP).kept_.tolist() == [
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("categorical", "message"),
    [(["jobs"], "X lacks: jobs"), ([True, False], "mask of 2 columns"), ([3], "beyond X's 3")],
)
def test_columns_that_are_not_there_are_refused(categorical, message):
    with pytest.raises(FairstudyError, match=message):
        Suppression(LR, categorical=categorical).fit(FRAME, LABEL, sensitive_features=GROUP)


@pytest.mark.parametrize(
    "name",
    [
        "Massaging",
        "PreferentialSampling",
        "UniformSampling",
        "Suppression",
        "DisparateImpactRemover",
        "Reweighing",
    ],
)
@pytest.mark.parametrize(
    ("learner", "rows"),
    [
        (by_name(), MIXED),
        (CategoricalTree(max_depth=4, ordered=["merit", "proxy"]), MIXED),
        (CategoricalTree(max_depth=4, ordered=[0, 1]), MIXED.to_numpy()),
        (HistGradientBoostingClassifier(max_iter=15), MIXED.astype({"job": "category"})),
        (HistGradientBoostingClassifier(max_iter=15), MIXED.iloc[:, :2].to_numpy()),
    ],
    ids=["pipeline", "names", "objects", "categories", "blanks"],
)
def test_text_and_blanks_go_to_a_learner_that_handles_them(name, learner, rows):
    method = made(name, learner)
    before, after = (
        method.set_params(strength=strength)
        .fit(rows, LABEL, sensitive_features=GROUP)
        .predict(rows, sensitive_features=GROUP)
        for strength in (0, 1)
    )
    assert gap(after, LABEL, GROUP, "parity") < gap(before, LABEL, GROUP, "parity")
    assert (after == LABEL).mean() > 0.7


def test_a_suppressed_column_that_the_learner_names_has_no_say():
    method = Suppression(by_name(), strength=0.5).fit(MIXED, LABEL, sensitive_features=GROUP)
    changed = MIXED.assign(job="cook", proxy=9.0)
    np.testing.assert_array_equal(method.predict_proba(changed), method.predict_proba(MIXED))


def test_new_rows_hold_real_text():
    rows = MIXED.fillna({"merit": 0})
    grown = seen_by(Synthesis(balance="multivariate"), rows, LABEL, GROUP).X_
    pd.testing.assert_frame_equal(grown[:600], rows)
    assert set(grown["job"][600:].dropna()) == {"cook", "clerk", "nurse"}


@pytest.mark.parametrize(
    "method",
    [
        Massaging,
        PreferentialSampling,
        ExponentiatedGradient,
        mitigation.UniformSampling,
        mitigation.CovarianceConstraint,
        mitigation.PrejudiceRemover,
    ],
)
def test_a_sparse_matrix_is_as_good_as_a_dense_one(method):
    dense, sparse = (
        method(LR).fit(rows, LABEL, sensitive_features=GROUP).predict(rows)
        for rows in (X[:600], csr_array(X[:600]))
    )
    assert (dense == sparse).mean() > 0.98


def by_hand(rows, sensitive):
    return [
        GroupThresholds(by_name())
        .fit(rows.iloc[train], LABEL[train], sensitive_features=sensitive[train])
        .predict(rows.iloc[test], sensitive_features=sensitive[test])
        == LABEL[test]
        for train, test in KFold(2).split(rows)
    ]


@pytest.mark.parametrize(("routing", "scoring"), [(True, None), (False, None), (False, "accuracy")])
def test_thresholds_in_cross_validation_and_a_search(routing, scoring):
    rows = MIXED if routing else MIXED.assign(group=GROUP)
    attribute = {"sensitive_features": GROUP if routing else rows["group"]}
    options = {"cv": KFold(2), "scoring": scoring, "error_score": "raise"}
    method = GroupThresholds(by_name())
    with sklearn.config_context(enable_metadata_routing=routing):
        found = cross_validate(method, rows, LABEL, params=attribute, **options)["test_score"]
        search = GridSearchCV(method, {"strength": [1, 0]}, **options).fit(rows, LABEL, **attribute)
    assert found == pytest.approx(np.mean(by_hand(rows, GROUP), axis=1))
    assert search.cv_results_["mean_test_score"][0] == pytest.approx(found.mean())
    assert search.best_params_ == {"strength": 0}
    assert isinstance(search.best_estimator_, PostProcessing)


def scaled():
    return make_pipeline(StandardScaler(), LogisticRegression())


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    ("learner", "inner"),
    [
        (scaled(), lambda it: it),
        (make_pipeline(scaled()), lambda it: it[0]),
        (GridSearchCV(scaled(), {}, cv=2), lambda it: it.best_estimator_),
        (FixedThresholdClassifier(scaled()), lambda it: it.estimator_),
        (VotingClassifier([("a", scaled())]), lambda it: it.estimators_[0]),
        (
            CalibratedClassifierCV(scaled(), cv=2, ensemble=False),
            lambda it: it.calibrated_classifiers_[0].estimator,
        ),
    ],
    ids=["pipeline", "nested", "search", "threshold", "voting", "calibrated"],
)
def test_weights_reach_a_nested_classifier(learner, inner, routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        method = Reweighing(learner).fit(FRAME, LABEL, sensitive_features=GROUP)
    weights = method.weights_[pd.factorize(GROUP)[0], LABEL]
    expected = scaled().fit(FRAME, LABEL, logisticregression__sample_weight=weights)
    np.testing.assert_allclose(inner(method.estimator_)[-1].coef_, expected[-1].coef_)


@pytest.mark.parametrize("wrapper", [CalibratedClassifierCV, FixedThresholdClassifier])
def test_weights_that_would_be_lost_on_the_way_are_refused(wrapper):
    with pytest.raises(FairstudyError, match="takes no weights"):
        Reweighing(wrapper(KNeighborsClassifier())).fit(X, Y, sensitive_features=S)


@pytest.mark.parametrize(
    ("learner", "criterion"),
    [
        (CategoricalTree(ordered=True), "opportunity"),
        (DecisionTreeClassifier(), "odds"),
        (CategoricalForest(ordered=True), "opportunity"),
    ],
    ids=["DT", "scikit-learn", "RF"],
)
def test_the_gradient_corrects_a_learner_that_memorises(learner, criterion):
    method = ExponentiatedGradient(learner, criterion=criterion, max_iter=10)
    before, after = (
        method.set_params(strength=it).fit(X, Y, sensitive_features=S).predict(NEW_X)
        for it in (0, 1)
    )
    gaps = [gap(it, NEW_Y, NEW_S, criterion) for it in (before, after)]
    assert gaps[1] < gaps[0] * 0.6
    assert (after == NEW_Y).mean() > 0.65
