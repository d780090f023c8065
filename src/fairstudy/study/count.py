"""The count stage: from decisions to confusion counts shaped (cell, truth, decision)."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fairstudy.data.cohort import Cohort
from fairstudy.data.records import Part
from fairstudy.study.inputs import Models
from fairstudy.study.records import Counted, Sample, drawn_from


def label_counts(part: Part, weights: np.ndarray) -> np.ndarray:
    """A sample's counts, with each label standing in for the decision."""
    counts = np.bincount(4 * part.cell + 3 * part.label, weights * part.counted, 4 * part.cells)
    return counts.astype(np.int64).reshape(-1, 2, 2)


def count(
    parts: Iterable[Part],
    cohort: Cohort,
    encodings: Sequence[str],
    samples: dict[str, Iterable[Sample]],
    models: Sequence[Models],
) -> Iterator[Counted]:
    marked = {part.split: cohort.marked(part) for part in parts}
    entries = {split: _entries(part, encodings) for split, part in marked.items()}
    sources = {(split, it): drawn_from(marked[split], it) for split in marked for it in encodings}
    for sampler, drawn in samples.items():
        sampled = {
            (it.split, it.seed, it.fold, it.drawn_from): label_counts(marked[it.split], it.weights)
            for it in drawn
        }
        for group in (it for it in models if it.sampler == sampler):
            for model in group.scored:
                split, seed, fold, encoding = model.split, model.seed, model.fold, model.encoding
                cells = marked[split].cells
                entry = entries[split].take(model.rows) + model.favourable
                shared, rest, _ = np.bincount(entry, minlength=12 * cells).reshape(3, cells, 2, 2)
                yield Counted(
                    split,
                    seed,
                    fold,
                    encoding,
                    sampler,
                    group.learner,
                    group.mitigation,
                    group.criterion,
                    group.needs_attribute or model.sensitive_attribute == "kept",
                    model.sensitive_attribute,
                    model.strength,
                    own=shared + rest,
                    shared=shared,
                    sample=sampled[split, seed, fold, sources[split, encoding]],
                )


def _entries(part: Part, encodings: Sequence[str]) -> np.ndarray:
    """Each row's place, if refused, among counts shaped (kind, cell, truth, decision).

    The kinds are the rows that all encodings keep, the other rows, and those that are not counted.
    """
    everywhere = np.all([part.usable(encoding) for encoding in encodings], axis=0)
    kind = np.select([~part.counted, everywhere], [2, 0], 1)
    return 4 * (kind * part.cells + part.cell) + 2 * part.label
