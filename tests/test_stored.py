"""What earlier releases stored still opens. The people in these files are made up."""

from pathlib import Path

import pandas as pd
import pytest
import yaml

import fairstudy
from fairstudy.config.study import Study
from fairstudy.core.frames import read_frame
from fairstudy.core.records import RecordFile
from fairstudy.data.preparation import Preparation
from fairstudy.data.records import Encoded

FOLDER = Path(__file__).parent / "stored/format-1"


def test_a_study_and_its_results(monkeypatch):
    monkeypatch.chdir(FOLDER)
    assert Study.load(yaml.safe_load(Path("study.yaml").read_text())).grid.learners == ["DT"]
    models = read_frame("study/metrics.parquet").query("sensitive_attribute == 'kept'")
    rows = fairstudy.scored_rows("study", "people", learner="DT")
    right = rows["study_label"] == rows["study_decision"]
    assert right.mean() == pytest.approx(models["accuracy"].mean())
    stored = next(
        iter(RecordFile("study/private/people/splits-0-0/seeds-0-0/encoded.arrow", Encoded))
    )
    coded = Preparation.model_validate_json(stored.preparation).transform("people.csv")
    assert coded.codes[rows.index].ravel().tolist() == stored.codes.tolist()


def stored(pattern):
    files = sorted(FOLDER.parent.glob(pattern))
    assert files
    return pytest.mark.parametrize("file", files, ids=lambda it: f"{it.parts[-3]}-{it.stem}")


@stored("format-1/pipelines/*.zip")
def test_a_saved_pipeline(file):
    decided = fairstudy.load_pipeline(file).predict(FOLDER / "people.csv")
    expected = pd.read_csv(FOLDER / "pipelines/decisions.csv")[file.stem]
    assert decided["decision"].tolist() == expected.tolist()


@stored("format-*/scored/*.zip")
def test_a_saved_pipeline_gives_its_scores_and_again_in_todays_format(file, tmp_path):
    trust = ["own_steps.Learner"] if file.stem == "own" else []
    pipeline = fairstudy.load_pipeline(file, trust=trust)
    pipeline.save(tmp_path / "again.zip")
    again = fairstudy.load_pipeline(tmp_path / "again.zip", trust=trust)
    assert again.about.format == 2
    expected = pd.read_csv(file.parent / "answers.csv").query("pipeline == @file.stem")
    for loaded in pipeline, again:
        decided = loaded.predict(FOLDER / "people.csv").head(len(expected))
        assert decided["decision"].tolist() == expected["decision"].tolist()
        assert decided["score"].tolist() == pytest.approx(expected["score"].tolist(), abs=1e-6)


@stored("format-*/scored/own.zip")
def test_a_saved_class_of_the_users_own_needs_trust(file):
    with pytest.raises(fairstudy.FairstudyError, match=r"--trust own_steps\.Learner or"):
        fairstudy.load_pipeline(file)
