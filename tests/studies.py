"""Small studies in memory, and shorthand for their results."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from fairstudy.api.computation import Computation
from fairstudy.config.files import read_study
from fairstudy.config.study import Study
from fairstudy.study.batches import MAIN
from fairstudy.study.refit import refit

_OF_DATA = "download", "split", "cohort", "folds", "encoded", "amounts"


def thesis(**changes):
    """The thesis study, with some top-level keys replaced."""
    return Study.load(read_study("thesis").config | changes)


def frame_study(dataset, **config):
    """A study of one dataset, "d", whose rows are passed to `Run` as a frame."""
    return Study.load({"study": "s", "datasets": {"d": {"file": "frame:d"} | dataset}} | config)


def plain_keys(learner):
    """What tells a learner's counts from others, without resampling or mitigation."""
    keys = {"sampler": "none", "learner": learner, "mitigation": "none", "criterion": "parity"}
    return keys | {"attribute_at_decision": False}


def with_sampling_errors(tally):
    """For counts written by hand: each varies as a Poisson count does, and by itself."""
    pooled = tally.pooled[:, :, None]
    entries = pooled[0, 0].size
    each = np.identity(entries).reshape(entries, *pooled.shape[3:]) * np.sqrt(pooled * entries)
    return replace(tally, halves=np.tile(each, (8, 1, 1, 1)), buckets=each)


class Run:
    """One dataset of a study, on its main split."""

    def __init__(self, study, name="d", frame=None):
        self.study, self.name, self.frames = study, name, {} if frame is None else {name: frame}
        it = self.computation = Computation(study, self.frames)
        self.batch, split = it.batches(name)[0], it.split(name, MAIN)
        self.features, (self.part,) = it[split["table"]], it[split["parts"]]
        self.cohort = it[it.cohort(name, MAIN)]

    @cached_property
    def prepared(self):
        return self.computation[self.computation.prepared(self.batch, with_amounts=True)]

    @cached_property
    def folds(self):
        return list(self.prepared.folds)

    @cached_property
    def encoded(self):
        return list(self.prepared.encoded)

    @property
    def table(self):
        return self.prepared.table(self.encoded[0])

    def result(self, task):
        """The outputs of one of the study's tasks for this dataset, such as "description"."""
        found = getattr(self.computation, task)(self.name)
        return {it.name: self.computation[it] for it in found.results}

    def tally(self):
        return self.computation.tally(self.name)

    def samples(self, sampler):
        return list(self._afresh("samples", sampler))

    def scores(self, learner, sampler="without-resampling", mitigation="none"):
        return self._afresh("scores", sampler, learner, mitigation)

    def calibration(self, learner, sampler):
        only = self._only(sampler, learner, "reject-option")
        return only[only.calibration(self.batch, sampler, learner)]

    def training_part(self, candidate):
        only = self._only(*(candidate[key] for key in ("sampler", "learner", "mitigation")))
        return only[only.training_part(self.name)]

    def refit(self, candidate):
        return refit(self.training_part(candidate), candidate)

    def _afresh(self, stage, *levels):
        """Computed again at each call, and only as far as it is read."""
        only = self._only(*levels)
        return getattr(only, stage)(self.batch, *levels).task.compute(only.store.__getitem__)[
            "result"
        ]

    def _only(self, sampler, learner="DT", mitigation="none"):
        """The same data under a grid of these levels."""
        levels = {"samplers": [sampler], "learners": [learner], "mitigations": [mitigation]}
        grid = self.study.grid.model_dump() | levels
        only = Computation(Study.parse(self.study.model_dump() | {"grid": grid}), self.frames)
        self.prepared  # noqa: B018
        only.store = self.computation.store
        only.made = {key: it for key, it in self.computation.made.items() if key[0] in _OF_DATA}
        return only
