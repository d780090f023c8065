"""Kills, full disks, second runs and failing jobs: nothing lost, and nothing wrong."""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import pandas as pd
import pytest
import yaml
from study_coverage import population

from fairstudy.core.jit import cache_folder
from fairstudy.core.resources import ROOT

COMMAND = [sys.executable, "-m", "fairstudy", "run", "study.yaml", "--cores", "2"]
LEARNERS = """import os, time
import numpy as np
from sklearn.dummy import DummyClassifier

class Faulty(DummyClassifier):
    fits = 0

    def predict_proba(self, X):
        Faulty.fits += 1
        if Faulty.fits == 3:
            {fault}
        return super().predict_proba(X)
"""


def write(folder, config):
    (folder / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False))


def run(folder):
    return subprocess.run(COMMAND, cwd=folder, capture_output=True, text=True)


def start(folder, command=COMMAND):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # A test run in the background ignores SIGINT, and its children would too.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, cwd=folder, start_new_session=True, preexec_fn=listen, **quiet)


def stop(process, how):
    """Signal the process's own group, and wait until all of it has gone."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, how)
    process.wait(60)
    deadline = time.monotonic() + 60
    while subprocess.run(
        ["pgrep", "-g", str(process.pid), "-r", "RSD"], capture_output=True
    ).stdout:
        assert time.monotonic() < deadline
        time.sleep(0.1)


def assert_same_results(found, expected):
    files = [it.relative_to(expected) for it in expected.glob("[tf]*/*.[cp][sn][vg]")]
    assert len(files) > 20
    for file in *files, "summary.txt", "metrics.parquet":
        assert (found / file).read_bytes() == (expected / file).read_bytes(), file
    assert (found / "report.html").read_text().endswith("</html>")


def faulty_study(folder, fault):
    population(0, 300, bias=0.8, noise=1).to_csv(folder / "t.csv", index=False)
    (folder / "mine.py").write_text(LEARNERS.format(fault=fault))
    dataset = {"file": "t.csv", "label": "y", "favourable": 1, "sensitive": {"s": {}}}
    grid = {"samplers": ["without-resampling"], "encodings": ["integer"], "learners": ["X"]}
    config = {"study": "s", "seeds": 1, "datasets": {"d": dataset}, "grid": grid}
    write(folder, config | {"learners": {"X": {"class": "mine.Faulty"}}})


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise RuntimeError('did not converge')", "RuntimeError: did not converge"),
        (
            "return np.full((len(X), 2), np.nan)",
            "mine.Faulty gave no score for some rows (seed 0, fold 1",
        ),
        ("os.kill(os.getpid(), 9)", "A train job was killed"),
    ],
)
def test_one_failed_fit_stops_the_study_and_says_why(tmp_path, fault, cause):
    faulty_study(tmp_path, fault)
    done = run(tmp_path)
    assert done.returncode == 1
    assert cause in done.stderr
    log = re.search(r"\(log: (results/s/logs/train/d_without-resampling_X_\d\.log)\)", done.stderr)
    assert (tmp_path / log[1]).exists()
    assert not (tmp_path / "results/s/metrics.parquet").exists()


def test_a_second_run_is_refused_and_disturbs_nothing(tmp_path):
    wait = "open('waiting', 'w'); [time.sleep(0.1) for _ in range(900) if not os.path.exists('go')]"
    faulty_study(tmp_path, wait)
    first = start(tmp_path)
    try:
        while not (tmp_path / "waiting").exists():
            assert first.poll() is None
            time.sleep(0.1)
        second = run(tmp_path)
    finally:
        (tmp_path / "go").touch()
    assert second.returncode == 2
    assert "The study 's' is already running" in second.stderr
    assert first.wait(300) == 0
    assert len(pd.read_parquet(tmp_path / "results/s/metrics.parquet")) == 10


@pytest.mark.slow
@pytest.mark.parametrize("interface", ["fairstudy", "snakemake"])
def test_kills_at_random_moments(quick, quick_config, tmp_path, interface):
    """Twelve kills, alternately SIGINT and SIGKILL, while the config changes to and fro."""
    command = COMMAND
    if interface == "snakemake":
        command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "8"]
        command += ["--configfile", "study.yaml"]
    other = quick_config | {"learners": {"RF": {"parameters": {"max_depth": 2}}}}
    rng, kills = random.Random(interface), 0
    while kills < 12:
        write(tmp_path, other if kills // 3 % 2 else quick_config)
        process = start(tmp_path, command)
        try:
            assert process.wait(rng.uniform(1, 14)) == 0
            shutil.rmtree(tmp_path / "results/quick/private/store")  # it finished: make more work
        except subprocess.TimeoutExpired:
            stop(process, signal.SIGKILL if kills % 2 else signal.SIGINT)
            kills += process.returncode != 0
    write(tmp_path, quick_config)
    assert start(tmp_path, command).wait(600) == 0
    assert_same_results(tmp_path / "results/quick", quick)


@pytest.mark.slow
def test_a_full_disk(quick, quick_config, tmp_path):
    """A small file system, in a mount namespace of the test's own, grows after each failure."""
    isolated = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Needs unshare.")
    write(tmp_path, quick_config)
    script = """
        mkdir disk && mount -t tmpfs -o size=8k tmpfs disk && cp study.yaml disk && cd disk
        for size in 16k 150k 400k 900k 2m 100m; do
            mount -o remount,size=$size .
            "$@" 2> ../errors-$size.txt
            echo $? >> ../statuses.txt
        done
        cp -r results ..
    """
    subprocess.run([*isolated, "bash", "-c", script, "-", *COMMAND], cwd=tmp_path, check=True)
    *failed, last = (tmp_path / "statuses.txt").read_text().split()
    assert "0" not in failed
    assert last == "0"
    for file in set(tmp_path.glob("errors-*")) - {tmp_path / "errors-100m.txt"}:
        assert "No space left on device" in file.read_text(), file.name
    assert_same_results(tmp_path / "results/quick", quick)


def test_compiled_code_is_kept_apart_by_processor(monkeypatch):
    source = ROOT / "src/fairstudy/trees/grower.py"
    here = cache_folder(source)
    monkeypatch.setattr("fairstudy.core.jit.binding.get_host_cpu_name", lambda: "another")
    assert cache_folder(source) != here


def test_compiling_at_once_and_with_nowhere_to_write(tmp_path):
    (tmp_path / "kernel.py").write_text(
        "import sys\nfrom fairstudy.core.jit import cached_jit\n"
        "@cached_jit()\ndef double(x):\n    return x + x\n"
        "print(double(eval(sys.argv[1])), sum(double.stats.cache_hits.values()))\n"
    )

    def answers(cache, *values):
        options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(cache)}, "stdout": subprocess.PIPE}
        command = [sys.executable, tmp_path / "kernel.py"]
        started = [subprocess.Popen([*command, it], text=True, **options) for it in values]
        return [process.communicate()[0].strip() for process in started]

    assert answers(tmp_path / "cache", "1", "1.5", "1j") == ["2 0", "3.0 0", "2j 0"]
    assert answers(tmp_path / "cache", "1", "1.5", "1j") == ["2 1", "3.0 1", "2j 1"]
    assert answers(tmp_path / "kernel.py/no-folder", "1") == ["2 0"]
    assert not (tmp_path / "__pycache__").exists()
