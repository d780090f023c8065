"""Several models, a funnel's stages, classes, and periods."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score
from small_tables import repeated

from fairstudy import FairstudyError, audit

SEX = {"sensitive": {"sex": "m"}}
SCORES = SEX | {"higher_is": "favourable", "label": "good", "favourable": 1}
FUNNEL = SEX | {"stages": ["screen", "offer"], "favourable": "yes"}
DATED = SEX | {"decision": "hired", "favourable": True}


def scored(size=3000):
    """`old` marks women down and is noisy. `new` is neither, and `twin` is as bad as `old`."""
    rng = np.random.default_rng(0)
    female, merit = rng.random(size) < 0.5, rng.normal(size=size)
    old, twin = merit - 0.8 * female + rng.normal(size=(2, size))
    table = {"sex": np.where(female, "f", "m"), "good": (merit + rng.normal(size=size) > 0) * 1}
    return pd.DataFrame(
        table | {"old": old, "twin": twin, "new": merit, "w": rng.uniform(1, 3, size)}
    )


def changes(result, basis="as decided"):
    return result.comparison[result.comparison["basis"] == basis].set_index("metric")


@pytest.mark.parametrize("weight", [None, "w"])
def test_each_model_has_its_own_audits_figures(weight):
    table, options = scored(), SCORES | {"threshold": 0, "weight": weight}
    both = audit(table, score=["old", "new"], **options)
    for name, side in ("old", "before"), ("new", "after"):
        alone = audit(table, score=name, **options).gaps.drop(columns="threshold")
        own = both.gaps.query("model == @name").drop(columns="model").reset_index(drop=True)
        pd.testing.assert_frame_equal(own, alone)
        found, weights = changes(both)[side], table.get(weight)
        compared = ["spd", "di", "tpr_difference", "fpr_difference"]
        assert found[compared].tolist() == pytest.approx(
            alone.set_index("metric")["value"][compared].tolist()
        )
        assert found["auc"] == pytest.approx(
            roc_auc_score(table["good"], table[name], sample_weight=weights)
        )
        right = (table[name] >= 0) == table["good"]
        assert found["accuracy"] == pytest.approx(np.average(right, weights=weights))


def test_paired_intervals_agree_with_a_direct_calculation():
    table = scored()
    found = changes(audit(table, score=["old", "new"], **SCORES, threshold=0))
    change = ((table["new"] >= 0) * 1 - (table["old"] >= 0)).groupby(table["sex"])
    error = np.sqrt((change.var() / change.size()).sum())
    assert (found.high - found.low)["spd"] == pytest.approx(2 * 1.96 * error, rel=0.01)
    good, bad = (table.loc[table["good"] == it, ["new", "old"]].to_numpy() for it in (1, 0))
    wins = (good[:, None] > bad) @ [1, -1]
    delong = np.sqrt(wins.mean(axis=1).var() / len(good) + wins.mean(axis=0).var() / len(bad))
    assert (found.high - found.low)["auc"] == pytest.approx(2 * 1.96 * delong, rel=0.01)


@pytest.mark.parametrize(
    ("models", "words"),
    [
        (["old", "new"], ["“new” narrows the gap", "It is more accurate", "ranks people better"]),
        (["new", "old"], ["“old” widens the gap", "It is less accurate", "ranks people worse"]),
        (["old", "twin"], ["no gap under “twin” differs", "accuracy does not differ"]),
    ],
)
def test_a_challenger_is_worded_rightly(models, words):
    headline = audit(scored(), score=models, **SCORES, top="40%").findings[0]
    assert headline.startswith("When both select the same share")
    assert all(it in headline for it in words), headline


def test_a_score_that_only_selects_fewer_is_no_fairer_at_equal_rates():
    table = scored().assign(
        strict=lambda it: it["old"] - 2.5, other_scale=lambda it: it["old"] + 50
    )
    result = audit(table, score=["old", "strict", "other_scale"], **SCORES, threshold=0)
    assert changes(result).change["spd"] < -0.1
    assert changes(result, "at equal selection rates")["change"].abs().max() < 1e-12
    assert result.groups["model"].unique().tolist() == ["old", "strict", "other_scale"]


def test_equal_rates_are_equal_when_scores_tie():
    table = scored().assign(new=lambda it: it["new"].round(), good=1)
    result = audit(table, score=["old", "new"], **SCORES, top="40%")
    # With every outcome favourable, accuracy is the selection rate.
    assert changes(result).after["accuracy"] > 0.6
    assert changes(result, "at equal selection rates").after["accuracy"] == pytest.approx(0.4)


def test_models_are_compared_on_the_same_people():
    table = scored(400).assign(a=lambda it: (it["old"] > 0) * 1, b=lambda it: (it["new"] > 0) * 1)
    table["b"] = table["b"].mask(table.index < 100)
    groups = audit(table, decision=["a", "b"], favourable=1, **SEX).groups
    assert groups.groupby("model")["selected"].sum()["a"] == table["a"][100:].sum()
    assert groups.groupby("model")["selection_rate_n"].sum().tolist() == [300, 300]


def test_outcomes_that_one_model_revealed_do_not_judge_another():
    table = scored().assign(good=lambda it: it["good"].where(it["old"] >= 0))
    result = audit(table, score=["old", "new"], **SCORES, threshold=0)
    groups = result.groups.set_index("model")
    assert groups.loc["old", "ppv"].notna().all() and groups.loc["new", "ppv"].isna().all()
    assert set(result.comparison.dropna(subset="change")["metric"]) == {"spd", "di"}


def test_repeating_a_persons_rows_adds_no_certainty():
    table = scored(600).rename_axis("id").reset_index()
    options = SCORES | {"score": ["old", "new"], "threshold": 0, "person": "id"}
    once, thrice = audit(table, **options), audit(pd.concat([table] * 3), **options)
    pd.testing.assert_frame_equal(once.comparison, thrice.comparison)


def funnel():
    men = [("no", None, 200), ("yes", "no", 100), ("yes", "yes", 100)]
    women = [("no", "no", 180), ("yes", "no", 150), ("yes", "yes", 50), ("yes", None, 20)]
    return repeated("sex screen offer", [("m", *it) for it in men] + [("f", *it) for it in women])


def test_each_stage_is_judged_on_those_who_reached_it():
    result = audit(funnel(), **FUNNEL)
    women = result.groups.query("group == 'f'").set_index("stage")
    assert women[["n", "no_decision", "selected"]].T.to_dict("list") == {
        "screen": [400, 0, 220],
        "offer": [220, 20, 50],
        "(overall)": [400, 20, 50],
    }
    assert women["selection_rate"].tolist() == [0.55, 0.25, 50 / 380]
    assert "“f” falls behind most clearly at the stage “offer”" in result.findings[0]
    assert "pass 0.50 times as often" in result.findings[0]


def test_stages_out_of_order_are_refused():
    with pytest.raises(FairstudyError, match="270 rows pass the stage 'screen' without"):
        audit(funnel(), **FUNNEL | {"stages": ["offer", "screen"]})


def test_a_funnel_is_withheld_from_the_stage_that_few_of_a_group_reach():
    few = repeated("sex screen offer", [("x", "no", None, 4), ("x", "yes", "yes", 3)])
    table = pd.concat([funnel(), few]).assign(
        start=lambda it: it["offer"].where(it["offer"] == "yes")
    )
    options = {"stages": ["screen", "offer", "start"], "blank_decision": "unfavourable"}
    groups = audit(table, **FUNNEL | options).groups.query("group == 'x'")
    assert groups["withheld"].tolist() == [False, True, True, True]
    assert groups["n"].fillna(-1).tolist() == [7, 3, -1, 7] and groups["selected"].iloc[0] == 3


def test_classes_are_audited_one_by_one():
    rng = np.random.default_rng(0)
    sex, true = rng.choice(["f", "m"], 2000), rng.choice(["desk", "field", "lead"], 2000)
    job = np.where((sex == "f") & (true == "lead") & (rng.random(2000) < 0.6), "desk", true)
    table = pd.DataFrame({"sex": sex, "job": job, "fit": true})
    result = audit(table, decision="job", label="fit", **SEX)
    shares = result.groups.pivot(index="group", columns="class", values="selection_rate")
    np.testing.assert_allclose(shares, pd.crosstab(sex, job, normalize="index"))
    women = result.groups.query("group == 'f'")["tpr"]
    np.testing.assert_allclose(women, recall_score(true[sex == "f"], job[sex == "f"], average=None))
    assert "impact_ratio" not in set(result.gaps["metric"])
    spd = result.gaps.query("metric == 'spd'")
    np.testing.assert_allclose(spd["p_adjusted"], np.minimum(3 * spd["p_value"], 1))
    said = " ".join(result.findings)
    assert "“f” gets the class “lead”" in said and "points less often" in said
    assert "class “field”" not in said and "true cases of “lead”" in said


def dated(gaps, size=600):
    """The gap between men's and women's rates in each month from January."""
    rng = np.random.default_rng(0)
    month = np.repeat(np.arange(len(gaps)), size)
    female = rng.random(len(month)) < 0.5
    hired = rng.random(len(month)) < 0.6 - female * np.take(gaps, month)
    days = [
        f"2024-{it + 1:02}-{day:02}"
        for it, day in zip(month, rng.integers(1, 29, len(month)), strict=True)
    ]
    return pd.DataFrame({"sex": np.where(female, "f", "m"), "hired": hired, "on": days})


@pytest.mark.parametrize(
    ("gaps", "start"),
    [
        (np.linspace(0, 0.12, 12), "The gap widened over time"),
        (np.linspace(0.12, 0, 12), "The gap narrowed over time"),
        ([0.05] * 12, "The gap did not move from month to month"),
        ([0] * 5 + [0.35] + [0] * 6, "In 2024-06, “f” gets the favourable decision only"),
        ([-0.03] * 5 + [0.15] + [-0.03] * 6, "2024-06 stands out"),
    ],
)
def test_the_headline_tells_what_happened_over_time(gaps, start):
    assert audit(dated(gaps), **DATED, over="on=month").findings[0].startswith(start)


def test_a_period_in_breach_leads_an_audit_of_classes():
    table = dated([0, 0.5, 0])
    table["band"] = np.where(table["hired"], "top", np.resize(["mid", "low"], len(table)))
    first = audit(table, **SEX, decision="band", over="on=month").findings[0]
    assert first.startswith("In 2024-02, “f” gets the class “top”") and "less often" in first


def test_months_may_be_numbers_but_need_their_year():
    table = dated([0, 0], 100)
    result = audit(table.assign(on=[201101, 201212] * 100), **DATED, over="on=month")
    assert result.groups["period"].unique().tolist() == ["(all)", "2011-01", "2012-12"]
    with pytest.raises(FairstudyError, match="no clear year"):
        audit(table.assign(on=["Dec-23", "Jan-24"] * 100), **DATED, over="on=month")


def test_the_trend_is_the_weighted_line_through_the_gaps():
    table = dated([0, 0.1, 0.1, 0.1, 0.3]).query("not on.str.startswith('2024-02')")
    line = audit(table, **DATED, over={"on": "month"}).trend.iloc[0]
    by_month = table.groupby([table["on"].str[5:7].astype(int), "sex"])["hired"]
    rates, sizes = by_month.mean().unstack(), by_month.size().unstack()
    fitted = np.polyfit(rates.index, rates["m"] - rates["f"], 1, w=(1 / sizes).sum(axis=1) ** -0.5)
    assert [line.before, line.after] == pytest.approx(np.polyval(fitted, [1, 5]))


def test_periods_and_strata_each_keep_their_own_figures():
    table = dated([0.1] * 6, 200).assign(job=["a", "b"] * 600)
    table["on"] = (table["on"] + "T23:30:00-05:00").mask(table.index < 40, "n/a")
    both = audit(table, **DATED, by="job", over="on=quarter").gaps
    assert both["period"].unique().tolist() == ["(all)", "2024 Q1", "2024 Q2", "(no date)"]
    for key, alone in ("period", {"by": "job"}), ("by", {"over": "on=quarter"}):
        own = both[both[key] == "(all)"].drop(columns=key).query("metric != 'conditional_spd'")
        expected = audit(table, **DATED, **alone).gaps.query("metric != 'conditional_spd'")
        pd.testing.assert_frame_equal(own.reset_index(drop=True), expected.reset_index(drop=True))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"over": "on"}, "name the period too"),
        ({"over": "on=week"}, "unknown name 'week'"),
        ({"over": "on=year"}, "fall in 1"),
        ({"over": "sex=year"}, "does not hold dates"),
        ({"decision": ["hired", "Hired"]}, "named twice"),
        ({"decision": None, "stages": ["hired"]}, "two or more stages"),
        ({"decision": "on", "favourable": None}, "classes; the limit is 20"),
        ({"stages": ["hired", "on"]}, "one of these at a time"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(FairstudyError, match=message):
        audit(dated([0, 0], 100), **DATED | options)
