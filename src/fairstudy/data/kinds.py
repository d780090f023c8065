"""Tell features from columns that must not be: identifiers, dates and free text."""

import re

import numpy as np
import pandas as pd

from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells

IDENTIFIER, DATE, TEXT, CONSTANT = "an identifier", "a date", "free text", "the same in every row"
NUMBER, CATEGORY = "number", "category"
_SAMPLE = 20_000
_PERSON = (
    "person|individual|employee|emp|staff|worker|applicant|candidate|customer|cust|client|borrower"
    "|member|patient|student|pupil|user|subject|participant|respondent|defendant|claimant|tenant"
)
KEY = "id|uuid|guid|key|number|num|no|nr|ref"
PERSONS_KEY = re.compile(rf"({_PERSON}) ?({KEY}|code|#)|({KEY}) ({_PERSON})|ssn|passport")
PERSONS_NAME = re.compile(rf"({_PERSON})( ?name)?|(full ?)?name|e ?mail( address)?")
_KEY_NAME = re.compile(r"(^| )(id|uuid|ssn|passport|iban|key)$|^id( |$)")
_PHONE_NAME = re.compile(r"(^| )(phone|mobile)( number| no)?$")
_PHONE = r"\D*(?:\d[ ()/+-]*){7,}(?:\.0)?"
_INDEX_NAME = re.compile(r"index|column 1|unnamed: 0")  # as pandas saves it
_PERSONAL_NAME = re.compile(r"(^| )(name|surname|first|last|e ?mail|address|notes?|comments?)$")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    rf"(?i)\d{{1,4}}[-/. ](?:\d{{1,2}}|{_MONTH})[-/. ]\d{{1,4}}(?:[ T].*)?"
    rf"|{_MONTH} \d{{1,2}},? \d{{4}}"
)


def words(name: str) -> str:
    return cells.name_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def kind(column: pd.Series, person: np.ndarray | None = None) -> str:
    """What a column holds, judged on its name and on an even sample of its rows.

    Given each row's `person`, a value counts once for each person who has it.
    """
    step = max(1, len(column) // _SAMPLE)
    column = column.iloc[::step]
    if person is not None:
        held = pd.DataFrame({"person": person[::step], "value": pd.factorize(column)[0]})
        column = column[~held.duplicated().to_numpy()]
    name, filled = words(str(column.name)), column.dropna()
    distinct = filled.nunique()
    if distinct + column.hasnans < 2:
        return CONSTANT
    if _KEY_NAME.search(name) and distinct > max(20, len(filled) / 50):
        return IDENTIFIER
    if PERSONS_KEY.fullmatch(name) and distinct > min(20, 0.9 * len(filled)):
        return IDENTIFIER
    if _PHONE_NAME.search(name) and _texts(filled).str.fullmatch(_PHONE).mean() > 0.5:
        return IDENTIFIER
    if _INDEX_NAME.fullmatch(name) and distinct > 0.9 * len(filled):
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
    personal = _PERSONAL_NAME.search(name) or PERSONS_NAME.fullmatch(name)
    if rare or (personal and distinct > 20):
        return TEXT if texts.str.count(" ").mean() >= 3 else IDENTIFIER
    return CATEGORY


def _texts(column: pd.Series) -> pd.Series:
    return column.astype("str").str.strip()
