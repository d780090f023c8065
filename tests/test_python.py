"""A study from Python."""

import doctest
import os
import stat

import pandas as pd
import pytest
from study_coverage import population
from test_choosing import CONFIG, applicants

import fairstudy
from fairstudy import FairstudyError
from fairstudy.api import run as run_module

PEOPLE = population(0, people=400, bias=0.8, noise=1)
DATASET = {"label": "y", "favourable": 1, "sensitive": {"s": {}}}
SMALL = {"seeds": 1, "datasets": {"d": DATASET}, "grid": {"samplers": ["without-resampling"]}}


def test_it_gives_the_workflows_numbers_and_files(quick, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = fairstudy.run("quick")
    assert result.metrics.equals(pd.read_parquet(quick / "metrics.parquet"))
    assert result.summary == repr(result) == (quick / "summary.txt").read_text()
    assert set(result.tables) == {it.stem for it in quick.glob("tables/*.csv")}
    stored = pd.read_csv(quick / "tables/effects.csv")
    assert result.tables["effects"]["change"].tolist() == pytest.approx(
        stored["change"].tolist(), nan_ok=True
    )
    assert not list(tmp_path.iterdir())

    assert result.save("mine").read_bytes() == (quick / "report.html").read_bytes()
    for file in *quick.glob("tables/*"), *quick.glob("figures/*"), quick / "metrics.parquet":
        assert (tmp_path / "mine" / file.relative_to(quick)).read_bytes() == file.read_bytes()
    assert stat.S_IMODE((tmp_path / "mine/private").stat().st_mode) == 0o700
    rows = (fairstudy.scored_rows(it, "german", learner="RF") for it in ("mine", quick))
    pd.testing.assert_frame_equal(*rows)


def test_a_frame_stands_in_for_the_file(tmp_path):
    PEOPLE.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "s.yaml").write_text(
        str(SMALL | {"study": "s", "datasets": {"d": DATASET | {"file": "t.csv"}}})
    )
    before, home = PEOPLE.copy(), os.getcwd()  # noqa: PTH109
    expected = fairstudy.run(tmp_path / "s.yaml").metrics
    (tmp_path / "t.csv").unlink()
    for study in SMALL, tmp_path / "s.yaml":
        assert fairstudy.run(study, data={"d": PEOPLE.set_index(-PEOPLE.index)}).metrics.equals(
            expected
        )
    assert PEOPLE.equals(before)
    assert os.getcwd() == home  # noqa: PTH109


def test_a_choice_is_saved_with_its_pipeline_and_audits(tmp_path, monkeypatch):
    monkeypatch.setattr("fairstudy.report.write.save_figures", lambda *_: None)
    monkeypatch.setattr("fairstudy.report.write.save_page", lambda *_: None)
    table = applicants(3000)
    result = fairstudy.run(CONFIG | {"choose": {"bounds": "di>=0.3"}}, data={"d": table})
    result.save(tmp_path)
    test = table[table["part"] == "test"]
    decided = fairstudy.load_pipeline(tmp_path / "private/d/pipeline.zip").predict(test)
    found = result.tables["test"].set_index(["pipeline", "metric"])["value"]
    assert found["chosen", "accuracy"] == pytest.approx(
        (decided["decision"] == test["hired"]).mean()
    )
    assert (tmp_path / "audits/d/chosen/report.html").exists()


def test_save_overwrites_no_other_files(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(FairstudyError, match="holds other files"):
        fairstudy.run(SMALL, data={"d": PEOPLE}).save(tmp_path)
    assert [it.read_text() for it in tmp_path.iterdir()] == ["mine"]


def test_it_shows_itself_in_a_notebook_and_text_stays_text():
    shown = fairstudy.run(SMALL, data={"d": PEOPLE.replace("b", "<b>")})._repr_html_()
    assert "&lt;b&gt;" in shown


@pytest.mark.parametrize(
    ("study", "data", "message"),
    [
        (SMALL, {"e": PEOPLE}, "unknown dataset in data 'e'"),
        (SMALL, {"d": "t.csv"}, "must be a pandas DataFrame"),
        (SMALL, None, r"datasets\.d\.file"),
        (SMALL, {"d": PEOPLE.drop(columns="y")}, "no column 'y'"),
        ("nowhere.yaml", None, "There is no file"),
    ],
)
def test_bad_input(study, data, message):
    with pytest.raises(FairstudyError, match=message):
        fairstudy.run(study, data=data)


def test_the_example_in_its_docstring():
    assert doctest.testmod(run_module) == (0, 6)
