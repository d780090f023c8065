"""`fairstudy run`: the packaged workflow, with a progress bar."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml
from tqdm import tqdm

from fairstudy.config.study import Study
from fairstudy.errors import FairstudyError
from fairstudy.resources import ROOT
from fairstudy.workflow.load import settled

_PACKAGED = {"thesis": "config.yaml", "quick": "quick.yaml", "mitigation": "mitigation.yaml"}
_PROGRESS = re.compile(r"(\d+) of (\d+) steps")


class _Loader(yaml.SafeLoader):
    """Reads yes, no and 010 as the text that a table holds; the config's model converts types."""


_Loader.add_constructor(
    "tag:yaml.org,2002:bool",
    lambda _, node: {"true": True, "false": False}.get(node.value, node.value),
)
_Loader.add_constructor(
    "tag:yaml.org,2002:int",
    lambda _, node: int(node.value) if node.value.lstrip("-").isdigit() else node.value,
)


def main(study: str, cores: str, snakemake_options: list[str]) -> int:
    packaged = study in _PACKAGED and not Path(study).is_file()
    path = ROOT / "config" / _PACKAGED[study] if packaged else Path(study)
    config, home = _read(path), Path() if packaged else path.parent
    os.chdir(home)  # paths in a study are relative to its file, and results land beside it
    config = settled(config)
    loaded = Study.load(config)
    for sampler, reason in loaded.left_out.items():
        print(f"Left out {sampler}. {reason}")

    results = Path("results", loaded.study)
    (results / "logs").mkdir(parents=True, exist_ok=True)
    (results / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    command = [sys.executable, "-m", "snakemake", *snakemake_options, "--cores", cores]
    command += [
        "--snakefile",
        str(ROOT / "Snakefile"),
        "--configfile",
        str(results / "config.yaml"),
    ]
    status, lines = _follow(command, results / "logs/snakemake.log")
    if status:
        causes = [line for line in lines if line.startswith("fairstudy: ")]
        print("".join(causes[:1] or lines[-12:]), end="", file=sys.stderr)
        print(
            f"The study did not finish. Log: {home / results}/logs/snakemake.log", file=sys.stderr
        )
        return 1
    finished = any(
        line.startswith(("Nothing to be done", "Finished jobid: 0 (Rule: all)")) for line in lines
    )
    if finished and (results / "summary.txt").exists():
        print((results / "summary.txt").read_text(encoding="utf-8"))
        print(f"Report: {home / results / 'report.html'}")
    else:  # a dry run or the like, where Snakemake's words are the answer
        print("".join(lines), end="")
    return 0


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise FairstudyError(f"There is no file {path}. `fairstudy init` writes one.")
    try:
        config = yaml.load(path.read_bytes(), _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise FairstudyError(
            f"{path} is not valid YAML{f' at line {mark.line + 1}' if mark else ''}."
        ) from None
    if not isinstance(config, dict):
        raise FairstudyError(f"{path} is not a study. `fairstudy init` writes one.")
    return config


def _follow(command: list[str], log: Path) -> tuple[int, list[str]]:
    lines = []
    with (
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as process,
        log.open("w", encoding="utf-8", buffering=1) as file,
        tqdm(desc="Study", unit="step", leave=False) as bar,
    ):
        for line in process.stdout or []:
            file.write(line)
            lines.append(line)
            if progress := _PROGRESS.match(line):
                bar.total = int(progress[2])
                bar.update(int(progress[1]) - bar.n)
    return process.returncode, lines
