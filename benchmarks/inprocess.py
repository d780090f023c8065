"""The workflow's stages chained in memory, for benchmarks and tests that need many small runs."""

import yaml

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.config.study import Study
from fairstudy.core.resources import ROOT
from fairstudy.data.cohort import Cohort
from fairstudy.data.download import locate
from fairstudy.data.encode import amounts, encode
from fairstudy.data.parts import training_parts
from fairstudy.data.select import select
from fairstudy.data.split import assignments
from fairstudy.estimators.learners import instance
from fairstudy.study.calibrate import calibration_tasks
from fairstudy.study.count import model_counts
from fairstudy.study.postprocess import decisions
from fairstudy.study.recipe import Recipe
from fairstudy.study.resample import samples
from fairstudy.study.tally import Tally
from fairstudy.study.train import fitted_scores, validation_tasks
from fairstudy.workflow.training import shared_keys


def thesis(**changes):
    """The thesis study, with some top-level keys replaced."""
    return Study.load(yaml.safe_load((ROOT / "config/config.yaml").read_text()) | changes)


def frame_study(dataset, **config):
    """A study of one dataset, "d", whose rows are passed to `Run` as a frame."""
    return Study.load({"study": "s", "datasets": {"d": {"file": __file__} | dataset}} | config)


class Run:
    """One dataset of a study, split, folded and encoded."""

    def __init__(self, study, name="d", frame=None, splits=(0,)):
        self.study, self.name, dataset = study, name, study.datasets[name]
        downloads = study.model_dump()["downloads"]
        sources = [locate(file, downloads) for file in dataset.files] if frame is None else [frame]
        self.selection = select(sources, dataset)
        parts, census = training_parts(self.selection, dataset, name, splits)
        self.cohort = Cohort.of(census, dataset, study.fewest)
        self.parts = {part["split"]: part for part in parts}
        self.folds = list(assignments(name, parts, range(study.seeds), study.folds))
        self.encoded = list(encode(self.selection.features, self.parts, self.folds, dataset))
        self.amounts = {it["split"]: it for it in amounts(self.selection.features, self.parts)}

    def samples(self, sampler):
        definition = self.study.samplers[sampler].model_dump()
        return list(
            samples(self.name, self.parts, self.folds, self.study.grid.encodings, definition)
        )

    def recipe(self, learner, mitigation=NO_MITIGATION):
        grid, method = self.study.grid, self.study.mitigations.get(mitigation)
        variants = dict.fromkeys(grid.encodings, grid.sensitive_attribute)
        return Recipe(
            self.study.learners[learner].model_dump(), variants, method and method.model_dump()
        )

    def scores(self, drawn, learner, mitigation=NO_MITIGATION, sampler="without-resampling"):
        """The validation rows' scores. Only post-processing needs to know the `sampler`."""
        recipe, rows = self.recipe(learner, mitigation), (self.parts, self.encoded, self.amounts)
        if recipe.mitigation and instance(recipe.mitigation).stage == "post":
            held_out = self.calibration(learner, sampler)
            return decisions(self.name, recipe, self.scores(drawn, learner), held_out, *rows)
        tasks = validation_tasks(self.name, self.parts, self.folds, drawn)
        return fitted_scores(recipe, tasks, *rows)

    def calibration(self, learner, sampler="without-resampling"):
        recipe, definition = self.recipe(learner), self.study.samplers[sampler].model_dump()
        tasks = calibration_tasks(self.name, self.parts, self.folds, recipe.variants, definition)
        return fitted_scores(recipe, tasks, self.parts, self.encoded, self.amounts)

    def tally(self):
        """The main grid's counts."""
        grid, counts = self.study.grid, []
        for sampler in grid.samplers:
            drawn = self.samples(sampler)
            scores = [
                (
                    shared_keys(sampler, learner, name, self._method(name)),
                    self.scores(drawn, learner, name, sampler),
                )
                for learner in grid.learners
                for name in grid.mitigations
            ]
            counts += model_counts(self.parts, grid.encodings, drawn, scores)
        return Tally.of(counts)

    def _method(self, name):
        return (
            None if name == NO_MITIGATION else instance(self.study.mitigations[name].model_dump())
        )
