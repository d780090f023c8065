"""Both routes from the command line, on text that must stay text or stay private."""

import json
import stat
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml

from fairstudy.cli import main
from fairstudy.output.latex import latex_text

SECRET = "Plantedname"
SEX, SCRIPT, FORMULA = 'sex/"$x_{1}$"', "<script>alert(1)</script>", "=1+1 $\\bad$ & 50%"
OPTIONS = ["--favourable", "yes", "--sensitive", f"{SEX}={SCRIPT}"]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    rng, size = np.random.default_rng(0), 900
    sex, skill = (
        rng.choice([SCRIPT, FORMULA, "../c"], size, p=[0.6, 0.38, 0.02]),
        rng.normal(size=size),
    )
    hired = skill + (sex == SCRIPT) + rng.normal(size=size) > 0.5
    frame = pd.DataFrame(
        {"name": [f"{SECRET} {n}" for n in range(size)], SEX: sex, "=skill {x}": skill}
    )
    frame["remark"] = [f"spoke to {SECRET} about case {n}" for n in range(size)]
    frame["city"] = [SECRET, *rng.choice(["north", "south"], size - 1)]
    frame["salary"] = np.where(hired, rng.integers(20, 60, size), np.nan)
    frame["hired"] = np.where(hired, "yes", "no")
    path = tmp_path_factory.mktemp("own") / "my table $(x).csv"
    frame.to_csv(path, index=False)
    return path


def fairstudy(folder, *arguments):
    command = [sys.executable, "-m", "fairstudy", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def study(table):
    started = fairstudy(table.parent, "init", table.name, "--label", "hired", *OPTIONS)
    assert started.returncode == 0, started.stderr
    file = table.parent / "study.yaml"
    grid = "grid: {samplers: [without-resampling, undersampling-multivariate], learners: [DT]}\n"
    file.write_text(file.read_text().replace("seeds: 10", "seeds: 3") + grid)
    done = fairstudy(table.parents[1], "run", file, "--cores", 2)
    assert done.returncode == 0, done.stderr
    return table.parent / "results/my-table-x", started.stdout + done.stdout + done.stderr


@pytest.fixture(scope="module")
def audited(table):
    options = [
        "--decision",
        "hired",
        "--label",
        "hired",
        "--score",
        "=skill {x}",
        "--higher-is",
        "favourable",
    ]
    done = fairstudy(
        table.parent,
        "audit",
        table,
        *OPTIONS,
        "city",
        *options,
        "--by",
        "city",
        "--json",
        "--out",
        "a",
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["groups"]
    return table.parent / "a", done.stdout + done.stderr


def test_a_study_says_what_it_left_out_and_found(study, browse):
    folder, printed = study
    for expected in (
        "'name': an identifier",
        "'remark': free text",
        "Left out undersampling-multivariate",
    ):
        assert expected in printed
    assert f"Report: {folder / 'report.html'}" in printed
    assert "Who is affected" in printed
    metrics = pd.read_parquet(folder / "metrics.parquet")
    assert set(metrics["group"]) == {FORMULA, "../c"}
    assert set(metrics["sampler"]) == {"without-resampling"}
    warnings = browse(folder / "report.html").locator("#summary .warning").all_inner_texts()
    assert len(warnings) == 1
    assert "“salary” gives the label away" in warnings[0]


@pytest.mark.parametrize("route", ["study", "audited"])
def test_a_planted_name_is_nowhere_outside_the_private_folder(route, request):
    folder, printed = request.getfixturevalue(route)
    texts = [printed]
    for file in [*folder.rglob("*"), *folder.parents[1].glob(".snakemake/**/*")]:
        if file.is_file() and "private" not in file.relative_to(folder.parents[1]).parts:
            stored = file.suffix == ".parquet"
            texts.append(pd.read_parquet(file).to_csv() if stored else file.read_text("latin-1"))
    assert len(texts) > 10
    assert not any(SECRET.lower() in text.lower() for text in texts)


def test_rows_are_for_the_owner_alone(study):
    folder, _ = study
    assert stat.S_IMODE((folder / "private").stat().st_mode) == 0o700
    assert all("private" in file.relative_to(folder).parts for file in folder.rglob("*.arrow"))
    assert (folder / "private/README.txt").exists()


@pytest.mark.parametrize("route", ["study", "audited"])
def test_users_text_stays_text(route, request, browse):
    folder, _ = request.getfixturevalue(route)
    page = browse(folder / "report.html")
    assert page.faults == []
    assert page.locator("script").count() == 1
    assert all(text in page.inner_text("main") for text in (SEX, SCRIPT, FORMULA))
    cells = [pd.read_csv(file, dtype=str, header=None).stack() for file in folder.rglob("*.csv")]
    assert not pd.concat(cells).str.startswith("=").any()
    assert (pd.concat(cells) == f"'{FORMULA}").any()


def test_latex_is_escaped():
    text = latex_text(pd.DataFrame({"a_b": ["[x] \\input{y} $5 & 9%"], "n": [np.nan]}), "#1")
    assert r"{[}x] \textbackslash{}input\{y\} \$5 \& 9\% & undefined \\" in text
    assert r"a\_b" in text
    assert r"\caption{\#1}" in text


@pytest.mark.parametrize(
    ("bound", "status"), [("spd>0.9", 0), ("spd>0.01", 3), ("tpr_difference", 4), ("sdp>1", 2)]
)
def test_fail_on_has_statuses_of_its_own(table, bound, status, capsys):
    assert (
        main(["audit", str(table), "--decision", "hired", *OPTIONS, "--json", "--fail-on", bound])
        == status
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ["audit", "--decision", "name", *OPTIONS],
        ["audit", "--decision", "hired", "--favourable", "yes", "--sensitive", "name"],
        ["audit", "--score", "remark", "--higher-is", "favourable", "--threshold", "1", *OPTIONS],
        ["init", "--label", "name", *OPTIONS],
        ["init", "--label", "hired", "--favourable", "yes", "--sensitive", "city"],
        ["init", "--label", "hired", "--favourable", "yes", "--sensitive", "city=nowhere"],
        ["run"],
    ],
)
def test_an_error_is_one_line_and_names_nobody(table, arguments, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main([arguments[0], str(table), *arguments[1:]]) == 2
    message = capsys.readouterr().err
    assert message.count("\n") == 1
    assert SECRET not in message


def test_init_overwrites_nothing_and_scales_the_seeds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(
        np.random.default_rng(0).integers(0, 2, (40_000, 3)), columns=list("xys")
    ).to_parquet("t.parquet")
    arguments = ["init", "t.parquet", "--label", "y", "--favourable", "1", "--sensitive", "s"]
    assert [main(arguments), main(arguments)] == [0, 2]
    assert yaml.safe_load((tmp_path / "study.yaml").read_text())["seeds"] == 5


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "pandas", "pydantic"}),
        (None, {"snakemake", "numba", "fairstudy.workflow"}),
    ],
)
def test_what_is_not_imported(table, tmp_path, arguments, unwanted):
    arguments = arguments or ["audit", table, "--decision", "hired", *OPTIONS]
    command = [sys.executable, "-X", "importtime", "-m", "fairstudy", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "fairstudy.cli" in imported
    assert not unwanted & imported
