"""Name, before anything runs, each sampler, learner and combination that cannot work."""

import numpy as np
from sklearn.base import BaseEstimator, is_regressor
from sklearn.utils.validation import has_fit_parameter

from fairstudy.config.dataset import Dataset
from fairstudy.config.grid import Pipeline
from fairstudy.config.levels import AT_HALF, LINK, NO_MITIGATION, OperatingPoint
from fairstudy.config.study import Study
from fairstudy.core.errors import FairstudyError
from fairstudy.estimators.copies import copies_obstacle, has_copies
from fairstudy.estimators.learners import gives_scores, instance
from fairstudy.mitigation.base import Mitigation
from fairstudy.pipeline.saved import saving_obstacle
from fairstudy.pipeline.steps import steps_of
from fairstudy.study.resample import picked

_ADVICE = "Remove them from `grid`, and list the combinations that you want under `pipelines`."


def check(study: Study) -> None:
    learners = {name: _made(study, "learners", name) for name in study.levels.learners}
    for name, learner in learners.items():
        if not hasattr(learner, "predict") or (
            isinstance(learner, BaseEstimator) and is_regressor(learner)
        ):
            raise FairstudyError(f"Config error in learners.{name}: it is not a classifier.")
    chains = [it.split(LINK) for it in study.levels.mitigations if it != NO_MITIGATION]
    methods = {name: _made(study, "mitigations", name) for chain in chains for name in chain}
    for name, method in methods.items():
        if not isinstance(method, Mitigation):
            raise FairstudyError(
                f"Config error in mitigations.{name}: its class must extend "
                "fairstudy.mitigation.Mitigation."
            )
    for chain in chains:
        if rules := [name for name in chain[:-1] if methods[name].stage == "post"]:
            raise FairstudyError(
                f"{LINK.join(chain)} cannot work: {rules[0]} makes the decisions, so it must come "
                "last."
            )
    if study.choose:
        for name, step in (learners | methods).items():
            if obstacle := saving_obstacle(step):
                raise FairstudyError(f"{name} could be chosen, but not saved: {obstacle}.")
    repeats = {name: _repeats_rows(study, name) for name in study.levels.samplers}
    faults: dict[str, str] = {}
    for dataset in study.grid.datasets:
        point = _stated_point(study.datasets[dataset])
        for pipeline in study.pipelines_on(dataset):
            learner, gets_copies = learners[pipeline.learner], repeats[pipeline.sampler]
            faults |= _learner_faults(pipeline, learner, gets_copies, point)
            if pipeline.mitigation != NO_MITIGATION:
                method = _nested(study, pipeline.mitigation, learner, point)
                faults |= _method_faults(pipeline, method, learner, gets_copies, point)
    if faults:
        lines = "".join(f"\n  {pair}: {obstacle}." for pair, obstacle in faults.items())
        raise FairstudyError(f"These combinations cannot work:{lines}\n{_ADVICE}")


def _stated_point(dataset: Dataset) -> OperatingPoint:
    if dataset.follows_baseline:
        return OperatingPoint(rate=0.5)  # it is not measured yet, and any rate shows what can run
    return dataset.decision.point if dataset.decision else AT_HALF


def _nested(study: Study, name: str, learner: BaseEstimator, point: OperatingPoint) -> Mitigation:
    """The mitigation or chain around the learner, as it would be written in Python."""
    method = study.mitigations[name]
    steps = steps_of(method.model_dump(), max(method.strengths))
    *before, last = (instance(it.definition, **it.settings(point)) for it in steps)
    nested = learner
    for outer in reversed([last, *before] if last.stage == "post" else [*before, last]):
        nested = outer.set_params(estimator=nested)
    return nested


def _learner_faults(
    pipeline: Pipeline, learner: BaseEstimator, gets_copies: bool, point: OperatingPoint
) -> dict[str, str]:
    faults = {}
    if gets_copies and (obstacle := copies_obstacle(learner, as_weights=True)):
        faults[f"{pipeline.sampler} with {pipeline.learner}"] = obstacle
    if point != AT_HALF and not gives_scores(learner):
        faults[f"{pipeline.learner} at the dataset's decision"] = (
            "it gives no scores to apply a cut-off to"
        )
    return faults


def _method_faults(
    pipeline: Pipeline,
    method: Mitigation,
    learner: BaseEstimator,
    gets_copies: bool,
    point: OperatingPoint,
) -> dict[str, str]:
    name, sampler, chain, faults = pipeline.mitigation, pipeline.sampler, method.chain(), {}
    trained = [it for it in chain if it.stage != "post"]
    if gets_copies and trained and (obstacle := copies_obstacle(learner, as_weights=False)):
        faults[f"{sampler} and {name} with {pipeline.learner}"] = obstacle
    if gets_copies and any(has_fit_parameter(it, "origin") for it in trained[1:]):
        faults[f"{sampler} with {name}"] = "a later method could not tell which rows are copies"
    if obstacle := method.chain_obstacle():
        faults[f"{name} with {pipeline.learner}"] = obstacle
    if any(it.needs_numbers for it in chain) and pipeline.encoding != "numeric":
        faults[f"{name} with {pipeline.encoding}"] = "it needs the numeric encoding"
    deciding = [it for it in chain if it.settles_decisions]
    if point != AT_HALF and any((it.threshold, it.rate) != point for it in deciding):
        faults[f"{name} at the dataset's decision"] = (
            "it makes the decisions itself, and takes no `threshold` and `rate`"
        )
    return faults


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
