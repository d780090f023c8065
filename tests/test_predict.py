"""A saved pipeline reads new rows as training read its own, whatever rows come with them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from studies import Run, frame_study

from fairstudy import FairstudyError, load_pipeline
from fairstudy.cli import main
from fairstudy.core.frames import read_frame, write_frame
from fairstudy.data.columns import Conventions
from fairstudy.study.refit import refit

HEADER = "surname;value;used;region;rhesus;job"
CANDIDATE = {"encoding": "numeric", "sensitive_attribute": "removed", "learner": "LR"}
CANDIDATE |= {"sampler": "without-resampling", "mitigation": "none", "strength": 0.0}
CANDIDATE |= {"attribute_at_decision": False}


def line(surname="Lee", value=950_000, used=45, region="NA", rhesus="-", job="Водитель"):
    return f"{surname};{value:_};{used}%;{region};{rhesus};{job}".replace("_", ".")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds a pipeline that was trained on a Windows-1251 file with points for thousands."""
    folder, rng = tmp_path_factory.mktemp("predict"), np.random.default_rng(0)
    lines = [f"{HEADER};sex;repaid"]
    for _ in range(400):
        value, used = int(rng.integers(300, 1400)) * 1000, int(rng.integers(100))
        codes = (rng.choice(it) for it in (["EU", "AS", "NA"], ["+", "-"], ["Водитель", "Ж"]))
        repaid = "yes" if value + rng.normal(0, 1e5) > 7e5 else "no"
        lines.append(f"{line('Lee', value, used, *codes)};{rng.choice(['M', 'F'])};{repaid}")
    (folder / "train.csv").write_text("\n".join(lines), encoding="cp1251")
    dataset = {"label": "repaid", "favourable": "yes", "sensitive": {"sex": {}}, "drop": "surname"}
    study = frame_study(dataset, seeds=1, grid={"encodings": ["numeric"], "learners": ["LR"]})
    run = Run(study, frame=folder / "train.csv")
    write_frame(folder / "table.parquet", run.features)  # as between two rules
    source = run.training_part(CANDIDATE)._replace(features=read_frame(folder / "table.parquet"))
    refit(source, CANDIDATE).save(folder / "pipeline.zip")
    return folder


@pytest.fixture(scope="module")
def saved(folder):
    return load_pipeline(folder / "pipeline.zip")


def written(folder, lines):
    (folder / "new.csv").write_text("\n".join([HEADER, *lines]), encoding="cp1251")
    return folder / "new.csv"


LINES = st.builds(
    line,
    st.sampled_from(["Lee", "Sum", "Total", "NA"]),
    st.sampled_from([850, 56_132, 500_000, 950_000, 1_100_000]),
    st.sampled_from([0, 45, "12,5"]),
    st.sampled_from(["NA", "EU", "SA", ""]),
    st.sampled_from(["+", "-", "?"]),
    st.sampled_from(["Водитель", "Ж", "-"]),
)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(LINES, min_size=2, max_size=5))
def test_a_row_is_decided_alike_alone_and_in_any_batch(folder, saved, lines):
    together = saved.predict(written(folder, lines))
    alone = pd.concat([saved.predict(written(folder, [it])) for it in lines], ignore_index=True)
    pd.testing.assert_frame_equal(together, alone, atol=1e-6)


def test_one_row_is_read_as_in_training(folder, saved):
    alone = saved.predict(written(folder, [line(job="Ж")]))
    assert (alone["decision"][0], alone["unfamiliar"][0]) == ("yes", 0)


def test_a_file_in_another_notation(folder, saved):
    other = line().replace("950.000", "950000.5")
    assert saved.predict(written(folder, [other]))["decision"][0] == "yes"
    with pytest.raises(FairstudyError, match="thousands or decimals"):
        saved.predict(written(folder, [other, line()]))
    assert saved.predict(written(folder, [line()]), decimal=".")["decision"][0] == "no"


@pytest.mark.parametrize("used", [0.45, "45", "45 EUR"])
def test_another_unit_is_refused(saved, used):
    row = {"value": 950_000, "used": used, "region": "EU", "rhesus": "+", "job": "Ж"}
    with pytest.raises(FairstudyError, match="in one unit, '%'"):
        saved.predict(pd.DataFrame([row]))


def test_where_training_showed_no_decimal_mark_none_is_guessed(folder, saved):
    preparation = saved.about.preparation
    notations = {"used": preparation.conventions.notations["used"]}
    unsure = preparation.model_copy(update={"conventions": Conventions(notations=notations)})
    with pytest.raises(FairstudyError, match="thousands or decimals"):
        unsure.transform(written(folder, [line()]))


def test_the_command_decides_on_each_person_and_reports_a_total(folder, tmp_path, capsys):
    lines = [line(), line("Sum", 1_150_000), "Total;2.100.000;;;;"]
    command = ["predict", str(folder / "pipeline.zip"), str(written(folder, lines))]
    assert main([*command, "--keep", "surname", "--out", str(tmp_path / "out.csv")]) == 0
    assert pd.read_csv(tmp_path / "out.csv")["surname"].tolist() == ["Lee", "Sum"]
    assert "Data row 3 holds the totals" in capsys.readouterr().out
