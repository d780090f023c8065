"""A study's metrics of scores, against scikit-learn and against the audit."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.dummy import DummyClassifier
from sklearn.metrics import roc_auc_score, roc_curve
from studies import Run, frame_study, thesis
from study_coverage import DATASET, population

import fairstudy
from fairstudy import audit
from fairstudy.core.records import RecordFile, write_records
from fairstudy.data.cohort import Cohort
from fairstudy.data.groups import Comparison
from fairstudy.data.quarters import assign_quarters
from fairstudy.data.records import Part
from fairstudy.data.split import assign_folds
from fairstudy.metrics.catalogue import OF_SCORES
from fairstudy.study.count import compare_halves, count_in_buckets
from fairstudy.study.curves import roc_curves
from fairstudy.study.effects import effects, factor_changes
from fairstudy.study.evidence import _FULL_SIZE, Evidence
from fairstudy.study.inputs import Counting, Measured, Models
from fairstudy.study.measure import model_metrics
from fairstudy.study.records import Sample, Scored
from fairstudy.study.tally import Tally

PAIR = Comparison("s", "b", "a", [0], [1])
SCALES = {
    "chances": expit,
    "ties": lambda merit: expit(merit.round()),
    "many ties": lambda merit: expit(merit.round(1)),
    "crowded near 0": lambda merit: expit(merit - 40),
}


def people_of(seed, people=1000):
    """Group, truth and merit. Group 0 has lower merit, and worse outcomes for the same merit."""
    rng = np.random.default_rng(seed)
    group = (rng.random(people) < 0.7).astype(int)
    merit = 1.5 * rng.normal(size=people) + group - 1
    return group, (rng.random(people) < expit(merit + 0.5 * (group - 1))).astype(int), merit


def measured(learners, group, truth, divisions=2, gives_chances=True):
    """A study of learners that are functions from the fold's number to everybody's scores."""
    people = np.arange(len(truth))
    part = Part(0, 2, people, truth, group, people, np.ones(len(truth), bool))
    cohort = Cohort.model_construct(comparisons=[PAIR], rows_per_person=1, unmeasured=[])

    def scores(every):
        runs = [(it.seed, fold, it.training(fold)) for it in every for fold in it.numbers]
        samples = [Sample(0, seed, fold, "all", marks) for seed, fold, marks in runs]
        models = []
        for name, learn in learners.items():
            keys = "integer", "validation", "kept", 0.0
            scored = [
                Scored(0, seed, fold, *keys, people[~marks], np.float32(learn(fold)[~marks]))
                for seed, fold, marks in runs
            ]
            models.append(Models("none", name, "none", "parity", False, scored, gives_chances))
        return Counting([part], cohort, ["integer"], {"none": samples}, models, True)

    (folds,) = assign_folds("d", [part], [0], 5)
    main = count_in_buckets(scores([folds]))
    quarters = list(assign_quarters("d", [part], range(divisions)))
    halves = compare_halves(scores(quarters), quarters)
    return Measured(cohort, [part], [main["counts"]], [main["spread"]], [halves]), folds.fold_of


def evidence_of(scores, group, truth, **options):
    found, _ = measured({"A": lambda fold: scores}, group, truth, **options)
    return Evidence(Tally.measured(found), PAIR)


@pytest.mark.parametrize("scale", SCALES)
def test_auc_is_the_mean_of_the_folds_whatever_their_scales(scale):
    group, truth, merit = people_of(0)
    found, fold_of = measured({"A": lambda fold: SCALES[scale](merit - fold)}, group, truth)
    each = [
        roc_auc_score(truth[fold_of == fold], SCALES[scale](merit - fold)[fold_of == fold])
        for fold in range(5)
    ]
    value = Evidence(Tally.measured(found), PAIR).value("auc")[0, 0]
    assert value == pytest.approx(np.mean(each), abs=2e-4)  # the folds' sizes differ a little


def test_the_error_of_auc_is_its_spread_over_samples():
    samples = [people_of(seed) for seed in range(400)]
    spread = np.std([roc_auc_score(truth, merit) for _, truth, merit in samples])
    group, truth, merit = samples[0]
    evidence = evidence_of(expit(merit), group, truth, divisions=30)
    halves, buckets, _ = map(np.linalg.norm, evidence.departures(evidence.value("auc")))
    assert [halves, buckets] == pytest.approx([_FULL_SIZE * spread, spread], rel=0.2)


def test_scores_that_are_only_decisions_have_no_metrics():
    group, truth, merit = people_of(0)
    evidence = evidence_of(merit > 0, group, truth)
    assert np.isnan([evidence.value(name) for name in OF_SCORES]).all()
    assert evidence.value("auc").shape == evidence.counts().shape[:2]


def audited(scores, group, truth):
    table = pd.DataFrame(
        {"score": scores.astype(float), "y": truth, "s": np.array(["b", "a"])[group]}
    )
    options = {"score": "score", "higher_is": "favourable", "label": "y", "favourable": 1}
    return audit(table, sensitive={"s": "a"}, min_group=1, **options)


@pytest.mark.parametrize("scale", SCALES)
def test_each_models_metrics_are_those_of_an_audit_of_its_fold(scale):
    group, truth, merit = people_of(1)
    scores = np.float32(SCALES[scale](merit))
    found, fold_of = measured({"A": lambda fold: scores}, group, truth)
    model = model_metrics("d", Tally.of(*found.batches), [PAIR]).set_index("fold").loc[2]
    result = audited(*(it[fold_of == 2] for it in (scores, group, truth)))
    gaps, groups = result.gaps.set_index("metric")["value"], result.groups.set_index("group")
    for name in "auc_difference", "calibration_difference", "balance_positive", "balance_negative":
        assert model[name] == pytest.approx(gaps[name], rel=1e-9, abs=0)
    for name in "auc", "calibration_error":
        ours = model[[f"group_{name}", f"reference_{name}"]].tolist()
        assert ours == pytest.approx(groups.loc[["b", "a"], name].tolist(), rel=1e-9)
    assert model["calibration_error"] == pytest.approx(groups["calibration_error"].max())
    assert model["auc"] == pytest.approx(roc_auc_score(truth[fold_of == 2], scores[fold_of == 2]))


def test_the_errors_of_the_gaps_are_those_of_the_audit():
    group, truth, merit = people_of(2, 4000)
    evidence = evidence_of(expit(merit), group, truth, divisions=30)
    gaps = audited(expit(merit), group, truth).gaps.set_index("metric")
    for name in "auc_difference", "calibration_difference", "balance_positive", "balance_negative":
        value, low, high = gaps.loc[name, ["value", "low", "high"]]
        ours, error = evidence.value(name), (high - low) / 2 / 1.96
        assert ours[0, 0] == pytest.approx(value, abs=error / 2)
        assert evidence.error(ours)[0] == pytest.approx(_FULL_SIZE * error, rel=0.25)
        assert evidence.sampling_error(name)[0] == pytest.approx(error, rel=0.25)


def test_margins_rank_people_but_state_no_chance():
    group, truth, merit = people_of(0)
    evidence = evidence_of(expit(merit), group, truth, gives_chances=False)
    assert [it for it in OF_SCORES if np.isnan(evidence.value(it)[0, 0])] == ["calibration_error"]


def test_a_worse_ranking_is_a_worse_effect_and_no_ranking_an_undefined_one():
    group, truth, merit = people_of(0)
    noisy = expit(merit + 3 * np.random.default_rng(1).normal(size=len(merit)))
    learners = {"A": lambda _: expit(merit), "B": lambda _: noisy, "C": lambda _: merit > 0}
    found, _ = measured(learners, group, truth)
    table = effects(factor_changes(Evidence(Tally.measured(found), PAIR), ["auc"]))
    assert table["verdict"].tolist() == ["worse", "undefined"]
    lost = roc_auc_score(truth, noisy) - roc_auc_score(truth, merit)
    assert table["change"][0] == pytest.approx(lost, abs=0.005)


@pytest.mark.parametrize("scale", SCALES)
def test_the_points_of_a_curve_lie_on_the_groups_own(scale):
    group, truth, merit = people_of(3, 5000)
    scores = SCALES[scale](merit)
    found, _ = measured({"A": lambda fold: scores}, group, truth)
    curves = roc_curves(Tally.measured(found), 5)
    for place, name in enumerate("ba"):
        fpr, tpr, _ = roc_curve(truth[group == place], scores[group == place])
        points = curves[curves["group"] == name]
        assert len(points) > 6
        # Along the other diagonal, since a curve may rise too steeply to be read off by FPR.
        expected = np.interp(points["fpr"] + points["tpr"], fpr + tpr, tpr - fpr)
        assert (points["tpr"] - points["fpr"]).tolist() == pytest.approx(expected, abs=0.03)


def test_a_study_reports_scores_unless_it_is_a_replication():
    grid = {"learners": ["LR", "SVM"], "encodings": ["numeric"], "samplers": ["without-resampling"]}
    config = {"seeds": 1, "grid": grid, "intervals": {"budget": 4}, "datasets": {"d": DATASET}}
    result = fairstudy.run(config, data={"d": population(0, 400, 0.8, 1)})
    is_defined = result.metrics.groupby("learner")[OF_SCORES].count() > 0
    assert is_defined.loc["LR"].all()
    assert is_defined.columns[~is_defined.loc["SVM"]].tolist() == ["calibration_error"]
    removal = result.tables["effects"].query("level == 'removed'").set_index("metric")
    assert removal.loc[OF_SCORES, ["low", "high"]].notna().all(axis=None)
    assert result.tables["scores"].eval("auc_low < auc < auc_high").all()
    (name,) = (it for it in result.figures if "-roc-" in it)
    assert len(result.figures[name].axes) == 4
    assert not thesis().measures_scores
    assert thesis(reported=["auc"]).measures_scores


class Overconfident(DummyClassifier):
    def predict_proba(self, X):
        chance = expit(20 + np.float64(X[:, 0]))
        return np.column_stack([1 - chance, chance])

    def predict(self, X):
        return np.ones(len(X), int)


def test_scores_within_a_rounding_error_of_one_keep_their_order(tmp_path):
    group, truth, merit = people_of(0, 500)
    table = pd.DataFrame({"x": merit, "s": np.where(group, "a", "b"), "y": truth})
    grid = {"samplers": ["without-resampling"], "encodings": ["numeric"]}
    grid |= {"learners": ["sure", "DT"], "sensitive_attribute": ["removed"]}
    learners = {"sure": {"class": f"{__name__}.Overconfident"}}
    run = Run(frame_study(DATASET, seeds=1, grid=grid, learners=learners), frame=table)
    it, rows = run.computation, run.part.rows[run.folds[0].fold_of == 0]
    models = it[it.metrics()["metrics"]].set_index(["learner", "fold"])
    assert models.loc[("sure", 0), "auc"] == pytest.approx(roc_auc_score(truth[rows], merit[rows]))
    for learner, kind in ("sure", np.float64), ("DT", np.float32):
        write_records(tmp_path / learner, run.scores(learner))
        assert next(iter(RecordFile(tmp_path / learner, Scored))).exact_scores.dtype == kind
