"""A saved pipeline comes back as it was, and needs trust only for code that is not known."""

import pickle
import re
import sys
import zipfile
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from fitting import GROUP, PEOPLE, fitted
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from matrices import learner_for
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from fairstudy import FairstudyError, load_pipeline
from fairstudy.cli import main
from fairstudy.config.study import BUILTIN
from fairstudy.pipeline.saved import saving_obstacle
from fairstudy.pipeline.storage import building, document, known, pickles, values

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

MEMBERS = [("a", make_pipeline(StandardScaler(), LogisticRegression())), ("b", GaussianNB())]
COMPOSED = {
    "columns": make_pipeline(
        make_column_transformer((OneHotEncoder(), [0]), remainder=FunctionTransformer(np.tanh)),
        LogisticRegression(),
    ),
    "forest": RandomForestClassifier(3),
    "voting": VotingClassifier(MEMBERS, voting="soft"),
    "stacking": StackingClassifier(MEMBERS, cv=2),
    "calibrated": CalibratedClassifierCV(make_pipeline(StandardScaler(), LinearSVC()), cv=2),
    "searched": GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=2, scoring="f1"),
    "tuned": TunedThresholdClassifierCV(LogisticRegression(), cv=2, thresholds=5),
    "lambda": make_pipeline(FunctionTransformer(lambda X: X), LogisticRegression()),
}


def learner(name):
    return COMPOSED[name]


def composed(name):
    return {"class": f"{__name__}.learner", "parameters": {"name": name}}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "pipeline.zip"


def assert_comes_back(pipeline, file, trust=()):
    pipeline.save(file)
    loaded = load_pipeline(file, trust=trust)
    pd.testing.assert_frame_equal(
        loaded.predict(PEOPLE), pipeline.predict(PEOPLE), check_exact=True
    )
    text = zipfile.ZipFile(file).read("model.json").decode()
    for name in re.findall(r'"(?:new|call|name)":"([^"]+)"', text):
        assert "._" not in name
        assert not re.match(r"fairstudy\.(?!(mitigation|trees)\.\w+$)", name)


@pytest.mark.parametrize("encoding", ["integer", "one-hot", "numeric"])
@pytest.mark.parametrize("name", BUILTIN["learners"])
def test_each_built_in_learner_needs_no_trust(name, encoding, file):
    assert_comes_back(fitted(name, encoding=encoding), file)


@pytest.mark.parametrize("name", BUILTIN["mitigations"])
def test_each_built_in_mitigation_needs_no_trust(name, file):
    assert_comes_back(fitted(learner_for(name), name), file)


@pytest.mark.parametrize(
    ("name", "mitigation"),
    [(name, None) for name in COMPOSED if name != "lambda"]
    + [(name, "reweighing") for name in ("voting", "calibrated", "searched", "tuned")]
    + [("columns", "suppression")],
)
def test_common_compositions_need_no_trust(name, mitigation, file):
    assert_comes_back(fitted(composed(name), mitigation), file)


@pytest.mark.parametrize(
    ("path", "parameters", "needed"),
    [
        ("own_steps.Learner", {}, ["own_steps.Learner"]),
        ("sklearn.svm.SVC", {}, ["sklearn.svm.SVC"]),
        ("xgboost.XGBClassifier", {"n_jobs": 1}, ["xgboost.Booster", "xgboost.XGBClassifier"]),
        (
            "lightgbm.LGBMClassifier",
            {"n_jobs": 1, "verbose": -1},
            ["lightgbm.Booster", "lightgbm.LGBMClassifier"],
        ),
    ],
)
def test_any_other_class_needs_the_trust_that_the_refusal_names(path, parameters, needed, file):
    assert_comes_back(fitted({"class": path, "parameters": parameters}), file, needed)
    with pytest.raises(FairstudyError, match=f"--trust {' '.join(needed)} or"):
        load_pipeline(file)
    with pytest.raises(FairstudyError, match=f"--trust {needed[0]} or"):
        load_pipeline(file, trust=[*needed[1:], path.split(".")[0]])


def test_the_command_imports_a_module_only_when_it_is_trusted(file, monkeypatch, capsys):
    fitted("own_steps.Learner").save(file)
    monkeypatch.delitem(sys.modules, "own_steps")
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.chdir(file.parent)
    PEOPLE.to_csv("new.csv", index=False)
    assert main(["predict", "pipeline.zip", "new.csv"]) == 2
    assert "--trust own_steps.Learner" in capsys.readouterr().err
    assert "own_steps" not in sys.modules
    assert main(["predict", "pipeline.zip", "new.csv", "--trust", "own_steps.Learner"]) == 0
    assert len(pd.read_csv("decisions.csv")) == len(PEOPLE)


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("EqualGroups", ["EqualGroups", "LogisticRegression", "Threshold"]),
        ("AboveGroupMedian", ["LogisticRegression", "AboveGroupMedian"]),
    ],
)
def test_a_new_mitigation_or_decision_rule_takes_one_file(name, steps, file):
    pipeline = fitted("LR", f"own_steps.{name}")
    assert [type(it).__name__ for it in pipeline.steps] == ["Preparation", "Encoder", *steps]
    assert_comes_back(pipeline, file, trust=f"own_steps.{name}")
    decided = pipeline.predict(PEOPLE)
    assert not decided.equals(fitted("LR").predict(PEOPLE))
    if name == "AboveGroupMedian":
        assert decided["favourable"].groupby(GROUP).mean().between(0.45, 0.55).all()


def test_what_cannot_be_saved_is_told_before_fitting_and_harms_no_file(file):
    class Local(LogisticRegression):
        pass

    assert "<lambda> cannot be imported by name" in saving_obstacle(COMPOSED["lambda"])
    assert "Local cannot be imported by name" in saving_obstacle(Local())
    assert saving_obstacle(COMPOSED["searched"]) == ""
    file.write_text("earlier")
    with pytest.raises(FairstudyError, match=r"cannot be saved: .*<lambda>.* top level"):
        fitted(composed("lambda")).save(file)
    assert file.read_text() == "earlier"


def test_each_known_name_exists_and_is_written_as_it_is_listed():
    for name in known.ALL:
        described = document.read(*document.write(resolve_name(known.TAGS.get(name, name))))
        assert list(described.names) == [name]


def through_both_formats(value):
    yield building.build(document.read(*document.write(value)), values.MAKERS, [])
    for protocol in 4, 5:
        yield building.build(pickles.read(pickle.dumps(value, protocol)), pickles.MAKERS, [])


DTYPES = st.one_of(
    arrays.integer_dtypes(),
    arrays.floating_dtypes(),
    arrays.boolean_dtypes(),
    arrays.unicode_string_dtypes(),
    st.just(np.dtype([("count", "i4"), ("pair", "f8", (2,))])),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0)), st.booleans())
def test_an_array_keeps_its_bytes_and_layout(array, transposed):
    array = array.T if transposed else array
    for back in through_both_formats(array):
        assert (back.dtype, back.shape) == (array.dtype, array.shape)
        assert back.tobytes() == array.tobytes()
        assert np.isfortran(back) == np.isfortran(array)


def test_plain_values_generators_and_cycles_come_back():
    plain = [{1: (2.5, None), "a": {3}}, b"\0", float("inf"), range(3), np.str_(""), 2**70]
    looped = LogisticRegression()
    looped.held = [looped]
    table = np.array([["a", None], [1, 2.5]], object).T
    drawing = np.random.RandomState(1), np.random.default_rng(1)
    for back in through_both_formats([plain, looped, table, drawing]):
        assert back[0] == plain
        assert back[1].held[0] is back[1]
        assert back[2].tolist() == table.tolist()
        assert back[3][0].random() == np.random.RandomState(1).random()
        assert back[3][1].random() == np.random.default_rng(1).random()
