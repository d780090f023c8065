"""From coded rows to the matrix that a scikit-learn classifier reads."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fairstudy.data.coded import Table


class Encoder:
    """The numeric encoding is one-hot but for amounts, which are filled in and standardised.

    A blank amount becomes the median, and a further column marks it. Once fitted, `features` has
    each column's feature and `categorical` the columns that are not amounts.
    """

    def __init__(self, encoding: str, with_sensitive: bool) -> None:
        self.encoding, self.with_sensitive = encoding, with_sensitive

    def fit(self, table: Table) -> Self:
        coded = table.coded
        self.fitted_rows = len(coded.codes)
        allowed = self.with_sensitive | ~coded.sensitive
        self.amounts = np.flatnonzero(allowed[table.features] & (self.encoding == "numeric"))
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
        """`sparse` is for the two encodings that have one-hot columns."""
        categories = table.coded.of_features(self.coded)
        if self.encoding == "integer" or (self.encoding == "one-hot" and not sparse):
            return categories.matrix(self.encoding)
        values = table.amounts[:, self.amounts]
        scaled = self.scaler.transform(values) if values.size else values
        amounts = np.hstack([np.isnan(values[:, self.marked]), scaled], dtype=np.float32)
        if not sparse:
            return np.hstack([categories.matrix("one-hot"), amounts])
        blocks = []
        for codes, size in zip(categories.codes.T, categories.sizes, strict=True):
            marks = eye_array(size + 1, size, dtype=np.float32, format="csr")
            blocks.append(marks[:, int(size == 2) :][codes])
        return hstack([*blocks, csr_array(amounts)], format="csr")
