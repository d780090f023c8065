"""A study's metrics of scores, against scikit-learn and against the audit."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from fairstudy.data.cohort import Cohort
from fairstudy.data.groups import Comparison
from fairstudy.data.quarters import assign_quarters
from fairstudy.data.records import Part
from fairstudy.data.split import assign_folds
from fairstudy.study.count import compare_halves, count_in_buckets
from fairstudy.study.evidence import _FULL_SIZE, Evidence
from fairstudy.study.inputs import Counting, Measured, Models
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


def test_scores_that_are_only_decisions_have_no_auc():
    group, truth, merit = people_of(0)
    evidence = evidence_of(merit > 0, group, truth)
    assert np.isnan(evidence.value("auc")).all()
    assert evidence.value("auc").shape == evidence.counts().shape[:2]
