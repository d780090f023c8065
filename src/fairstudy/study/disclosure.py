"""Which groups are too small, in some fold, for their own figures to be given model by model."""

from collections.abc import Iterable, Sequence

import numpy as np

from fairstudy.data.cohort import Cohort
from fairstudy.data.records import Folds, Part
from fairstudy.data.release import exposed_blocks


def withheld_cells(
    cohort: Cohort, parts: Iterable[Part], every: Iterable[Folds], encodings: Sequence[str]
) -> set[int]:
    """The cells with a few people whom sums and differences of one fold's counts could isolate.

    A group that holds such a cell is withheld in all folds, or its total less the other folds
    would give the missing one.
    """
    if cohort.protected == 1:
        return set()
    marked = {part.split: cohort.marked(part) for part in parts}
    sizes = {
        tuple(_people(marked[it.split], it.fold_of == fold, encodings).clip(max=cohort.protected))
        for it in every
        for fold in it.numbers
    }
    groups = [cells for it in cohort.comparisons for cells in (it.group_cells, it.reference_cells)]
    exposed = [exposed_blocks(groups, np.array(it), cohort.protected) for it in sizes]
    return set((np.flatnonzero(np.any(exposed, axis=0)) // 2).tolist())


def _people(part: Part, in_fold: np.ndarray, encodings: Sequence[str]) -> np.ndarray:
    """Each block's people, or -1 if it has no row. A person in several blocks counts in one."""
    rows = np.flatnonzero(in_fold & part.counted)
    is_shared = np.all([part.usable(it) for it in encodings], axis=0)
    block = 2 * part.cell[rows].astype(int) + is_shared[rows]
    once = np.unique(part.person[rows], return_index=True)[1]
    people = np.bincount(block[once], minlength=2 * part.cells)
    return np.where(np.bincount(block, minlength=2 * part.cells) > 0, people, -1)
