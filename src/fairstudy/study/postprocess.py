"""The post-process stage: decisions at every strength, from scores that are already there."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np

from fairstudy.config.levels import Definition
from fairstudy.core.records import Record
from fairstudy.core.streams import stream
from fairstudy.data.coded import Table, corrected_groups
from fairstudy.estimators.learners import instance
from fairstudy.mitigation.post import PostProcessing
from fairstudy.study.recipe import Recipe
from fairstudy.study.train import FOLD_KEYS, coded_rows, with_codes

_FOLD = itemgetter(*FOLD_KEYS[:3])


def fitted_rule(
    mitigation: Definition, strength: float, seed: int, part: Record, held_out: list[Record]
) -> PostProcessing:
    rows, scores = (np.concatenate([it[key] for it in held_out]) for key in ("rows", "scores"))
    group = corrected_groups(part["cell"])[0]
    rule = instance(mitigation, strength=strength, random_state=seed)
    return rule.fit_scores(scores, part["label"][rows], sensitive_features=group[rows])


def decisions(
    dataset: str,
    recipe: Recipe,
    scores: Iterable[Record],
    calibration: Iterable[Record],
    parts: dict[int, Record],
    encoded: Iterable[Record],
    amounts: dict[int, Record],
) -> Iterator[Record]:
    """Each model's record once per strength, with its decisions, 0 or 1, as the scores."""
    assert recipe.mitigation
    inner_folds = (list(records) for _, records in groupby(calibration, _FOLD))
    folds = groupby(with_codes(scores, encoded), lambda pair: _FOLD(pair[0]))
    for (fold, models), inner in zip(folds, inner_folds, strict=True):
        part, seed = parts[fold[0]], stream(dataset, *fold, "train")
        group = corrected_groups(part["cell"])[0]
        for model, codes in models:
            encoding, variant, rows = model["encoding"], model["sensitive_attribute"], model["rows"]
            if variant not in recipe.variants.get(encoding, []):
                continue
            held_out = [
                it
                for it in inner
                if (it["encoding"], it["sensitive_attribute"]) == (encoding, variant)
            ]
            seen = Table.of(coded_rows(codes), amounts.get(fold[0])).take(rows).values(encoding)
            for strength in recipe.mitigation["strengths"]:
                rule = fitted_rule(recipe.mitigation, strength, seed, part, held_out)
                decided = rule.decide(model["scores"], seen, sensitive_features=group[rows])
                yield model | {"strength": strength, "scores": decided.astype(np.float32)}
