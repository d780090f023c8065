"""Rows as a mitigation gets them in a study: in the numeric encoding, without the attribute."""

from typing import NamedTuple

import numpy as np

from fairstudy.api.computation import Computation
from fairstudy.config.builtin import BUILTIN
from fairstudy.config.study import Study
from fairstudy.estimators.learners import instance
from fairstudy.pipeline.encoder import Encoder


class Rows(NamedTuple):
    X: np.ndarray
    label: np.ndarray
    group: np.ndarray


class Fold(NamedTuple):
    training: Rows
    held_out: Rows
    layout: dict  # `categorical` and `features`, for the methods that take them


def folds_of(name, count=2):
    """The folds of a built-in dataset's training part."""
    grid = {"datasets": [name], "encodings": ["numeric"], "learners": ["LR"]}
    preparation = {"preparation": {"fit": "per-fold", "missing": "category"}}
    config = {"study": "s", "seeds": 1, "folds": count, "grid": grid}
    run = Computation(Study.load(config | {"datasets": {name: preparation}}))
    prepared = run[run.prepared(run.batches(name)[0], with_amounts=True)]
    part, fold_of = prepared.part(0), next(iter(prepared.folds)).fold_of
    for fold in range(count):
        table, held = prepared.table(prepared.codes(0, 0, fold)), fold_of == fold
        encoder = Encoder("numeric", False).fit(table.take(~held))
        X, label = encoder.transform(table), part.label.astype(int)
        training, held_out = (Rows(X[it], label[it], part.cell[it]) for it in (~held, held))
        layout = {"categorical": encoder.categorical, "features": encoder.features}
        yield Fold(training, held_out, layout)


def built_in(kind, name, **offered):
    return instance({"parameters": {}} | BUILTIN[kind][name], **offered)


def learner_for(mitigation):
    """The name of the first built-in learner that a built-in mitigation can work with."""
    for name in "LR", "RF", "DT", "NB":
        if not built_in("mitigations", mitigation, estimator=built_in("learners", name)).obstacle():
            return name
    return "LR"  # its fit will then say what is lacking
