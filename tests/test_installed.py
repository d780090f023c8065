"""The package as users install it, outside the checkout, running the tutorials' own commands."""

import os
import re
import subprocess
import sys

import pandas as pd
import pytest

from fairstudy.core.resources import ROOT


def follow_tutorial(page, folder, python):
    script = "\n".join(
        re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    )
    environment = os.environ | {
        "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": "",
    }
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def both_tutorials(folder, python):
    assert "Report: results/applicants/report.html" in follow_tutorial(
        "tutorial-study.md", folder, python
    )
    assert "breaches the 80% rule" in follow_tutorial("tutorial-audit.md", folder, python)
    assert set(pd.read_csv(folder / "audit/groups.csv")["attribute"]) == {"sex", "age", "sex × age"}


def test_tutorials(tmp_path):
    both_tutorials(tmp_path, ROOT / sys.executable)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_in_a_clean_environment(source, tmp_path):
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
        target = next(tmp_path.glob("*.whl"))
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    python = tmp_path / "env/bin/python"
    pins = ROOT / "envs/requirements.txt"
    subprocess.run(
        [python, "-m", "pip", "install", "--quiet", "--constraint", pins, target], check=True
    )
    both_tutorials(tmp_path, python)
    # The thesis study with every stage and dataset, on fewer seeds.
    fewer = ["--config", "seeds=2", "replication={splits: 2, seeds: 1}"]
    subprocess.run([python.parent / "fairstudy", "run", "thesis", *fewer], cwd=tmp_path, check=True)
    assert pd.read_csv(tmp_path / "results/thesis/tables/replication.csv")["ours"].count() == 738
