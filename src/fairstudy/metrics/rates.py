"""Rates from confusion counts shaped (..., truth, decision), where 1 is favourable.

A third place on the truth axis, if present, holds rows whose outcome is unknown. They count
toward the selection rate and nothing else. An empty denominator gives NaN.
"""

from collections.abc import Callable

import numpy as np

Rate = Callable[[np.ndarray], np.ndarray]
TN, FP, FN, TP = (0, 0), (0, 1), (1, 0), (1, 1)
CELLS = {"tp": TP, "fp": FP, "fn": FN, "tn": TN}
_KNOWN = (TN, FP, FN, TP)

# Each proportion's numerator and denominator.
PROPORTIONS = {
    "base_rate": ((TP, FN), _KNOWN),
    "tpr": ((TP,), (TP, FN)),
    "tnr": ((TN,), (TN, FP)),
    "fpr": ((FP,), (TN, FP)),
    "fnr": ((FN,), (TP, FN)),
    "ppv": ((TP,), (TP, FP)),
    "npv": ((TN,), (TN, FN)),
    "fdr": ((FP,), (TP, FP)),
    "for": ((FN,), (TN, FN)),
    "accuracy": ((TP, TN), _KNOWN),
    "fn_of_errors": ((FN,), (FN, FP)),
}


def divide(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """NaN where the denominator is zero: never 0, 1, infinity or a cap."""
    return numerator / np.where(denominator == 0, np.nan, denominator)


def total(counts: np.ndarray, *cells: tuple[int, int]) -> np.ndarray:
    return np.sum([counts[..., truth, decision] for truth, decision in cells], axis=0)


def fraction(counts: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The numerator and denominator of the selection rate or of one of `PROPORTIONS`."""
    if name == "selection_rate":
        return counts[..., 1].sum(axis=-1), counts.sum(axis=(-2, -1))
    above, below = PROPORTIONS[name]
    return total(counts, *above), total(counts, *below)


def _proportion(name: str) -> Rate:
    return lambda counts: divide(*fraction(counts, name))


RATES: dict[str, Rate] = {name: _proportion(name) for name in ("selection_rate", *PROPORTIONS)}
RATES |= {
    "bcr": lambda c: (RATES["tpr"](c) + RATES["tnr"](c)) / 2,
    "f1": lambda c: divide(total(c, TP, TP), total(c, TP, TP, FP, FN)),
    "lr_plus": lambda c: divide(RATES["tpr"](c), RATES["fpr"](c)),
    "lr_minus": lambda c: divide(RATES["fnr"](c), RATES["tnr"](c)),
    "odds_ratio": lambda c: divide(total(c, TP) * total(c, TN), total(c, FP) * total(c, FN)),
    "fn_per_fp": lambda c: divide(total(c, FN), total(c, FP)),
}
