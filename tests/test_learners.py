"""Other people's estimators in a study: format, seeds, thresholds, copies and samplers."""

import numpy as np
import pandas as pd
import pytest
from imblearn.under_sampling import OneSidedSelection
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    VotingClassifier,
)
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    KFold,
    TunedThresholdClassifierCV,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from studies import Run, frame_study

from fairstudy import FairstudyError
from fairstudy.config.study import BUILTIN
from fairstudy.estimators.copies import fit_on_sample
from fairstudy.estimators.learners import favourable_scores
from fairstudy.estimators.nested import seed_parts
from fairstudy.pipeline.encoder import Encoder
from fairstudy.pipeline.migration import migrated
from fairstudy.pipeline.model import Model
from fairstudy.pipeline.steps import Step
from fairstudy.study.compatibility import check
from fairstudy.study.preflight import settle

DATASET = {"label": "y", "favourable": "1", "sensitive": {"sex": {"reference": "M"}}}
DATASET |= {"split": {"share": 0}}
GRID = {"encodings": ["numeric"], "sensitive_attribute": ["removed"], "learners": ["X"]}


def applicants(size, shift=0.0, signal=1.0):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(size, 6)), columns=list("abcdef"))
    job, sex = rng.integers(12, size=size), rng.choice(["F", "M"], size)
    odds = signal * (frame["a"] + 0.8 * (job % 2) - 0.4) + shift
    return frame.assign(
        job=[f"job {it}" for it in job], sex=sex, y=(odds + rng.logistic(size=size) > 0) * 1
    )


def forest():
    return RandomForestClassifier(5)


class HiddenForest(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.forest_ = forest().fit(X, y)
        return self

    def predict(self, X):
        return self.forest_.predict(X)


class Strict(LogisticRegression):
    def predict(self, X):
        return (self.predict_proba(X)[:, 1] > 0.7).astype(int)


class Cleaner(OneSidedSelection):
    """A sampler of the user's own that reads the features."""


SHARED = make_pipeline(StandardScaler(), forest())
LEARNERS = {
    "pipeline": lambda: make_pipeline(StandardScaler(), forest()),
    "shared": lambda: SHARED,
    "voting": lambda: VotingClassifier([("a", forest()), ("b", forest())], voting="soft"),
    "shuffled": lambda: CalibratedClassifierCV(forest(), cv=KFold(2, shuffle=True)),
    "candidates": lambda: GridSearchCV(make_pipeline(LinearSVC()), {"linearsvc": [forest()]}, cv=2),
    "hidden": HiddenForest,
    "fixed": lambda: FixedThresholdClassifier(LogisticRegression(), threshold=0.3),
    "margin": lambda: FixedThresholdClassifier(LinearSVC(), threshold=0.2),
    "log-odds": lambda: FixedThresholdClassifier(
        LogisticRegression(), threshold=1, response_method="decision_function"
    ),
    "of-zero": lambda: FixedThresholdClassifier(LogisticRegression(), threshold=0.3, pos_label=0),
    "tuned": lambda: make_pipeline(
        StandardScaler(), TunedThresholdClassifierCV(LogisticRegression(), scoring="f1", cv=2)
    ),
    "strict": Strict,
    "calibrated-forest": lambda: CalibratedClassifierCV(
        RandomForestClassifier(20), cv=KFold(3, shuffle=True)
    ),
    "calibrated-pipeline": lambda: CalibratedClassifierCV(
        make_pipeline(StandardScaler(), RandomForestClassifier(20)), cv=KFold(3, shuffle=True)
    ),
    "searched-neighbours": lambda: GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 25]}),
    "stopping": lambda: SGDClassifier(early_stopping=True),
}


def learner(name):
    return LEARNERS[name]()


def defined(name):
    return {"class": f"{__name__}.learner", "parameters": {"name": name}}


def study_of(definition, samplers=None, **grid):
    config = {"learners": {"X": definition}, "samplers": samplers or {}, "grid": GRID | grid}
    return frame_study(DATASET, seeds=1, **config)


def first_fold(run, sampler="without-resampling", learner="X", mitigation="none"):
    return next(iter(run.scores(learner, sampler, mitigation)))._replace(seconds=0)


def fitted(definition, frame, mitigation=None):
    """A model of all the rows, with its table and the matrix that it reads."""
    run = Run(study_of(definition), frame=frame)
    table, part = run.table, run.part
    method = mitigation and run.study.mitigations[mitigation].model_dump()
    steps = [Step(method, 1.0)] if method else []
    model = Model.of(Encoder("numeric", False).fit(table), definition, steps, 2**32 - 1)
    model.fit(table, part.label, part.cell)
    return model, table, model.encoder.transform(table), part


def refitted(run, sampler):
    candidate = {"encoding": "numeric", "sensitive_attribute": "removed", "strength": 0.0}
    candidate |= {"sampler": sampler, "learner": "X", "mitigation": "none"}
    return run.refit(candidate | {"attribute_at_decision": False})


@pytest.mark.parametrize(
    ("path", "parameters", "mitigation"),
    [
        ("xgboost.XGBClassifier", {}, None),
        ("xgboost.XGBClassifier", {}, "reweighing"),
        ("xgboost.XGBRFClassifier", {}, None),
        ("lightgbm.LGBMClassifier", {"verbose": -1}, None),
    ],
)
@pytest.mark.parametrize("most_cells", [5_000, 10**7], ids=["sparse", "dense"])
def test_rows_are_scored_in_the_format_of_training(
    monkeypatch, path, parameters, mitigation, most_cells
):
    monkeypatch.setattr("fairstudy.pipeline.model._MOST_CELLS", most_cells)
    definition = {"class": path, "parameters": parameters | {"n_estimators": 10, "n_jobs": 1}}
    definition["native_categories"] = False
    model, table, _, part = fitted(definition, applicants(1000), mitigation)
    assert model.sparse == (most_cells == 5_000)
    expected = model.estimator.predict_proba(model.encoder.transform(table, model.sparse))[:, 1]
    for limit in 5_000, 10**7:
        monkeypatch.setattr("fairstudy.pipeline.model._MOST_CELLS", limit)
        for rows in slice(1), slice(50), slice(None):
            scores = model.scores(table.take(rows), part.cell[rows])
            np.testing.assert_allclose(scores, expected[rows], atol=1e-6)


@pytest.mark.parametrize(
    "name", ["pipeline", "shared", "voting", "shuffled", "candidates", "hidden"]
)
@pytest.mark.parametrize("mitigation", ["none", "massaging", "thresholds-parity"])
def test_nested_estimators_are_seeded(name, mitigation):
    run = Run(study_of(defined(name)), frame=applicants(200))
    first, second = (first_fold(run, mitigation=mitigation) for _ in range(2))
    np.testing.assert_equal(first, second)
    assert SHARED[-1].random_state is None


def test_members_get_their_own_seeds_and_keep_those_that_they_have():
    members = [forest(), forest(), RandomForestClassifier(random_state=7)]
    seed_parts(VotingClassifier(list(zip("abc", members, strict=True))), 0)
    seeds = [it.random_state for it in members]
    assert len(set(seeds) - {None}) == 3
    assert seeds[2] == 7


@pytest.mark.parametrize("name", ["fixed", "margin", "log-odds", "of-zero", "tuned", "strict"])
@pytest.mark.parametrize("mitigation", [None, "reweighing", "massaging"])
def test_a_learners_own_threshold_is_honoured(name, mitigation):
    model, table, matrix, part = fitted(defined(name), applicants(400), mitigation)
    own = model.estimator.estimator_ if mitigation else model.estimator
    scores = model.scores(table, part.cell).astype(np.float32)
    assert ((own.decision_function(matrix) > 0) != own.predict(matrix)).any()
    np.testing.assert_array_equal(scores > 0.5, own.predict(matrix))
    assert (
        np.corrcoef(scores.argsort().argsort(), own.decision_function(matrix).argsort().argsort())[
            0, 1
        ]
        > 0.999
    )


def test_scores_are_stretched_around_a_declared_threshold():
    X, y = np.linspace(-3, 3, 200)[:, None], np.arange(200) > 100
    model = FixedThresholdClassifier(LogisticRegression(C=0.01), threshold=0.25).fit(X, y)
    chance = expit(model.decision_function(X))
    expected = np.where(chance < 0.25, 2 * chance, 0.5 + (chance - 0.25) / 1.5)
    np.testing.assert_allclose(favourable_scores(model, X), expected)


@pytest.mark.parametrize("mitigation", [None, "massaging"])
def test_a_model_saved_when_thresholds_were_ignored_decides_as_it_did(mitigation):
    model, table, matrix, part = fitted(defined("fixed"), applicants(200), mitigation)
    own = model.estimator.estimator_ if mitigation else model.estimator
    assert migrated(model) is model
    del model.encoder.fitted_rows
    scores = migrated(Model(*model[:3])).scores(table, part.cell)
    np.testing.assert_allclose(scores, own.predict_proba(matrix)[:, 1])


@pytest.mark.parametrize("sampler", ["without-resampling", "oversampling-label"])
def test_the_network_learns_a_rare_label(sampler):
    run = Run(study_of(BUILTIN["learners"]["LR"]), frame=applicants(2000, shift=-2.6))
    label, auc = run.part.label, {}
    assert 0.08 < label.mean() < 0.12
    for name in "LR", "MLP":
        models = run.scores(name, sampler)
        auc[name] = np.mean([roc_auc_score(label[it.rows], it.scores) for it in models])
    assert auc["MLP"] > auc["LR"] - 0.03


@pytest.mark.parametrize("name", ["calibrated-forest", "calibrated-pipeline"])
def test_calibration_is_not_fooled_by_copies(name):
    # The label is noise. Calibrated on copies, a forest is sure of nearly every row.
    frame = applicants(400, shift=-2, signal=0)
    run = Run(study_of(defined(name)), frame=frame)
    assert first_fold(run, "oversampling-label").scores.mean() > 0.35


def test_the_final_model_is_not_fooled_by_copies():
    frame = applicants(500, shift=-2, signal=0)
    run = Run(study_of(defined("calibrated-forest")), frame=frame[:400])
    assert refitted(run, "oversampling-label").predict(frame[400:])["score"].mean() > 0.35


@pytest.mark.parametrize(
    "model",
    [
        MLPClassifier(early_stopping=True),
        HistGradientBoostingClassifier(),
        GradientBoostingClassifier(n_iter_no_change=2),
        LogisticRegressionCV(),
        make_pipeline(StandardScaler(), SGDClassifier(early_stopping=True)),
        GridSearchCV(make_pipeline(LogisticRegression()), {}),
    ],
    ids=lambda it: type(it).__name__,
)
def test_a_learner_that_validates_gets_each_row_once_with_its_count(monkeypatch, model):
    given = []
    monkeypatch.setattr("fairstudy.estimators.copies.fit_weighted", lambda *it: given.extend(it))
    origin = np.array([0, 0, 0, 2, 5, 5])
    fit_on_sample(model, 10 * origin[:, None], origin % 2, origin)
    assert [np.ravel(it).tolist() for it in given[1:]] == [[0, 20, 50], [0, 0, 1], [3, 1, 2]]


@pytest.mark.parametrize("mitigation", ["smote-label", "massaging"])
def test_automatic_early_stopping_is_off_where_copies_cannot_be_weights(mitigation):
    definition = BUILTIN["learners"]["GB"] | {"parameters": {"max_iter": 2}}
    model, table, _, part = fitted(definition, applicants(200), mitigation)
    if mitigation == "massaging":
        assert model.estimator.estimator_.early_stopping == "auto"
        twice = np.arange(200).repeat(2)
        model.fit(table.take(twice), part.label[twice], part.cell[twice], twice)
    assert model.estimator.estimator_.early_stopping is False


@pytest.mark.parametrize(
    ("name", "sampler", "mitigation", "named"),
    [
        ("searched-neighbours", "oversampling-label", "none", "oversampling-label with X"),
        ("searched-neighbours", "without-resampling", "preferential-sampling", "sampling with X"),
        ("stopping", "without-resampling", "smote-label", "smote-label with X"),
        ("stopping", "oversampling-label", "reweighing", "label and reweighing with X"),
    ],
)
def test_validation_on_copies_is_refused_before_the_run(name, sampler, mitigation, named):
    study = study_of(defined(name), mitigations=[mitigation])
    study = study.model_copy(update={"grid": study.grid.model_copy(update={"samplers": [sampler]})})
    with pytest.raises(FairstudyError, match=f"{named}: .*validate on copies"):
        check(study)
    with pytest.raises(FairstudyError, match="validate on copies"):
        first_fold(Run(study, frame=applicants(200, shift=-1)), sampler, mitigation=mitigation)


@pytest.mark.parametrize(
    ("most", "sampler", "mitigation", "refused"),
    [
        (160, "without-resampling", "smote-label", False),
        (159, "without-resampling", "smote-label", True),
        (159, "without-resampling", "massaging+smote-label", True),
        (160, "oversampling-label", "smote-label", True),
    ],
)
def test_a_row_limit_is_checked_before_the_run(monkeypatch, most, sampler, mitigation, refused):
    monkeypatch.setattr("fairstudy.mitigation.Synthesis.most_rows", most)
    study = frame_study(DATASET, grid={"samplers": [sampler], "mitigations": [mitigation]})
    frames = {"d": applicants(200, shift=-1)}
    if refused:
        with pytest.raises(FairstudyError, match=f"smote-label takes at most {most} rows"):
            settle(study, False, frames)
    else:
        assert settle(study, False, frames).sizes["d"].rows == 200


def test_the_built_in_learners_run_on_any_sample():
    mitigations = ["smote-label", "preferential-sampling", "thresholds-parity"]
    grid = {"learners": list(BUILTIN["learners"]), "mitigations": mitigations}
    assert check(frame_study(DATASET, grid=grid)) is None
    assert check(study_of(defined("stopping"), mitigations=["thresholds-parity"])) is None


@pytest.mark.parametrize(
    "path",
    ["under_sampling.OneSidedSelection", "under_sampling.NearMiss", "over_sampling.SMOTE"],
)
def test_a_sampler_that_reads_features_is_refused_with_the_config(path):
    with pytest.raises(FairstudyError, match="reads the features"):
        study_of(defined("fixed"), {"S": {"class": f"imblearn.{path}"}})


@pytest.mark.parametrize(
    ("sampler", "message"),
    [
        ({"class": f"{__name__}.Cleaner"}, "reads the features"),
        (
            {"class": "imblearn.over_sampling.RandomOverSampler", "parameters": {"shrinkage": 1}},
            "makes new rows",
        ),
    ],
)
def test_any_other_such_sampler_is_found_by_trial(sampler, message):
    config = {"samplers": {"S": sampler}, "grid": {"samplers": ["S"]}}
    study = frame_study(DATASET, seeds=1, **config)
    with pytest.raises(FairstudyError, match=f"samplers.S: .*{message}"):
        check(study)
    with pytest.raises(FairstudyError, match=message):
        Run(study, frame=applicants(200, shift=-1)).samples("S")


def test_the_gradient_is_not_fooled_by_copies():
    frame = applicants(2500, shift=-3, signal=2)
    frame["a"] -= 1.5 * (frame["sex"] == "F")  # women's merit is understated
    study = study_of(defined("fixed"), mitigations=["gradient-opportunity"])
    study.mitigations["gradient-opportunity"].strengths[:] = [1]
    study.mitigations["gradient-opportunity"].parameters["max_iter"] = 8
    run = Run(study, frame=frame)
    part, gaps = run.part, []
    for mitigation in "none", "gradient-opportunity":
        models = list(run.scores("RF", "oversampling-label", mitigation))
        rows, scores = (
            np.concatenate([getattr(it, key) for it in models]) for key in ("rows", "scores")
        )
        deserving = part.label[rows] == 1
        rates = pd.Series(scores > 0.5)[deserving].groupby(part.cell[rows][deserving]).mean()
        gaps.append(np.ptp(rates))
    assert gaps[0] > 0.15
    assert gaps[1] < gaps[0] / 2
