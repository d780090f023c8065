"""From a user's config to the study that runs: checked, and with its open choices settled."""

from collections.abc import Callable
from typing import Any

from fairstudy.config.learners import candidates
from fairstudy.config.study import Study
from fairstudy.config.trees import is_ours
from fairstudy.study.inspection import Inspection, own_datasets

SETTLE = "fairstudy.study.preflight.settle"  # by name, since it is slow to import


def settled(
    study: Study, config: dict[str, Any], inspect: Callable[[bool], Inspection]
) -> tuple[Study, Inspection]:
    """`inspect` reads the user's tables, and is told whether it may fit the grid to them."""
    learners = [study.learners[name].path for name in study.levels.learners]
    samplers = [study.samplers[name].path for name in study.levels.samplers]
    has_own_sampler = any(path and not path.startswith("imblearn.") for path in samplers)
    if study.mitigates or has_own_sampler or not all(map(is_ours, learners)):
        _check_candidates(study)
    if not own_datasets(study):
        return study, Inspection()
    # A table added to the thesis must not take samplers away from the published grid.
    found = inspect("left_out" not in config and not study.replication)
    return Study.load(found.applied_to(config)), found


def _check_candidates(study: Study) -> None:
    """Check the study with each of the settings that tuning could give its learners."""
    from fairstudy.estimators.checks import check_learner  # these import scikit-learn
    from fairstudy.study.compatibility import check

    every = {name: candidates(study.learners[name].model_dump()) for name in study.levels.learners}
    for number in range(max(map(len, every.values()))):
        learners = dict(study.learners)
        for name, own in every.items():
            candidate = own[number % len(own)]
            check_learner(name, candidate)
            learners[name] = learners[name].model_copy(update={"search": candidate["search"]})
        check(study.model_copy(update={"learners": learners}))
