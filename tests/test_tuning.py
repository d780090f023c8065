"""Searches and nested estimators in a config."""

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from studies import Run
from test_learners import DATASET, GRID, applicants, first_fold, refitted, study_of

from fairstudy import FairstudyError, load_pipeline
from fairstudy.config.study import Study
from fairstudy.core.fingerprint import fingerprint
from fairstudy.core.streams import stream
from fairstudy.data.split import draw_folds
from fairstudy.pipeline.encoder import Encoder
from fairstudy.pipeline.model import Model
from fairstudy.study.records import Fit
from fairstudy.study.settling import settled
from fairstudy.study.tuning import LOSSES, tuned

LR = "sklearn.linear_model.LogisticRegression"
KNN = {"class": "sklearn.neighbors.KNeighborsClassifier", "search": {"n_neighbors": [1, 40]}}
NESTED = yaml.safe_load("""
pipeline:
  class: sklearn.pipeline.Pipeline
  parameters:
    steps:
      - [reduce, {class: sklearn.decomposition.PCA, parameters: {n_components: 5}}]
      - - decide
        - &forest
          class: sklearn.ensemble.ExtraTreesClassifier
          parameters: {n_estimators: 3, max_depth: 4}
  search: {decide__max_depth: [2, 3]}
calibrated:
  class: sklearn.calibration.CalibratedClassifierCV
  parameters:
    estimator: {class: fairstudy.trees.CategoricalForest}
    cv: {class: sklearn.model_selection.KFold, parameters: {n_splits: 2, shuffle: true}}
voting:
  class: sklearn.ensemble.VotingClassifier
  parameters: {estimators: [[a, *forest], [b, *forest]], voting: soft}
""")


class Watched(LogisticRegression):
    """Notes the rows that each fit reads, and those that it then scores."""

    seen = []

    def fit(self, X, y, sample_weight=None):
        self.rows_ = set(X[:, -1].tolist())
        return super().fit(X, y, sample_weight)

    def predict_proba(self, X):
        self.seen.append((self.rows_, set(X[:, -1].tolist())))
        return super().predict_proba(X)


def checked(definition, **grid):
    config = {"study": "s", "learners": {"X": definition}}
    config["grid"] = GRID | {"datasets": ["german"], "samplers": ["without-resampling"]} | grid
    return settled(Study.load(config), config, None)[0]


def with_persons(definition, frame, **grid):
    config = {"study": "s", "seeds": 1, "learners": {"X": definition}, "grid": GRID | grid}
    config["datasets"] = {"d": DATASET | {"file": "frame:d", "person": "id"}}
    return Run(Study.load(config), frame=frame)


@pytest.mark.parametrize("scoring", ["brier", "accuracy"])
@pytest.mark.parametrize("seed", range(3))
def test_the_choice_is_that_of_cross_validation_by_hand(scoring, seed):
    values = [1, 3, 9, 27, 81]
    run = Run(study_of(KNN | {"search": {"n_neighbors": values}}), frame=applicants(200, signal=3))
    table, part, label = run.table, run.part, run.part.label
    encoder = Encoder("numeric", False).fit(table)
    folds = PredefinedSplit(draw_folds(label, part.person, 3, stream(seed, "tuning")))
    losses = []
    for value in values:
        model, X = KNeighborsClassifier(value), encoder.transform(table)
        scores = cross_val_predict(model, X, label, cv=folds, method="predict_proba")[:, 1]
        losses.append(np.mean(((scores if scoring == "brier" else scores > 0.5) * 1 - label) ** 2))
    learner = run.study.learners["X"].model_dump() | {"scoring": scoring}
    chosen = tuned(learner, encoder, table, part, Fit(np.ones(200, int), np.empty(0, int), seed))
    assert chosen["search"] == {"n_neighbors": [values[np.argmin(losses)]]}


@pytest.mark.parametrize("scoring", LOSSES)
def test_each_loss_prefers_better_scores_and_counts_copies(scoring):
    rng = np.random.default_rng(0)
    label, copies, noise = rng.integers(2, size=50), rng.integers(1, 4, 50), rng.random(50)
    loss, once = LOSSES[scoring], np.ones(copies.sum())
    assert loss(label, (label + noise) / 2, copies) < loss(label, noise, copies)
    repeated = loss(label.repeat(copies), noise.repeat(copies), once)
    assert loss(label, noise, copies) == pytest.approx(repeated)


@pytest.mark.parametrize(
    ("sampler", "mitigation"),
    [
        ("without-resampling", "none"),
        ("oversampling-label", "none"),
        ("undersampling-label", "none"),
        ("oversampling-label", "reweighing"),
        ("without-resampling", "smote-label"),
        ("without-resampling", "preferential-sampling"),
    ],
)
def test_no_person_is_on_both_sides_of_an_inner_fold(monkeypatch, sampler, mitigation):
    monkeypatch.setattr(Watched, "seen", [])
    people = applicants(100, shift=-1)
    frame = pd.concat([people, people]).assign(id=np.tile(np.arange(100), 2))  # `f` tells who
    watched = {"class": f"{__name__}.Watched", "search": {"C": [0.1, 1]}}
    first_fold(with_persons(watched, frame), sampler, mitigation=mitigation)
    inner, (_, validation) = Watched.seen[:6], Watched.seen[-1]  # two values, in three folds
    assert {frozenset(scored) for _, scored in Watched.seen[6:]} == {frozenset(validation)}
    for trained, scored in inner:
        assert not trained & scored
        assert not (trained | scored) & validation


@pytest.mark.parametrize("sampler", ["without-resampling", "oversampling-label"])
def test_tuning_is_not_won_by_memorising(sampler):
    # The label is noise. One neighbour would win if it could find a copy, or the same person.
    people = applicants(200, shift=-1, signal=0)
    run = with_persons(KNN, pd.concat([people, people]).assign(id=np.tile(np.arange(200), 2)))
    assert refitted(run, sampler).model.estimator.n_neighbors == 40


@pytest.mark.parametrize("encoding", ["integer", "one-hot", "numeric"])
def test_our_trees_are_tuned(encoding):
    frame, tree = applicants(300, signal=2), {"class": "fairstudy.trees.CategoricalTree"}
    definitions = tree | {"search": {"max_depth": [30, 1]}}, tree | {"parameters": {"max_depth": 1}}
    found, expected = (
        first_fold(Run(study_of(it, encodings=[encoding]), frame=frame)) for it in definitions
    )
    np.testing.assert_allclose(found.scores, expected.scores)


def test_a_mitigation_gets_the_tuned_learner_and_the_file_keeps_it(tmp_path):
    frame = applicants(300, signal=2)
    run = Run(study_of({"class": LR, "search": {"C": ["1e-6", 0.5]}}), frame=frame)
    candidate = {"encoding": "numeric", "sensitive_attribute": "removed", "strength": 1.0}
    candidate |= {"sampler": "without-resampling", "learner": "X", "mitigation": "reweighing"}
    run.refit(candidate | {"attribute_at_decision": False}).save(tmp_path / "p.zip")
    assert load_pipeline(tmp_path / "p.zip").steps[-2].C == 0.5


def test_a_label_too_rare_to_tune_on_gives_the_first_values():
    run = Run(study_of({"class": LR, "search": {"C": [3, 1]}}), frame=applicants(100))
    weights = 1 - run.part.label
    weights[run.part.label.argmax()] = 5  # copies of one person
    learner, encoder = run.study.learners["X"].model_dump(), Encoder("numeric", False)
    fit = Fit(weights, np.empty(0, int), 0)
    assert tuned(learner, encoder.fit(run.table), run.table, run.part, fit)["search"] == {"C": [3]}


@pytest.mark.parametrize("name", NESTED)
def test_a_nested_estimator_is_seeded_and_saved(tmp_path, name):
    frame = applicants(150)
    checked(NESTED[name])
    run = Run(study_of(NESTED[name]), frame=frame)
    refitted(run, "without-resampling").save(tmp_path / "p.zip")
    found = load_pipeline(tmp_path / "p.zip").predict(frame)
    assert found["score"].nunique() > 2
    pd.testing.assert_frame_equal(found, refitted(run, "without-resampling").predict(frame))
    assert len(first_fold(run, mitigation="reweighing").scores) == 30


def test_nested_parts_are_set_up_as_they_are_alone():
    encoder = Encoder("numeric", False).fit(Run(study_of(KNN), frame=applicants(100)).table)
    voting, calibrated = (Model.of(encoder, NESTED[it], [], 0) for it in ("voting", "calibrated"))
    assert len({it.random_state for _, it in voting.estimator.estimators} - {None}) == 2
    assert calibrated.estimator.estimator.ordered is True


def test_a_whole_step_can_be_searched():
    steps = [["decide", {"class": "sklearn.dummy.DummyClassifier"}]]
    learner = {"class": "sklearn.pipeline.Pipeline", "parameters": {"steps": steps}}
    learner["search"] = {"decide": [steps[0][1], {"class": LR}]}
    checked(learner)
    run = Run(study_of(learner), frame=applicants(200, signal=2))
    assert type(refitted(run, "without-resampling").model.estimator[-1]) is LogisticRegression


@pytest.mark.parametrize("place", ["parameters", "search"])
def test_the_code_of_a_nested_class_is_in_the_key(tmp_path, monkeypatch, place):
    monkeypatch.syspath_prepend(tmp_path)
    own, keys = {"class": "own_part.Part"}, set()
    learner = {"class": "sklearn.calibration.CalibratedClassifierCV"}
    learner[place] = {"estimator": [own] if place == "search" else own}
    for size in 1, 2:
        (tmp_path / "own_part.py").write_text(f"class Part:\n    size = {size}\n")
        keys.add(fingerprint(parameters=study_of(learner).learners["X"].model_dump()))
    assert len(keys) == 2


def calibrated(estimator):
    return NESTED["calibrated"] | {"parameters": {"estimator": estimator}}


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ({"class": LR, "search": {"C": 1}}, "C needs a list"),
        ({"class": LR, "search": {"C": []}}, "C needs a list"),
        ({"class": LR, "search": {"c": [1]}}, "unknown parameter in search 'c'; valid choices: C,"),
        ({"class": LR, "search": {"C": [1, -1]}}, "'C' parameter of LogisticRegression must be"),
        ({"class": LR, "search": {"random_state": [1, 2]}}, "random_state cannot be tuned"),
        ({"class": LR, "search": {"C": [1] * 15, "tol": [1] * 15}}, "225 combinations"),
        ({"class": LR, "scoring": "auc"}, "only together with `search`"),
        ({"class": LR, "scoring": "roc", "search": {"C": [1]}}, "valid choices: 'brier'"),
        ({"class": "xgboost.XGBClassifier", "search": {"max_dept": [2]}}, "search 'max_dept'"),
        ({"class": "fairstudy.trees.CategoricalTree", "search": {"max_depth": [2, 0]}}, "least 1"),
        (calibrated({"class": "sklaern.svm.SVC"}), "at estimator .*cannot find 'sklaern"),
        (calibrated({"class": "sklearn.svm.SVK"}), "sklearn.svm.SVK cannot be made"),
        (calibrated({"class": LR, "params": {}}), "unknown key 'params'"),
        (calibrated({"class": LR, "search": {"C": [1]}}), "unknown key 'search'"),
        (calibrated({"class": LR, "parameters": {"c": 1}}), "LogisticRegression cannot be made"),
        (calibrated({"class": LR, "parameters": {"C": "big"}}), "'C' parameter"),
        (calibrated(LR), "'estimator' parameter"),
        (
            {"class": "sklearn.pipeline.Pipeline", "parameters": {"steps": [{"class": LR}]}},
            r"steps must be a list of \[name",
        ),
        (
            {
                "class": "sklearn.pipeline.Pipeline",
                "parameters": {"steps": [["a", LR], ["b", {"class": LR}]]},
            },
            r"steps must be a list of \[name",
        ),
    ],
)
def test_a_fault_is_named_before_the_run(definition, message):
    with pytest.raises(FairstudyError, match=f"Config error in learners.X.*{message}"):
        checked(definition)


def test_each_searched_value_must_suit_the_grid():
    learner = {"class": "sklearn.linear_model.SGDClassifier"}
    checked(learner | {"search": {"early_stopping": [False]}}, mitigations=["smote-label"])
    with pytest.raises(FairstudyError, match="validate on copies"):
        checked(
            learner | {"search": {"early_stopping": [False, True]}}, mitigations=["smote-label"]
        )
