"""Starting and stopping a run, and what it prints."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from test_faults import COMMAND, faulty_study, run, start, stop

from fairstudy.cli.run import parse
from fairstudy.config.files import read_study
from fairstudy.core.errors import FairstudyError
from fairstudy.core.resources import ROOT

METRICS = "results/s/metrics.parquet"


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    return tmp_path


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("study: s\nseeds: 1\nseeds: 2\n", "'seeds' twice, at line 2 and again at line 3"),
        ("study: s\ngrid:\n  a: 1\n  b: 1\n  'a': 2\n", "'a' twice, at line 3 and again at line 5"),
    ],
)
def test_a_key_given_twice_is_refused(here, text, message):
    Path("study.yaml").write_text(text)
    with pytest.raises(FairstudyError, match=f"study.yaml gives the key {message}"):
        read_study("study.yaml")


def test_snakemake_itself_refuses_a_key_given_twice(here):
    Path("study.yaml").write_text("seeds: 1\nseeds: 2\n")
    command = [sys.executable, "-m", "snakemake", "-n", "-s", ROOT / "Snakefile"]
    done = subprocess.run([*command, "--configfile", "study.yaml"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "'seeds' twice" in done.stderr


def test_a_merged_key_may_be_overridden_and_a_file_comes_before_a_built_in_name(here):
    assert read_study("quick").config["study"] == "quick"
    Path("quick").write_text("a: &a {x: yes, y: 1}\nb: {<<: *a, y: 2}\n")
    assert read_study("quick").config["b"] == {"x": "yes", "y": 2}


def test_namesakes_of_profiles_are_ignored(here):
    Path("default").mkdir()
    Path("slurm").mkdir()
    arguments = parse([], profile="slurm")[1]
    assert (arguments.executor, arguments.scheduler) == ("slurm", "greedy")
    Path("settings/snakemake/slurm").mkdir(parents=True)
    Path("settings/snakemake/slurm/config.yaml").write_text("retries: 7\n")
    assert parse([], profile="slurm")[1].retries == 7


def test_an_account_keeps_a_profiles_other_resources(here):
    Path("mine").mkdir()
    Path("mine/config.yaml").write_text(
        "default-resources: {slurm_account: old, slurm_partition: long, qos: high, mem_mb: 77}\n"
    )
    given = parse([], profile="mine", account="007")[1].default_resources.args
    assert {"slurm_account='007'", "slurm_partition=long", "qos=high"} <= set(given)
    assert set(parse([], profile="mine")[1].default_resources.args) - set(given) == {
        "slurm_account=old"
    }
    assert "slurm_partition='p'" in parse([], partition="p")[1].default_resources.args


def test_signals_stop_everything_and_the_next_run_carries_on(tmp_path):
    faulty_study(tmp_path, "open('waiting', 'w'); time.sleep(0 if os.path.exists('go') else 300)")
    for number in signal.SIGTERM, signal.SIGHUP, signal.SIGINT:
        process = start(tmp_path, [*COMMAND, METRICS])
        try:
            while not (tmp_path / "waiting").exists():
                assert process.poll() is None
                time.sleep(0.1)
            jobs = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(number)
            assert process.wait(30) == 128 + number
            assert jobs
            assert not [it for it in jobs if it.is_running() and it.status() != "zombie"]
        finally:
            stop(process, signal.SIGKILL)
        (tmp_path / "waiting").unlink()
    (tmp_path / "go").touch()
    assert start(tmp_path, [*COMMAND, METRICS]).wait(300) == 0
    assert (tmp_path / METRICS).exists()


def test_a_run_from_paths_with_spaces_prints_progress_and_then_its_findings(tmp_path):
    clone, folder = tmp_path / "my clone", tmp_path / "my study"
    (folder / "default").mkdir(parents=True)
    clone.symlink_to(ROOT)
    (tmp_path / "my python").symlink_to(sys.prefix)
    python = tmp_path / "my python" / Path(sys.executable).relative_to(sys.prefix)
    faulty_study(folder, "print('chatter ' * 5000)")
    done = subprocess.run(
        [python, "-m", "fairstudy", "run", "my study/study.yaml", "--cores", "2"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(clone / "src")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    log = next(folder.glob("results/s/logs/train/*_X_1.log")).read_text()
    assert f"python={python}" in log
    assert "chatter" in log
    summary = (folder / "results/s/summary.txt").read_text()
    assert done.stdout == f"{summary}\nReport: my study/results/s/report.html\n"
    assert 5 < done.stderr.count("steps done") <= 11
    assert len(done.stderr) < 1000
    assert run(folder).stdout == f"{summary}\nReport: results/s/report.html\n"


def test_a_failure_that_a_retry_mends_is_no_failure(tmp_path):
    faulty_study(tmp_path, "os.path.exists('tried') or (open('tried', 'w'), 1 / 0)")
    command = [*COMMAND, METRICS, "--retries", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (tmp_path / "tried").exists()
    assert done.returncode == 0
    assert done.stderr.endswith("steps done\n")
