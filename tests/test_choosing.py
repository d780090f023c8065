"""Mitigations in a study: the grid, the choice, the test part and the saved pipeline."""

import shutil
import zipfile
from itertools import islice

import numpy as np
import pandas as pd
import pytest
import yaml
from matrices import learner_for
from studies import Run, frame_study, with_sampling_errors
from test_workflow import planned

import fairstudy
from fairstudy import FairstudyError
from fairstudy.cli import main
from fairstudy.config.choice import Choice
from fairstudy.config.study import BUILTIN
from fairstudy.core.resources import ROOT
from fairstudy.data.coded import corrected_groups
from fairstudy.data.cohort import Cohort
from fairstudy.data.groups import Comparison
from fairstudy.pipeline.encoder import Encoder
from fairstudy.study.choose import candidates
from fairstudy.study.compatibility import check
from fairstudy.study.differences import ROLES
from fairstudy.study.evidence import Evidence
from fairstudy.study.frontier import frontier
from fairstudy.study.tally import Tally


def applicants(size, seed=0):
    rng = np.random.default_rng(seed)
    female, merit = rng.random(size) < 0.4, rng.normal(size=size)
    part_time = rng.random(size) < np.where(female, 0.95, 0.03)
    odds = 2 * merit - 1.6 * female + 0.8
    return pd.DataFrame(
        {
            "id": np.arange(size),
            "sex": np.where(female, "F", "M"),
            "test": np.where(rng.random(size) < 0.05, np.nan, (60 + 10 * merit).round(1)),
            "job": np.where(part_time, "part-time", "full-time"),
            "risk": (5 - odds + rng.normal(size=size)).round(),
            "part": np.where(np.arange(size) % 3, "train", "test"),
            "hired": np.where(odds + rng.logistic(size=size) > 0, "yes", "no"),
        }
    )


DATASET = {"label": "hired", "favourable": "yes", "sensitive": {"sex": {"reference": "M"}}}
DATASET |= {"drop": ["id"], "split": {"column": "part", "test": "test"}}
DATASET |= {"baseline": {"score": "risk", "higher_is": "unfavourable"}}
DATASET |= {"decision": {"threshold": 0.5}}
GRID = {"encodings": ["numeric"], "samplers": ["without-resampling"], "learners": ["LR"]}
CONFIG = {
    "study": "s",
    "seeds": 2,
    "datasets": {"d": DATASET | {"file": "t.csv"}},
    "grid": GRID | {"mitigations": ["thresholds-parity"]},
    "pipelines": [{"sensitive_attribute": "removed", "mitigations": "massaging"}],
    "choose": {"bounds": "di>=0.8"},
}
TABLE = applicants(15_000)
PIPELINE = "private/d/pipeline.zip"


@pytest.fixture(scope="module")
def results(snakemake, tmp_path_factory):
    folder = tmp_path_factory.mktemp("choosing")
    TABLE.to_csv(folder / "t.csv", index=False)
    snakemake(folder, CONFIG)
    return folder / "results/s"


@pytest.fixture
def copy(results, tmp_path):
    shutil.copytree(results.parents[1], tmp_path, symlinks=True, dirs_exist_ok=True)
    return tmp_path


def test_the_choice_is_the_best_that_surely_meets_the_bound(results):
    table = pd.read_csv(results / "tables/candidates.csv")
    assert len(table) == 2 + 2 * 7 + 2
    uses = (table["sensitive_attribute"] == "kept") | (table["mitigation"] == "thresholds-parity")
    assert table["attribute_at_decision"].equals(uses)
    assert (table.loc[uses, "outcome"] == "uses the attribute").all()
    meeting = table[~uses & (table["low"] >= 0.8) & (table["high"] <= 1.25)]
    assert table.index[table["outcome"] == "chosen"].tolist() == [meeting["performance"].idxmax()]
    assert table.query("baseline")[["mitigation", "outcome"]].to_numpy().tolist() == [
        ["none", "breaks a bound"]
    ]
    for file in (results / "tables").glob("*.csv"):
        columns = pd.read_csv(file).columns
        assert "attribute_at_decision" in columns or "strength" not in columns


def test_the_test_part_is_audited_with_the_saved_pipelines_decisions(results):
    test = TABLE[TABLE["part"] == "test"]
    decided = fairstudy.load_pipeline(results / PIPELINE).predict(
        test.drop(columns=["sex", "hired"])
    )
    found = pd.read_csv(results / "tables/test.csv").set_index(["pipeline", "metric"])["value"]
    rates = decided["favourable"].groupby(test["sex"]).mean()
    assert found["chosen", "accuracy"] == pytest.approx(
        (decided["decision"] == test["hired"]).mean()
    )
    assert found["chosen", "di"] == pytest.approx(rates["F"] / rates["M"])
    assert found["difference", "selection_rate"] == 0
    assert found["baseline", "di"] < 0.7 < 0.8 < found["chosen", "di"]
    assert found["baseline", "accuracy"] > 0.7  # so the score was read the right way up
    assert "risk" not in pd.read_parquet(results / "private/d/splits-0-0/table.parquet")


def test_the_report(results, browse):
    page = browse(results / "report.html")
    text = page.inner_text("main")
    assert "Narrowed the gap that they target: group thresholds for parity †, massaging." in text
    model = "logistic regression (numeric encoding, massaging at strength 1, sensitive attribute"
    assert f"The chosen model is {model} removed)." in text
    chosen, current = (browse(results / f"audits/d/{it}/report.html") for it in ROLES)
    assert chosen.title().startswith(f"Audit of the chosen model, {model}")
    assert current.title() == "Audit of the current model, the score “risk”"
    listed = pd.read_csv(results / "tables/configurations.csv")
    assert len(listed) == len(pd.read_csv(results / "tables/candidates.csv"))
    assert listed.query("chosen")[["mitigation", "strength"]].to_numpy().tolist() == [
        ["massaging", 1]
    ]
    assert page.faults == chosen.faults == []


def test_predict_from_the_command_line(results, tmp_path, capsys):
    new = applicants(50, seed=1).assign(job=lambda it: it["job"].str.upper())
    new.loc[3, "job"] = "astronaut"
    new.drop(columns=["sex", "hired"]).to_csv(
        tmp_path / "new.csv", sep=";", decimal=",", index=False
    )
    command = ["predict", str(results / PIPELINE), str(tmp_path / "new.csv"), "--keep", "id"]
    assert main([*command, "--out", str(tmp_path / "out.csv")]) == 0
    out, saved = pd.read_csv(tmp_path / "out.csv"), fairstudy.load_pipeline(results / PIPELINE)
    alone = pd.concat(saved.predict(new.iloc[[row]]) for row in range(50))
    assert out["decision"].tolist() == alone["decision"].tolist()
    assert out.loc[out["unfamiliar"] > 0, "id"].tolist() == [3]
    assert main([*command, "--out", str(tmp_path / "out.csv")]) == 2
    assert "exists already" in capsys.readouterr().err
    with pytest.raises(FairstudyError, match="no column 'test'"):
        saved.predict(new.drop(columns="test"))
    with pytest.raises(FairstudyError, match="'job' has none of the values"):
        saved.predict(new.assign(job="FT"))
    units = pd.DataFrame([{"id": "-", "test": "-"}])
    with pytest.raises(FairstudyError, match="Row 51 has no value in any column"):
        saved.predict(pd.concat([new, units]))


def test_a_pipeline_that_answers_differently_is_refused(results, tmp_path):
    saved = fairstudy.load_pipeline(results / PIPELINE)
    saved.model.estimator.estimator_.intercept_ += 1
    saved.save(tmp_path / "other.zip")
    with zipfile.ZipFile(tmp_path / "mixed.zip", "w") as mixed:
        mixed.writestr("about.json", zipfile.ZipFile(results / PIPELINE).read("about.json"))
        for name in "model.json", "arrays.bin":
            mixed.writestr(name, zipfile.ZipFile(tmp_path / "other.zip").read(name))
    with pytest.raises(FairstudyError, match=r"answers have changed.*scikit-learn=="):
        fairstudy.load_pipeline(tmp_path / "mixed.zip")
    with pytest.raises(FairstudyError, match="not a saved pipeline"):
        fairstudy.load_pipeline(results / "report.html")


def test_settings_after_training_share_the_model(results, snakemake):
    more = CONFIG | {"grid": GRID | {"mitigations": ["thresholds-parity", "reject-option"]}}
    jobs = planned(snakemake(results.parents[1], more, "-n"))
    assert jobs["postprocess"] == 1
    assert not {"train", "mitigate", "calibrate"} & jobs.keys()


def test_test_labels_change_no_model_and_no_choice(results, copy, snakemake):
    flipped = TABLE["hired"].mask(
        TABLE["part"] == "test", TABLE["hired"].map({"yes": "no", "no": "yes"})
    )
    TABLE.assign(hired=flipped).to_csv(copy / "t.csv", index=False)
    snakemake(copy, CONFIG, "results/s/analysis/d/test.parquet")
    folders = results, copy / "results/s"
    for name in "analysis/d/candidates.parquet", "analysis/d/test.parquet":
        before, after = (pd.read_parquet(it / name) for it in folders)
        assert before.equals(after) == ("candidates" in name)
    before, after = (fairstudy.load_pipeline(it / PIPELINE).predict(TABLE) for it in folders)
    assert before.equals(after)


def test_a_file_deleted_from_an_audit_is_made_again(results, copy, snakemake):
    name = "audits/d/baseline/gaps.csv"
    (copy / "results/s" / name).unlink()
    snakemake(copy, CONFIG)
    assert (copy / "results/s" / name).read_bytes() == (results / name).read_bytes()
    assert "different choices" not in (copy / "results/s/summary.txt").read_text()
    assert "Nothing to be done" in snakemake(copy, CONFIG).stderr


def test_other_bounds(copy, snakemake):
    results = copy / "results/s"
    snakemake(copy, CONFIG | {"choose": {"bounds": "spd<=0.06", "attribute_at_decision": True}})
    assert "has now judged 2 different choices" in " ".join(
        (results / "summary.txt").read_text().split()
    )
    saved = fairstudy.load_pipeline(results / PIPELINE)
    assert saved.about.configuration["mitigation"] == "thresholds-parity"
    with pytest.raises(FairstudyError, match="none of the groups that the pipeline knows: F, M"):
        saved.predict(TABLE.replace("F", "Female"))
    with pytest.raises(FairstudyError, match="Row 1 has a 'sex' that is none"):
        saved.predict(TABLE.assign(sex=None))

    snakemake(copy, CONFIG | {"choose": {"bounds": ["di>=0.99", "equalised_odds<0.01"]}})
    assert "None of the 3 candidates clearly met" in (results / "summary.txt").read_text()
    with pytest.raises(FairstudyError, match="chose no pipeline"):
        fairstudy.load_pipeline(results / PIPELINE)
    assert not list((results / "audits/d").glob("*/report.html"))


def test_a_choice_that_is_the_baseline_is_not_compared_with_itself(copy, snakemake):
    plain = {"file": "t.csv", "baseline": None, "drop": ["id", "risk"]}
    changes = {"datasets": {"d": DATASET | plain}, "grid": GRID, "pipelines": []}
    snakemake(copy, CONFIG | changes | {"choose": {"bounds": "di>=0.1"}}, "results/s/summary.txt")
    summary = " ".join((copy / "results/s/summary.txt").read_text().split())
    assert "is the best model without mitigation. On the test set it meets the fairness" in summary
    assert "against" not in summary.split("What is not known")[0]


@pytest.mark.parametrize("name", BUILTIN["mitigations"])
def test_validation_labels_change_no_model(name):
    learner, sampler = learner_for(name), "oversampling-label"
    grid = GRID | {"sensitive_attribute": ["removed"]}
    study = frame_study(DATASET, seeds=1, grid=grid, mitigations={name: {"strengths": 0.8}})
    run = Run(study, frame=applicants(600))
    found, held_out = [], run.folds[0].fold_of == 0
    for flipped in False, held_out, np.roll(held_out, 1) & ~held_out:
        run.part.label[:] ^= flipped
        model = next(run.scores(learner, sampler, name))
        np.testing.assert_array_equal(model.rows, np.flatnonzero(held_out))
        found.append([model.scores.tolist(), model.favourable.tolist()])
    assert found[0] == found[1] != found[2]


def test_no_copy_or_person_is_on_both_sides_of_a_calibration_fold():
    rng = np.random.default_rng(0)
    noise = applicants(300).assign(test=rng.random(300), hired=rng.choice(["yes", "no", "no"], 300))
    twice = pd.concat([noise, noise], ignore_index=True)
    study = frame_study(DATASET | {"person": "id"}, seeds=1, grid=GRID)
    run = Run(study, frame=twice)
    models = list(run.calibration("DT", "oversampling-label"))
    right = np.concatenate([(it.scores > 0.5) == run.part.label[it.rows] for it in models])
    assert right.mean() < 0.65  # a full tree that had seen them would get them all right
    assert all((run.folds[0].fold_of[it.rows] != it.fold).all() for it in models)


def test_amounts_are_filled_in_and_scaled_by_the_training_rows():
    run = Run(frame_study(DATASET | {"preparation": {"fit": "once"}}, seeds=1), frame=TABLE)
    table = run.table
    training, raw = np.arange(100), table.amounts[:, 0]
    matrix = Encoder("numeric", with_sensitive=False).fit(table.take(training)).transform(table)
    filled = np.nan_to_num(raw, nan=np.nanmedian(raw[training]))
    assert matrix.shape[1] == 3  # job, the mark of a blank, and the amount
    np.testing.assert_array_equal(matrix[:, 1], np.isnan(raw))
    np.testing.assert_allclose(
        matrix[:, 2], (filled - filled[training].mean()) / filled[training].std(), atol=1e-5
    )


@pytest.mark.parametrize(
    ("sizes", "groups"),
    [
        ([50, 40, 5], [0, 1, 0]),
        ([50, 40, 20, 20], [0, 1, 4, 4]),
        ([50, 9], [0, 2]),
        ([9, 8], [0, 1]),
    ],
)
def test_small_cells_are_corrected_together(sizes, groups):
    found, _ = corrected_groups(np.repeat(range(len(sizes)), sizes))
    assert found.tolist() == np.repeat(groups, sizes).tolist()


def test_every_combination_that_cannot_work_is_named():
    learners = {"KNN": {"class": "sklearn.neighbors.KNeighborsClassifier"}}
    grid = {"learners": ["KNN", "LR"], "encodings": ["one-hot", "numeric"]}
    grid["mitigations"] = [
        "reweighing",
        "impact-remover",
        "prejudice-remover",
        "fair-splits",
        "massaging",
    ]
    with pytest.raises(FairstudyError) as caught:
        check(frame_study(DATASET, grid=grid, learners=learners))
    named = [line.split(":")[0].strip() for line in str(caught.value).splitlines()[1:-1]]
    assert sorted(named) == [
        "fair-splits with KNN",
        "fair-splits with LR",
        "impact-remover with one-hot",
        "prejudice-remover with KNN",
        "reweighing with KNN",
    ]


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        (
            {"class": "sklearn.svm.LinearSVC", "parameters": {"c": 1}},
            "unexpected keyword argument 'c'",
        ),
        ({"class": "sklearn.svm.Linear"}, "has no attribute 'Linear'"),
        ({"class": "sklearn.linear_model.Ridge"}, "not a classifier"),
    ],
)
def test_a_learner_that_cannot_be_made_is_named(definition, message):
    with pytest.raises(FairstudyError, match=f"learners.X: .*{message}"):
        check(frame_study(DATASET, grid={"learners": ["X"]}, learners={"X": definition}))


def tally(rates, size):
    """Five equal folds for each strength, given its groups' selection rates."""
    keys = dict.fromkeys(["encoding", "sampler", "learner"], "x") | {
        "sensitive_attribute": "removed"
    }
    keys |= {"attribute_at_decision": False, "criterion": "parity", "split": 0, "seed": 0}
    counted = Tally.of(
        keys
        | {"mitigation": "m" if strength else "none", "strength": strength, "fold": fold}
        | dict.fromkeys(
            ["own", "shared", "sample"], np.array([[[1 - it, it]] * 2 for it in shares]) * size / 10
        )
        for strength, shares in rates.items()
        for fold in range(5)
    )
    return with_sampling_errors(counted)


def cohort(groups):
    compared = [Comparison("s", f"g{it}", "g0", [it], [0]) for it in range(1, groups)]
    return Cohort(
        outcomes=("0", "1"), comparisons=compared, too_small=[], rows_per_person=1, rows=[]
    )


def test_levelling_down():
    rates = {
        0: (0.6, 0.3),
        0.2: (0.6, 0.6),
        0.4: (0.45, 0.45),
        0.6: (0.3, 0.3),
        0.8: (0.2, 0.2),
        1: (0.5, 0.2),
    }
    found = frontier(Evidence(tally(rates, 10_000), cohort(2).comparisons[0]))
    assert found["levels_down"].tolist() == [False, False, False, True, True, False]


def test_the_bound_holds_in_every_group_and_equal_folds_prove_nothing():
    rates = {0: (0.5, 0.5, 0.2), 0.3: (0.5, 0.5, 0.42), 0.6: (0.5, 0.5, 0), 1: (0, 0, 0)}
    for size, outcome in (100_000, "chosen"), (500, "may break a bound"):
        table = candidates(tally(rates, size), cohort(3), Choice(bounds="di>=0.8")).sort_values(
            "strength"
        )
        assert table["outcome"].tolist() == [
            "breaks a bound",
            outcome,
            "breaks a bound",
            "gives one decision",
        ]
        assert table["group"].tolist()[:3] == ["g2"] * 3


@pytest.mark.slow
def test_adult_reaches_parity_at_little_cost(snakemake, tmp_path):
    config = yaml.safe_load((ROOT / "config/mitigation.yaml").read_text())
    assert planned(snakemake(tmp_path, config, "-n"))["refit"] == 3
    config["grid"] |= {
        "datasets": ["adult"],
        "learners": ["GB"],
        "mitigations": ["thresholds-parity"],
    }
    snakemake(tmp_path, config | {"pipelines": []}, "results/mitigation/metrics.parquet")
    models = pd.read_parquet(tmp_path / "results/mitigation/metrics.parquet")
    means = models.groupby("strength")[["spd", "accuracy"]].mean()
    assert means.loc[means["spd"].abs() <= 0.015, "accuracy"].max() >= 0.848


@pytest.mark.parametrize("mitigation", ["none", "reweighing"])
def test_a_large_table_gives_the_same_scores_sparse_and_in_parts(monkeypatch, mitigation):
    grid = GRID | {"encodings": ["one-hot", "numeric"]}
    run = Run(frame_study(DATASET, seeds=1, grid=grid), frame=TABLE[:900])
    whole = [it.scores for it in islice(run.scores("LR", mitigation=mitigation), 4)]
    monkeypatch.setattr("fairstudy.pipeline.model._MOST_CELLS", 100)
    np.testing.assert_allclose(
        [it.scores for it in islice(run.scores("LR", mitigation=mitigation), 4)], whole, atol=2e-3
    )
