"""How a model will score new rows, estimated from its training rows alone."""

import numpy as np


def as_if_unseen(
    own: np.ndarray, inner: np.ndarray, fold_of: np.ndarray, group: np.ndarray
) -> np.ndarray:
    """Held-out scores, spread in each group as the final model's scores will be on new rows.

    `own` are the final model's scores for its training rows. `inner[k]` are the scores for the same
    rows from the model that was trained without fold k.

    The inner models' cut-off would not do: a shallow tree refitted on all rows has other leaves,
    and misses the rate by a whole leaf. Nor would that of `own`, which a forest has memorised. So
    the distribution of `own` is corrected by the difference between the inner models' held-out and
    training scores. The held-out scores keep their order, and take its values.
    """
    rows = np.arange(len(own))
    held_out, is_held = inner[fold_of, rows], fold_of == np.arange(len(inner))[:, None]
    scores = np.vstack([own, inner])
    weights = np.vstack([np.ones(len(own)), np.where(is_held, 1, -1 / (len(inner) - 1))])
    # Ties must not fall in the file's order, which may follow the label.
    order = np.lexsort([np.random.default_rng(0).permutation(len(own)), held_out])
    found = np.empty_like(held_out)
    for member in np.unique(group):
        ranked = order[group[order] == member]
        values, place = np.unique(scores[:, ranked].ravel(), return_inverse=True)
        # Sorting removes the small dips that the negative weights leave.
        at_most = np.sort(np.bincount(place, weights[:, ranked].ravel()).cumsum())
        found[ranked] = values[np.searchsorted(at_most, np.arange(len(ranked)) + 0.5)]
    return found
