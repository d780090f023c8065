"""What a change re-runs, and what it leaves alone."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import version

import pandas as pd
import planning
import pytest
import yaml
from study_coverage import population

import fairstudy
from fairstudy.api.computation import Computation
from fairstudy.cli import main
from fairstudy.config.study import Study
from fairstudy.core.resources import ROOT

LEARNER = """from sklearn.naive_bayes import BernoulliNB
import settings

class Mine(BernoulliNB):
    def fit(self, X, y):
        self.alpha = settings.SMOOTHING
        return super().fit(X, y)
"""
COLUMNS = {"label": "y", "favourable": 1, "sensitive": {"s": {}}}
GRID = {"datasets": ["a", "b"], "encodings": ["integer"], "learners": ["DT", "mine"]}
GRID["samplers"] = ["without-resampling", "undersampling-label"]
CONFIG = {
    "study": "s",
    "seeds": 2,
    "folds": 2,
    "grid": GRID,
    "datasets": {name: COLUMNS | {"file": f"{name}.csv"} for name in "abc"},
    "learners": {"mine": {"class": "mine.Mine"}},
}


@pytest.fixture(scope="module")
def finished(snakemake, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    for seed, name in enumerate("abc"):
        population(seed, 400, bias=0.8, noise=1).to_csv(folder / f"{name}.csv", index=False)
    (folder / "mine.py").write_text(LEARNER)
    (folder / "settings.py").write_text("SMOOTHING = 1\n")
    snakemake(folder, CONFIG)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "study", symlinks=True)


@pytest.fixture
def due(folder, monkeypatch):
    """What is due, counted by name, and the set of each level's values in the tasks that train."""
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def plan(grid=None, python_path=None, **changes):
        config = CONFIG | changes | {"grid": GRID | (grid or {})}
        if python_path:
            environment = os.environ | {"PYTHONPATH": f"{python_path}:{ROOT / 'src'}"}
            command = [sys.executable, planning.__file__]
            printed = subprocess.check_output(
                command, input=json.dumps(config), env=environment, text=True
            )
            names, trained = json.loads(printed)
        else:
            names, trained = planning.due(config)
        return names, list(map(set, trained))

    yield plan
    for name in "mine", "settings":
        sys.modules.pop(name, None)


METRICS = "results/s/metrics.parquet"
SEEDS = {"0-1", "0-3"}  # of the folds, and of the quarters
BOTH, SAMPLERS, LEARNERS = {"a", "b"}, set(GRID["samplers"]), {"DT", "mine"}


def test_nothing_is_due_after_touching_the_data_or_commenting_the_code(folder, due):
    (folder / "a.csv").touch()
    (folder / "mine.py").write_text(f"# A comment.\n{LEARNER}")
    assert due() == ({}, [])


@pytest.mark.parametrize(
    ("change", "trained"),
    [
        (
            {"grid": {"samplers": [*GRID["samplers"], "oversampling-label"]}},
            [BOTH, SEEDS, {"oversampling-label"}, LEARNERS],
        ),
        ({"grid": {"learners": ["DT", "mine", "RF"]}}, [BOTH, SEEDS, SAMPLERS, {"RF"}]),
        ({"grid": {"datasets": ["a", "b", "c"]}}, [{"c"}, SEEDS, SAMPLERS, LEARNERS]),
        ({"seeds": 5}, [BOTH, {"2-4", "1000-1003"}, SAMPLERS, LEARNERS]),
        (
            {"learners": CONFIG["learners"] | {"DT": {"parameters": {"max_depth": 3}}}},
            [BOTH, SEEDS, SAMPLERS, {"DT"}],
        ),
        (
            {"pipelines": [{"learners": ["LR"], "encodings": ["numeric", "one-hot"]}]},
            [BOTH, SEEDS, SAMPLERS, {"LR"}],
        ),
        ({"min_group": 12}, []),
        ({"title": "Another", "reported": ["spd"]}, []),
        ({"grid": {"mitigations": ["reject-option"]}}, []),
    ],
    ids=[
        "sampler",
        "learner",
        "dataset",
        "seeds",
        "parameter",
        "encoded",
        "min_group",
        "report",
        "mitigation",
    ],
)
def test_a_change_of_config_trains_only_what_it_touches(due, change, trained):
    rules, found = due(**change)
    assert found == trained
    assert rules["page"] == 1


def test_other_bins_keep_the_folds_and_samples(due):
    finer = CONFIG["datasets"]["a"] | {"preparation": {"bins": 8}}
    rules, trained = due(datasets=CONFIG["datasets"] | {"a": finer})
    assert trained == [{"a"}, SEEDS, SAMPLERS, LEARNERS]
    assert not {"filter_and_split", "assign_folds", "resample"} & rules.keys()


def test_another_reference_group_trains_nothing(folder, snakemake, due):
    def models():
        return pd.read_parquet(folder / "results/s/metrics.parquet").query("dataset == 'a'")

    def with_groups(**grouping):
        return CONFIG["datasets"] | {"a": CONFIG["datasets"]["a"] | {"sensitive": {"s": grouping}}}

    before = models()
    other = before["group"].iloc[0]
    assert due(datasets=with_groups(reference=other))[1] == []
    snakemake(folder, CONFIG | {"datasets": with_groups(reference=other)}, METRICS)
    assert set(models()["reference"]) == {other}
    assert models()["spd"].tolist() == pytest.approx((-before["spd"]).tolist())

    # With `others`, the reference decides what is merged.
    snakemake(folder, CONFIG | {"datasets": with_groups(reference="a", others="rest")}, METRICS)
    assert due(datasets=with_groups(reference="b", others="rest"))[1][0] == {"a"}


def test_an_edit_that_keeps_the_tables_size_and_date(folder, due):
    file = folder / "a.csv"
    before = file.stat()
    file.write_text(file.read_text().replace("a,", "b,", 1).replace(",a", ",b", 1))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size
    assert due()[1] == [{"a"}, SEEDS, SAMPLERS, LEARNERS]


@pytest.mark.parametrize("module", ["mine.py", "settings.py"])
def test_an_edit_to_the_users_learner_or_what_it_imports(folder, due, module):
    with (folder / module).open("a") as file:
        file.write("SMOOTHING = 2\n")
    rules, trained = due()
    assert trained == [BOTH, SEEDS, SAMPLERS, {"mine"}]
    assert not {"resample", "encode", "explain"} & rules.keys()


@pytest.mark.parametrize(
    ("module", "learners", "reruns", "spares"),
    [
        ("metrics/inequality.py", None, {"measure", "analyse_all"}, {"count", "resample"}),
        ("output/style.py", None, {"figures", "page"}, {"measure", "export"}),
        ("trees/grower.py", {"DT"}, {"measure", "explain"}, {"resample", "encode"}),
        ("pipeline/encoder.py", {"mine"}, {"measure"}, {"resample", "encode", "explain"}),
        ("mitigation/labels.py", None, set(), {"measure", "page"}),
    ],
)
def test_an_edit_to_the_library(due, tmp_path, module, learners, reruns, spares):
    root = tmp_path / "edited"
    for name in "src", "config", "report":
        shutil.copytree(ROOT / name, root / name)
    with (root / "src/fairstudy" / module).open("a") as file:
        file.write("EDITED = True\n")
    rules, trained = due(python_path=root / "src")
    assert trained == ([BOTH, SEEDS, SAMPLERS, learners] if learners else [])
    assert reruns <= rules.keys()
    assert not spares & rules.keys()


@pytest.mark.parametrize(
    ("library", "trained"),
    [
        ("numba", [BOTH, SEEDS, SAMPLERS, {"DT"}]),
        ("imbalanced-learn", [BOTH, SEEDS, {"undersampling-label"}, LEARNERS]),
        ("matplotlib", []),
    ],
)
def test_a_new_version_of_a_library(due, tmp_path, library, trained):
    record = tmp_path / f"newer/{library.replace('-', '_')}-0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Name: {library}\nVersion: {version(library)}.1\n")
    rules, found = due(python_path=record.parent)
    assert found == trained
    assert rules["page"] == 1


def test_neither_snakemakes_records_nor_dates_decide_what_is_current(folder, snakemake):
    shutil.rmtree(folder / ".snakemake")
    for age, file in enumerate(sorted(folder.rglob("*"))):
        os.utime(file, (1e9 - age, 1e9 - age))
    assert "Nothing to be done" in snakemake(folder, CONFIG).stderr


def test_a_learner_put_back_after_the_labels_changed(folder, snakemake, tmp_path):
    """The folder is copied in between, in alphabetical order and without its dates."""
    table = pd.read_csv(folder / "a.csv")
    table.assign(y=1 - table["y"]).to_csv(folder / "a.csv", index=False)
    snakemake(folder, CONFIG | {"grid": GRID | {"learners": ["mine"]}}, METRICS)
    copy = tmp_path / "copy"
    for file in sorted(it for it in folder.rglob("*") if it.is_file()):
        (copy / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy / file.relative_to(folder))
    snakemake(copy, CONFIG, METRICS)
    assert pd.read_parquet(copy / METRICS).equals(fairstudy.run(copy / "config.yaml").metrics)
    for name in "mine", "settings":
        del sys.modules[name]


def test_clean_deletes_what_the_study_no_longer_uses(folder, snakemake, due, capsys):
    fewer, store = {"learners": ["DT"]}, folder / "results/s/private/store"
    snakemake(folder, CONFIG | {"grid": GRID | fewer}, METRICS)
    assert len(list(store.glob("*-mine.arrow"))) == 8
    assert main(["clean", "config.yaml"]) == 0
    assert not list(store.glob("*-mine.arrow"))
    assert due(fewer)[1] == []
    assert len(fairstudy.scored_rows(folder / "results/s", "a", learner="DT")) == 280
    assert main(["clean", "config.yaml", "--all"]) == 0
    assert not list(store.iterdir())
    assert due(fewer)[1] == [BOTH, SEEDS, SAMPLERS, {"DT"}]
    assert len(pd.read_parquet(folder / METRICS)) == 32


def test_a_table_that_changes_during_the_run_is_not_stored_under_the_old_key(folder, monkeypatch):
    monkeypatch.chdir(folder)
    computation = Computation(Study.load(CONFIG | {"learners": {}, "grid": {"datasets": ["a"]}}))
    (folder / "a.csv").write_text((folder / "b.csv").read_text())
    with pytest.raises(fairstudy.FairstudyError, match=r"a\.csv changed while"):
        computation.tally("a")


def test_what_is_removed_leaves_the_results(folder, snakemake, due):
    fewer = {"datasets": ["a"], "samplers": ["without-resampling"], "learners": ["DT"]}
    assert due(fewer, seeds=2)[1] == []
    snakemake(folder, CONFIG | {"grid": GRID | fewer})
    results = folder / "results/s"
    models = pd.read_parquet(results / "metrics.parquet")
    assert models[["dataset", "sampler", "learner"]].nunique().tolist() == [1, 1, 1]
    page = re.sub(r"base64,[^\"]*", "", (results / "report.html").read_text())
    assert not re.search(r"\bmine\b|undersampling-label", page)
    assert not [*results.glob("*/*-b.*"), *results.glob("analysis/b/*")]
    with pytest.raises(fairstudy.FairstudyError, match="no such model"):
        fairstudy.scored_rows(results, "a", learner="mine")
    assert due()[1] == []  # and putting them back trains nothing


def test_deleted_files_are_made_again(finished, folder, snakemake):
    results = folder / "results/s"
    scores = "private/a/splits-0-0/seeds-0-1/scores/undersampling-label/DT.arrow"
    names = ["tables/effects.csv", "metrics.parquet", "figures/figure-B.1-effects-a.png"]
    for name in *names, scores, "private/a/splits-0-0/seeds-0-1/counts.arrow":
        (results / name).resolve().unlink()
    snakemake(folder, CONFIG)
    for name in names:
        assert (results / name).read_bytes() == (finished / "results/s" / name).read_bytes()
    again, first = (pd.read_feather(it / "results/s" / scores) for it in (folder, finished))
    pd.testing.assert_frame_equal(again.drop(columns="seconds"), first.drop(columns="seconds"))


def test_two_files_cannot_name_one_study(folder):
    def dry_run(name, **changes):
        (folder / name).write_text(yaml.safe_dump(CONFIG | changes, sort_keys=False))
        command = [sys.executable, "-m", "fairstudy", "run", name, "-n"]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)

    refused = dry_run("copy.yaml", seeds=3)
    assert refused.returncode == 2
    assert "results/s holds the results of config.yaml. Give copy.yaml another" in refused.stderr
    assert "results/s/" not in dry_run("copy.yaml", study="t").stdout
    (folder / "config.yaml").unlink()
    assert "Report: results/s/report.html" in dry_run("renamed.yaml").stdout
