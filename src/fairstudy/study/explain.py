"""Why unfairness survives removal: what the trees use, and what stands in for the attribute."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from fairstudy.config.trees import Settings, tree_settings
from fairstudy.core.streams import stream
from fairstudy.data.coded import Coded
from fairstudy.data.cohort import Cohort
from fairstudy.data.groups import Comparison
from fairstudy.data.records import Part
from fairstudy.metrics.information import proxy_strength
from fairstudy.metrics.predictability import least_balanced_error
from fairstudy.metrics.ranks import auc
from fairstudy.metrics.rates import divide
from fairstudy.study.records import Prepared
from fairstudy.study.tree_scorer import VARIANTS
from fairstudy.trees.design import Design
from fairstudy.trees.ensemble import Ensemble
from fairstudy.trees.layout import REMOVED

# Shallow and many, so that its scores rank well.
_DETECTIVE = Settings(n_estimators=30, max_depth=10, category_order="rate")
_MOST_ROWS = 20_000  # per group, to train it
Folds = Sequence[tuple[Coded, np.ndarray]]  # each fold's coded rows, and its validation rows


def explain(
    table: pd.DataFrame,
    prepared: Prepared,
    cohort: Cohort,
    encoding: str,
    learners: dict[str, dict[str, Any]],
) -> dict[str, pd.DataFrame]:
    """From the folds of the first seed."""
    name, names, first = prepared.name, list(table.columns), next(iter(prepared.folds))
    part = prepared.part(first.split)
    folds = [
        (prepared.codes(first.split, first.seed, fold).coded, first.fold_of == fold)
        for fold in first.numbers
    ]
    gains = gain_shares(name, names, part, folds, encoding, learners)
    found = pd.concat(proxies(name, names, part, folds, it) for it in cohort.comparisons)
    return {"gains": gains.assign(dataset=name), "proxies": found.assign(dataset=name)}


def gain_shares(
    dataset: str,
    names: Sequence[str],
    part: Part,
    folds: Folds,
    encoding: str,
    learners: dict[str, dict[str, Any]],
) -> pd.DataFrame:
    """Each feature's share of the gain in full trees, grown on the folds without resampling."""
    trees = {
        name: settings
        for name, learner in learners.items()
        if (settings := tree_settings(learner["class"], learner["parameters"]))
    }
    gains = {(name, v): np.zeros(len(names)) for name in trees for v in VARIANTS}
    for fold, (coded, validation) in enumerate(folds):
        design = Design.of(coded.codes, coded.sizes, part.label)
        columns, weights = design.columns(coded, encoding), ~validation & part.usable(encoding)
        for (name, variant), total in gains.items():
            ensemble = Ensemble(design, columns, trees[name])
            seed = stream(dataset, part.split, 0, fold, "train")
            for tree in ensemble.trees(weights, seed, VARIANTS[variant]):
                total += tree.gains(columns, len(names))
    rows = [
        (*model, feature, share)
        for model, total in gains.items()
        for feature, share in zip(names, divide(total, total.sum()), strict=True)
    ]
    return pd.DataFrame(rows, columns=["learner", "sensitive_attribute", "feature", "share"])


def proxies(
    dataset: str, names: Sequence[str], part: Part, folds: Folds, comparison: Comparison
) -> pd.DataFrame:
    """Each feature's association with being in the group, and how well all together predict it.

    That is given as an AUC and as ε, the balanced error rate, both on held-out rows.
    """
    member = np.isin(part.cell, comparison.group_cells)
    pair = member | np.isin(part.cell, comparison.reference_cells)
    rng = np.random.default_rng(stream(dataset, "proxies"))
    share = _MOST_ROWS / np.where(member, member.sum(), (pair & ~member).sum())
    rows = np.flatnonzero(pair & (rng.random(len(pair)) < share))
    areas, guessed = [], np.zeros(len(rows), bool)
    for coded, validation in folds:
        design = Design.of(coded.codes[rows], coded.sizes, member[rows])
        forest = Ensemble(design, design.columns(coded, "integer"), _DETECTIVE)
        held_out = np.flatnonzero(validation[rows])
        scores = forest.score(~validation[rows], held_out, int(rng.integers(2**32)), REMOVED)
        areas.append(auc(scores[:, 1], member[rows][held_out]))
        trained_on = member[rows][~validation[rows]]
        guessed[held_out] = scores[:, 1] > divide(trained_on.sum(), np.array(len(trained_on)))
    coded = folds[0][0]
    return pd.DataFrame(
        {
            **comparison.names,
            "feature": names,
            "sensitive": coded.sensitive,
            "association": [proxy_strength(it, member[pair]) for it in coded.codes[pair].T],
            "auc": pd.Series(areas).mean(),
            "epsilon": least_balanced_error(guessed, member[rows]),
        }
    )
