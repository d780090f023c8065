"""Amounts, and the gap that remains after controls."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import ttest_ind

from fairstudy import FairstudyError, audit

SEX = {"sensitive": {"sex": "m"}}
PAY = SEX | {"amount": "pay", "higher_is": "favourable"}
HIRED = SEX | {"decision": "hired", "favourable": 1}


def staff(size=4000, direct=0.0, shift=0.8, groups="fm"):
    """Women have `shift` fewer years, and are marked down by `direct`. The job says nothing."""
    rng = np.random.default_rng(0)
    sex = rng.choice(list(groups), size)
    years = rng.normal(size=size) - shift * (sex == "f")
    merit = years - direct * (sex == "f") + rng.normal(size=size)
    table = {"sex": sex, "years": years, "job": rng.choice(list("abc"), size)}
    table |= {"pay": 50_000 + 5_000 * merit, "hired": (merit > 0) * 1}
    return pd.DataFrame(table | {"w": rng.uniform(0.5, 3, size), "id": np.arange(size) // 2})


def twins(direct, shift):
    """The same people as men and as women, so that the groups differ only as planted."""
    return pd.concat(staff(2000, direct, shift, sex) for sex in "fm").drop(columns="id")


def gaps(result):
    return result.gaps.set_index("metric")


def test_means_quantiles_and_the_standardised_difference():
    table = staff()
    result, pay = audit(table, **PAY, fail_on="smd"), table.groupby("sex")["pay"]
    np.testing.assert_allclose(
        result.groups[["mean", "sd", "median"]], pay.agg(["mean", "std", "median"])
    )
    deciles = pay.agg(lambda it: np.quantile(it, 0.9, method="averaged_inverted_cdf"))
    np.testing.assert_allclose(result.groups["p90"], deciles)
    np.testing.assert_allclose(result.distribution.query("percentile == 90")["amount"], deciles)
    difference, found = pay.mean().diff()["m"], gaps(result)
    assert found.value["smd"] == pytest.approx(difference / table["pay"].std())
    welch = ttest_ind(pay.get_group("m"), pay.get_group("f"), equal_var=False).confidence_interval()
    assert found.loc["mean_difference", ["low", "high"]].tolist() == pytest.approx(welch, rel=2e-3)
    assert result.outcome == "breach"
    assert audit(staff(shift=0.25), **PAY, fail_on="smd").outcome == "pass"  # the bound is 0.3


@pytest.mark.parametrize(("higher_is", "loser"), [("favourable", "f"), ("unfavourable", "m")])
def test_the_direction_says_who_is_worse_off(higher_is, loser):
    headline = audit(staff(), **PAY | {"higher_is": higher_is}).findings[0]
    assert "lower than that of “m”" in headline and f"to the disadvantage of “{loser}”" in headline


def test_equal_means_with_unequal_spreads():
    table = twins(0, 0)
    table["pay"] = 50_000 + (table["pay"] - 50_000) * np.where(table["sex"] == "f", 0.5, 1)
    findings = audit(table, **PAY).findings
    assert "Chance can explain that" in findings[0] and "not the same at every level" in findings[1]


def test_an_accountants_dash_is_zero_and_a_bare_one_is_blank():
    pay = ["$1,200.00", "($300.00)", " $ -   ", "-", None] * 10
    groups = audit(pd.DataFrame({"sex": ["f", "m"] * 25, "pay": pay}), **PAY).groups
    assert groups["mean"].tolist() == [300, 300] and groups["no_amount"].tolist() == [10, 10]


def test_errors_by_group():
    table = staff().assign(
        worth=lambda it: it["pay"] + 900 * (it["sex"] == "f") + 100 * it["years"]
    )
    result, error = audit(table, **PAY, label="worth"), table["pay"] - table["worth"]
    np.testing.assert_allclose(result.groups["mean_error"], error.groupby(table["sex"]).mean())
    np.testing.assert_allclose(
        result.groups["mean_absolute_error"], error.abs().groupby(table["sex"]).mean()
    )
    assert any("“pay” is set 8" in it and "lower for “f”" in it for it in result.findings)


def test_weights_act_as_repeats_and_repeats_add_no_certainty():
    table = staff(400).assign(w=lambda it: it["w"].round(), id=range(400))
    weighted = audit(table, **PAY, weight="w", person="id", control="job")
    repeats = audit(table.loc[table.index.repeat(table["w"])], **PAY, person="id", control="job")
    pd.testing.assert_frame_equal(
        *(it.groups.drop(columns=["n", "mean_n"]) for it in (weighted, repeats))
    )
    columns = ["value", "low", "high"]
    np.testing.assert_allclose(weighted.gaps[columns][:5], repeats.gaps[columns][:5], rtol=0.01)


def test_a_quantile_needs_people_on_both_sides_and_equal_amounts_pass_nothing():
    table = pd.DataFrame({"sex": ["f"] * 9 + ["m"] * 20, "pay": np.arange(29.0)})
    found = audit(table, **PAY).groups[["p10", "p25", "median"]].notna()
    assert found.to_numpy().tolist() == [[False] * 3, [False, True, True]]
    assert audit(table.assign(pay=7), **PAY, fail_on="smd").outcome == "inconclusive"


@pytest.mark.parametrize(("options", "outcome"), [(PAY, "pay"), (HIRED, "hired")])
@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"person": "id"}])
def test_the_regression_agrees_with_a_direct_one(options, outcome, design):
    table = staff(480, direct=0.5, groups="fmx")  # so few that a number is one straight line
    result = audit(table, **options | {"person": "none"} | design, control=["years", "job"])
    weight = table["w"] if "weight" in design else np.ones(len(table))
    errors = {"cov_type": "HC1"}
    if "person" in design:
        errors = {"cov_type": "cluster", "cov_kwds": {"groups": table["id"]}}
    formula = f"{outcome} ~ C(sex, Treatment('m')) + job + years"
    direct = smf.wls(formula, table, weights=weight).fit(**errors)
    parts = result.controls.query("group == 'f'").set_index("part")
    remaining = parts.loc["(remaining gap)"]
    assert remaining.value == pytest.approx(-direct.params.iloc[1])
    assert remaining.high - remaining.low == pytest.approx(2 * 1.96 * direct.bse.iloc[1], rel=0.05)
    years = [np.average(table["years"], weights=weight * (table["sex"] == it)) for it in "mf"]
    assert parts.value["years"] == pytest.approx(direct.params["years"] * (years[0] - years[1]))
    assert parts["value"].iloc[1:].sum() == pytest.approx(parts.value["(whole gap)"])


def test_a_number_bends_at_its_octiles():
    table = staff(direct=0.5)
    bends = np.quantile(table["years"], np.arange(8) / 8, method="inverted_cdf")
    hinges = np.maximum(table[["years"]].to_numpy() - bends, 0)
    design = np.column_stack([table["sex"] == "m", np.ones(len(table)), hinges])
    direct = np.linalg.lstsq(design, table["hired"])[0][0]
    assert gaps(audit(table, **HIRED, control="years")).value["adjusted_spd"] == pytest.approx(
        direct
    )


@pytest.mark.parametrize("options", [PAY, HIRED])
@pytest.mark.parametrize(
    ("direct", "shift", "words"),
    [
        (0.6, 0, "a real gap remains"),
        (0, 0.8, "Chance can explain what remains. “years” accounts for"),
        (-0.4, 1.2, "the gap reverses"),
        (-0.8, 0.8, "the overall figure hides a real gap"),
        (0.6, 3, "The groups overlap little"),
        (0.6, 10, "overlap too little"),
    ],
)
def test_planted_causes_are_worded_rightly(options, direct, shift, words):
    findings = audit(twins(direct, shift), **options, control=["years", "job"]).findings
    assert words in findings[0] and "“job” accounts" not in findings[0]
    assert any("can itself carry discrimination" in it for it in findings)


def test_a_control_that_is_the_group_by_another_name_passes_nothing():
    table = staff(groups="fmx").assign(team=lambda it: it["sex"] == "f")
    result = audit(table, **HIRED, control=["team", "years"], fail_on="adjusted_spd")
    verdicts = result.gaps.query("metric == 'adjusted_spd'")["verdict"]
    assert verdicts.tolist() == ["inconclusive", "pass"] and result.outcome == "inconclusive"


def test_blanks_in_a_control_lose_nobody_and_codes_are_categories():
    table = staff().assign(years=lambda it: it["years"].mask(it.index % 3 == 0))
    table["code"] = table["job"].map({"a": 10, "b": 30, "c": 20})
    by_name = audit(table, **HIRED, control=["years", "job"]).controls
    by_code = audit(table, **HIRED, control=["years", "code"], codes="code").controls
    assert set(by_name["n"]) == {4000}
    np.testing.assert_allclose(by_name["value"], by_code["value"])


@pytest.mark.parametrize("rare", [["a", "b"], [0, 1], [1.5, None]])
def test_a_control_cannot_single_one_person_out(rare):
    table = staff(200).assign(flag=[rare[1]] + [rare[0]] * 199)
    parts = audit(table, **PAY, control="flag").controls.set_index("part")["value"]
    assert parts["(remaining gap)"] == pytest.approx(parts["(whole gap)"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"higher_is": None}, "say what a higher amount is"),
        ({"amount": "job"}, "should hold numbers"),
        ({"favourable": 1}, "no favourable value"),
        ({"control": "sex"}, "cannot be a sensitive column"),
        ({"control": "name"}, "belong to one or two rows"),
        ({"control": "stray"}, "should hold numbers.*--codes"),
        ({"control": "job", "codes": "years"}, "unknown control 'years'"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    table = staff(100).assign(name=[f"n{it}" for it in range(100)], stray=["ten", *range(99)])
    with pytest.raises(FairstudyError, match=message):
        audit(table, **PAY | options)


def test_a_plain_audit_stays_plain():
    program = """
import sys, pandas, fairstudy
table = pandas.DataFrame({"s": ["a", "b"] * 20, "d": [0, 0, 1, 1] * 10})
result = fairstudy.audit(table, decision="d", favourable=1, sensitive="s")
print("statsmodels" in sys.modules, len(result.tables), list(result.gaps)[0])"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["False", "7", "attribute"]
