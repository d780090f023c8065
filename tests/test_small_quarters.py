"""A study whose own folds can be fitted must not fail on the quarters that give its errors."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from studies import Run, frame_study

from fairstudy.mitigation import GroupThresholds
from fairstudy.study.evidence import Evidence

PLAIN = {"encodings": "numeric", "samplers": "without-resampling", "learners": "LR"}


def people(size=400):
    rng = np.random.default_rng(0)
    sex, x = rng.integers(2, size=size), rng.normal(size=size)
    return pd.DataFrame({"sex": sex, "x": x, "y": (x + sex + rng.normal(size=size) > 0.5) * 1})


def run_of(grid, frame=None, dataset=None, **config):
    dataset = {"label": "y", "favourable": 1, "sensitive": {"sex": {}}} | (dataset or {})
    grid = PLAIN | {"sensitive_attribute": "removed"} | grid
    study = frame_study(dataset, grid=grid, seeds=1, intervals={"budget": 4}, **config)
    return Run(study, frame=people() if frame is None else frame)


def neighbours(count):
    path = "sklearn.neighbors.KNeighborsClassifier"
    return {"learners": {"own": {"class": path, "parameters": {"n_neighbors": count}}}}


class NeedsRows(GroupThresholds):
    def _settle(self, scores, label, group):
        if len(scores) < 100:
            raise ValueError("too few rows")
        super()._settle(scores, label, group)


SAMPLER = {
    "class": "imblearn.under_sampling.RandomUnderSampler",
    "balance": "label",
    "parameters": {"sampling_strategy": {0: 80, 1: 80}},
}
RULE = {"class": "test_small_quarters.NeedsRows", "strengths": [0.5, 1]}


@pytest.mark.parametrize(
    ("grid", "config"),
    [
        ({"learners": "own"}, neighbours(90)),
        ({"learners": "own", "mitigations": ["suppression", "reject-option"]}, neighbours(90)),
        ({"learners": "own"}, neighbours(60) | {"dataset": {"decision": {"rate": 0.3}}}),
        ({"samplers": "own"}, {"samplers": {"own": SAMPLER}}),
        ({"mitigations": "own"}, {"mitigations": {"own": RULE}}),
    ],
    ids=["learner", "mitigated", "inner folds", "sampler", "rule"],
)
def test_a_step_that_needs_more_rows_than_a_quarter_has_still_gets_errors(grid, config):
    run = run_of(grid, **config)
    evidence = Evidence(run.tally(), run.cohort.comparisons[0])
    errors = evidence.error(evidence.value("spd"))
    assert (errors > 0.8 * evidence.sampling_error("spd")).all()


def test_a_failure_on_the_studys_own_folds_is_an_error():
    with pytest.raises(ValueError, match="n_neighbors"):
        list(run_of({"learners": "own"}, **neighbours(300)).scores("own"))


class Remembering(LogisticRegression):
    """Notes how many of the rows that it scores it has also trained on."""

    seen_again = []

    def fit(self, X, y, sample_weight=None):
        self.rows_ = X[:, -1]
        return super().fit(X, y, sample_weight)

    def decision_function(self, X):
        self.seen_again.append(np.isin(X[:, -1], self.rows_).sum())
        return super().decision_function(X)


@pytest.mark.parametrize(
    "method", ["costs-parity", "uniform-sampling+costs-parity", "massaging+costs-parity"]
)
def test_a_persons_rows_share_a_methods_inner_fold(method):
    twice = pd.concat([people(200).reset_index(names="who")] * 2, ignore_index=True)
    run = run_of(
        {"learners": "own", "mitigations": method},
        twice,
        {"person": "who"},
        folds=2,
        learners={"own": {"class": "test_small_quarters.Remembering"}},
        mitigations={"costs-parity": {"strengths": [1]}},
    )
    Remembering.seen_again.clear()
    list(run.scores("own", mitigation=method))
    assert len(Remembering.seen_again) > 6
    assert not any(Remembering.seen_again)
