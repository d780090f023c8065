"""What earlier releases stored still opens. The people in these files are made up."""

from pathlib import Path

import pandas as pd
import pytest
import yaml

import fairstudy
from fairstudy.config.study import Study
from fairstudy.core.frames import read_frame
from fairstudy.core.records import read_records
from fairstudy.data.preparation import Preparation

FOLDER = Path(__file__).parent / "stored/format-1"


def test_a_study_and_its_results(monkeypatch):
    monkeypatch.chdir(FOLDER)
    assert Study.load(yaml.safe_load(Path("study.yaml").read_text())).grid.learners == ["DT"]
    models = read_frame("study/metrics.parquet").query("sensitive_attribute == 'kept'")
    rows = fairstudy.scored_rows("study", "people", learner="DT")
    right = rows["study_label"] == rows["study_decision"]
    assert right.mean() == pytest.approx(models["accuracy"].mean())
    stored = next(read_records("study/private/people/splits-0-0/seeds-0-0/encoded.arrow"))
    coded = Preparation.model_validate_json(stored["preparation"]).transform("people.csv")
    assert coded.codes[rows.index].ravel().tolist() == stored["codes"].tolist()


@pytest.mark.parametrize("file", sorted(FOLDER.glob("pipelines/*.zip")), ids=lambda it: it.stem)
def test_a_saved_pipeline(file):
    decided = fairstudy.load_pipeline(file).predict(FOLDER / "people.csv")
    expected = pd.read_csv(FOLDER / "pipelines/decisions.csv")[file.stem]
    assert decided["decision"].tolist() == expected.tolist()
