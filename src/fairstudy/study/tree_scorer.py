"""Our trees in a study: they read the codes themselves, and score rows while they grow."""

from collections.abc import Iterator

import numpy as np

from fairstudy.config.trees import tree_settings
from fairstudy.data.coded import Table
from fairstudy.data.records import Part
from fairstudy.study.recipe import Recipe, Scorer
from fairstudy.study.records import Fit
from fairstudy.trees import layout
from fairstudy.trees.design import Design
from fairstudy.trees.ensemble import Ensemble

VARIANTS = {"kept": layout.KEPT, "removed": layout.REMOVED}


def scorer(recipe: Recipe, encoding: str, table: Table, part: Part) -> Scorer:
    coded, variants = table.coded, recipe.variants[encoding]
    settings = tree_settings(recipe.learner["class"], recipe.learner["parameters"])
    assert settings
    design = Design.of(coded.codes, coded.sizes, part.label)
    ensemble = Ensemble(design, design.columns(coded, encoding), settings)
    wanted = sum(VARIANTS[variant] for variant in variants)

    def score(fit: Fit) -> Iterator[tuple[str, float, np.ndarray]]:
        both = dict(zip(VARIANTS, ensemble.score(*fit, wanted).T, strict=True))
        return ((variant, 0.0, both[variant]) for variant in variants)

    return score
