"""The calibrate stage's fits: inner folds, which score every row of a training fold unseen."""

from collections.abc import Iterable, Iterator

import numpy as np

from fairstudy.config.levels import Definition
from fairstudy.core.records import Record
from fairstudy.core.streams import stream
from fairstudy.data.coded import usable
from fairstudy.data.split import CALIBRATION_FOLDS, draw_folds, strata
from fairstudy.study.resample import sample_weights


def calibration_tasks(
    dataset: str,
    parts: dict[int, Record],
    assignments: Iterable[Record],
    encodings: Iterable[str],
    sampler: Definition,
) -> Iterator[Record]:
    for assignment in assignments:
        split, seed, fold_of = assignment["split"], assignment["seed"], assignment["fold_of"]
        for fold in range(fold_of.max() + 1):
            for encoding in encodings:
                keys = {"split": split, "seed": seed, "fold": fold, "encoding": encoding}
                training = (fold_of != fold) & usable(parts[split], encoding)
                names = dataset, split, seed, fold
                yield from (
                    keys | it for it in inner_tasks(parts[split], training, sampler, *names)
                )


def inner_tasks(
    part: Record, training: np.ndarray, sampler: Definition, *names: str | int
) -> Iterator[Record]:
    """Each inner fold resamples afresh: nothing of a scored row's person is in its sample."""
    rows = np.flatnonzero(training)
    stratum, seed = strata(part["label"][rows], part["cell"][rows]), stream(*names, "calibration")
    inner_of = draw_folds(stratum, part["person"][rows], CALIBRATION_FOLDS, seed)
    for inner in range(CALIBRATION_FOLDS):
        rest = training.copy()
        rest[rows[inner_of == inner]] = False
        yield {
            "weights": sample_weights(part, rest, sampler, stream(*names, inner, "sample")),
            "role": "calibration",
            "rows": rows[inner_of == inner],
            "random_state": stream(*names, inner, "train"),
        }
