"""Name, before anything runs, each sampler, learner and combination that cannot work."""

import numpy as np
from sklearn.base import BaseEstimator, is_regressor

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.config.study import Study
from fairstudy.core.errors import FairstudyError
from fairstudy.estimators.copies import copies_obstacle, has_copies
from fairstudy.estimators.learners import instance
from fairstudy.mitigation.base import Mitigation
from fairstudy.pipeline.saved import saving_obstacle
from fairstudy.study.resample import picked

_ADVICE = "Take them out of the grid, and list under `pipelines` the combinations that can."


def check(study: Study) -> None:
    learners = {name: _made(study, "learners", name) for name in study.levels.learners}
    for name, learner in learners.items():
        if not hasattr(learner, "predict") or (
            isinstance(learner, BaseEstimator) and is_regressor(learner)
        ):
            raise FairstudyError(f"Config error in learners.{name}: it is not a classifier.")
    if study.choose:
        methods = [it for it in study.levels.mitigations if it != NO_MITIGATION]
        for name, step in (
            learners | {it: _made(study, "mitigations", it) for it in methods}
        ).items():
            if obstacle := saving_obstacle(step):
                raise FairstudyError(f"{name} could be chosen, but not saved: {obstacle}.")
    repeats = {name: _repeats_rows(study, name) for name in study.levels.samplers}
    faults = {}
    for pipeline in (it for grid in study.grids for it in grid.pipelines()):
        name, learner, sampler = pipeline.mitigation, pipeline.learner, pipeline.sampler
        if repeats[sampler] and (obstacle := copies_obstacle(learners[learner], as_weights=True)):
            faults[f"{sampler} with {learner}"] = obstacle
        if name == NO_MITIGATION:
            continue
        method = _made(study, "mitigations", name)
        if not isinstance(method, Mitigation):
            raise FairstudyError(
                f"Config error in mitigations.{name}: it is no fairstudy.mitigation.Mitigation."
            )
        gets_copies = repeats[sampler] and method.stage != "post"
        if gets_copies and (obstacle := copies_obstacle(learners[learner], as_weights=False)):
            faults[f"{sampler} and {name} with {learner}"] = obstacle
        if obstacle := method.set_params(estimator=learners[learner]).obstacle():
            faults[f"{name} with {learner}"] = obstacle
        if method.needs_numbers and pipeline.encoding != "numeric":
            faults[f"{name} with {pipeline.encoding}"] = "it needs the numeric encoding"
    if faults:
        lines = "".join(f"\n  {pair}: {obstacle}." for pair, obstacle in faults.items())
        raise FairstudyError(f"These cannot work:{lines}\n{_ADVICE}")


def _repeats_rows(study: Study, name: str) -> bool:
    """Found by trial, which also refuses a sampler that does more than pick rows."""
    sampler = study.samplers[name].model_dump()
    if sampler["class"] is None:
        return False
    class_of = np.repeat([0, 1], [900, 100])
    try:
        return has_copies(picked(sampler, np.arange(len(class_of)), class_of, seed=0))
    except (FairstudyError, TypeError, ImportError, AttributeError) as error:
        raise FairstudyError(f"Config error in samplers.{name}: {error}") from None
    except (ValueError, LookupError):  # its counts suit only the real table, so the jobs must judge
        return False


def _made(study: Study, kind: str, name: str) -> BaseEstimator:
    try:
        return instance(getattr(study, kind)[name].model_dump())
    except Exception as error:  # a user's own module can fail in any way
        cause = f"{type(error).__name__}: {error}"
        raise FairstudyError(f"Config error in {kind}.{name}: {cause}") from None
