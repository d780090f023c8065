"""An audit's outputs, taken together, give away nobody who is withheld."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reconstruction import exposed, random_audit
from small_tables import repeated

from fairstudy import audit

HIRING = {"decision": "hired", "favourable": 1}


def crossed(second, rows):
    """Rows of (sex, the second column's value, hired, not hired). Those hired do well."""
    table = repeated(
        f"sex {second} hired",
        [
            (sex, other, hired, counts[1 - hired])
            for sex, other, *counts in rows
            for hired in (1, 0)
        ],
    )
    return table.assign(good=table["hired"])


def cell(result, group, by="(all)"):
    groups = result.groups.assign(by=result.groups.get("by", "(all)"))
    return groups.set_index(["by", "group"]).loc[by, group]


@pytest.mark.parametrize("seed", range(30))
def test_no_withheld_person_can_be_reconstructed(seed):
    table, options = random_audit(seed)
    assert exposed(table, audit(table, **options))[0] == []


def test_the_reader_reconstructs_from_tables_that_only_hide_small_groups(monkeypatch):
    monkeypatch.setattr("fairstudy.auditing.secrecy.Secrecy.has_secrets", lambda _: False)
    tables = (random_audit(seed) for seed in range(6))
    assert sum(bool(exposed(it, audit(it, **options))[0]) for it, options in tables) >= 3


def test_the_intersection_gives_way_before_the_attributes():
    table = crossed(
        "race", [("f", "a", 0, 1), ("f", "w", 5, 5), ("m", "a", 3, 3), ("m", "w", 6, 6)]
    )
    table.loc[0, "good"] = 1
    result = audit(table, **HIRING, label="good", sensitive=["sex", "race"])
    assert exposed(table, result) == ([], 2)
    rates = [cell(result, name).selection_rate for name in "fmaw"]
    assert rates == pytest.approx([5 / 11, 9 / 18, 3 / 7, 11 / 22])
    for group in cell(result, "f"), cell(result, "a"):  # one is hired, and one is not
        assert group.outcomes_left_out == 2
        assert group.selection_rate * group.n - group.tp - group.fp == pytest.approx(1)
    assert cell(result, "f × w").withheld_because == "subtraction"
    assert any("would follow from theirs by subtraction" in it for it in result.findings)


def test_a_stratum_gives_way_before_the_pooled_table():
    table = crossed("job", [("f", "a", 0, 1), ("f", "s", 5, 5), ("m", "a", 3, 3), ("m", "s", 6, 6)])
    result = audit(table, **HIRING, sensitive="sex", by="job", fail_on="spd>0.9")
    assert exposed(table, result) == ([], 1)
    assert cell(result, "f").selection_rate == 5 / 11
    assert result.groups.query("by != '(all)'")["withheld"].tolist() == [True, False, True, False]
    assert result.outcome == "inconclusive"


def test_a_large_groups_breach_is_not_withheld():
    rows = [("f", "a", 0, 1), ("f", "s", 20, 80), ("m", "a", 3, 3), ("m", "s", 80, 20)]
    table = crossed("job", rows)
    result = audit(table, **HIRING, sensitive="sex", by="job")
    assert exposed(table, result) == ([], 1)
    within = result.gaps.query("by == 's' and metric == 'impact_ratio'")
    assert within[["group", "verdict"]].to_numpy().tolist() == [["f", "breach"]]
    assert cell(result, "f", "s")[["left_out", "selection_rate_n"]].tolist() == [1, 99]
    assert cell(result, "f").selection_rate == 20 / 101


def test_a_group_that_is_never_selected_is_shown_however_it_is_divided():
    rows = [(sex, race, 30 * (sex == "m"), 4) for sex in "fm" for race in "abc"]
    result = audit(crossed("race", rows), **HIRING, sensitive=["sex", "race"])
    assert cell(result, "f")[["selection_rate", "selection_rate_n"]].tolist() == [0, 12]
    assert "“f” gets the favourable decision 0.00 times" in result.findings[0]


@pytest.mark.parametrize("attributes", [["sex", "race"], ["race", "sex"]])
def test_a_tiny_group_is_left_out_of_the_other_attributes_table(attributes):
    def result(hired):
        rows = [(sex, race, 9, 11) for sex in "fm" for race in "ab"]
        table = crossed("race", [*rows, ("f", "c", 2 * hired, 2 - 2 * hired)])
        return audit(table.assign(x=table.index % 3), **HIRING, label="good", sensitive=attributes)

    assert result(0).to_json() == result(1).to_json()
    assert cell(result(0), "f")[["n", "left_out", "selection_rate"]].tolist() == [42, 2, 0.45]
    assert any("leave out a few rows" in it for it in result(0).findings)


def test_the_count_of_blank_outcomes_tells_nothing():
    def result(*few):
        rows = [(sex, *it) for sex in "fm" for it in [(0, None, 7), (1, 0, 2), (1, 1, 6)]]
        table = repeated("sex hired good", [*rows, ("x", *few, 2)])
        return audit(table, **HIRING, label="good", sensitive="sex")

    assert result(0, None).to_json() == result(1, 1).to_json()


@pytest.mark.parametrize("threshold", [[], [3]])
def test_a_rare_grade_does_not_follow_from_the_other_grades(threshold):
    def table(outcome):
        rows = [(sex, grade, y, 4) for sex in "fm" for grade in (1, 2, 4, 5) for y in (0, 1)]
        rare = [("m", 3, 0, 4), ("m", 3, 1, 4), ("f", 3, outcome, 1)]
        return repeated("sex grade good", rows + rare).assign(
            grade=lambda it: (it["grade"] - 1) / 4
        )

    options = {"score": "grade", "higher_is": "favourable", "label": "good", "favourable": 1}
    options |= {"sensitive": "sex", "threshold": [(it - 1) / 4 for it in threshold]}
    results = [audit(table(outcome), **options) for outcome in (0, 1)]
    assert exposed(table(0), results[0]) == ([], 1)
    assert cell(results[0], "f").scores_left_out == 1 + len(threshold)
    assert cell(results[0], "m").auc == 0.5
    if not threshold:
        assert results[0].to_json() == results[1].to_json()


def test_one_blank_group_does_not_follow_from_two_totals():
    rows = [(sex, race, 9, 11) for sex in "fm" for race in "ab"]
    table = crossed("race", [*rows, ("f", None, 1, 0)])
    groups = audit(table, **HIRING, sensitive=["sex", "race"], intersect=False).groups
    totals = groups.groupby("attribute")["selection_rate_n"].sum()
    assert totals.to_dict() == {"sex": 81, "race": 79}


def test_two_attributes_that_differ_in_one_person():
    table = crossed("race", [("f", "a", 9, 11), ("m", "b", 9, 11), ("f", "b", 1, 0)])
    groups = audit(table, **HIRING, sensitive=["sex", "race"], intersect=False).groups
    assert groups["left_out"].tolist() == [0, 0, 1, 1]


def test_a_person_with_many_rows_is_withheld_in_a_stratum():
    people = [("f", "a", 0, 1), ("f", "s", 5, 5), ("m", "a", 3, 3), ("m", "s", 6, 6)]
    table = crossed("job", people).rename_axis("employee").reset_index()
    result = audit(pd.concat([table] * 12), **HIRING, sensitive="sex", by="job", person="employee")
    assert [cell(result, "f", job).withheld for job in "as"] == [True, True]


@settings(max_examples=15)
@given(st.integers(0, 2**32 - 1))
def test_more_columns_move_no_verdict_on_selection_rates(seed):
    rng = np.random.default_rng(seed)
    sex = rng.choice(list("fmxy"), 150, p=[0.45, 0.45, 0.08, 0.02])
    job = rng.choice(list("ab"), 150, p=[0.8, 0.2])
    hired = rng.random(150) < np.where(sex == "m", 0.8, rng.uniform(0.2, 0.8))
    table = pd.DataFrame({"sex": sex, "job": job, "hired": hired * 1})
    table["good"] = pd.Series(rng.integers(0, 2, 150)).mask(rng.random(150) < 0.1)
    table["age"] = table.sample(frac=1, random_state=0).groupby("job").cumcount() % 2

    def verdicts(**more):
        gaps = audit(table, **HIRING | {"sensitive": "sex", "by": "job"} | more).gaps
        own = gaps.query("attribute == 'sex' and metric in ['spd', 'di', 'impact_ratio']")
        return own.reset_index(drop=True)

    for more in {"label": "good"}, {"sensitive": ["sex", "age"]}:
        pd.testing.assert_frame_equal(verdicts(**more), verdicts())
