import json
import math

import fairlearn.metrics as fairlearn
import numpy as np
import pandas as pd
import pytest
from audit_coverage import INPUTS, any_breach, fair_people
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from studies import thesis

from fairstudy import FairstudyError, audit
from fairstudy.data.download import locate
from fairstudy.trees import CategoricalTree

USUAL = {"decision": "d", "label": "y", "favourable": 1, "sensitive": "s"}


def people(**groups):
    """Each group as its (TP, FP, FN, TN)."""
    cells = (1, 1), (0, 1), (1, 0), (0, 0)
    rows = [
        (s, *cell)
        for s, sizes in groups.items()
        for cell, n in zip(cells, sizes, strict=True)
        for _ in range(n)
    ]
    return pd.DataFrame(rows, columns=["s", "y", "d"])


def tiny(min_group=1, options=None, **columns):
    """Group a as given, beside a copy of itself."""
    frame = pd.concat([pd.DataFrame(columns).assign(s=name) for name in "ab"])
    used = {key: it for key, it in USUAL.items() if key not in ("decision", "label") or it in frame}
    return audit(frame, **used | {"min_group": min_group} | (options or {}))


def group(result, name):
    return result.groups.set_index("group").loc[name]


def gap(result, metric):
    return result.gaps.set_index("metric").loc[metric]


def random_people(seed, size=300):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, size)
    score = (0.3 * y + 0.7 * rng.random(size)).round(2)
    columns = {"s": rng.choice(list("abc"), size), "t": rng.choice(list("xy"), size), "y": y}
    return pd.DataFrame(columns | {"r": score, "d": (score > 0.5) * 1, "w": rng.random(size) + 0.1})


def test_worked_example():
    result = audit(people(women=(10, 1, 1, 488), men=(6, 3, 5, 48)), **USUAL)
    assert group(result, "women")[["ppv", "tpr"]].tolist() == pytest.approx([10 / 11, 10 / 11])
    assert group(result, "men")[["ppv", "tpr"]].tolist() == pytest.approx([6 / 9, 6 / 11])
    men = group(result, "men")[["lr_plus", "lr_minus", "odds_ratio", "f1"]].tolist()
    assert men == pytest.approx([(6 / 11) / (3 / 51), (5 / 11) / (48 / 51), 6 * 48 / 15, 0.6])
    assert gap(result, "treatment_equality")["value"] == pytest.approx(5 / 3)
    assert gap(result, "sufficiency")["value"] == pytest.approx(10 / 11 - 6 / 9)


def test_propublicas_published_counts():
    file = locate("download:compas-scores-two-years.csv", thesis().downloads)
    options = {"score": "decile_score", "higher_is": "unfavourable", "threshold": 5}
    result = audit(
        file, label="two_year_recid", favourable=0, sensitive={"race": "Caucasian"}, **options
    )
    for name, expected in {
        "African-American": (805, 1795, 532, 1901),
        "Caucasian": (349, 1488, 461, 966),
    }.items():
        it = group(result, name)
        assert (it.fn, it.fn + it.tp, it.fp, it.fp + it.tn) == expected
    assert result.groups["n"].sum() == 7214
    assert not {"name", "first", "last", "dob", "id", "c_case_number"} & set(
        result.proxies["feature"]
    )
    assert any("Base rates differ" in sentence for sentence in result.findings)


def test_the_favourable_value_is_zero():
    assert group(tiny(y=[0, 0, 1], d=[0, 1, 1], options={"favourable": 0}), "a").tpr == 0.5


def test_a_mistyped_favourable_value_lists_the_values():
    with pytest.raises(FairstudyError, match=r"'>50' is not in .* Values found: <=50K, >50K"):
        tiny(d=[">50K", "<=50K"], options={"favourable": ">50"})


def test_the_boundary_of_a_cut():
    frame = pd.DataFrame({"s": [24, 24.9, 25, 26, 70], "d": [0, 1, 0, 1, 1]})
    result = audit(frame, decision="d", favourable=1, sensitive="s", cut={"s": 25}, min_group=1)
    assert result.groups.set_index("group")["n"].to_dict() == {"under 25": 2, "25 or more": 3}


@pytest.mark.parametrize("kind", [float, np.float32, str])
def test_a_score_on_the_threshold_is_high(kind):
    options = {"score": "r", "higher_is": "favourable", "threshold": [0.8, 0.9]}
    groups = tiny(r=np.array([0.9, 0.8, 0.1]).astype(kind), y=[1, 1, 0], options=options).groups
    assert groups.query("group == 'a'")[["tp", "tn"]].to_numpy().tolist() == [[2, 1], [1, 1]]


def test_inequality():
    values = tiny(y=[1, 1], d=[0, 1]).inequality.set_index("metric")
    assert values.loc[["theil", "ge"], "value"].tolist() == pytest.approx([math.log(2), 0.5])
    assert values.loc["ge", ["between", "within"]].tolist() == pytest.approx([0, 0.5])
    at_zero = tiny(y=[1, 0], d=[1, 1]).inequality.set_index("metric").loc["ge0", "value"]
    assert at_zero == pytest.approx(0.0589, abs=5e-5)


def test_blanks_are_counted_and_are_no_group():
    frame = people(a=(5, 5, 5, 5), b=(5, 5, 5, 5)).astype(object)
    frame.loc[[0, 1, 2], "s"] = [None, " ", "nan"]
    frame.loc[5, "d"] = frame.loc[[6, 10], "y"] = None
    result = audit(frame, **USUAL)
    assert result.groups["group"].tolist() == ["a", "b"]
    assert result.rows["count"].tolist() == [40, 3, 1, 2]
    assert group(result, "a").selection_rate == 6 / 16
    assert "Of 40 rows: 3 with no s; 1 with no decision; 2 with no outcome." in result.findings


def test_one_class_in_a_group():
    result = audit(people(a=(0, 1, 0, 1), b=(1, 1, 1, 1)), **USUAL, min_group=1)
    assert math.isnan(group(result, "a").tpr)
    assert group(result, "a")[["fpr", "selection_rate", "accuracy"]].tolist() == [0.5] * 3
    assert gap(result, "equalised_odds")["verdict"] == "inconclusive"


@pytest.mark.parametrize("overrides", [0, 3])
def test_outcomes_known_only_for_the_approved(overrides):
    frame = people(a=(30, 10, 20, 40), b=(20, 20, 20, 40))
    frame.loc[frame.index[frame["d"] == 0][overrides:], "y"] = np.nan
    result = audit(frame, **USUAL)
    a = group(result, "a")
    assert (a.selection_rate, a.ppv) == (0.4, 0.75)
    assert a[["tpr", "fpr", "accuracy", "base_rate"]].isna().all()
    assert result.inequality["value"].isna().all()
    assert gap(result, "ppv_difference")["value"] == 0.25


@pytest.mark.parametrize("min_group", [1, 5])
def test_a_tiny_group_is_not_the_benchmark(min_group):
    frame = people(a=(100, 0, 0, 100), b=(80, 0, 0, 120), c=(2, 0, 0, 0))
    result = audit(frame, **USUAL, min_group=min_group)
    assert result.groups["impact_ratio"][:2].tolist() == [1, 0.8]


def test_a_small_groups_outcomes_are_withheld_everywhere():
    def result(outcome):
        frame = random_people(0)
        frame.loc[:3, ["s", "y", "d", "r"]] = ["few", outcome, outcome, 0.5]
        frame["r"] = frame["r"].round(1)
        return audit(frame.drop(columns=["t", "w"]), **USUAL, score="r", higher_is="favourable")

    assert result(0).to_json() == result(1).to_json()
    assert group(result(0), "few")[["n", "withheld"]].tolist() == [4, True]


def test_chance_gaps_are_no_breach():
    rng = np.random.default_rng(0)
    frames = (
        pd.DataFrame({"s": np.arange(120) % 5, "d": rng.random(120) < 0.3}) for _ in range(100)
    )
    results = (audit(it, decision="d", favourable=True, sensitive="s") for it in frames)
    assert sum((it.gaps["verdict"] == "breach").any() for it in results) <= 5


def test_chance_gaps_are_no_breach_with_labels_and_strata():
    rng, inputs = np.random.default_rng(0), INPUTS["labels, strata"]
    assert sum(any_breach(rng, fair_people(rng, [80, 80]), inputs) for _ in range(100)) <= 5


def test_only_the_gaps_that_need_labels_allow_for_the_other_metrics():
    result = audit(people(a=(30, 20, 20, 30), b=(45, 35, 5, 15)), **USUAL)
    spd, tpr = gap(result, "spd"), gap(result, "tpr_difference")
    assert spd["p_adjusted"] == spd["p_value"] and spd["low_adjusted"] == pytest.approx(spd["low"])
    assert tpr["p_adjusted"] == pytest.approx(11 * tpr["p_value"])
    assert tpr["low_adjusted"] < tpr["low"] and tpr["high"] < tpr["high_adjusted"]


def test_a_zero_count_has_an_interval_with_width():
    result = audit(people(a=(0, 0, 6, 6), b=(30, 30, 20, 20)), **USUAL)
    assert group(result, "a")[
        ["selection_rate_low", "selection_rate_high"]
    ].tolist() == pytest.approx([0, 0.2425], abs=1e-4)
    di = gap(result, "di")
    assert di["low"] == di["value"] == 0 < di["high"] < 0.5


def test_nobody_selected():
    result = tiny(d=[0, 0, 0], options={"fail_on": "di<0.8"})
    assert gap(result, "spd")["value"] == 0
    assert math.isnan(gap(result, "di")["value"])
    assert result.outcome == "inconclusive"


def test_weights_are_honoured_or_refused():
    result = tiny(d=[1, 0], w=[3, 1], x=[0, 1], options={"weight": "w", "features": ["x"]})
    assert group(result, "a").selection_rate == 0.75
    assert result.individual.empty
    assert "rows without weights" in result.needs.values()


def test_weights_act_as_repeats_but_add_no_certainty():
    frame = random_people(1).assign(w=lambda it: (3 * it["w"]).round())
    options = USUAL | {"score": "r", "higher_is": "favourable", "sensitive": {"s": "a"}}
    options["min_group"] = 1  # repeats would make a small grade large
    frame["r"] = frame["r"].round(1)
    weighted = audit(frame, **options, weight="w")
    repeated = audit(frame.loc[frame.index.repeat(frame["w"])], **options)
    scaled = audit(frame.assign(w=1000 * frame["w"]), **options, weight="w")
    same = weighted.gaps["metric"] != "calibration_difference"  # its strata go by effective size
    np.testing.assert_allclose(
        weighted.gaps["value"][same], repeated.gaps["value"][same], atol=1e-12
    )
    np.testing.assert_allclose(weighted.inequality["value"], repeated.inequality["value"])
    np.testing.assert_allclose(weighted.gaps["low"], scaled.gaps["low"], atol=1e-6)


def test_two_columns_are_one_column_of_their_combinations():
    frame = random_people(2).assign(both=lambda it: it["s"] + " × " + it["t"])
    two = audit(frame, **USUAL | {"sensitive": {"s": "a", "t": "x"}}).gaps.query(
        "attribute == 's × t'"
    )
    one = audit(frame, **USUAL | {"sensitive": {"both": "a × x"}}).gaps
    columns = ["group", "reference", "metric", "value", "low", "high", "p_value"]
    pd.testing.assert_frame_equal(two[columns].reset_index(drop=True), one[columns])


@settings(max_examples=15)
@given(st.integers(0, 2**32 - 1), st.booleans())
def test_against_fairlearn_and_scikit_learn(seed, weighted):
    frame = random_people(seed)
    result = audit(
        frame, **USUAL, score="r", higher_is="favourable", weight="w" if weighted else None
    )
    weights = frame["w"] if weighted else pd.Series(1, frame.index)
    rates = {"selection_rate": fairlearn.selection_rate, "tpr": fairlearn.true_positive_rate}
    rates["fpr"] = fairlearn.false_positive_rate
    theirs = fairlearn.MetricFrame(
        metrics=rates,
        y_true=frame["y"],
        y_pred=frame["d"],
        sensitive_features=frame["s"],
        sample_params={name: {"sample_weight": weights} for name in rates},
    )
    np.testing.assert_allclose(result.groups[list(rates)], theirs.by_group)
    assert result.groups["impact_ratio"].min() == pytest.approx(theirs.ratio()["selection_rate"])
    for name, rows in frame.groupby("s"):
        own, good = weights[rows.index], rows["y"] == 1
        assert group(result, name).auc == pytest.approx(
            roc_auc_score(rows["y"], rows["r"], sample_weight=own)
        )
        mean = np.average(rows["r"][good], weights=own[good])
        assert group(result, name).mean_score_positive == pytest.approx(mean)
    defined = result.gaps.dropna(subset="value")
    assert ((defined["low"] <= defined["value"]) & (defined["value"] <= defined["high"])).all()
    assert (defined["low_adjusted"] <= defined["low"]).all()


def test_either_direction_of_score_gives_one_result():
    frame = random_people(3).assign(r=lambda it: it["r"].round(1)).drop(columns="d")
    options = {"label": "y", "favourable": 1, "sensitive": "s", "score": "r"}
    up = audit(frame, **options, higher_is="favourable", threshold=0.55)
    down = audit(
        frame.assign(r=1 - frame["r"]), **options, higher_is="unfavourable", threshold=0.45
    )
    np.testing.assert_allclose(up.gaps["value"], down.gaps["value"], atol=1e-12)


def test_a_planted_miscalibration_is_found():
    rng = np.random.default_rng(0)
    score, in_b = rng.uniform(0.25, 1, 20_000), rng.random(20_000) < 0.5
    frame = pd.DataFrame({"r": score, "s": in_b, "y": rng.random(20_000) < score - 0.2 * in_b})
    result = audit(
        frame, score="r", higher_is="favourable", label="y", favourable=True, sensitive={"s": False}
    )
    assert gap(result, "calibration_difference")["value"] == pytest.approx(0.2, abs=0.02)
    assert gap(result, "calibration_difference")["verdict"] == "breach"
    assert result.groups["calibration_error"].tolist() == pytest.approx([0, 0.2], abs=0.02)


def test_pooling_that_reverses_a_gap_is_flagged():
    easy = people(men=(480, 0, 0, 320), women=(70, 0, 0, 30)).assign(job="easy")
    hard = people(men=(20, 0, 0, 180), women=(180, 0, 0, 720)).assign(job="hard")
    result = audit(pd.concat([easy, hard]), **USUAL | {"sensitive": {"s": "men"}}, by="job")
    assert gap(result, "spd").set_index("by")["value"].to_dict() == pytest.approx(
        {"(all)": 0.25, "easy": -0.1, "hard": -0.1}
    )
    assert gap(result, "conditional_spd")["value"] == pytest.approx(-0.1)
    assert result.findings[0].startswith("Pooling reverses a gap")
    alike = audit(pd.concat([easy, easy.assign(job="hard")]), **USUAL, by="job")
    assert not any("reverses" in sentence for sentence in alike.findings)


@pytest.mark.parametrize(
    ("selected", "bound", "outcome"),
    [
        (490, "di<0.8", "pass"),
        (400, "di<0.8", "inconclusive"),
        (250, "di<0.8", "breach"),
        (400, "spd>0.01", "breach"),
        (490, "auc_difference", "inconclusive"),
    ],
)
def test_stated_bounds(selected, bound, outcome):
    frame = people(a=(1000, 0, 0, 1000), b=(2 * selected, 0, 0, 2000 - 2 * selected))
    result = audit(frame, **USUAL, fail_on=bound)
    assert result.outcome == json.loads(result.to_json())["outcome"] == outcome


def test_consistency_against_scikit_learns_neighbours():
    rng = np.random.default_rng(0)
    frame = random_people(0).assign(u=rng.random(300), v=50 * rng.random(300))
    found = audit(frame, **USUAL, features=["u", "v"]).individual.set_index("metric")["value"]
    scaled = frame[["u", "v"]] / np.ptp(frame[["u", "v"]].to_numpy(), axis=0)
    nearest = NearestNeighbors(n_neighbors=5, p=1).fit(scaled).kneighbors(return_distance=False)
    decision = frame["d"].to_numpy()
    assert found["consistency"] == pytest.approx(
        1 - abs(decision - decision[nearest].mean(1)).mean()
    )


def test_awareness_and_unawareness_by_hand():
    # At x = 0, 2 of the 4 pairs across groups and 3 of all 6 are decided alike; at 9, all are.
    frame = pd.DataFrame(
        {"x": [0, 0, 0, 0, 9, 9, 5], "s": list("aabbabb"), "d": [1, 1, 1, 0, 0, 0, 1]}
    )
    result = audit(frame, decision="d", favourable=1, sensitive="s", features="x", min_group=1)
    found = result.individual.set_index("metric")["value"]
    assert found[["unawareness", "awareness"]].tolist() == pytest.approx([3 / 5, 4 / 7])


def test_causal_discrimination_and_proxies():
    frame = pd.DataFrame({"s": list("ab") * 200, "x": np.repeat([0, 1, 2, 3], 100)})
    frame = frame.assign(
        d=((frame["x"] > 1) | (frame["x"] == 1) & (frame["s"] == "a")) * 1, twin=frame["s"]
    )
    for inputs, expected in (["s", "x"], 0.25), (["x"], 0):
        model = CategoricalTree().fit(frame[inputs], frame["d"])
        result = audit(frame, decision="d", favourable=1, sensitive="s", model=model)
        assert result.individual["value"].item() == expected
    assert result.proxies.set_index("feature")["with_attribute"].to_dict() == pytest.approx(
        {"twin": 1, "x": 0}
    )
