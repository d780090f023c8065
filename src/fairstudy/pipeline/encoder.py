"""From coded rows to the matrix that a scikit-learn classifier reads."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack, vstack
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fairstudy.data.coded import Table


class Encoder:
    """The first step of a model: it writes coded rows out as a matrix.

    The numeric encoding is one-hot but for amounts, which are filled in and standardised.

    A blank amount becomes the median, and a further column marks it. Once fitted, `features` has
    each column's feature and `categorical` the columns that are not amounts.

    Parameters
    ----------
    encoding : {"integer", "one-hot", "numeric"}
    with_sensitive : bool
        Whether the sensitive features are among the columns.

    Examples
    --------
    >>> from fairstudy.data.coded import Coded
    >>> coded = Coded(np.array([[0], [2]]), sizes=np.array([3]), sensitive=np.array([False]))
    >>> table = Table.of_codes(coded)
    >>> Encoder("one-hot", with_sensitive=True).fit(table).transform(table).tolist()
    [[1, 0, 0], [0, 0, 1]]
    """

    def __init__(self, encoding: str, with_sensitive: bool) -> None:
        self.encoding, self.with_sensitive = encoding, with_sensitive

    def fit(self, table: Table) -> Self:
        """Learn the columns, and the amounts' medians and scales, from the training rows."""
        coded = table.coded
        self.fitted_rows = len(coded.codes)
        allowed = np.ones_like(coded.sensitive) if self.with_sensitive else ~coded.sensitive
        self.amounts = np.empty(0, int)
        if self.encoding == "numeric":
            self.amounts = np.flatnonzero(allowed[table.features])
        self.coded = np.setdiff1d(np.flatnonzero(allowed), table.features[self.amounts])
        values = table.amounts[:, self.amounts]
        self.marked = np.flatnonzero(np.isnan(values).any(axis=0))
        self.scaler = make_pipeline(
            SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler()
        )
        if len(self.amounts):
            self.scaler.fit(values)
        owners = self.coded
        if self.encoding != "integer":
            owners = owners[coded.of_features(owners).indicators()[0]]
        marks = len(allowed) + self.marked
        self.features = np.r_[owners, marks, table.features[self.amounts]]
        self.categorical = np.arange(len(owners) + len(marks))
        return self

    def transform(self, table: Table, sparse: bool = False) -> Any:
        """The rows as a matrix. `sparse` is for the two encodings that have one-hot columns."""
        categories = table.coded.of_features(self.coded)
        if self.encoding == "integer" or (self.encoding == "one-hot" and not sparse):
            return categories.matrix(self.encoding)
        values = table.amounts[:, self.amounts]
        scaled = self.scaler.transform(values) if values.size else values
        amounts = np.hstack([np.isnan(values[:, self.marked]), scaled], dtype=np.float32)
        if not sparse:
            return np.hstack([categories.matrix("one-hot"), amounts])
        blocks = map(_sparse_one_hot, categories.codes.T, categories.sizes)
        return hstack([*blocks, csr_array(amounts)], format="csr")


def _sparse_one_hot(codes: np.ndarray, size: int) -> csr_array:
    """One feature's columns. `OneHotEncoder` is slower, since it looks the codes up again."""
    identity = eye_array(size, dtype=np.float32, format="csr")
    no_category = csr_array((1, size), dtype=np.float32)
    row_of_code = vstack([identity, no_category], format="csr")
    if size == 2:  # two categories need only one column
        row_of_code = row_of_code[:, 1:]
    return row_of_code[codes]
