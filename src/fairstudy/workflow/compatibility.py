"""Name, before anything runs, each learner and each combination that cannot work."""

from sklearn.base import BaseEstimator, is_regressor

from fairstudy.config.study import Study
from fairstudy.errors import FairstudyError
from fairstudy.fitting.learners import instance
from fairstudy.fitting.recipe import NONE
from fairstudy.mitigation.base import Mitigation

_ADVICE = "Take them out of the grid, and list under `pipelines` the combinations that can."


def check(study: Study) -> None:
    learners = {name: _made(study, "learners", name) for name in study.levels.learners}
    for name, learner in learners.items():
        if not hasattr(learner, "predict") or (
            isinstance(learner, BaseEstimator) and is_regressor(learner)
        ):
            raise FairstudyError(f"Config error in learners.{name}: it is not a classifier.")
    faults = {}
    for pipeline in (it for grid in study.grids for it in grid.pipelines()):
        name, learner = pipeline.mitigation, pipeline.learner
        if name == NONE:
            continue
        method = _made(study, "mitigations", name)
        if not isinstance(method, Mitigation):
            raise FairstudyError(
                f"Config error in mitigations.{name}: it is no fairstudy.mitigation.Mitigation."
            )
        if obstacle := method.set_params(estimator=learners[learner]).obstacle():
            faults[f"{name} with {learner}"] = obstacle
        if method.needs_numbers and pipeline.encoding != "numeric":
            faults[f"{name} with {pipeline.encoding}"] = "it needs the numeric encoding"
    if faults:
        lines = "".join(f"\n  {pair}: {obstacle}." for pair, obstacle in faults.items())
        raise FairstudyError(f"These cannot work:{lines}\n{_ADVICE}")


def _made(study: Study, kind: str, name: str) -> BaseEstimator:
    try:
        return instance(getattr(study, kind)[name].model_dump())
    except Exception as error:  # a user's own module can fail in any way
        cause = f"{type(error).__name__}: {error}"
        raise FairstudyError(f"Config error in {kind}.{name}: {cause}") from None
