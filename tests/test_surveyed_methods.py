"""Uniform sampling, representations, naive Bayes, covariance and the shifted boundary."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, check_grad, minimize
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB
from sklearn.svm import LinearSVC
from test_mitigation import LR, NEW_S, NEW_X, S, X, Y, gap, made, people, seen_by
from test_mitigation_inputs import by_name

from fairstudy import FairstudyError
from fairstudy.mitigation import (
    CovarianceConstraint,
    FairRepresentations,
    LatentBayes,
    ModifiedBayes,
    ShiftedBoundary,
    TwoBayes,
    UniformSampling,
)
from fairstudy.mitigation.representations import RIDGE, Loss

BAYES = ["modified-bayes", "two-bayes", "latent-bayes"]
AT_A_POINT = [*BAYES, "covariance-parity", "covariance-odds", "shifted-boundary"]
GROUP = pd.factorize(S)[0]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "name",
    [
        *AT_A_POINT,
        "uniform-sampling",
        "fair-representations",
        "prejudice-remover",
    ],
)
@settings(max_examples=6)
@given(seed=st.integers(0, 1000), few=st.integers(1, 12), unit=st.sampled_from([1, 1e4]))
def test_a_small_awkward_table_gets_scores(name, seed, few, unit):
    rows, label, group = people(seed, 150)
    group[:few], label[:few] = "z", seed % 2  # a small group with one label
    rows = np.c_[rows[:, :2] * [unit, 1], rows[:, 3:], np.ones(150), group == "z"]
    method = made(name).fit(rows, label, sensitive_features=group)
    scores = method.predict_proba(rows, sensitive_features=group)
    assert ((scores >= 0) & (scores <= 1)).all()
    assert method.score(rows, label, sensitive_features=group) > 0.55


@pytest.mark.parametrize("name", AT_A_POINT)
@pytest.mark.parametrize("point", [{"threshold": 0.25}, {"rate": 0.15}], ids=str)
def test_the_gap_closes_at_the_operating_point(name, point):
    methods = [made(name, strength=it, **point).fit(X, Y, sensitive_features=S) for it in (0, 1)]
    before, after = (it.predict(X, sensitive_features=S) for it in methods)
    gaps = [gap(it, Y, S, methods[0].criterion) for it in (before, after)]
    assert gaps[1] < gaps[0] * 0.6
    if "rate" in point:
        assert after.mean() == pytest.approx(0.15, abs=0.01)
    else:
        assert after.mean() > Y.mean() + 0.1


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (TwoBayes(LR), "naive Bayes"),
        (CovarianceConstraint(GaussianNB()), "LogisticRegression or a LinearSVC"),
        (CovarianceConstraint(LinearSVC(loss="hinge")), "learner's loss"),
        (CovarianceConstraint(LogisticRegression(class_weight="balanced")), "class_weight"),
        (FairRepresentations(by_name()), "refers to some"),
        (FairRepresentations(LR, prototypes=1), "two prototypes"),
        (ShiftedBoundary(LR, criterion="odds"), "must be parity"),
        (UniformSampling(LR, strength=2), "strength"),
    ],
)
def test_what_cannot_work_is_refused(method, message):
    with pytest.raises(FairstudyError, match=message):
        method.fit(X, Y, sensitive_features=S)


def test_uniform_sampling_draws_the_sizes_of_independence_evenly():
    numbered = np.arange(len(Y))[:, None]
    rows, other = (seen_by(UniformSampling(random_state=it), numbered).X_[:, 0] for it in (0, 1))
    wanted = np.outer(np.bincount(GROUP), np.bincount(Y)) / len(Y)
    np.testing.assert_array_equal(pd.crosstab(GROUP[rows], Y[rows]), wanted.round())
    copies = pd.Series(np.bincount(rows, minlength=len(Y))).groupby([GROUP, Y])
    assert (copies.max() - copies.min() == 1).all()
    assert set(rows) != set(other)


@pytest.mark.parametrize("name", BAYES)
def test_naive_bayes_selects_each_group_at_the_base_rate(name):
    decided = made(name).fit(X, Y, sensitive_features=S).predict(X, sensitive_features=S)
    assert pd.Series(decided).groupby(S).mean().tolist() == pytest.approx([Y.mean()] * 3, abs=0.002)


def test_modified_bayes_ends_where_the_papers_small_steps_do():
    favoured, model = S == "a", GaussianNB().fit(X, Y)
    evidence = model.predict_joint_log_proba(X) @ [-1, 1] - np.log(Y.mean() / (1 - Y.mean()))
    joint, side = pd.crosstab(favoured, Y).to_numpy(float, copy=True), favoured.astype(int)
    while True:
        decided = evidence + np.log(joint[:, 1] / joint[:, 0])[side] > 0
        if decided[favoured].mean() <= decided[~favoured].mean():
            break
        if decided.sum() < Y.sum():
            joint[0] += 0.002 * joint[0, 0] * np.array([-1, 1])
        else:
            joint[1] += 0.002 * joint[1, 1] * np.array([1, -1])
    ours = ModifiedBayes(GaussianNB()).fit(X, Y, sensitive_features=favoured)
    assert (ours.predict(X, sensitive_features=favoured) == decided).mean() > 0.995


def test_two_bayes_ranks_each_group_by_its_own_model():
    method = TwoBayes(GaussianNB()).fit(X[:, :3], Y, sensitive_features=S)
    for member in "abc":
        own = GaussianNB().fit(X[member == S, :3], Y[member == S]).predict_proba(X[:200, :3])
        ours = method.predict_proba(X[:200, :3], sensitive_features=[member] * 200)
        np.testing.assert_array_equal(ours[:, 1].argsort(), own[:, 1].argsort())


def test_a_groups_model_knows_the_categories_of_other_groups():
    codes = np.c_[X[:, 0] > 0, GROUP]
    method = TwoBayes(CategoricalNB()).fit(codes, Y, sensitive_features=GROUP)
    assert method.predict([[0, 2], [1, 2]], sensitive_features=[0, 0]).tolist() == [0, 1]


def test_latent_bayes_recovers_the_model_behind_biased_labels():
    rng = np.random.default_rng(0)
    favoured, hidden = rng.random((2, 20_000)) < 0.5
    rows = rng.random((20_000, 4)) < np.where(hidden, 0.8, 0.2)[:, None]
    label = np.where(rng.random(20_000) < 0.4, favoured, hidden)
    errors = []
    for kind in LatentBayes, TwoBayes:
        models = kind(BernoulliNB()).fit(rows, label, sensitive_features=favoured).own_models_
        chances = np.exp([it.feature_log_prob_ for it in models.values()])
        errors.append(abs(chances - [[0.2], [0.8]]).max())
    assert errors[0] < 0.025 < 0.15 < errors[1]


def covariances(values, group):
    return np.array([np.mean(((group == it) - np.mean(group == it)) * values) for it in "abc"])


@pytest.mark.parametrize("strength", [0.5, 0.95])
@pytest.mark.parametrize(
    "learner", [LogisticRegression(C=0.1), LinearSVC(C=0.1)], ids=["LR", "SVM"]
)
def test_covariance_parity_is_the_constrained_optimum(learner, strength):
    rows, sign = np.c_[X, np.ones(len(X))], 2 * Y - 1

    def objective(weights):
        lead = sign * (rows @ weights)
        if isinstance(learner, LinearSVC):
            return (0.1 * np.sum(np.maximum(1 - lead, 0) ** 2) + weights @ weights / 2) / 250
        return (0.1 * np.logaddexp(0, -lead).sum() + weights[:-1] @ weights[:-1] / 2) / 250

    bounds = (1 - strength) * abs(covariances(clone(learner).fit(X, Y).decision_function(X), S))
    each = np.transpose([covariances(column, S) for column in rows.T])
    limits = LinearConstraint(each, -bounds, bounds)
    best = minimize(objective, np.zeros(7), method="SLSQP", constraints=limits, tol=1e-12).x
    ours = CovarianceConstraint(learner, strength=strength).fit(X, Y, sensitive_features=S)
    np.testing.assert_allclose(ours.estimator_.decision_function(X), rows @ best, atol=0.02)


@pytest.mark.parametrize("learner", [LR, LinearSVC()], ids=["LR", "SVM"])
def test_covariance_odds_bounds_the_misclassified_of_each_label(learner):
    def found(strength):
        method = CovarianceConstraint(learner, strength=strength, criterion="odds")
        margin = method.fit(X, Y, sensitive_features=S).estimator_.decision_function(X)
        wrong_by = np.minimum((2 * Y - 1) * margin, 0)
        return abs(np.r_[*(covariances(wrong_by[it], S[it]) for it in (Y == 0, Y == 1))])

    plain = found(0)
    assert (found(0.7) - 0.3 * plain).max() == pytest.approx(0, abs=0.02 * plain.max())


def test_the_loss_of_representations_is_the_papers():
    rng, favoured = np.random.default_rng(0), (S == "a").astype(int)
    parameters = rng.normal(0, 0.4, (4, 7))
    chances = softmax(-cdist(X, parameters[:, :-1], "sqeuclidean"), axis=1)
    gaps = abs(chances[favoured == 0].mean(axis=0) - chances[favoured == 1].mean(axis=0)).sum()
    error = np.mean((chances @ parameters[:, :-1] - X) ** 2)
    smooth = log_loss(Y, chances @ expit(parameters[:, -1])) + 0.3 * error
    smooth += RIDGE * np.sum(parameters[:, :-1] ** 2) / len(X)
    free, paying = (
        Loss(X, Y, favoured, np.ones(len(X)), 0.3, it)(parameters.ravel())[0] for it in (0, 1)
    )
    assert free == pytest.approx(smooth, abs=1e-5)
    assert gaps - 8 * 0.005 < paying - free < gaps  # the corners of eight terms are rounded
    loss = Loss(X, Y, GROUP, rng.random(len(X)), 0.3, 2)
    parts = [lambda it, at=at: loss(it)[at] for at in (0, 1)]
    assert check_grad(*parts, parameters.ravel()) < 1e-4


def test_groups_use_the_prototypes_alike_on_new_rows_in_any_units():
    def unevenness(strength, unit=1.0):
        units = np.r_[unit, unit, np.ones(4)]
        method = FairRepresentations(LR, strength=strength).fit(X * units, Y, sensitive_features=S)
        use = pd.DataFrame(method.transform(NEW_X * units)).groupby(NEW_S).mean()
        return (use.max() - use.min()).sum()

    assert max(unevenness(1), unevenness(1, unit=1e4)) < unevenness(0.01) / 5


@given(st.integers(0, 1000), st.floats(0.1, 1), st.integers(1, 4))
def test_a_shifted_boundary_closes_the_gap_exactly_and_nobody_loses(seed, strength, decimals):
    rows, y, s = people(seed, 200)
    scores = expit(2 * rows[:, 0] - rows[:, 1]).round(decimals)
    rule = ShiftedBoundary(strength=strength).fit_scores(scores, y, sensitive_features=s)
    chance, before = rule._chances(scores, pd.factorize(s)[0]), scores > 0.5
    wanted = (1 - strength) * gap(before, y, s, "parity")
    assert gap(chance, y, s, "parity") == pytest.approx(wanted, abs=1e-8)
    assert (chance >= before).all()
    best_off = s == pd.Series(before).groupby(s).mean().idxmax()
    np.testing.assert_array_equal(chance[best_off], before[best_off])
