import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from studies import Run, frame_study, plain_keys
from study_coverage import DATASET, population

from fairstudy.data.groups import Comparison
from fairstudy.report.sentences import effect_sentence
from fairstudy.study.analyse import analyse
from fairstudy.study.effects import effects, variation
from fairstudy.study.evidence import Evidence, Interval
from fairstudy.study.ranking import pareto
from fairstudy.study.tally import Tally
from fairstudy.thesis.claims import CLAIMS
from fairstudy.thesis.verdicts import verdict

PAIR = Comparison("s", "b", "a", [0], [1])
PLAIN = {"samplers": ["without-resampling"], "encodings": ["integer"]}


def tally_of(decisions, group, truth, seeds, rng):
    """Fixed decisions per learner, counted on stratified folds as if they were cross-validated."""
    records = []
    for seed in range(seeds):
        fold_of = np.empty(len(truth), int)
        fold_of[np.lexsort((rng.random(len(truth)), truth, group))] = np.arange(len(truth)) % 5
        for learner, decided in decisions.items():
            counts = np.bincount(8 * fold_of + 4 * group + 2 * truth + decided, minlength=40)
            for fold, own in enumerate(counts.reshape(5, 2, 2, 2)):
                keys = plain_keys(learner) | {
                    "encoding": "integer",
                    "strength": 0,
                }
                keys |= {"sensitive_attribute": "kept", "split": 0, "seed": seed, "fold": fold}
                records.append(keys | dict.fromkeys(("own", "shared", "sample"), own))
    return Tally.of(records)


def coin_flips(seed, seeds, errors, people=2000):
    rng = np.random.default_rng(seed)
    group, truth = rng.integers(0, 2, (2, people))
    decisions = {name: truth ^ (rng.random(people) < rate) for name, rate in errors.items()}
    return tally_of(decisions, group, truth, seeds, rng)


def test_error_is_nadeau_and_bengios_where_that_applies():
    tally = coin_flips(0, 10, {"A": 0.3, "B": 0.2}, people=20_000)
    counts = tally.counts["own"].sum(axis=1)
    accuracy = (np.trace(counts, axis1=1, axis2=2) / counts.sum(axis=(1, 2))).reshape(2, 50)
    change = accuracy[1] - accuracy[0]
    reach = stats.t.ppf(0.975, 49) * np.sqrt((1 / 50 + 1 / 4) * change.var(ddof=1))
    found = effects(Evidence(tally, PAIR, tests=20), ["accuracy"]).iloc[0]
    assert found["change"] == pytest.approx(change.mean())
    assert found["high_alone"] - found["change"] == pytest.approx(reach, rel=0.01)
    assert found["p_adjusted"] == pytest.approx(20 * found["p_value"])
    assert found["low"] < found["low_alone"]
    assert found["verdict"] == "better"


def test_more_seeds_do_not_shrink_an_interval_away():
    evidence = Evidence(coin_flips(0, 200, {"A": 0.3}), PAIR)
    sampling_error = np.sqrt(2 * 0.25 / 1000)
    assert evidence.error(evidence.value("spd"))[0] == pytest.approx(sampling_error, rel=0.05)


@pytest.mark.parametrize("error_rate", [0, 0.3])
def test_a_fair_classifiers_gap_is_rarely_called_real(error_rate):
    # With no errors every stratified fold shows the sample's chance gap, and none shows spread.
    trials = (Evidence(coin_flips(n, 4, {"A": error_rate}, 600), PAIR) for n in range(400))
    assert 0.01 < np.mean([it.p_value(it.value("spd")) < 0.05 for it in trials]) <= 0.07


def test_fairer_means_nearer_the_ideal():
    group, rank = np.repeat([0, 1], 1000), np.tile(np.arange(1000), 2)
    selected = {"A": (400, 500), "B": (700, 500), "C": (500, 400)}
    decisions = {name: rank < np.take(counts, group) for name, counts in selected.items()}
    tally = tally_of(decisions, group, rank % 2, 2, np.random.default_rng(0))
    found = effects(Evidence(tally, PAIR), ["spd", "di"]).set_index(["level", "metric"])["change"]
    expected = [0.2 - 0.1, np.log(1.4) - np.log(1.25), 0, 0]
    assert found.tolist() == pytest.approx(expected)
    evidence = Evidence(tally, PAIR)
    shares = variation(evidence, ["spd"], evidence.where()).set_index("factor")["share"]
    assert shares.drop("learner").sum() == pytest.approx(0, abs=1e-9)
    assert shares["learner"] == pytest.approx(1)


def test_encodings_are_compared_on_the_rows_they_share():
    # The label is x0, so every model is perfect. The blanks hide group b's favourable rows.
    people = population(0, people=2000, bias=0, noise=1).assign(y=lambda it: (it["x0"] > 1) * 1)
    people["x4"] = people["x4"].mask((people["s"] == "b") & (people["y"] == 1) & (people["x3"] > 0))
    dataset = DATASET | {"preparation": {"missing": "drop"}}
    grid = {"samplers": ["without-resampling"], "learners": ["DT"]}
    evidence = Evidence(Run(frame_study(dataset, seeds=1, grid=grid), frame=people).tally(), PAIR)
    assert np.ptp(evidence.value("spd")[:, 0]) > 0.2
    assert effects(evidence, ["spd"]).query("factor == 'encoding'")["change"].item() == 0


def planted(removal_helps):
    """The attribute either causes the labels' gap, or cancels the gap that a feature causes."""
    rng = np.random.default_rng(0)
    in_b, merit = rng.integers(0, 2, (2, 6000))
    if removal_helps:
        x, chance = merit, 0.15 + 0.7 * merit * (1 - in_b) + 0.15 * merit
    else:
        x = merit + (1 - in_b)
        chance = 0.2 + 0.7 * merit
    y = (rng.random(6000) < chance).astype(int)
    people = pd.DataFrame(
        {"x": x, "noise": rng.integers(0, 3, 6000), "s": np.where(in_b, "b", "a")}
    )
    return Run(frame_study(DATASET, seeds=4, grid=PLAIN), frame=people.assign(y=y))


@pytest.mark.parametrize(
    ("helps", "verb", "judged"), [(True, "narrows", "holds"), (False, "widens", "does not hold")]
)
def test_flipping_the_planted_effect_flips_sentence_and_verdict(helps, verb, judged):
    run = planted(helps)
    tally = run.tally()
    found = analyse("d", tally, run.cohort, ["spd"], ["spd"], run.study.grid.factors)["effects"]
    found = found.query("level == 'removed'")
    assert effect_sentence(next(found.itertuples())).startswith(f"Removing s {verb} the gap by 0.")
    assert verdict(CLAIMS["removal_helps"](Evidence(tally, PAIR, 100), "spd"), []) == judged


@pytest.mark.parametrize(
    ("low", "high", "true_on", "expected"),
    [
        (1, 2, 30, "holds"),
        (1, 2, 27, "holds"),
        (1, 2, 26, "depends on the split"),
        (1, 2, 0, "depends on the split"),
        (-2, -1, 3, "does not hold"),
        (-1, 1, 15, "depends on the split"),
        (-1, 1, 30, "cannot tell"),
        (np.nan, np.nan, 0, "cannot tell"),
    ],
)
def test_verdict_rule(low, high, true_on, expected):
    assert verdict(Interval((low + high) / 2, low, high), np.arange(30) < true_on) == expected


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1))
def test_pareto_front(points):
    beaten = [any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in points) for p in points]
    assert (~pareto(*np.array(points, float).T)).tolist() == beaten


def test_a_planted_proxy_is_found_and_takes_over_the_gain():
    people = population(0, people=4000, bias=0, noise=1, minority=0.5)
    in_b, rng = people["s"] == "b", np.random.default_rng(0)
    people["proxy"] = (in_b ^ (rng.random(4000) < 0.1)) * 1
    people["y"] = (~in_b ^ (rng.random(4000) < 0.05)) * 1
    run = Run(frame_study(DATASET, seeds=1), frame=people)
    explained = run.result("explanation")
    found = explained["proxies"].set_index("feature")
    assert found.loc["proxy", ["association", "auc"]].tolist() == pytest.approx(
        [0.8, 0.9], abs=0.03
    )
    assert found["association"].drop(["proxy", "s"]).max() < 0.06
    gains = explained["gains"].query("learner == 'DT'")
    share = gains.set_index(["sensitive_attribute", "feature"])["share"]
    assert share["kept", "proxy"] < 0.05 < 0.5 < share["removed", "proxy"]
    assert share["removed", "s"] == 0
