"""A table's columns, as scikit-learn's users name them: by name, by position or with a mask."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from fairstudy.core.errors import FairstudyError, listing


def column_mask(selection: Any, X: Any, parameter: str) -> np.ndarray:
    """Mark the columns of the array or frame X that the `parameter` selects.

    Parameters
    ----------
    selection : bool, None, or names, positions or a mask
        True selects all columns, and False or None selects none.
    X : ndarray or DataFrame
        The table.
    parameter : str
        What an error message calls the selection.

    Examples
    --------
    >>> column_mask(["age"], pd.DataFrame({"job": ["cook"], "age": [31]}), "ordered").tolist()
    [False, True]
    """
    mask = np.zeros(X.shape[1], bool)
    if selection is None:
        return mask
    chosen = np.array(list(selection) if is_list_like(selection) else [selection])
    if isinstance(selection, bool | np.bool_):
        mask[:] = selection
    elif chosen.dtype == bool:
        if len(chosen) != len(mask):
            raise FairstudyError(
                f"{parameter} is a mask of {len(chosen)} columns, and X has {len(mask)}."
            )
        mask = chosen
    elif chosen.dtype.kind in "iu":
        if not ((-len(mask) <= chosen) & (chosen < len(mask))).all():
            raise FairstudyError(f"{parameter} has a position beyond X's {len(mask)} columns.")
        mask[chosen] = True
    elif len(chosen):
        names = list(getattr(X, "columns", []))
        if unknown := [name for name in chosen.tolist() if name not in names]:
            raise FairstudyError(f"{parameter} names columns that X lacks: {listing(unknown)}.")
        mask = np.isin(np.array(names, object), chosen)
    return mask


def in_fitted_order(table: Any, names: np.ndarray | None, argument: str) -> Any:
    """A frame's columns, matched by name to those seen in `fit`. An array is left as it is."""
    if names is None or not hasattr(table, "columns") or list(table.columns) == list(names):
        return table
    if missing := [name for name in names if name not in table.columns]:
        raise FairstudyError(f"{argument} lacks columns that it had in fit: {listing(missing)}.")
    if pd.Index(names).has_duplicates:
        raise FairstudyError(f"{argument} repeats a column's name, so it must keep fit's order.")
    return table[list(names)]
