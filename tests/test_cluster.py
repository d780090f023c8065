"""The study on a real Slurm, and in the conda environment."""

import os
import re
import subprocess
import sys
from importlib.metadata import version

import pandas as pd
import pytest
import yaml
from studies import frame_study
from study_coverage import DATASET
from test_faults import assert_same_results, faulty_study

from fairstudy.core.resources import ROOT
from fairstudy.study.inspection import Inspection, Size
from fairstudy.study.wiring.results import Wiring
from fairstudy.workflow.plan import Plan

SLURM = ["--profile", "slurm", "--slurm-status-command", "squeue"]
SLURM += ["--slurm-init-seconds-before-status-checks", "1"]


@pytest.fixture
def slurm():
    """Lists the jobs submitted since the test began: partition, memory, state and rule."""
    if not os.environ.get("FAIRSTUDY_TEST_SLURM"):
        pytest.fail("Run `make test-slurm`: these tests must not submit to a real cluster.")

    def every():
        command = ["squeue", "--noheader", "--states", "all", "--format", "%i %P %m %T %k"]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return {int(number): rest for number, *rest in map(str.split, lines.splitlines())}

    before = every()
    return lambda: [job for number, job in sorted(every().items()) if number not in before]


@pytest.mark.slurm
def test_the_installed_package_gives_the_local_numbers(slurm, quick, tmp_path):
    wheel = ROOT / f".venv/wheel/fairstudy-{version('fairstudy')}-py3-none-any.whl"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target"]
    subprocess.run([*install, tmp_path / "installed", wheel], check=True)
    done = subprocess.run(
        [sys.executable, "-m", "fairstudy", "run", "quick", *SLURM, "--partition", "second"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "installed")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "installed/fairstudy/bundle" in next(tmp_path.glob(".snakemake/log/*")).read_text()
    assert_same_results(tmp_path / "results/quick", quick)
    jobs = slurm()
    assert {(partition, state) for partition, _, state, _ in jobs} == {("second", "COMPLETED")}
    assert sum(rule.startswith("rule_train") for *_, rule in jobs) == 1
    assert not [rule for *_, rule in jobs if re.match("rule_(download|metrics|figures)", rule)]


@pytest.mark.slurm
def test_a_job_that_runs_out_of_memory_gets_more(slurm, tmp_path):
    faulty_study(tmp_path, "held = np.ones(75_000_000); time.sleep(6)")  # 600 MB
    command = [sys.executable, "-m", "fairstudy", "run", "study.yaml", "results/s/metrics.parquet"]
    done = subprocess.run([*command, *SLURM], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    first, *_, last = [job for job in slurm() if job[3].startswith("rule_train")]
    assert first[2] != "COMPLETED" == last[2]
    assert int(last[1].rstrip("M")) >= 2 * int(first[1].rstrip("M"))
    assert len(pd.read_parquet(tmp_path / "results/s/metrics.parquet")) == 10


@pytest.mark.conda
def test_jobs_run_in_the_staged_conda_environment(quick, tmp_path):
    command = [sys.executable, "-m", "fairstudy"]
    subprocess.run([*command, "stage", "quick", "--sdm", "conda"], cwd=tmp_path, check=True)
    (python,) = tmp_path.glob(".snakemake/conda/*/bin/python")
    offline = os.environ | {"CONDA_OFFLINE": "1", "PIP_NO_INDEX": "1"}
    subprocess.run(
        [*command, "run", "quick", "--sdm", "conda"], cwd=tmp_path, env=offline, check=True
    )
    assert str(python) in next(tmp_path.glob("results/quick/logs/train/*.log")).read_text()
    found, expected = (
        pd.read_parquet(it / "metrics.parquet") for it in (tmp_path / "results/quick", quick)
    )
    assert found.equals(expected)


def test_the_jobs_environment_has_the_pins():
    packages = yaml.safe_load((ROOT / "envs/jobs.yaml").read_text())["dependencies"][-1]["pip"]
    assert packages == (ROOT / "envs/requirements.txt").read_text().splitlines()


def test_memory_and_time_grow_with_the_data_and_with_each_attempt():
    asked = {}
    for rows in 1_000, 3_300_000:
        plan = Plan(Wiring(frame_study(DATASET)), Inspection(sizes={"d": Size(rows, 10, 700)}))
        training = [it for it in plan.schedule.jobs if it.rule == "train"]
        job = max(training, key=lambda it: it.cost.seconds)
        asked[rows] = [need(attempt) for need in (job.mem_mb, job.runtime) for attempt in (1, 2)]
    small, large = asked.values()
    assert all(more > 2 * less for less, more in zip(small, large, strict=True))
    assert large[1::2] == [2 * it for it in large[::2]]
