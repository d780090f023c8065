"""`fairstudy run`: the packaged workflow, run by Snakemake in this process."""

import hashlib
import io
import logging
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import yaml
from snakemake import cli
from snakemake.common import get_appdirs
from snakemake.exceptions import print_exception
from snakemake.resources import Resources

from fairstudy.config.files import read_study
from fairstudy.config.study import Study
from fairstudy.core.resources import ROOT, state_folder
from fairstudy.workflow import processes
from fairstudy.workflow.console import Console

_PROFILES = ROOT / "workflow/profiles"


def main(study: str, snakemake_options: list[str], **where: str) -> int:
    config, path, home = read_study(study)
    origin = path.name if path.parent == home else str(path)
    os.chdir(home)  # paths in a study are relative to its file, and results land beside it
    sys.path.append(str(Path.cwd()))  # as may a learner's module
    Console.home = home
    logging.raiseExceptions = False  # on a full disk, the cause matters and not the lost log
    copy = _copy(config | {"origin": origin}, Study.load(config).study)
    try:
        parser, arguments = parse([*snakemake_options, "--configfile", str(copy)], **where)
        succeeded = cli.args_to_api(arguments, parser)
    except Exception as error:  # options that Snakemake refuses
        print_exception(error)
        return 1
    finally:
        processes.drop_timers()
    if processes.received:
        return 128 + processes.received[0]
    return 0 if succeeded else 1


def parse(
    options: list[str], cores: str | None = None, profile: str | None = None, **slurm: str
) -> tuple[ArgumentParser, Namespace]:
    """Snakemake's reading of its options, with ours added."""
    # Unless it is named, any folder called `default` is taken for the workflow's profile.
    options = [f"--workflow-profile={ROOT / 'profiles/default/config.yaml'}", *options]
    options += ["--snakefile", str(ROOT / "Snakefile")]
    found = _find_profile(profile) if profile else None
    if found:
        options += ["--profile", str(found)]
    if cores or not (found and found.parent == _PROFILES):
        options += ["--cores", cores or "all"]

    said = io.StringIO()  # which profiles are in use, or what is wrong with the options
    try:
        with redirect_stderr(said):
            parser, arguments = cli.parse_args(options)
    except SystemExit:
        print(said.getvalue(), end="", file=sys.stderr)
        raise
    if slurm:  # as an option, these would replace all of a profile's default resources
        defaults = arguments.default_resources or Resources.default("full")
        given = [f"slurm_{key}={value!r}" for key, value in slurm.items()]
        defaults.update(Resources.parse(given, allow_expressions=True))
        arguments.default_resources = defaults
    return parser, arguments


def _find_profile(name: str) -> Path:
    """The user's own comes before ours, but a mere namesake beside the study hides neither."""
    folders = get_appdirs()
    for folder in Path(), folders.user_config_dir, folders.site_config_dir, _PROFILES:
        path = Path(folder, name)
        if path.is_dir() and cli.get_profile_dir(str(path)):
            return path
    return Path(name)  # a file, or else Snakemake says what is wrong


def _copy(config: dict[str, Any], study: str) -> Path:
    """The config as Snakemake is to read it. Named by content, it disturbs no other run."""
    text = yaml.safe_dump(config, sort_keys=False)
    file = state_folder(study) / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.yaml"
    file.parent.mkdir(parents=True, exist_ok=True)
    if not file.exists() or file.read_text() != text:
        file.write_text(text)
    return file
