"""The train stage: fit a learner on each sample, and score rows that it did not see."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from time import process_time

import numpy as np

from fairstudy.core.errors import FairstudyError
from fairstudy.core.records import Records
from fairstudy.core.streams import stream
from fairstudy.data.records import Folds, Part
from fairstudy.study.recipe import ON_CODES, Recipe, Scorer
from fairstudy.study.records import Fit, Prepared, Sample, Scored, drawn_from
from fairstudy.study.stand_ins import attempted

# The fits of a training part's fold, under an encoding.
Fits = Callable[[Part, Folds, int, str], Iterable[Fit]]
# The scores that come of those fits: the rows, the variant, the strength, and the rows' scores.
Found = Iterator[tuple[np.ndarray, str, float, np.ndarray]]
Scoring = Callable[[Scorer, Iterable[Fit], Part], Found]
_NO_SCORES = np.empty(0)
_FEW_PAIRS = 1e-4  # as a share of all


def train(recipe: Recipe, prepared: Prepared, samples: Records[Sample]) -> Iterator[Scored]:
    """Each model's scores on its validation fold."""

    def fits(part: Part, folds: Folds, fold: int, encoding: str) -> Iterator[Fit]:
        yield fold_fit(prepared.name, samples, part, folds, fold, encoding)

    return fit_and_score(recipe, prepared, fits, "validation")


def fold_fit(
    name: str, samples: Records[Sample], part: Part, folds: Folds, fold: int, encoding: str
) -> Fit:
    """The fit of the model that a fold validates."""
    keys = {"split": part.split, "seed": folds.seed, "fold": fold}
    (sample,) = samples.where(**keys, drawn_from=drawn_from(part, encoding))
    rows = np.flatnonzero(~folds.training(fold) & part.usable(encoding))
    return Fit(sample.weights, rows, stream(name, part.split, folds.seed, fold, "train"))


def each_fit(score: Scorer, fits: Iterable[Fit], part: Part) -> Found:
    for fit in fits:
        rows = fit.rows.astype(np.int32)
        for variant, strength, scores in score(fit):
            yield rows, variant, strength, scores


def fit_and_score(
    recipe: Recipe, prepared: Prepared, fits: Fits, role: str, scoring: Scoring = each_fit
) -> Iterator[Scored]:
    scorers: dict[str, Scorer] = {}
    current = None
    for folds in prepared.folds:
        part = prepared.part(folds.split)
        for fold in folds.numbers:
            codes = prepared.codes(folds.split, folds.seed, fold)
            if codes is not current:
                current, table = codes, prepared.table(codes)
                scorers = {
                    it: import_module(recipe.engine(it)).scorer(recipe, it, table, part)
                    for it in recipe.variants
                }
            for encoding, score in scorers.items():
                run = folds.split, folds.seed, fold, encoding, role
                found = scoring(score, fits(part, folds, fold, encoding), part)
                unlearnt = _base_rates(recipe, part, folds.training(fold), encoding, role)
                records = partial(_records, run=run, recipe=recipe, encoding=encoding)
                learnt, stand_in = partial(records, found), partial(records, unlearnt)
                yield from attempted(prepared.quartered, learnt, stand_in)


def _base_rates(
    recipe: Recipe, part: Part, training: np.ndarray, encoding: str, role: str
) -> Found:
    """The scores of models that have learnt nothing but the share of favourable labels."""
    is_scored = ~training if role == "validation" else training
    rows = np.flatnonzero(is_scored & part.usable(encoding)).astype(np.int32)
    scores = np.full(len(rows), part.label[training].mean())
    for variant in recipe.variants[encoding]:
        for strength in recipe.strengths:
            yield rows, variant, strength, scores


def _records(found: Found, run: tuple, recipe: Recipe, encoding: str) -> list[Scored]:
    """Each model with the time that it took. Trees that grow together share theirs equally."""
    on_matrix = recipe.engine(encoding) != ON_CODES
    models, start = [], process_time()
    for rows, variant, strength, scores in found:
        seconds = process_time() - start
        rounded = scores.astype(np.float32)
        unrounded = _if_rounding_ties(scores, rounded) if on_matrix else _NO_SCORES
        values = *run, variant, strength, rows, rounded, None, seconds, unrounded
        models.append(_checked(Scored._make(values), recipe))
        start = process_time()
    if on_matrix:
        return models
    total = sum(it.seconds for it in models)
    return [it._replace(seconds=total / len(models)) for it in models]


def _if_rounding_ties(scores: np.ndarray, rounded: np.ndarray) -> np.ndarray:
    """The scores, if rounding would tie enough pairs of them to move the AUC."""
    before, after = ((np.unique(it, return_counts=True)[1] ** 2).sum() for it in (scores, rounded))
    return scores.astype(float) if after - before > _FEW_PAIRS * len(scores) ** 2 else _NO_SCORES


def _checked(scored: Scored, recipe: Recipe) -> Scored:
    if np.isnan(scored.scores).any():
        raise FairstudyError(
            f"{recipe.learner['class']} gave no score for some rows (seed {scored.seed}, fold "
            f"{scored.fold}, {scored.encoding} encoding)."
        )
    return scored


def train_for_decisions(
    recipe: Recipe, prepared: Prepared, samples: Records[Sample]
) -> Iterator[Scored]:
    """With scores of 0 or 1, which take far less room, for when only the decisions are read."""
    for model in train(recipe, prepared, samples):
        yield model._replace(scores=model.favourable.astype(np.float32))
