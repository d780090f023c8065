"""One weighted fit: what the learner is given, the gap that is left, and what it costs."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from test_mitigation import LR, NEW_S, NEW_X, NEW_Y, S, X, Y, gap, people

from fairstudy import FairstudyError
from fairstudy.mitigation.base import CRITERIA
from fairstudy.mitigation.costs import FairCosts


class Watched(LogisticRegression):
    """Notes each fit. The last column, which it ignores, numbers the rows."""

    fits = []

    def fit(self, X, y, sample_weight=None):
        self.trained_, self.label_, self.weights_, self.scored_ = X[:, -1], y, sample_weight, []
        self.fits.append(self)
        return super().fit(X[:, :-1], y, sample_weight)

    def decision_function(self, X):
        self.scored_.extend(X[:, -1])
        return super().decision_function(X[:, :-1])


def watch(rows, label, group, origin, **settings):
    Watched.fits.clear()
    method = FairCosts(Watched(), **settings)
    return method.fit(np.c_[rows, origin], label, sensitive_features=group, origin=origin)


def decided(learner=LR, **settings):
    return FairCosts(learner, **settings).fit(X, Y, sensitive_features=S).predict(NEW_X)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("strength", [0.5, 1])
def test_it_closes_the_stated_share_of_the_gap_on_new_rows(criterion, strength):
    before, after = (
        gap(decided(criterion=criterion, strength=it), NEW_Y, NEW_S, criterion)
        for it in (0, strength)
    )
    assert before > 0.19
    # Two standard errors of a difference between the rates of 500 rows, or of 150 favourable ones.
    noise = 0.05 if criterion == "parity" else 0.09
    assert after == pytest.approx((1 - strength) * before, abs=noise)


def test_it_is_as_accurate_as_the_best_rule_without_the_attribute():
    def draw(seed, size):
        rng = np.random.default_rng(seed)
        group = rng.integers(2, size=size)
        rows = np.column_stack([rng.normal(size=size), rng.normal(2 * group - 1)])
        return rows, (rng.random(size) < expit(2 * rows[:, 0] + 2 * group - 1)) * 1, group

    new, label, group = draw(1, 100_000)
    in_second = expit(2 * new[:, 1])
    chance = in_second * expit(2 * new[:, 0] + 1) + (1 - in_second) * expit(2 * new[:, 0] - 1)
    rows, known, of_known = draw(0, 6000)
    ours = FairCosts(LR).fit(rows, known, sensitive_features=of_known).predict(new)

    def best(multiplier):
        return chance - 0.5 - multiplier * (2 * in_second - 1) > 0

    def lead(decision):
        return decision[group == 1].mean() - decision[group == 0].mean()

    same_gap = best(brentq(lambda it: lead(best(it)) - lead(ours), 0, 1, xtol=1e-4))
    assert abs(lead(ours)) < 0.04 < 0.15 < lead(best(0))
    assert (ours == label).mean() == pytest.approx((same_gap == label).mean(), abs=0.005)


def test_the_model_is_one_fit_on_the_gains_signs_and_sizes():
    method = watch(X, Y, S, np.arange(len(Y)), threshold=0.4)
    gain = method.gains_[pd.factorize(S)[0], Y]
    np.testing.assert_allclose(np.diff(method.gains_), 1)
    assert gain.mean() == pytest.approx(Y.mean() - 0.4, abs=1e-3)  # the offsets cancel
    np.testing.assert_array_equal(method.estimator_.label_, gain > 0)
    weights = np.where(gain > 0, gain / 0.6, -gain / 0.4)
    np.testing.assert_allclose(method.estimator_.weights_, weights / weights.mean())


def test_a_large_table_takes_a_few_fits():
    watch(NEW_X, NEW_Y, NEW_S, np.arange(len(NEW_Y)), strength=0.9)
    assert 3 <= len(Watched.fits) <= 4


def test_no_trial_is_judged_on_a_copy_of_its_training_rows():
    origin = np.tile(np.arange(300), 3)
    watch(X[origin], Y[origin], S[origin], origin)
    *trials, _ = Watched.fits
    assert len(trials) > 3
    for trial in trials:
        assert trial.scored_
        assert set(trial.scored_).isdisjoint(trial.trained_)


@pytest.mark.parametrize("point", [{"threshold": 0.75}, {"rate": 0.2}, {"rate": 0.7}], ids=str)
def test_the_gap_closes_at_the_operating_point(point):
    before, after = decided(strength=0, **point), decided(**point)
    assert gap(after, NEW_Y, NEW_S, "parity") < 0.06 < 0.15 < gap(before, NEW_Y, NEW_S, "parity")
    assert after.mean() == pytest.approx(point.get("rate", before.mean()), abs=0.03)


@pytest.mark.parametrize(
    "learner", [GaussianNB(), LinearSVC(), DecisionTreeClassifier(min_samples_leaf=40)], ids=str
)
def test_any_learner_that_takes_weights_will_do(learner):
    before, after = (gap(decided(learner, strength=it), NEW_Y, NEW_S, "parity") for it in (0, 1))
    assert after < before / 2


def test_a_frame_keeps_its_categories():
    frame = pd.DataFrame({"merit": X[:, 0], "district": pd.Categorical(X[:, 3:].argmax(axis=1))})
    method = FairCosts(HistGradientBoostingClassifier(max_iter=5), max_iter=1)
    assert method.fit(frame, Y, sensitive_features=S).estimator_.is_categorical_.tolist() == [0, 1]


def test_a_gap_within_the_tolerance_is_left():
    np.testing.assert_array_equal(decided(tolerance=0.5), decided(strength=0))


def test_small_tables_get_fairer_and_stay_useful():
    gaps = []
    for seed in range(8):
        rows, label, group = people(seed, 150)
        before, after = (
            FairCosts(LR, strength=it).fit(rows, label, sensitive_features=group).predict(NEW_X)
            for it in (0, 1)
        )
        gaps.append([gap(it, NEW_Y, NEW_S, "parity") for it in (before, after)])
        assert (after == NEW_Y).mean() > 0.7
    assert np.mean(gaps, axis=0)[1] < np.mean(gaps, axis=0)[0] / 2


@settings(max_examples=25)
@given(
    seed=st.integers(0, 1000),
    groups=st.integers(1, 8),
    favourable=st.integers(1, 59),
    criterion=st.sampled_from(list(CRITERIA)),
    rate=st.sampled_from([None, 0.1]),
)
def test_rare_labels_and_empty_cells_still_give_scores(seed, groups, favourable, criterion, rate):
    rng = np.random.default_rng(seed)
    label, group = np.arange(60) < favourable, rng.geometric(0.5, 60) % groups
    rows = rng.normal(np.c_[label, group])
    method = FairCosts(LR, criterion=criterion, rate=rate).fit(
        rows, label, sensitive_features=group
    )
    assert np.isfinite(method.predict_proba(rows)).all()
    assert (np.diff(method.gains_) > 0).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learner": KNeighborsClassifier()}, "takes no weights"),
        ({"tolerance": -1}, "tolerance must be"),
        ({"max_iter": 0}, "max_iter must be"),
    ],
)
def test_what_cannot_work_is_refused(settings, message):
    with pytest.raises(FairstudyError, match=message):
        decided(**settings)
