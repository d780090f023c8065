"""From scores to confusion counts shaped (cell, truth, decision)."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fairstudy.core.records import Record
from fairstudy.data.coded import usable

_SAMPLE_KEYS = ("split", "seed", "fold", "encoding")


def confusion(cell: np.ndarray, truth: np.ndarray, decision: np.ndarray, cells: int) -> np.ndarray:
    return np.bincount(4 * cell + 2 * truth + decision, minlength=4 * cells).reshape(cells, 2, 2)


def measured(part: Record) -> np.ndarray:
    """The rows that count toward what is published: all, unless `Cohort.marked` left some out."""
    return part.get("measured", np.ones(len(part["label"]), bool))


def label_counts(part: Record, weights: np.ndarray) -> np.ndarray:
    """A sample's counts, with each label standing in for the decision."""
    weights = np.where(measured(part), weights, 0)
    counts = np.bincount(4 * part["cell"] + 3 * part["label"], weights, 4 * part["cells"])
    return counts.astype(np.int64).reshape(-1, 2, 2)


def model_counts(
    parts: dict[int, Record],
    encodings: Sequence[str],
    samples: Iterable[Record],
    scores: Iterable[tuple[Record, Iterable[Record]]],
) -> Iterator[Record]:
    """Per model: its `own` validation rows, those `shared` by all encodings, and its `sample`.

    `scores` pairs each file of one sampler's models with the keys that they all have.
    """
    sampled = {
        tuple(sample[key] for key in _SAMPLE_KEYS): label_counts(
            parts[sample["split"]], sample["weights"]
        )
        for sample in samples
    }
    everywhere = {
        split: np.all([usable(part, encoding) for encoding in encodings], axis=0)
        for split, part in parts.items()
    }
    for keys, models in scores:
        for model in models:
            part, rows = parts[model["split"]], model["rows"].astype(np.intp)
            counted = measured(part)[rows]
            rows, decision = rows[counted], model["scores"][counted] > 0.5
            cell, cells, variant = part["cell"][rows], part["cells"], model["sensitive_attribute"]
            # Rows that some encoding drops are counted apart, in a second set of cells.
            cell = np.where(everywhere[model["split"]][rows], cell, cell + cells)
            counts = confusion(cell, part["label"][rows], decision, 2 * cells)
            run = {key: model[key] for key in _SAMPLE_KEYS}
            yield (
                run
                | keys
                | {
                    "sensitive_attribute": variant,
                    "strength": model["strength"],
                    "attribute_at_decision": keys["attribute_at_decision"] or variant == "kept",
                    "own": counts[:cells] + counts[cells:],
                    "shared": counts[:cells],
                    "sample": sampled[tuple(run.values())],
                }
            )
