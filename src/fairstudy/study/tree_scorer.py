"""Our trees in a study: they read the codes themselves, and score rows while they grow."""

from collections.abc import Iterator

import numpy as np

from fairstudy.config.trees import tree_settings
from fairstudy.core.records import Record
from fairstudy.data.coded import Table
from fairstudy.study.recipe import Recipe
from fairstudy.study.train import Scorer
from fairstudy.trees import layout
from fairstudy.trees.design import Design
from fairstudy.trees.ensemble import Ensemble

VARIANTS = {"kept": layout.KEPT, "removed": layout.REMOVED}


def scorer(recipe: Recipe, encoding: str, table: Table, part: Record) -> Scorer:
    coded, variants = table.coded, recipe.variants[encoding]
    settings = tree_settings(recipe.learner["class"], recipe.learner["parameters"])
    assert settings
    design = Design.of(coded.codes, coded.sizes, part["label"])
    ensemble = Ensemble(design, design.columns(coded, encoding), settings)
    wanted = sum(VARIANTS[variant] for variant in variants)

    def score(weights: np.ndarray, rows: np.ndarray, seed: int) -> Iterator[Record]:
        both = dict(zip(VARIANTS, ensemble.score(weights, rows, seed, wanted).T, strict=True))
        return (
            {"sensitive_attribute": variant, "strength": 0.0, "scores": both[variant]}
            for variant in variants
        )

    return score
