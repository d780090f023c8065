"""Whose row it is, and which groups are no answer."""

import numpy as np
import pandas as pd
import pytest

from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells
from fairstudy.data.groups import is_non_answer, reference_of
from fairstudy.data.persons import person_column, person_key, person_numbers


def key_of(table, *sensitive):
    return person_key(table, {name: cells.categories(table[name]) for name in sensitive}, ["y"])


def people(key="employee_id", count=60, each=8, seed=0):
    rng, who = np.random.default_rng(seed), np.repeat(np.arange(count), each)
    sex = rng.choice(["F", "M"], count)[who]
    return pd.DataFrame({key: 1000 + who, "sex": sex, "hours": rng.integers(20, 45, len(who))})


def strangers(rows=1200, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"sex": rng.choice(["F", "M"], rows), "x": rng.integers(0, 50, rows)}), rng


@pytest.mark.parametrize("name", ["employee_id", "Personalnummer", "who"])
def test_a_small_panel_shows_its_key_under_any_name(name):
    who = np.repeat(np.arange(21), 24)
    gender = np.array(["Male"] * 10 + ["Female"] * 10 + ["Nonbinary"])[who]
    table = pd.DataFrame({name: who, "month": np.tile(np.arange(24), 21), "gender": gender})
    assert key_of(table, "gender") == name
    assert key_of(table.sample(frac=0.8, random_state=0), "gender") == name


def test_a_number_beats_a_name_that_namesakes_share():
    table = people("employee_number")
    table.insert(0, "employee", [f"Person {it}" for it in table["employee_number"]])
    assert key_of(table, "sex") == "employee_number"
    assert key_of(table.drop(columns="employee_number"), "sex") == "employee"


def test_a_key_is_found_despite_blanks_typos_and_few_repeats():
    table = people().astype({"employee_id": "str"})
    table.loc[::17, "employee_id"] = "N/A"
    table.loc[5, "sex"] = "X"
    assert key_of(table, "sex") == "employee_id"
    assert key_of(people("customerId", each=1).iloc[[*range(60), 3, 4]], "sex") == "customerId"


def test_an_age_band_may_change_within_a_person():
    table = people("ref", each=6)
    table["wave"] = np.tile(np.arange(6), 60)
    age = np.repeat(np.random.default_rng(1).integers(20, 60, 60), 6) + table["wave"]
    table["band"] = np.where(age < 40, "young", "old")
    assert table.groupby("ref")["band"].nunique().max() == 2
    assert key_of(table, "sex", "band") == key_of(table.drop(columns="sex"), "band") == "ref"


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", ["job_id", "PctNoPhone", "reviewer_id", "customer_id", "name"])
def test_a_name_alone_makes_no_key(name, seed):
    table, rng = strangers(seed=seed)
    table[name] = rng.integers(100, 160, len(table))
    assert key_of(table, "sex") is None
    assert key_of(table.sort_values("sex"), "sex") is None


def test_a_column_that_merely_determines_the_attribute_is_no_key():
    table, rng = strangers()
    year, place = rng.integers(1950, 2000, len(table)), rng.integers(0, 40, len(table))
    band, race = np.where(year < 1980, "old", "young"), np.where(place % 3, "A", "B")
    alone = table[["x"]]
    assert key_of(alone.assign(birth_year=year, band=band), "band") is None
    assert key_of(alone.assign(jahrgang=year, band=band), "band") is None
    assert key_of(alone.assign(postcode=[f"P{it:03}" for it in place], race=race), "race") is None
    assert key_of(table.assign(v7=place, race=race), "race") is None  # sex varies within it
    assert key_of(table.assign(rel_id=(table["sex"] == "F") + 2 * (year % 3)), "sex") is None


def test_what_the_data_cannot_settle_is_asked():
    with pytest.raises(FairstudyError, match=r"same 'v7'.*--person none"):
        key_of(people("v7"), "sex")
    table = people()
    table["customer_id"] = 2 * (table.index % 30) + (table["sex"] == "F")
    with pytest.raises(FairstudyError, match="Both"):
        key_of(table, "sex")


def test_none_means_nobody_unless_a_column_has_that_name():
    table = people()
    groups = {"sex": cells.categories(table["sex"])}
    assert person_column(table, None, groups, []) == "employee_id"
    assert person_column(table, None, groups, ["Employee ID"]) is None
    assert person_column(table, "none", groups, []) is None
    assert person_column(table.assign(none=1), "none", groups, []) == "none"


def test_spellings_are_one_person_and_each_blank_another():
    column = pd.Series(["Ann", " ann", "7", None, "7.0", "", "N/A", "N/A", "ANN"])
    assert person_numbers(column).tolist() == [0, 0, 1, 2, 1, 3, 4, 5, 0]
    assert person_numbers(pd.Series([5, np.nan, 5, np.nan])).tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize(
    "name",
    ["Decline to self-identify", "Prefer not to say", "I don’t wish to answer", "NOT_DISCLOSED"],
)
def test_a_non_answer_is_never_the_default_reference(name):
    sizes = pd.Series({"A": 20, name: 90, "B": 30})
    assert reference_of(sizes, None, "race") == "B"
    assert reference_of(sizes, name, "race") == name
    assert is_non_answer(f"Female × {name}")


@pytest.mark.parametrize(
    "name", ["Not Hispanic or Latino", "Other", "None", "Non-binary", "I do not have a disability"]
)
def test_an_answer_is_not_taken_for_none(name):
    assert not is_non_answer(name)
