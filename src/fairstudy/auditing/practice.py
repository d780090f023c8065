"""The facts that hiring analysts report for each group, beside our verdict."""

from typing import Any

import numpy as np
import pandas as pd

from fairstudy.auditing.counts import Counts
from fairstudy.metrics.catalogue import FOUR_FIFTHS
from fairstudy.metrics.rates import divide

_ROUNDING = 1e-12  # 48% over 60% is exactly 0.8, which is not under it


def hiring_facts(
    own: Counts, reference: Counts, highest: Counts, highest_in_doubt: np.ndarray
) -> dict[str, Any]:
    """The ratio is to the most selected group, and z and the shortfall are to the reference."""
    (rate, size), (other_rate, other_size), (best, _) = (
        it.share("selection_rate") for it in (own, reference, highest)
    )
    rows, best_rows = own.out_of("selection_rate"), highest.out_of("selection_rate")
    ratio = divide(rate, best)
    under = ratio < FOUR_FIFTHS[0] - _ROUNDING
    unknown = np.isnan(ratio) | (highest_in_doubt & ~under)
    # One selection goes from the most selected group to this one.
    flips = divide(rate * rows + 1, rows) > divide(best * best_rows - 1, best_rows) + _ROUNDING
    both = divide(rate * size + other_rate * other_size, size + other_size)
    deviation = np.sqrt(both * (1 - both) * (1 / size + 1 / other_size))
    return {
        "impact_ratio": ratio,
        "under_four_fifths": pd.arrays.BooleanArray(under, unknown),
        "flip_flop": pd.arrays.BooleanArray(under & flips, unknown),
        "z": divide(rate - other_rate, deviation),
        "shortfall": rows * (other_rate - rate),
    }
