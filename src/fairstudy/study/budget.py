"""How much fitting a study spends on its errors."""

import math

from fairstudy.config.study import Study
from fairstudy.config.trees import is_ours
from fairstudy.data.quarters import quarter_seed
from fairstudy.study.batches import Span, seed_blocks

_COMPARISONS = 3  # of two halves, from one division into quarters
_USUAL, _GENEROUS = 12, 24  # comparisons
_MANY_SEEDS = 4
_BLOCK = 4  # divisions stored together, so that the usual budget is a part of the generous one


def quarter_blocks(study: Study) -> list[Span]:
    """The seeds of the fits on quarters, in the blocks in which they are stored.

    Many seeds average away each fit's own randomness. Fitting each quarter twice keeps some of it
    out of the errors too. Mitigations have no say, so adding one moves no other interval.
    """
    is_cheap = all(is_ours(study.learners[name].path) for name in study.levels.learners)
    has_many_seeds = study.seeds >= _MANY_SEEDS
    comparisons = study.intervals.budget or (_GENEROUS if is_cheap and has_many_seeds else _USUAL)
    blocks = seed_blocks(math.ceil(comparisons / _COMPARISONS), min(_BLOCK, study.seeds_per_job))
    return [
        Span(quarter_seed(block.first, refit), quarter_seed(block.last, refit))
        for refit in range(2 if has_many_seeds else 1)
        for block in blocks
    ]
