"""From the config that a user gave to the plan that runs."""

import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from fairstudy.config.files import refuse_repeated_keys
from fairstudy.config.study import Study
from fairstudy.core.errors import BAD_INPUT, FairstudyError
from fairstudy.core.fingerprint import fingerprint
from fairstudy.core.resources import state_folder
from fairstudy.core.stores import digest
from fairstudy.study.inspection import Inspection, own_checksums
from fairstudy.study.settling import SETTLE, settled
from fairstudy.study.wiring.results import Wiring
from fairstudy.workflow import housekeeping, ownership
from fairstudy.workflow.plan import Plan
from fairstudy.workflow.work import load_plan, plan_file


def open_plan(config: dict[str, Any], files: Sequence[Path], is_job: bool, is_dry: bool) -> Plan:
    """The plan for a config that came from `files`. Bad input ends the process with one message.

    A cluster job reads the Snakefile again. It gets the plan that its run began with, whatever
    has been edited since, and does not read the user's tables a second time.
    """
    sys.path.append(str(Path.cwd()))  # for a learner in a module beside the study
    if is_job:
        return load_plan(config["study"])
    try:
        return _plan(dict(config), files, is_dry)
    except (FairstudyError, OSError) as error:
        print(f"fairstudy: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)


def _plan(config: dict[str, Any], files: Sequence[Path], is_dry: bool) -> Plan:
    for file in files:
        refuse_repeated_keys(Path(file))
    origin = config.pop("origin", None) or ownership.naming(files)
    study = Study.load(config)
    owner = ownership.claim(study.study, origin)
    if not is_dry:
        ownership.lock(study.study)
    checksums = own_checksums(study)
    final, found = settled(study, config, lambda grid: _inspection(study, grid, checksums))
    for note in found.notes:
        print(note, file=sys.stderr)
    for sampler, reason in found.changes.get("left_out", {}).items():
        print(f"Left out {sampler}. {reason}", file=sys.stderr)
    seeds = housekeeping.earlier_seeds(Path("results", study.study))
    plan = Plan(Wiring(final, checksums, earlier_seeds=seeds), found, owner)
    plan.latest.parent.mkdir(parents=True, exist_ok=True)
    plan.latest.write_text(plan.run)
    if not is_dry:
        housekeeping.notice_losses(plan)
        plan_file(study.study).write_bytes(pickle.dumps(plan))
    return plan


def _inspection(study: Study, with_grid: bool, checksums: dict[str, str]) -> Inspection:
    """Read and check the user's tables, unless nothing has changed."""
    key = digest(study, with_grid, checksums, fingerprint(SETTLE))
    kept = state_folder(study.study) / f"inspection-{key}.json"
    with suppress(OSError, ValidationError):
        return Inspection.model_validate_json(kept.read_bytes())
    found = resolve_name(SETTLE)(study, with_grid, {})
    kept.parent.mkdir(parents=True, exist_ok=True)
    kept.write_text(found.model_dump_json(), encoding="utf-8")
    return found
