"""The train stage: fit a learner on each sample, and score the fold's validation rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np

from fairstudy.data.coded import Coded, usable
from fairstudy.records import Record
from fairstudy.streams import stream
from fairstudy.trees import grower
from fairstudy.trees.design import Design
from fairstudy.trees.ensemble import Ensemble
from fairstudy.trees.settings import tree_settings

VARIANTS = {"kept": grower.KEPT, "removed": grower.REMOVED}
# (weights, rows to score, seed) -> the scores with the sensitive attribute kept and removed
Scorer = Callable[[np.ndarray, np.ndarray, int], dict[str, np.ndarray]]


def coded_rows(record: Record) -> Coded:
    sizes = record["sizes"]
    return Coded(record["codes"].reshape(-1, len(sizes)), sizes, record["sensitive"].astype(bool))


def with_codes(
    samples: Iterable[Record], encoded: Iterable[Record]
) -> Iterator[tuple[Record, Record]]:
    """Pair each sample with the coded rows that serve its fold."""
    upcoming = iter(encoded)
    current, waiting = next(upcoming), next(upcoming, None)
    for sample in samples:
        if waiting and all(waiting[key] == sample[key] for key in ("split", "seed", "fold")):
            current, waiting = waiting, next(upcoming, None)
        yield sample, current


def validation_scores(
    dataset: str,
    parts: dict[int, Record],
    assignments: Iterable[Record],
    encoded: Iterable[Record],
    samples: Iterable[Record],
    learner: dict[str, Any],
    variants: Sequence[str],
) -> Iterator[Record]:
    """One record per fitted model. A score above one half is a favourable decision."""
    fold_of = {(given["split"], given["seed"]): given["fold_of"] for given in assignments}
    scorers: dict[str, Scorer] = {}
    current = None
    for sample, codes in with_codes(samples, encoded):
        keys = {key: sample[key] for key in ("split", "seed", "fold", "encoding")}
        split, seed, fold, encoding = keys.values()
        part = parts[split]
        if codes is not current:
            current, scorers = codes, {}
        if encoding not in scorers:
            scorers[encoding] = scorer(
                learner, coded_rows(codes), part["label"], encoding, variants
            )
        rows = np.flatnonzero((fold_of[split, seed] == fold) & usable(part, encoding))
        scores = scorers[encoding](
            sample["weights"], rows, stream(dataset, split, seed, fold, "train")
        )
        for variant in variants:
            yield keys | {
                "sensitive_attribute": variant,
                "role": "validation",
                "rows": rows.astype(np.int32),
                "scores": scores[variant].astype(np.float32),
            }


def scorer(
    learner: dict[str, Any], coded: Coded, label: np.ndarray, encoding: str, variants: Sequence[str]
) -> Scorer:
    """Our trees read the codes themselves; any other classifier gets the encoded matrix."""
    settings = tree_settings(learner["class"], learner["parameters"])
    if settings is None:
        return _estimator_scorer(learner, coded, label, encoding, variants)
    design = Design.of(coded.codes, coded.sizes, label)
    ensemble = Ensemble(design, design.columns(coded, encoding), settings)
    wanted = sum(VARIANTS[variant] for variant in variants)
    return lambda weights, rows, seed: dict(
        zip(VARIANTS, ensemble.score(weights, rows, seed, wanted).T, strict=True)
    )


def _estimator_scorer(
    learner: dict[str, Any], coded: Coded, label: np.ndarray, encoding: str, variants: Sequence[str]
) -> Scorer:
    matrices = {variant: coded.matrix(encoding, variant == "kept") for variant in variants}

    def fit_and_score(matrix: np.ndarray, sample: np.ndarray, rows: np.ndarray, seed: int) -> Any:
        model = resolve_name(learner["class"])(**learner["parameters"])
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        model.fit(matrix[sample], label[sample])
        if hasattr(model, "predict_proba"):
            return model.predict_proba(matrix[rows]) @ model.classes_
        return model.predict(matrix[rows])

    def score(weights: np.ndarray, rows: np.ndarray, seed: int) -> dict[str, np.ndarray]:
        sample = np.repeat(np.arange(len(weights)), weights)
        return {
            name: fit_and_score(matrix, sample, rows, seed) for name, matrix in matrices.items()
        }

    return score
