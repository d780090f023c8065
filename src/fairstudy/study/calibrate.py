"""The calibrate stage: inner folds, which score every row of a training fold unseen."""

from collections.abc import Iterable, Iterator

import numpy as np

from fairstudy.config.levels import Definition
from fairstudy.core.records import Records
from fairstudy.core.streams import stream
from fairstudy.data.coded import corrected_groups
from fairstudy.data.records import Folds, Part
from fairstudy.data.split import CALIBRATION_FOLDS, draw_folds, strata
from fairstudy.estimators.unseen import as_if_unseen
from fairstudy.study.recipe import Recipe, Scorer
from fairstudy.study.records import Fit, Prepared, Sample, Scored
from fairstudy.study.resample import sample_weights
from fairstudy.study.train import Found, each_fit, fit_and_score, fold_fit


def calibrate(
    recipe: Recipe, prepared: Prepared, sampler: Definition, samples: Records[Sample] | None = None
) -> Iterator[Scored]:
    """With the folds' `samples`, the scores are put on the scale of each fold's own model."""

    def fits(part: Part, folds: Folds, fold: int, encoding: str) -> Iterator[Fit]:
        if samples is not None:
            yield fold_fit(prepared.name, samples, part, folds, fold, encoding)
        training = folds.training(fold) & part.usable(encoding)
        yield from inner_fits(part, training, sampler, prepared.name, part.split, folds.seed, fold)

    scoring = each_fit if samples is None else on_scale_of_first
    return fit_and_score(recipe, prepared, fits, "calibration", scoring)


def on_scale_of_first(score: Scorer, fits: Iterable[Fit], part: Part) -> Found:
    """The inner fits' scores, spread as the first fit's will be on new rows. A rate needs that."""
    own, *inner = fits
    rows = np.concatenate([fit.rows for fit in inner]).astype(np.int32)
    fold_of = np.repeat(np.arange(len(inner)), [len(fit.rows) for fit in inner])
    group = corrected_groups(part.cell)[0][rows]
    for models in zip(*(score(fit._replace(rows=rows)) for fit in (own, *inner)), strict=True):
        variant, strength, _ = models[0]
        every = np.array([scores for _, _, scores in models], np.float32)
        yield rows, variant, strength, as_if_unseen(every[0], every[1:], fold_of, group)


def inner_fits(
    part: Part, training: np.ndarray, sampler: Definition, *names: str | int
) -> Iterator[Fit]:
    """Each inner fold resamples afresh: nothing of a scored row's person is in its sample."""
    rows = np.flatnonzero(training)
    stratum, seed = strata(part.label[rows], part.cell[rows]), stream(*names, "calibration")
    inner_of = draw_folds(stratum, part.person[rows], CALIBRATION_FOLDS, seed)
    for inner in range(CALIBRATION_FOLDS):
        rest = training.copy()
        rest[rows[inner_of == inner]] = False
        weights = sample_weights(part, rest, sampler, stream(*names, inner, "sample"))
        yield Fit(weights, rows[inner_of == inner], stream(*names, inner, "train"))
