"""Small tables for tests."""

import pandas as pd


def repeated(columns, rows):
    """A table from rows that each end with how often they occur."""
    return pd.DataFrame([row[:-1] for row in rows for _ in range(row[-1])], columns=columns.split())
