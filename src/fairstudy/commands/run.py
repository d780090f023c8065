"""`fairstudy run`: the packaged workflow, with a progress bar."""

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml
from tqdm import tqdm

from fairstudy.config.study import Study
from fairstudy.errors import BAD_INPUT, FairstudyError
from fairstudy.resources import ROOT, state_folder

PACKAGED = {"thesis": "config.yaml", "quick": "quick.yaml", "mitigation": "mitigation.yaml"}
_PROGRESS = re.compile(r"(\d+) of (\d+) steps")
_KILLED = re.compile("SIGKILL|status 137|OUT_OF_MEMORY|TIMEOUT")
_FAILED = re.compile(r"^Error in (?:rule|group) (\S+):.*?log: (\S+?),?\s", re.MULTILINE | re.DOTALL)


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


def main(study: str, snakemake_options: list[str], **where: str) -> int:
    packaged = study in PACKAGED and not Path(study).is_file()
    path = ROOT / "config" / PACKAGED[study] if packaged else Path(study)
    config, home = _read(path), Path() if packaged else path.parent
    os.chdir(home)  # paths in a study are relative to its file, and results land beside it
    sys.path.append(str(Path.cwd()))  # as may a learner's module
    name = Study.load(config).study
    copy = _copy(config | {"origin": str(path) if packaged else path.name}, name)
    command = [sys.executable, "-m", "snakemake", *snakemake_options, *_placement(**where)]
    status, lines = _follow([*command, "--snakefile", ROOT / "Snakefile", "--configfile", copy])

    results, output = home / "results" / name, "".join(lines)
    causes = [line for line in lines if line.startswith("fairstudy: ")]
    if status == BAD_INPUT:
        print(output[output.find("fairstudy: ") :] if causes else output, end="", file=sys.stderr)
        return BAD_INPUT
    if status:
        print(causes[0] if causes else _last_words(output), end="", file=sys.stderr)
        logs = "".join(line for line in lines if line.startswith("Complete log"))
        print(
            f"The study did not finish. Run it again to carry on.\n{logs}", end="", file=sys.stderr
        )
        return 1
    summary = Path("results", name, "summary.txt")
    finished = re.search(r"^Nothing to be done|^Finished jobid: 0 \(Rule: all\)", output, re.M)
    if finished and summary.exists():
        print("".join(line for line in lines if line.startswith("Left out ")), end="")
        print(f"{summary.read_text(encoding='utf-8')}\nReport: {results / 'report.html'}")
    elif "(Rule: stage)" in output:
        print("Staged. The study's jobs need no network.")
    else:  # a dry run or the like, where Snakemake's words are the answer
        print(output, end="")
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


def _copy(config: dict[str, Any], study: str) -> Path:
    """The config as Snakemake is to read it. Named by content, it disturbs no other run."""
    text = yaml.safe_dump(config, sort_keys=False)
    file = state_folder(study) / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.yaml"
    file.parent.mkdir(parents=True, exist_ok=True)
    if not file.exists() or file.read_text() != text:
        file.write_text(text)
    return file


def _placement(cores: str | None = None, profile: str | None = None, **slurm: str) -> list[str]:
    options = ["--cores", cores or "all", *(["--profile", profile] if profile else [])]
    if profile and (ours := ROOT / "workflow/profiles" / profile).is_dir():
        from snakemake.cli import get_profile_dir  # slow to import

        if not get_profile_dir(profile):  # the user's own of that name comes first
            options = ["--profile", str(ours), *(["--cores", cores] if cores else [])]
    if slurm:
        options += ["--default-resources", *(f"slurm_{key}={it!r}" for key, it in slurm.items())]
    return options


def _follow(command: list[Any]) -> tuple[int, list[str]]:
    lines = []
    with (
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as process,
        tqdm(desc="Study", unit="step", leave=False) as bar,
    ):
        for line in process.stdout or []:
            lines.append(line)
            if progress := _PROGRESS.match(line):
                bar.total = int(progress[2])
                bar.update(int(progress[1]) - bar.n)
    return process.returncode, lines


def _last_words(output: str) -> str:
    """For a failure that no job could report itself."""
    if "No space left on device" in output:
        return "fairstudy: No space left on device.\n"
    if (job := _FAILED.search(output)) and _KILLED.search(output):
        return f"fairstudy: A {job[1]} job was killed. Was it out of memory? (log: {job[2]})\n"
    return "".join(output.splitlines(keepends=True)[-20:])
