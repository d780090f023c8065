"""The calibrate stage: inner folds, which score every row of a training fold unseen."""

from collections.abc import Iterator

import numpy as np

from fairstudy.config.levels import Definition
from fairstudy.core.streams import stream
from fairstudy.data.records import Folds, Part
from fairstudy.data.split import CALIBRATION_FOLDS, draw_folds, strata
from fairstudy.study.recipe import Recipe
from fairstudy.study.records import Fit, Prepared, Scored
from fairstudy.study.resample import sample_weights
from fairstudy.study.train import fit_and_score


def calibrate(recipe: Recipe, prepared: Prepared, sampler: Definition) -> Iterator[Scored]:
    def fits(part: Part, folds: Folds, fold: int, encoding: str) -> Iterator[Fit]:
        training = (folds.fold_of != fold) & part.usable(encoding)
        return inner_fits(part, training, sampler, prepared.name, part.split, folds.seed, fold)

    return fit_and_score(recipe, prepared, fits, "calibration")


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
