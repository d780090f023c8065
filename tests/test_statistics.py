import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from studies import Run, frame_study, plain_keys, with_sampling_errors
from study_coverage import DATASET, population

import fairstudy
from fairstudy.data.cohort import Cohort
from fairstudy.data.groups import Comparison
from fairstudy.data.quarters import assign_quarters, quarter_seed
from fairstudy.data.records import Part
from fairstudy.data.split import assign_folds
from fairstudy.study.analyse import analyse
from fairstudy.study.count import compare_halves, count_in_buckets
from fairstudy.study.effects import (
    COMPUTING,
    NEGLIGIBLE,
    PEOPLE,
    effects,
    factor_changes,
    variation,
)
from fairstudy.study.evidence import Evidence, Interval
from fairstudy.study.extremes import extremes
from fairstudy.study.families import independent_tests
from fairstudy.study.inputs import Counting, Measured, Models, Questions
from fairstudy.study.ranking import pareto
from fairstudy.study.records import Sample, Scored
from fairstudy.study.tally import SCOPES, Tally
from fairstudy.thesis.claims import CLAIMS, Family
from fairstudy.thesis.verdicts import verdict

PAIR = Comparison("s", "b", "a", [0], [1])
WIDER = 1.15  # the allowance for training on a quarter
PLAIN = {"samplers": ["without-resampling"], "encodings": ["integer"]}


def tally_of(learners, group, truth, seeds=1, divisions=8):
    """A study of learners that are functions from the marked training rows to all decisions."""
    people = np.arange(len(truth))
    part = Part(0, 2, people, truth, group, people, np.ones(len(truth), bool))
    cohort = Cohort.model_construct(comparisons=[PAIR], rows_per_person=1, unmeasured=[])

    def decisions(every):
        runs = [(it.seed, fold, it.training(fold)) for it in every for fold in it.numbers]
        samples = [Sample(0, seed, fold, "all", marks) for seed, fold, marks in runs]
        models = []
        for name, learn in learners.items():
            scored = [
                Scored(0, seed, fold, "integer", "validation", "kept", 0.0, people[~marks], None)
                ._replace(decisions=learn(marks)[~marks])
                for seed, fold, marks in runs
            ]  # fmt: skip
            models.append(Models("none", name, "none", "parity", False, scored))
        return Counting([part], cohort, ["integer"], {"none": samples}, models)

    main = count_in_buckets(decisions(list(assign_folds("d", [part], range(seeds), 5))))
    quarters = list(assign_quarters("d", [part], range(divisions)))
    halves = compare_halves(decisions(quarters), quarters)
    return Tally.measured(Measured(cohort, [part], [main["counts"]], [main["spread"]], [halves]))


def fixed(decisions):
    return lambda training: decisions


def coin_flips(seed, errors, people=2000, **budget):
    rng = np.random.default_rng(seed)
    group, truth = rng.integers(0, 2, (2, people))
    flipped = {name: fixed(truth ^ (rng.random(people) < rate)) for name, rate in errors.items()}
    return tally_of(flipped, group, truth, **budget)


def effects_of(tally, metrics, **options):
    return effects(factor_changes(Evidence(tally, PAIR), metrics), **options)


def test_with_nothing_learnt_the_error_is_the_binomial_one():
    evidence = Evidence(coin_flips(0, {"A": 0.3}, 8000, seeds=3, divisions=100), PAIR)
    assert evidence.error(evidence.value("spd"))[0] == pytest.approx(
        WIDER * np.sqrt(0.5 / 4000), rel=0.1
    )


def test_the_error_includes_what_another_training_sample_would_change():
    # It selects a share that is six times as variable as the training rows' base rate.
    rng = np.random.default_rng(0)
    group, truth = rng.integers(0, 2, (2, 8000))
    draw = rng.random(8000)
    learner = {"A": lambda training: draw < 0.5 + 6 * (truth[training].mean() - 0.5) * group}
    evidence = Evidence(tally_of(learner, group, truth, divisions=100), PAIR)
    by_hand = WIDER * np.sqrt(0.5 / 4000 + 36 * 0.25 / 8000)
    assert evidence.error(evidence.value("spd"))[0] == pytest.approx(by_hand, rel=0.12)


def test_a_learner_that_fails_on_few_rows_has_twice_the_errors_of_its_people():
    rng = np.random.default_rng(0)
    group, truth = rng.integers(0, 2, (2, 2000))
    learner = {"A": lambda training: truth * (training.sum() > 1000)}
    evidence = Evidence(tally_of(learner, group, truth), PAIR)
    assert evidence.error(evidence.value("spd"))[0] == pytest.approx(
        2 * np.sqrt(0.5 / 1000), rel=0.25
    )


@pytest.mark.parametrize(("error_rate", "people"), [(0, 600), (0.3, 600)])
def test_a_fair_classifiers_gap_is_rarely_called_real(error_rate, people):
    # With no errors every stratified fold shows the sample's chance gap, and none shows spread.
    tallies = (coin_flips(n, {"A": error_rate}, people, divisions=4) for n in range(300))
    trials = (Evidence(it, PAIR) for it in tallies)
    assert 0 < np.mean([it.p_value(it.value("spd")) < 0.05 for it in trials]) <= 0.07


@given(st.integers(20, 400), st.integers(1, 3), st.integers(0, 99))
def test_quarters_keep_persons_together_and_share_out_small_strata(people, rows_each, seed):
    person = np.repeat(np.arange(people), rows_each)
    label, cell = person % 2, (person < 16).astype(int)
    part = Part(0, 2, person, label, cell, person, np.ones(len(person), bool))
    first, again = assign_quarters("d", [part], [seed, quarter_seed(seed, refit=1)])
    quarter = first.fold_of.reshape(people, rows_each)
    assert (quarter == quarter[:, :1]).all()
    assert np.ptp(np.bincount(quarter[:, 0])) <= 1
    assert np.bincount(quarter[:16, 0]).tolist() == [4, 4, 4, 4]
    assert np.array_equal(first.fold_of, again.fold_of)
    assert first.trains_on_one == (people >= 200)


def test_tests_that_move_together_count_as_fewer():
    def counted(spread):
        rng = np.random.default_rng(0)
        group, truth, common = rng.integers(0, 2, (3, 4000))
        learners = {f"L{n}": fixed(common ^ (rng.random(4000) < spread)) for n in range(10)}
        evidence = Evidence(tally_of(learners, group, truth), PAIR)
        return independent_tests([(evidence, evidence.value("spd"))])

    assert counted(0) == 1
    assert 1 < counted(0.01) < 6
    assert 8 < counted(0.5) <= 10


def test_a_gap_whose_sign_is_in_doubt_cannot_be_said_to_shrink():
    def verdict(before):
        tally = selecting({"A": (500 - before, 500), "B": (540 - before, 500)})
        return effects_of(tally, ["spd"])["verdict"].item()

    assert (verdict(200), verdict(30)) == ("better", "too uncertain")


def test_another_metric_is_another_family():
    tally = coin_flips(0, {"A": 0.3, "B": 0.2, "C": 0.25})
    alone, among = effects_of(tally, ["spd"]), effects_of(tally, ["spd", "di", "accuracy"])
    assert among.loc[among["metric"] == "spd", "high"].tolist() == alone["high"].tolist()
    assert (alone["high"] > alone["high_alone"]).all()


def selecting(counts, size=1000):
    group, rank = np.repeat([0, 1], size), np.tile(np.arange(size), 2)
    learners = {name: fixed(rank < np.take(it, group)) for name, it in counts.items()}
    return tally_of(learners, group, rank % 2, divisions=2)


def test_fairer_means_nearer_the_ideal():
    tally = selecting({"A": (400, 500), "B": (700, 500), "C": (500, 400)})
    found = effects_of(tally, ["spd", "di"]).set_index(["level", "metric"])["change"]
    expected = [0.2 - 0.1, np.log(1.4) - np.log(1.25), 0, 0]
    assert found.tolist() == pytest.approx(expected)
    evidence = Evidence(tally, PAIR)
    shares = variation(evidence, ["spd"], evidence.where()).set_index("factor")["share"]
    assert shares.drop("learner").sum() == pytest.approx(0, abs=1e-9)
    assert shares["learner"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("more", "margin", "verdict"),
    [
        (1, 0.01, NEGLIGIBLE),
        (1, 0.001, "too uncertain"),
        (80, 0.01, "better"),
        (80, 0.2, NEGLIGIBLE),
    ],
)
def test_a_change_within_the_margin_does_not_matter(more, margin, verdict):
    tally = selecting({"A": (300, 500), "B": (300 + more, 500)})
    assert effects_of(tally, ["spd"], margin=margin)["verdict"].item() == verdict


def test_an_open_question_says_what_would_settle_it():
    def settled(size, more):
        tally = selecting(
            {"A": (0.3 * size, 0.5 * size), "B": (0.3 * size + more, 0.5 * size)}, size
        )
        return effects_of(tally, ["spd"], margin=1e-6).iloc[0]

    few = settled(1000, 2)
    assert (few["verdict"], few["settled_by"]) == ("too uncertain", PEOPLE)
    times = int(np.ceil(few["people_needed"] / 2000))
    assert 3 <= times <= 20
    assert settled(1000 * times, 2 * times)["verdict"] == "better"
    between = [settled(1000, more) for more in range(3, 14)]
    assert {it["verdict"] for it in between if it["settled_by"] == COMPUTING} == {"too uncertain"}


def test_the_worst_group_and_the_largest_gap_between_two():
    shares = np.array([0.5, 0.35, 0.6])  # the reference first
    counts = np.stack([1 - shares, shares], axis=-1)[:, None].repeat(2, axis=1) * 1000
    keys = plain_keys("A") | {"encoding": "x", "sensitive_attribute": "kept", "strength": 0}
    folds = [keys | {"split": 0, "seed": 0, "fold": fold} for fold in range(5)]
    tally = with_sampling_errors(Tally.of(it | dict.fromkeys(SCOPES, counts) for it in folds))
    compared = [Comparison("s", f"g{it}", "g0", [it], [0]) for it in (1, 2)]
    cohort = Cohort.model_construct(comparisons=compared, rows_per_person=1)
    worst, pair = extremes(tally, cohort, "spd").itertuples()
    assert (worst.group, worst.against, worst.value) == ("g1", "g0", pytest.approx(0.15))
    assert (pair.group, pair.against, pair.value) == ("g1", "g2", pytest.approx(0.25))
    reach = stats.t.ppf(1 - 0.025 / 3, 96) * WIDER * np.sqrt((0.35 * 0.65 + 0.6 * 0.4) / 10_000)
    assert (pair.low, pair.high) == pytest.approx((0.25 - reach, 0.25 + reach), abs=2e-4)
    assert extremes(tally, cohort, "di")["value"].tolist() == pytest.approx([0.7, 0.35 / 0.6])


def test_tables_pool_the_folds_before_taking_an_absolute_gap():
    people = population(0, people=600, bias=0, noise=1)
    config = {"study": "s", "datasets": {"d": DATASET}, "seeds": 2, "reported": ["equalised_odds"]}
    result = fairstudy.run(config | {"grid": PLAIN | {"learners": ["DT"]}}, data={"d": people})
    pooled = result.tables["configurations"]["equalised_odds"]
    (means,) = (it for name, it in result.tables.items() if "by-classifier" in name)
    assert (1 - means["1-Equalised odds"]).tolist() == pytest.approx(pooled.tolist())
    assert result.metrics["equalised_odds"].mean() > 1.5 * pooled.mean()


def test_encodings_are_compared_on_the_rows_they_share():
    # The label is x0, so every model is perfect. The blanks hide group b's favourable rows.
    people = population(0, people=2000, bias=0, noise=1).assign(y=lambda it: (it["x0"] > 1) * 1)
    people["x4"] = people["x4"].mask((people["s"] == "b") & (people["y"] == 1) & (people["x3"] > 0))
    dataset = DATASET | {"preparation": {"missing": "drop"}}
    grid = {"samplers": ["without-resampling"], "learners": ["DT"]}
    evidence = Evidence(Run(frame_study(dataset, seeds=1, grid=grid), frame=people).tally(), PAIR)
    assert np.ptp(evidence.value("spd")[:, 0]) > 0.2
    assert (
        effects(factor_changes(evidence, ["spd"])).query("factor == 'encoding'")["change"].item()
        == 0
    )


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
    ("helps", "effect", "judged"), [(True, "better", "holds"), (False, "worse", "does not hold")]
)
def test_flipping_the_planted_effect_flips_the_verdicts(helps, effect, judged):
    run = planted(helps)
    tally = run.tally()
    found = analyse("d", tally, run.cohort, Questions(["spd"], ["spd"], run.study.grid.factors))[
        "effects"
    ]
    found = found.query("level == 'removed' and metric == 'spd'")
    assert found["verdict"].item() == effect
    assert verdict(CLAIMS["removal_helps"](Family(Evidence(tally, PAIR), 100), "spd"), []) == judged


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
