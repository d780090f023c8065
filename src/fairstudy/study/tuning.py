"""Choose among the values in a learner's `search`, from the rows of one training sample."""

from collections.abc import Callable

import numpy as np
from sklearn import metrics

from fairstudy.config.learners import candidates
from fairstudy.config.levels import Definition
from fairstudy.core.errors import FairstudyError
from fairstudy.core.streams import stream
from fairstudy.data.coded import Table
from fairstudy.data.records import Part
from fairstudy.data.split import draw_folds
from fairstudy.pipeline.encoder import Encoder
from fairstudy.pipeline.model import Model
from fairstudy.study.records import Fit

TUNING_FOLDS = 3
# Each takes the labels, the scores and the rows' weights. Lower is better.
LOSSES: dict[str, Callable[[np.ndarray, np.ndarray, np.ndarray], float]] = {
    "brier": lambda y, p, w: metrics.brier_score_loss(y, p, sample_weight=w),
    "log_loss": lambda y, p, w: metrics.log_loss(y, p, sample_weight=w),
    "auc": lambda y, p, w: -metrics.roc_auc_score(y, p, sample_weight=w),
    "accuracy": lambda y, p, w: -metrics.accuracy_score(y, p > 0.5, sample_weight=w),
    "balanced_accuracy": lambda y, p, w: (
        -metrics.balanced_accuracy_score(y, p > 0.5, sample_weight=w)
    ),
    "f1": lambda y, p, w: -metrics.f1_score(y, p > 0.5, sample_weight=w),
}


def tuned(learner: Definition, encoder: Encoder, table: Table, part: Part, fit: Fit) -> Definition:
    """The candidate that scores best on inner folds of the fit's sample. A tie goes to the first.

    A person's rows and all their copies share an inner fold. The learner is judged without its
    mitigation, so no synthetic row, changed label or repaired feature reaches a fold that judges.
    """
    first, *others = every = candidates(learner)
    if not others:
        return first
    rows = np.flatnonzero(fit.weights)
    table, label, copies = table.take(rows), part.label[rows], fit.weights[rows]
    of_person = label[np.unique(part.person[rows], return_index=True)[1]]
    if np.bincount(of_person, minlength=2).min() < TUNING_FOLDS:
        return first  # too few people have one of the labels to tell candidates apart
    fold_of = draw_folds(label, part.person[rows], TUNING_FOLDS, stream(fit.random_state, "tuning"))
    no_group = np.zeros(len(rows), int)

    def loss(candidate: Definition) -> float:
        scores = np.empty(len(rows))
        for fold in range(TUNING_FOLDS):
            held, rest = np.flatnonzero(fold_of == fold), np.flatnonzero(fold_of != fold)
            sample = np.repeat(rest, copies[rest])
            model = Model.of(encoder, candidate, [], fit.random_state)
            model.fit(table.take(sample), label[sample], no_group[sample], sample)
            scores[held] = model.scores(table.take(held), no_group[held])
        if np.isnan(scores).any():
            raise FairstudyError(f"{learner['class']} gave no score with {candidate['search']}.")
        return LOSSES[learner["scoring"]](label, scores, copies)

    return min(every, key=loss)
