"""Features that give the label away, as one recorded after the outcome would."""

import numpy as np
import pandas as pd

from fairstudy.metrics.ranks import auc

_GIVES_AWAY = 0.97  # AUC of one feature alone
_FEWEST = 20


def leak(feature: pd.Series, label: np.ndarray, person: np.ndarray | None = None) -> str:
    """How the feature gives the label away, or an empty string if it does not."""
    blank = feature.isna().to_numpy()
    for side, words in (blank, "is blank"), (~blank, "is filled in"):
        if blank.any() and _settles(side, label):
            return f"whenever it {words}, the label is nearly always the same"
    if isinstance(feature.dtype, pd.CategoricalDtype):
        # Rates from half of the people are judged on the others, or rare values would look wise.
        half = np.random.default_rng(0).random(len(label)) < 0.5
        if person is not None:
            half = half[pd.factorize(person)[0]]
        codes = feature.cat.codes.to_numpy() + 1
        good, rows = (np.bincount(codes[half], w, codes.max() + 1) for w in (label[half], None))
        strength = auc(((good + label.mean()) / (rows + 1))[codes[~half]], label[~half])
    else:
        strength = auc(feature.to_numpy()[~blank], label[~blank])
        strength = max(strength, 1 - strength) if (~blank).sum() >= _FEWEST else 0
    if strength >= _GIVES_AWAY:
        return f"alone it predicts the label with an AUC of {strength:.3f}"
    return ""


def _settles(side: np.ndarray, label: np.ndarray) -> bool:
    """Whether the side holds a fifth of one label's rows, and a fiftieth as much of the other's."""
    shares = ((side[rows].mean(), rows.sum()) for rows in (label, ~label))
    (lesser, lesser_rows), (greater, _) = sorted(shares)
    expected = greater * lesser_rows  # on that side, if the label made no difference
    return bool(greater >= 0.2 and lesser <= greater / 50 and expected >= _FEWEST)
