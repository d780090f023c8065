"""From the config that a user gave to the plan that runs."""

import pickle
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fairstudy.config.files import refuse_repeated_keys
from fairstudy.config.study import Study
from fairstudy.config.trees import is_ours
from fairstudy.core.errors import BAD_INPUT, FairstudyError
from fairstudy.core.resources import state_folder
from fairstudy.study.inspection import inspection
from fairstudy.workflow import folder, ownership
from fairstudy.workflow.plan import Plan


def open_plan(config: dict[str, Any], files: Sequence[Path], is_job: bool, is_dry: bool) -> Plan:
    """The plan for a config that came from `files`. Bad input ends the process with one message.

    A cluster job reads the Snakefile again. It gets the plan that its run began with, whatever
    has been edited since, and does not read the user's tables a second time.
    """
    sys.path.append(str(Path.cwd()))  # for a learner in a module beside the study
    if is_job:
        return pickle.loads((state_folder(config["study"]) / "plan.pickle").read_bytes())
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
    learners = [study.learners[name].path for name in study.levels.learners]
    samplers = [study.samplers[name].path for name in study.levels.samplers]
    has_own_sampler = any(path and not path.startswith("imblearn.") for path in samplers)
    if study.mitigates or has_own_sampler or not all(map(is_ours, learners)):
        from fairstudy.study.compatibility import check  # imports scikit-learn

        check(study)
    found = inspection(study, config)
    for note in found.notes:
        print(note, file=sys.stderr)
    for sampler, reason in found.changes.get("left_out", {}).items():
        print(f"Left out {sampler}. {reason}", file=sys.stderr)
    plan = Plan(Study.load(found.applied_to(config)), found, owner)
    if not is_dry:
        folder.notice_losses(plan)
        (state_folder(study.study) / "plan.pickle").write_bytes(pickle.dumps(plan))
    return plan
