"""Tables for a paper."""

import string

import numpy as np
import pages
import pandas as pd
import pytest

from fairstudy.output.latex import latex_text
from fairstudy.output.tables import printed
from fairstudy.output.uncertainty import TIE, with_uncertainty


def cells(table, decimals=3):
    return with_uncertainty(table, decimals).replace(TIE, " ", regex=True).to_dict("list")


def test_a_value_has_its_interval_and_the_digits_that_this_allows():
    table = pd.DataFrame({"SPD": [0.16932, np.nan], "SPD low": [0.15787, np.nan]})
    table = table.assign(**{"SPD high": [0.18077, np.nan]}, DI=0.8123, low=-0.4321, high=np.inf)
    assert cells(table) == {
        "SPD": ["0.169 [0.158, 0.181]", "undefined"],
        "DI": ["0.812 [−0.432, inf]"] * 2,
    }
    rough = pd.DataFrame({"change": [0.8123], "low": [0.4321], "high": [1.1925]})
    assert cells(rough) == {"change": ["0.81 [0.43, 1.19]"]}


def test_an_interval_is_not_given_to_the_column_in_between():
    table = pd.DataFrame({"value": [0.5], "people": [40], "low": [0.4], "high": [0.6]})
    assert list(cells(table)) == ["value", "people", "low", "high"]


def test_a_mean_has_the_deviation_of_its_own_row():
    table = pd.DataFrame({"DI": [0.43898, 0.91234]})
    table.attrs["sd"] = {"DI": {0: 0.0123, 1: 0.0456}}
    assert cells(table[::-1]) == {"DI": ["0.912 ± 0.046", "0.439 ± 0.012"]}


def test_plain_numbers_lose_neither_size_nor_gain_zeros():
    table = pd.DataFrame({"strength": [0.5, 1], "NPI": [0.000123, 0.000456], "p": [1e-9, 0.04]})
    assert cells(table) == {
        "strength": ["0.5", "1.0"],
        "NPI": ["0.00012", "0.00046"],
        "p": ["<0.001", "0.040"],
    }
    assert printed(table, 3)["p"].tolist() == ["<0.001", "0.040"]


def test_a_wide_table_goes_on_with_its_labels_and_loses_no_cell():
    numbers = {f"x{place}": [place + 0.125, place + 0.375] for place in range(30)}
    text = latex_text(pd.DataFrame({"sex": "F", "group": ["one", "two"], **numbers}), "Wide", "w.1")
    parts = text.split(r"\begin{longtable}")[1:]
    assert len(parts) > 1
    assert all("\none & " in part and "\ntwo & " in part for part in parts)
    assert all(text.count(f" {value} ") == 1 for pair in numbers.values() for value in pair)
    assert text.count(r"\label{") == text.count(r"\caption{Wide}\label{tab:w.1}") == 1
    assert "In every row, sex is F." in text


@pytest.mark.slow
@pytest.mark.parametrize("size", ["10pt", "12pt"])
def test_any_table_compiles_and_fits(tmp_path, size):
    rng = np.random.default_rng(0)
    alphabets = [string.printable + "éßø€≥−×†“”→", "WM@%", "abc de-", "0123456789", "{}\\^~_"]

    def words(longest):
        letters = list(rng.choice(alphabets))
        return "".join(rng.choice(letters, rng.integers(1, longest)))

    def column(rows):
        if rng.random() < 0.5:
            return rng.normal(size=rows) * 10.0 ** rng.integers(-5, 9)
        longest = rng.choice([5, 30, 300])
        return [words(longest) for _ in range(rows)]

    tables = []
    for rows in [0, 1, *rng.integers(2, 8, 30)]:
        table = pd.DataFrame({words(40): column(rows) for _ in range(rng.integers(1, 25))})
        tables.append(latex_text(table, words(200), note=words(300)))
    assert pages.latex_faults(tables, tmp_path, size) == []


@pytest.mark.slow
def test_an_overfull_table_is_noticed(tmp_path):
    wide = r"\begin{longtable}{l}" + "wide " * 40 + r"\end{longtable}"
    assert pages.latex_faults([wide], tmp_path)[0].startswith("Overfull")
