"""Tell features from columns that must not be: identifiers, dates and free text."""

import re

import numpy as np
import pandas as pd

from fairstudy.data import cells
from fairstudy.errors import FairstudyError

IDENTIFIER, DATE, TEXT, CONSTANT = "an identifier", "a date", "free text", "the same in every row"
NUMBER, CATEGORY = "number", "category"
_SAMPLE = 20_000
_KEY_NAME = re.compile(r"(^| )(id|uuid|ssn|passport|phone|mobile|iban|key)$|^id( |$)")
_INDEX_NAME = re.compile(r"index|column 1|unnamed: 0")  # as pandas saves it
_PERSONAL_NAME = re.compile(r"(^| )(name|surname|first|last|e ?mail|address|notes?|comments?)$")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    rf"(?i)\d{{1,4}}[-/. ](?:\d{{1,2}}|{_MONTH})[-/. ]\d{{1,4}}(?:[ T].*)?"
    rf"|{_MONTH} \d{{1,2}},? \d{{4}}"
)


def words(name: str) -> str:
    return cells.name_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def is_key(name: str) -> bool:
    return bool(_KEY_NAME.search(words(name)))


def kind(column: pd.Series) -> str:
    """What a column holds, judged on its name and on an even sample of its rows."""
    column = column.iloc[:: max(1, len(column) // _SAMPLE)]
    name, filled = str(column.name), column.dropna()
    distinct = filled.nunique()
    if distinct + column.hasnans < 2:
        return CONSTANT
    if is_key(name) and distinct > max(20, len(filled) / 50):
        return IDENTIFIER
    if _INDEX_NAME.fullmatch(words(name)) and distinct > 0.9 * len(filled):
        return IDENTIFIER
    try:
        values, unread = cells.try_numbers(filled)
    except FairstudyError:  # numbers, with a decimal mark that the user is asked for later
        return NUMBER
    is_text = not pd.api.types.is_numeric_dtype(filled)
    if is_text and _texts(filled).str.fullmatch(_DATE).mean() > 0.8:
        return DATE
    if unread.mean() < 0.2:
        values = values[np.isfinite(values)]
        once_each = len(values) > 20 and len(np.unique(values)) == len(values)
        # Amounts repeat sooner or later, and leave gaps; running numbers do neither.
        running = once_each and (len(values) > 5_000 or np.ptp(values) < 2 * len(values))
        return IDENTIFIER if running and (values % 1 == 0).all() else NUMBER
    texts = _texts(filled)
    rare = (texts.map(texts.value_counts()) < 3).mean() > 0.5
    if rare or (_PERSONAL_NAME.search(words(name)) and distinct > 20):
        return TEXT if texts.str.count(" ").mean() >= 3 else IDENTIFIER
    return CATEGORY


def _texts(column: pd.Series) -> pd.Series:
    return column.astype("str").str.strip()
