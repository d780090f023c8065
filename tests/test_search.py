"""Is there a model about as good as today's that is fairer, at today's operating point?"""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from studies import Run, frame_study

import fairstudy
from fairstudy.config.choice import Choice
from fairstudy.core.errors import FairstudyError
from fairstudy.data.groups import Comparison
from fairstudy.study.differences import gap_difference, performances
from fairstudy.study.performance import Performance

DATASET = {"label": "repaid", "favourable": 1, "sensitive": {"age": {"reference": "old"}}}
DATASET |= {"split": {"column": "part", "test": "test"}}
TODAY = {"score": "today", "higher_is": "favourable", "threshold": 0}
GRID = {"encodings": "numeric", "samplers": "without-resampling", "learners": "LR"}
GRID |= {"sensitive_attribute": "removed", "mitigations": "suppression"}


def loans(bias, size=6000):
    """Today's score marks the young down by `bias`. Their postcode gives them away."""
    rng = np.random.default_rng(0)
    is_young, (income, savings) = rng.random(size) < 0.4, rng.normal(size=(2, size))
    odds = 2 * income + savings - 0.6 * is_young
    columns = {"age": np.where(is_young, "young", "old"), "income": income, "savings": savings}
    columns |= {"postcode": is_young + rng.normal(0, 0.2, size)}
    columns |= {"today": (2 * income + savings - bias * is_young).round(2)}
    columns |= {"repaid": (odds + rng.logistic(size=size) > 0) * 1}
    return pd.DataFrame(columns).assign(part=np.where(np.arange(size) % 3, "train", "test"))


def searched(table, choose, **dataset):
    config = {"study": "s", "seeds": 1, "folds": 3, "grid": GRID, "choose": choose}
    config |= {"datasets": {"d": DATASET | {"baseline": TODAY} | dataset}}
    config |= {"mitigations": {"suppression": {"strengths": [0.3, 0.6]}}}
    result = fairstudy.run(config, data={"d": table})
    return result.tables, " ".join(str(result.summary).split())


def test_a_fairer_model_is_found_at_todays_rate():
    table = loans(bias=2)
    tables, summary = searched(table, {"fairest": "di", "within": 0.02})
    chosen = tables["candidates"].iloc[0]
    assert (chosen["outcome"], chosen["mitigation"], chosen["strength"]) == (
        "chosen",
        "suppression",
        0.3,
    )
    training, test = (rows for _, rows in table.groupby(table["part"] == "test"))
    right = (training["today"] >= 0) == training["repaid"]
    assert chosen["todays_performance"] == pytest.approx(right.mean())
    assert chosen["selection_rate"] == pytest.approx((training["today"] >= 0).mean(), abs=0.015)
    assert set(tables["candidates"]["outcome"]) == {"chosen", "is less fair", "gives up too much"}

    found = tables["test"].set_index(["pipeline", "metric"])
    rates = (test["today"] >= 0).groupby(test["age"]).mean()
    assert found.at[("baseline", "di"), "value"] == pytest.approx(rates["young"] / rates["old"])
    gaps = abs(np.log(found.loc[[("chosen", "di"), ("baseline", "di")], "value"].to_numpy(float)))
    assert found.at[("difference", "di"), "value"] == pytest.approx(gaps[0] - gaps[1])
    assert (
        "Yes: the chosen model is fairer than the current model, and loses at most 2.0" in summary
    )
    assert "It drops postcode" in summary
    assert "select about as many people as the current model does" in summary


def test_todays_model_is_judged_on_the_rows_that_the_encoding_keeps():
    table = loans(bias=2, size=1500)
    table.loc[table["income"].abs() > 1, "savings"] = np.nan
    dataset = DATASET | {"baseline": TODAY, "preparation": {"missing": "drop"}}
    grid = GRID | {"encodings": "integer", "mitigations": "none"}
    run = Run(frame_study(dataset, seeds=1, grid=grid, choose={"fairest": "di"}), frame=table)
    found = run.computation[run.computation.candidates("d")]
    kept = table[table["part"] == "train"].dropna()
    right = (kept["today"] >= 0) == kept["repaid"]
    assert found["todays_performance"].tolist() == pytest.approx([right.mean()])


def test_there_may_be_no_better_alternative():
    table = loans(bias=0)
    table["today"] += 9 * (table["repaid"] - 0.5)  # it knows what no feature tells
    tables, summary = searched(table, {"fairest": "di"})
    assert set(tables["candidates"]["outcome"]) == {"gives up too much"}
    assert "No better alternative to the current model was found. - None of the 3" in summary
    assert tables["test"].empty


def test_a_score_without_a_cut_off_gets_no_verdict():
    uncut = {"baseline": TODAY | {"threshold": None}}
    tables, summary = searched(loans(bias=2), {"bounds": "di>=0.7"}, **uncut)
    assert set(tables["test"].dropna(subset="group")["pipeline"]) == {"chosen"}
    assert "The current model gets no verdict" in summary
    assert "cut at the default of 0.5" in summary
    with pytest.raises(FairstudyError, match=r"needs baseline\.threshold or a decision"):
        searched(loans(bias=2), {"fairest": "di"}, **uncut)


def test_the_lowest_expected_cost_wins():
    table, costs = loans(bias=2), {"costs": {"false_positive": 4, "false_negative": 1}}
    tables, summary = searched(table, {"bounds": "di>=0.1", "maximise": "cost"}, decision=costs)
    assert tables["candidates"]["performance"].is_monotonic_increasing
    test = table[table["part"] == "test"]
    cost = np.where(test["today"] >= 0, 4 * (1 - test["repaid"]), test["repaid"]).mean()
    found = tables["test"].set_index(["pipeline", "metric"])["value"]
    assert found["baseline", "cost"] == pytest.approx(cost)
    assert found["difference", "cost"] < 0
    assert "the best expected cost" in summary
    with pytest.raises(FairstudyError, match=r"needs decision\.costs"):
        searched(table, {"bounds": "di>=0.1", "maximise": "cost"})


def test_performance_can_be_auc():
    table = loans(bias=2)
    tables, _ = searched(table, {"fairest": "spd", "maximise": "auc"})
    found = tables["test"].set_index(["pipeline", "metric"])
    test = table[table["part"] == "test"]
    by_library = roc_auc_score(test["repaid"], test["today"])
    assert found.at[("baseline", "auc"), "value"] == pytest.approx(by_library)
    assert found.at[("difference", "auc"), "low"] > 0
    assert tables["candidates"]["performance"].iloc[0] == pytest.approx(0.89, abs=0.02)


@pytest.mark.parametrize("given", [{}, {"fairest": "accuracy"}, {"bounds": "di", "within": 0.1}])
def test_a_senseless_search_is_refused(given):
    with pytest.raises(FairstudyError):
        Choice.parse(given)


def paired(seed, chosen_rates, baseline_rates, size=900):
    rng = np.random.default_rng(seed)
    cell, draw = rng.integers(3, size=size), rng.random(size)
    other = np.where(rng.random(size) < 0.7, draw, rng.random(size))
    columns = {"chosen": draw < np.take(chosen_rates, cell), "label": rng.random(size) < 1 - draw}
    return pd.DataFrame(columns | {"baseline": other < np.take(baseline_rates, cell), "cell": cell})


@pytest.mark.parametrize(
    ("chosen", "baseline", "true"),
    [((0.5, 0.5, 0.5), (0.5, 0.3, 0.3), -0.2), ((0.5, 0.4, 0.6), (0.5, 0.4, 0.4), 0)],
)
def test_the_interval_of_a_difference_in_the_worst_gap_covers(chosen, baseline, true):
    compared = [Comparison("s", f"g{it}", "g0", [it], [0]) for it in (1, 2)]
    found = pd.DataFrame(
        gap_difference(paired(seed, chosen, baseline), 3, compared, "spd") for seed in range(60)
    )
    assert ((found["low"] <= true) & (true <= found["high"])).mean() >= 0.93
    called_fairer = (found["verdict"] == "fairer").mean()
    assert called_fairer > 0.5 if true < 0 else called_fairer <= 0.05


def test_a_difference_in_performance_is_paired():
    people = paired(0, [0.5] * 3, [0.5] * 3).assign(baseline=lambda it: it["chosen"])
    chosen, _, difference, *_ = performances(people, Performance("accuracy"))
    assert (difference["low"], difference["high"]) == (0, 0)
    assert chosen["high"] - chosen["low"] == pytest.approx(3.92 * np.sqrt(0.1875 / 900), rel=0.1)
