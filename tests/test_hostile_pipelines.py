"""Pipeline files made in bad faith. At worst, each would create a marker in the test's folder."""

import functools
import json
import os
import pickle
import struct
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from fitting import PEOPLE, fitted
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import Bunch

from fairstudy import FairstudyError, load_pipeline
from fairstudy.pipeline.storage import document

ABOUT = fitted().about.model_dump(mode="json")


class Calls:
    """Is stored as a call of a function."""

    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


@pytest.fixture
def marker(tmp_path):
    yield str(tmp_path / "marker.npy")
    assert not (tmp_path / "marker.npy").exists()


@pytest.fixture
def archived(tmp_path):
    def write(version, members, method=zipfile.ZIP_DEFLATED, **about):
        with zipfile.ZipFile(tmp_path / "hostile.zip", "w", method) as archive:
            archive.writestr("about.json", json.dumps(ABOUT | {"format": version} | about))
            for name, content in members.items():
                archive.writestr(name, content)
        return tmp_path / "hostile.zip"

    return write


@pytest.fixture(params=[1, 2], ids=["format-1", "format-2"])
def stored(request, archived):
    def write(root):
        if request.param == 1:
            return archived(1, {"model.pickle": pickle.dumps(root)})
        text, arrays = document.write(root)
        return archived(2, {"model.json": text, "arrays.bin": arrays})

    return write


GADGETS = {
    "mkdir": lambda marker: Calls(os.mkdir, (marker,)),
    "eval": lambda marker: Calls(eval, (f"open({marker!r}, 'w').close()",)),
    "getattr": lambda marker: FunctionTransformer(np.zeros(1).tofile),
    "partial": lambda marker: FunctionTransformer(functools.partial(np.tanh)),
    "save": lambda marker: Calls(np.save, (marker, 1)),
    "memmap": lambda marker: Calls(np.memmap, (marker, "u1", "w+", 0, (1,))),
    "to_pickle": lambda marker: Calls(pd.to_pickle, (1, marker)),
    "loads": lambda marker: Calls(pickle.loads, (pickle.dumps(Calls(os.mkdir, (marker,))),)),
    "savetxt": lambda marker: FunctionTransformer(np.savetxt, kw_args={"fname": marker}),
}


@pytest.mark.parametrize("name", GADGETS)
def test_an_unknown_function_is_refused_by_name(name, stored, marker):
    with pytest.raises(FairstudyError, match=rf"does not know: .*\.{name}\b"):
        load_pipeline(stored(GADGETS[name](marker)))


def test_trust_is_what_lets_a_function_run(stored, tmp_path):
    with pytest.raises(FairstudyError, match="does not work here"):
        load_pipeline(stored(GADGETS["save"](str(tmp_path / "made.npy"))), trust="numpy.save")
    assert (tmp_path / "made.npy").exists()


def calling(module, name, argument):
    """A pickle of protocol 4, and a document, that call a name which need not exist."""
    module_, name_, argument_ = (
        pickle.BINUNICODE + struct.pack("<I", len(it.encode())) + it.encode()
        for it in (module, name, argument)
    )
    call = module_ + name_ + pickle.STACK_GLOBAL + argument_ + pickle.TUPLE1 + pickle.REDUCE
    return {
        "model.pickle": pickle.PROTO + b"\4" + call + pickle.STOP,
        "model.json": json.dumps({"call": f"{module}.{name}", "id": 0, "args": [argument]}),
        "arrays.bin": b"",
    }


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("fairstudy.mitigation.base", "np.lib._npyio_impl.os.mkdir"),
        ("sklearn.linear_model", "LogisticRegression.fit.__globals__.get"),
        ("scipy.io", "savemat"),
        ("sklearn.datasets", "get_data_home"),
        ("sklearn.feature_extraction.text", "CountVectorizer"),
        ("planted", "LogisticRegression"),
        ("planted", "Learner"),
    ],
)
def test_no_path_leads_past_the_known_names(
    module, name, version, archived, marker, tmp_path, monkeypatch
):
    (tmp_path / "planted.py").write_text(f"open({marker!r}, 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(FairstudyError, match=f"does not know: {module}.{name}"):
        load_pipeline(archived(version, calling(module, name, marker)), trust="own_steps.Learner")
    assert "planted" not in sys.modules


@pytest.mark.parametrize("version", [1, 2])
def test_a_name_cannot_smuggle_a_command_into_the_advice(version, archived):
    with pytest.raises(FairstudyError, match="is damaged"):
        load_pipeline(archived(version, calling("a; touch b", "c", "")))


def holding(made, **attributes):
    vars(made).update(attributes)
    return made


@pytest.mark.parametrize(
    ("root", "message"),
    [
        (FixedThresholdClassifier(np.zeros(1), response_method="tofile"), "no method that"),
        (holding(StackingClassifier([]), stack_method_=["__getattribute__"]), "no method that"),
        (holding(LogisticRegression(), predict=np.tanh), "attribute 'predict'"),
        (holding(LogisticRegression(), __array_interface__={}), "attribute '__array_interface__'"),
        (Bunch(__array_interface__={}), "attribute '__array_interface__'"),
        (FunctionTransformer(FixedThresholdClassifier), "needs that name to be trusted"),
        (Calls(FixedThresholdClassifier, (None,)), "needs that name to be trusted"),
    ],
    ids=["response", "stack", "method", "hook", "entry", "class", "constructor"],
)
def test_a_known_class_cannot_be_turned_to_other_ends(root, message, stored):
    with pytest.raises(FairstudyError, match=message):
        load_pipeline(stored(root))


def test_bytes_never_become_pointers(archived):
    pointer = Calls(np.float64(0).__reduce__()[0], (np.dtype([("a", object)]), b"\1" * 8))
    with pytest.raises(FairstudyError, match="OBJECT array"):
        load_pipeline(archived(1, {"model.pickle": pickle.dumps(pointer)}))
    text, arrays = document.write(np.ones(1, "<i8"))
    members = {"model.json": text.replace(b"<i8", b"|O"), "arrays.bin": arrays}
    with pytest.raises(FairstudyError, match="OBJECT array"):
        load_pipeline(archived(2, members))


@pytest.mark.parametrize(
    ("learner", "array_of", "value"),
    [
        ("DT", lambda it: it.trees_[0].nodes["left"], 10**6),
        ("DT", lambda it: it.trees_[0].nodes["left"], 0),
        ("DT", lambda it: it.trees_[0].nodes["column"], 99),
        ("DT", lambda it: it.trees_[0].nodes["stop"], 10**6),
        ("DT", lambda it: it.trees_[0].members, 10**6),
        ("DT", lambda it: it._offsets, 10**6),
        ("DT", lambda it: it._columns["feature"], 99),
        ("GB", lambda it: it._predictors[0][0].nodes["right"], 10**6),
        ("GB", lambda it: it._predictors[0][0].nodes["feature_idx"], -1),
        ("sklearn.tree.DecisionTreeClassifier", lambda it: it.tree_.children_left, 10**6),
        ("sklearn.tree.DecisionTreeClassifier", lambda it: it.tree_.feature, 99),
    ],
)
def test_a_tree_that_points_outside_its_arrays_is_never_followed(learner, array_of, value, stored):
    # Format 1 has no boosting on whole categories.
    estimator = fitted(
        learner, encoding="one-hot" if learner == "GB" else "numeric"
    ).model.estimator
    array_of(estimator)[0] = value
    with pytest.raises(FairstudyError, match="points outside its arrays"):
        load_pipeline(stored(estimator))


def test_format_2_never_reads_a_pickle(archived, marker):
    with pytest.raises(FairstudyError, match="is damaged"):
        load_pipeline(archived(2, {"model.pickle": pickle.dumps(GADGETS["mkdir"](marker))}))


@pytest.mark.parametrize(
    ("about", "message"),
    [
        ({"format": 3}, "Upgrade fairstudy"),
        ({"format": 0}, "is damaged"),
        ({"configuration": {}}, "is damaged"),
        ({"preparation": "!!python/object/apply:os.mkdir [marker]"}, "is damaged"),
        ({"versions": {"numpy": "1 --index-url elsewhere"}}, "is damaged"),
        ({"trust": ["numpy.save"]}, "does not know: numpy.save"),
    ],
)
def test_about_is_only_data(about, message, archived, marker):
    with pytest.raises(FairstudyError, match=message):
        load_pipeline(archived(2, calling("numpy", "save", marker), **about))


def test_the_studys_own_file_is_not_opened(tmp_path, marker):
    pipeline = fitted()
    dataset = pipeline.about.preparation.dataset.model_copy(update={"file": marker})
    pipeline.about.preparation = pipeline.about.preparation.model_copy(update={"dataset": dataset})
    pipeline.save(tmp_path / "pipeline.zip")
    assert len(load_pipeline(tmp_path / "pipeline.zip").predict(PEOPLE)) == len(PEOPLE)


@pytest.mark.parametrize(
    ("version", "members"),
    [
        (1, {"model.pickle": b"N" + pickle.LONG_BINPUT + struct.pack("<I", 10**6) + b"."}),
        (1, {"model.pickle": pickle.BINBYTES8 + struct.pack("<Q", 2**60)}),
        (2, {"model.json": "[" * 100_000, "arrays.bin": b""}),
        (2, {"model.json": '{"same": 7}', "arrays.bin": b""}),
    ],
)
def test_a_malformed_model_gets_a_clear_error(version, members, archived):
    with pytest.raises(FairstudyError, match="is damaged"):
        load_pipeline(archived(version, members))


def with_stated_size(file, size):
    """Change the unpacked size that the archive states for its last member."""
    content = bytearray(file.read_bytes())
    struct.pack_into("<I", content, content.rindex(b"PK\1\2") + 24, size)
    file.write_bytes(content)
    return file


@pytest.mark.parametrize("name", ["model.json", "arrays.bin", "model.pickle"])
def test_an_oversized_archive_is_refused_unopened(name, archived, monkeypatch):
    file = with_stated_size(archived(2, {name: b"0"}), 3 * 10**9)
    monkeypatch.setattr(zipfile.ZipFile, "open", lambda *_: pytest.fail("It was unpacked."))
    with pytest.raises(FairstudyError, match=f"too large: its {name} takes 3,000 MB"):
        load_pipeline(file)


def test_no_member_is_unpacked_beyond_its_stated_size(archived):
    members = {"model.json": "null", "arrays.bin": bytes(10**6)}
    with pytest.raises(FairstudyError, match=r"not a saved pipeline\.$"):
        load_pipeline(with_stated_size(archived(2, members), 10))
    with pytest.raises(FairstudyError, match=r"not a saved pipeline\.$"):
        load_pipeline(archived(2, members, zipfile.ZIP_BZIP2))
