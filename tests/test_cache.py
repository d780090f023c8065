"""What a change re-runs, and what it leaves alone."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from importlib.metadata import version

import pandas as pd
import pytest
import yaml
from study_coverage import population

import fairstudy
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
    return shutil.copytree(finished, tmp_path / "study")


@pytest.fixture
def due(folder, snakemake):
    """A dry run's jobs by rule, and the set of each wildcard's values in its training jobs."""

    def dry_run(grid=None, **changes):
        options = {key: changes.pop(key) for key in ("root", "path") if key in changes}
        done = snakemake(folder, CONFIG | changes | {"grid": GRID | (grid or {})}, "-n", **options)
        text = done.stdout + done.stderr
        trained = re.findall(r"log: \S+/train/(\w+)_0-0_(\S+?)/(\S+?)/(\w+)\.log", text)
        rules = Counter(re.findall(r"^(?:local)?rule (\w+):", text, re.MULTILINE))
        return rules, [set(values) for values in zip(*trained, strict=True)]

    return dry_run


BOTH, SEEDS, SAMPLERS, LEARNERS = {"a", "b"}, {"0-1"}, set(GRID["samplers"]), {"DT", "mine"}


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
        ({"seeds": 5}, [BOTH, {"2-4"}, SAMPLERS, LEARNERS]),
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
    assert rules["html_report"] == 1


def test_other_bins_keep_the_folds_and_samples(due):
    finer = CONFIG["datasets"]["a"] | {"preparation": {"bins": 8}}
    rules, trained = due(datasets=CONFIG["datasets"] | {"a": finer})
    assert trained == [{"a"}, SEEDS, SAMPLERS, LEARNERS]
    assert not {"filter_and_split", "folds", "resample"} & rules.keys()


def test_another_reference_group_trains_nothing(folder, snakemake, due):
    def models():
        return pd.read_parquet(folder / "results/s/metrics.parquet").query("dataset == 'a'")

    def with_groups(**grouping):
        return CONFIG["datasets"] | {"a": CONFIG["datasets"]["a"] | {"sensitive": {"s": grouping}}}

    before = models()
    other = before["group"].iloc[0]
    assert due(datasets=with_groups(reference=other))[1] == []
    snakemake(folder, CONFIG | {"datasets": with_groups(reference=other)}, "metrics")
    assert set(models()["reference"]) == {other}
    assert models()["spd"].tolist() == pytest.approx((-before["spd"]).tolist())

    # With `others`, the reference decides what is merged.
    snakemake(folder, CONFIG | {"datasets": with_groups(reference="a", others="rest")}, "metrics")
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
        ("metrics/inequality.py", None, {"metrics", "analyse"}, {"count", "resample"}),
        ("output/style.py", None, {"figures_thesis", "html_report"}, {"metrics", "tables"}),
        ("trees/grower.py", {"DT"}, {"metrics", "explain"}, {"resample", "encode"}),
        ("pipeline/encoder.py", {"mine"}, {"metrics"}, {"resample", "encode", "explain"}),
        ("mitigation/labels.py", None, set(), {"metrics", "tables"}),
    ],
)
def test_an_edit_to_the_library(due, tmp_path, module, learners, reruns, spares):
    root = tmp_path / "edited"
    for name in "src", "scripts", "workflow", "config", "envs", "report", "profiles":
        shutil.copytree(ROOT / name, root / name)
    shutil.copy(ROOT / "Snakefile", root)
    with (root / "src/fairstudy" / module).open("a") as file:
        file.write("EDITED = True\n")
    rules, trained = due(root=root)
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
    rules, found = due(path=record.parent)
    assert found == trained
    assert rules["html_report"] == 1


def test_without_snakemakes_records_nothing_counts_as_current(folder, due):
    shutil.rmtree(folder / ".snakemake")
    assert due()[1] == [BOTH, SEEDS, SAMPLERS, LEARNERS]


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
    names = [scores, "tables/effects.csv", "metrics.parquet", "figures/figure-B.1-effects-a.png"]
    for name in *names, "private/a/splits-0-0/seeds-0-1/counts.arrow":
        (results / name).unlink()
    snakemake(folder, CONFIG)
    for name in names:
        assert (results / name).read_bytes() == (finished / "results/s" / name).read_bytes()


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
