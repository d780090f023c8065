import re

import pytest
from studies import thesis

from fairstudy.config import dataset, download, grid, study
from fairstudy.config.base import Section
from fairstudy.core.errors import FairstudyError
from fairstudy.core.resources import ROOT
from fairstudy.report.contents import contents


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sedes": 3}, "unknown key 'sedes'; valid choices: study, title, grid, seeds"),
        ({"grid": {"samplers": ["smote"]}}, "unknown sampler 'smote'; valid choices: without-res"),
        ({"grid": {"datasets": ["adlut"]}}, "'adlut'; valid choices: adult, german, compas"),
        ({"grid": {"encodings": ["onehot"]}}, "'onehot'; valid choices: 'integer', 'one-hot' or"),
        ({"grid": {"learners": ["DT", "DT"]}}, "grid.learners: list at least one name, and each"),
        ({"datasets": {"adult": {"lable": "x"}}}, "in datasets.adult: unknown key 'lable'"),
        ({"learners": {"RF": {"parameters": {"trees": 5}}}}, "'trees'; valid choices: n_estim"),
        ({"learners": {"RF": {"parameters": {"max_depth": 0}}}}, "max_depth must be"),
        ({"learners": {"X": {"class": "nowhere.Model"}}}, "cannot find 'nowhere.Model'"),
        ({"reported": ["sdp"]}, "unknown metric 'sdp'; valid choices: accuracy"),
        ({"study": "../up"}, "may hold only letters"),
        ({"grid": {"samplers": ["smote-label"]}}, "list it under mitigations"),
        ({"pipelines": [{"mitigations": "reweighting"}]}, "valid choices: none, smote-label"),
        ({"mitigations": {"massaging": {"strengths": [2]}}}, "less than or equal to 1"),
        (
            {"choose": {"bounds": "accuracy>0.8"}},
            "unknown metric 'accuracy'; valid choices: spd, di",
        ),
        ({"folds": 1}, "in folds: input should be greater than or equal to 2"),
    ],
)
def test_a_fault_gets_one_line(change, message):
    with pytest.raises(FairstudyError, match=re.escape(message)) as caught:
        thesis(**change)
    assert "\n" not in str(caught.value)


def test_own_table_named_like_a_builtin_inherits_nothing():
    own = {"file": __file__, "label": "y", "favourable": 1, "sensitive": {"s": {}}}
    loaded = study.Study.load({"study": "mine", "datasets": {"adult": own}})
    assert loaded.grid.datasets == ["adult"]
    assert loaded.datasets["adult"].preparation == dataset.Preparing()
    assert loaded.replication is None


def test_the_thesis_keeps_its_numbers_and_its_grid_when_added_to():
    levels = thesis().grid.model_dump() | {"mitigations": ["reweighing"]}
    bigger = thesis(
        grid=levels
        | {"datasets": [*levels["datasets"], "mine"], "learners": ["DT", "RF", "small"]},
        datasets={
            "mine": {"file": __file__, "label": "y", "favourable": 1, "sensitive": {"s": {}}}
        },
        learners={"small": {"class": "fairstudy.trees.CategoricalTree"}},
    )
    original = [item for item in contents(thesis()) if item.number[0] != "B"]
    assert [sum(item.kind == kind for item in original) for kind in ("figure", "table")] == [22, 13]
    assert set(original) <= set(contents(bigger))
    assert {"figure-5.5-npi-ratio-german", "figure-5.12-f1-trade-off-compas"} < {
        item.stem for item in original
    }
    assert {"table-4.4-labels-german", "table-5.6-by-sampler-compas"} < {it.stem for it in original}
    assert bigger.published_grid == thesis().grid


def test_every_key_is_documented():
    page = (ROOT / "config/README.md").read_text()
    sections = [it for module in (dataset, download, grid, study) for it in vars(module).values()]
    keys = {
        field.alias or name
        for section in sections
        if isinstance(section, type) and issubclass(section, Section)
        if section is not grid.Chain  # it is made from its name, and nobody writes its keys
        for name, field in section.model_fields.items()
    }
    assert not {key for key in keys if not re.search(rf"[`.]{key}[`.]", page)}
