"""The workflow's stages chained in memory, for benchmarks and tests that need many small runs."""

import yaml

from fairstudy.config.study import Study
from fairstudy.data.download import locate
from fairstudy.data.encode import encode
from fairstudy.data.parts import training_parts
from fairstudy.data.select import select
from fairstudy.data.split import assignments
from fairstudy.metrics.count import model_counts
from fairstudy.metrics.tally import Tally
from fairstudy.resample import samples
from fairstudy.resources import ROOT
from fairstudy.train import validation_scores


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
        parts, self.facts = training_parts(self.selection, dataset, name, splits, study.fewest)
        self.parts = {part["split"]: part for part in parts}
        self.folds = list(assignments(name, parts, range(study.seeds), study.folds))
        self.encoded = list(encode(self.selection.features, self.parts, self.folds, dataset))

    def samples(self, sampler):
        definition = self.study.samplers[sampler].model_dump()
        return list(
            samples(self.name, self.parts, self.folds, self.study.grid.encodings, definition)
        )

    def scores(self, drawn, learner):
        definition = self.study.learners[learner].model_dump()
        variants = self.study.grid.sensitive_attribute
        return validation_scores(
            self.name, self.parts, self.folds, self.encoded, drawn, definition, variants
        )

    def tally(self):
        grid, counts = self.study.grid, []
        for sampler in grid.samplers:
            drawn = self.samples(sampler)
            scores = {learner: self.scores(drawn, learner) for learner in grid.learners}
            counts += model_counts(self.parts, grid.encodings, sampler, drawn, scores)
        return Tally.of(counts)
