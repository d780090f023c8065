"""The train stage: fit a learner on each sample, and score rows that it did not see."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module

import numpy as np

from fairstudy.core.errors import FairstudyError
from fairstudy.core.records import Record
from fairstudy.core.streams import stream
from fairstudy.data.coded import Coded, Table, usable
from fairstudy.study.recipe import Recipe

FOLD_KEYS = ("split", "seed", "fold", "encoding")
# (weights, rows to score, seed) -> for each model, its scores and what tells it from the others
Scorer = Callable[[np.ndarray, np.ndarray, int], Iterable[Record]]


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


def validation_tasks(
    dataset: str, parts: dict[int, Record], assignments: Iterable[Record], samples: Iterable[Record]
) -> Iterator[Record]:
    """Each sample, with the `rows` to score, their `role`, and the fit's `random_state`."""
    fold_of = {(given["split"], given["seed"]): given["fold_of"] for given in assignments}
    for sample in samples:
        split, seed, fold, encoding = (sample[key] for key in FOLD_KEYS)
        yield sample | {
            "role": "validation",
            "rows": np.flatnonzero((fold_of[split, seed] == fold) & usable(parts[split], encoding)),
            "random_state": stream(dataset, split, seed, fold, "train"),
        }


def fitted_scores(
    recipe: Recipe,
    tasks: Iterable[Record],
    parts: dict[int, Record],
    encoded: Iterable[Record],
    amounts: dict[int, Record],
) -> Iterator[Record]:
    """One record per fitted model. A score above one half is a favourable decision."""
    scorers: dict[str, Scorer] = {}
    current = None
    for task, codes in with_codes(tasks, encoded):
        split, encoding, rows = task["split"], task["encoding"], task["rows"]
        if encoding not in recipe.variants:
            continue
        if codes is not current:
            current, scorers = codes, {}
        if encoding not in scorers:
            table = Table.of(coded_rows(codes), amounts.get(split))
            engine = import_module(recipe.engine(encoding))
            scorers[encoding] = engine.scorer(recipe, encoding, table, parts[split])
        keys = {key: task[key] for key in (*FOLD_KEYS, "role")}
        for model in scorers[encoding](task["weights"], rows, task["random_state"]):
            scores = model["scores"].astype(np.float32)
            if np.isnan(scores).any():
                raise FairstudyError(
                    f"{recipe.learner['class']} gave rows no score (seed {task['seed']}, fold "
                    f"{task['fold']}, {encoding} encoding)."
                )
            yield keys | model | {"rows": rows.astype(np.int32), "scores": scores}
