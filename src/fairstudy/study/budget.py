"""How much fitting a study spends on its errors."""

import math

from fairstudy.config.study import Study
from fairstudy.config.trees import is_ours
from fairstudy.data.quarters import quarter_seed
from fairstudy.study.batches import Span, seed_blocks

_COMPARISONS = 3  # of two halves, from one division into quarters
_USUAL = 12  # comparisons
_FOR_OUR_TREES = {10: 48, 4: 24}  # from so many seeds on: a study that can afford them is cheap
_MANY_SEEDS = 4
_BLOCK = 4  # divisions stored together, so that the usual budget is a part of a larger one


def quarter_blocks(study: Study) -> list[Span]:
    """The seeds of the fits on quarters, in the blocks in which they are stored.

    Many seeds average away each fit's own randomness. Fitting each quarter twice keeps some of it
    out of the errors too. Mitigations have no say, so adding one moves no other interval.
    """
    comparisons = study.intervals.budget or _suitable(study)
    blocks = seed_blocks(math.ceil(comparisons / _COMPARISONS), min(_BLOCK, study.seeds_per_job))
    return [
        Span(quarter_seed(block.first, refit), quarter_seed(block.last, refit))
        for refit in range(2 if study.seeds >= _MANY_SEEDS else 1)
        for block in blocks
    ]


def _suitable(study: Study) -> int:
    if all(is_ours(study.learners[name].path) for name in study.levels.learners):
        for seeds, comparisons in _FOR_OUR_TREES.items():
            if study.seeds >= seeds:
                return comparisons
    return _USUAL
