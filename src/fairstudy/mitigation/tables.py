"""Features as a method receives them: an array or a frame, perhaps with text and blanks."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.utils import check_array, gen_batches

from fairstudy.core.errors import FairstudyError
from fairstudy.estimators.columns import column_mask

_DENSE_ROWS = 1_000  # of a sparse matrix, written out at once


def as_table(X: Any) -> Any:
    """A frame as it is, and anything else as a dense array."""
    if isinstance(X, pd.DataFrame):
        return X
    return check_array(X, dtype=None, ensure_all_finite=False)


def like(X: Any, values: np.ndarray) -> Any:
    """The values under X's column names, if it has any: the learner may select by name."""
    return pd.DataFrame(values, columns=X.columns) if isinstance(X, pd.DataFrame) else values


def category_mask(X: Any, categorical: Any = ()) -> np.ndarray:
    """Mark the columns that are not amounts: those in `categorical`, and those without numbers."""
    kinds = pd.DataFrame(X, copy=False).infer_objects().dtypes
    is_number = kinds.map(pd.api.types.is_numeric_dtype).to_numpy(bool)
    return column_mask(categorical, X, "categorical") | ~is_number


def numbers(X: Any, columns: np.ndarray) -> np.ndarray:
    """Some columns as floating-point numbers, with NaN for a blank."""
    if isinstance(X, pd.DataFrame):
        return X.iloc[:, columns].to_numpy(float, copy=True, na_value=np.nan)
    kind = float if X.dtype == object else np.result_type(X, np.float32)
    return X[:, columns].astype(kind)


def lottery(X: Any, seed: int) -> np.ndarray:
    """A draw from [0, 1) for each row, fixed by its values: the same alone as in any batch."""
    if issparse(X):
        X = X.tocsr()
        batches = gen_batches(X.shape[0], _DENSE_ROWS)
        return np.concatenate([lottery(X[rows].toarray(), seed) for rows in batches])
    table = pd.DataFrame(X)
    numeric = table.select_dtypes(["number", "bool"]).columns
    rows = pd.util.hash_pandas_object(table.astype(dict.fromkeys(numeric, float)), index=False)
    return (pd.util.hash_array(rows.to_numpy() ^ np.uint64(seed)) >> np.uint64(11)) / 2.0**53


def feature_columns(features: ArrayLike | None, width: int) -> list[np.ndarray]:
    """The columns of each feature, given each column's feature. By default it has its own."""
    owner = pd.factorize(np.arange(width) if features is None else np.asarray(features))[0]
    if len(owner) != width:
        raise FairstudyError(f"features has {len(owner)} entries, and X has {width} columns.")
    return [np.flatnonzero(owner == feature) for feature in range(owner.max() + 1)]


def pattern_codes(block: Any) -> np.ndarray:
    """A categorical feature's columns as one code per row."""
    return pd.factorize(lottery(block, 0))[0]
