"""The first page of an audit says what the data shows."""

import pandas as pd
import pytest
from small_tables import repeated

from fairstudy import audit
from fairstudy.auditing.sentences.opening import opening

USUAL = {"decision": "hired", "favourable": 1, "sensitive": {"sex": "m"}}


def first_page(table, **options):
    result = audit(table, **options)
    return opening(result.tables, result.options, result.findings)


def hired(women, men=500, size=1000):
    rows = [("f", 1, women), ("f", 0, size - women), ("m", 1, men), ("m", 0, size - men)]
    return repeated("sex hired", rows)


@pytest.mark.parametrize(
    ("women", "start"),
    [(250, "No: “f” gets the favourable decision less"), (400, "The data cannot"), (490, "Yes")],
)
def test_the_headline_follows_the_data(women, start):
    page = first_page(hired(women), **USUAL)
    assert page.answer[0].startswith(start) and page.is_alarming == (women == 250)
    assert [bar.value for bar in page.chart.bars] == [women / 1000, 0.5] and page.chart.mark == 0.4
    assert (f"about {500 - women} more would have" in " ".join(page.affected)) == (women < 490)


def test_equal_rates_do_not_hide_a_breach_in_errors_or_in_a_period():
    table = hired(500).assign(good=lambda it: it["hired"].where(it["sex"] == "m", it.index % 2))
    assert first_page(table, **USUAL, label="good").answer[0].startswith("No: at least one gap")
    years = {"2022": hired(500), "2023": hired(500), "2024": hired(10, 50, 100)}
    table = pd.concat(it.assign(on=f"{year}-06-30") for year, it in years.items())
    page = first_page(table, **USUAL, over="on=year")
    assert "allows in 2024" in page.answer[0] and "in 2024" in page.chart.title


def test_amounts_and_classes_have_their_own_words():
    table = hired(250).assign(job=lambda it: it["hired"] * (1 + it.index % 2))
    page = first_page(table, amount="hired", higher_is="favourable", sensitive={"sex": "m"})
    assert page.is_alarming and "the average is 0.250 lower" in page.affected[0]
    page = first_page(table, decision="job", sensitive={"sex": "m"})
    assert "got the class “0”" in page.affected[0] and "250 fewer" in page.affected[0]
