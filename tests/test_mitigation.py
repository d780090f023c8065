"""Each method from Python: a shared contract, then its own definition or a peer's answer."""

import pickle
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matrices import built_in, learner_for
from scipy.optimize import check_grad, minimize
from scipy.special import expit
from scipy.stats import ks_2samp
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from fairstudy import FairstudyError, mitigation
from fairstudy.config.study import BUILTIN
from fairstudy.mitigation.base import CRITERIA
from fairstudy.mitigation.neighbours import PatternNeighbours
from fairstudy.mitigation.prejudice import prejudice
from fairstudy.trees import CategoricalForest, CategoricalTree

LR = LogisticRegression(max_iter=1000)
METHODS = list(BUILTIN["mitigations"])


def people(seed, size):
    """Groups b and c get worse labels for the same merit, and two features give them away."""
    rng = np.random.default_rng(seed)
    group = rng.choice(3, size, p=[0.5, 0.3, 0.2])
    merit, proxy = rng.normal(size=size), group + rng.normal(0, 0.4, size)
    district = np.where(rng.random(size) < 0.3, rng.integers(3, size=size), group)
    X = np.column_stack([merit, proxy, rng.normal(size=size), np.eye(3)[district]])
    y = (2 * merit - group + rng.logistic(size=size) > 0).astype(int)
    return X, y, np.array(list("abc"))[group]


X, Y, S = people(0, 2500)
NEW_X, NEW_Y, NEW_S = people(1, 20_000)
LAYOUT = {"categorical": [3, 4, 5], "features": [0, 1, 2, 3, 3, 3]}


def made(name, **changes):
    forest = CategoricalForest(ordered=True, max_depth=6, random_state=0)
    tree = CategoricalTree(ordered=True, max_depth=6)
    learner = {"LR": LR, "RF": forest, "DT": tree, "NB": GaussianNB()}[learner_for(name)]
    return built_in("mitigations", name, estimator=learner, **(LAYOUT | changes))


def gap(decision, label, group, criterion):
    frame = pd.DataFrame({"decision": decision, "label": label, "group": group})
    rates = [
        frame[frame["label"].isin(it)].groupby("group")["decision"].mean()
        for it in CRITERIA[criterion]
    ]
    return max(rate.max() - rate.min() for rate in rates)


class Recorder(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None):
        self.X_, self.y_, self.weights_ = X, y, sample_weight
        return self


def seen_by(method, X=X, y=Y, s=S):
    return method.set_params(estimator=Recorder()).fit(X, y, sensitive_features=s).estimator_


@pytest.fixture(scope="module", params=METHODS)
def fitted(request):
    steps = {"max_iter": 20} if request.param == "fairgan" else {}
    return request.param, made(request.param, **steps).fit(X, Y, sensitive_features=S)


@pytest.mark.parametrize("name", [it for it in METHODS if it.endswith("-protected")])
def test_balancing_the_groups_grows_the_smallest(name):
    # A last column, a category that no new row can blend, tells each row's group.
    marked = made(name).set_params(categorical=[3, 4, 5, 6], features=[0, 1, 2, 3, 3, 3, 4])
    group = pd.factorize(S)[0]
    sizes = np.bincount(seen_by(marked, np.c_[X, group]).X_[:, -1].astype(int))
    shares = np.bincount(group) / len(group), sizes / sizes.sum()
    smallest = shares[0].argmin()
    assert shares[0][smallest] < 0.22 < 0.3 < shares[1][smallest]


def test_the_same_seed_gives_the_same_decisions_alone_or_in_a_batch(fitted):
    _, method = fitted
    rows, groups = NEW_X[:2000], NEW_S[:2000]
    batch = method.predict(rows, sensitive_features=groups)
    again = pickle.loads(pickle.dumps(clone(method).fit(X, Y, sensitive_features=S)))
    np.testing.assert_array_equal(
        again.predict(rows[::-1], sensitive_features=groups[::-1]), batch[::-1]
    )
    alone = [method.predict(rows[[at]], sensitive_features=groups[[at]])[0] for at in range(40)]
    assert alone == batch[:40].tolist()


def test_it_says_truly_whether_it_needs_the_attribute(fitted):
    _, method = fitted
    true, false = (method.predict(X, sensitive_features=it) for it in (S, S[::-1]))
    assert (true != false).any() == method.needs_attribute
    if method.needs_attribute:
        with pytest.raises(FairstudyError, match="needs sensitive_features"):
            method.predict(X)
        with pytest.raises(FairstudyError, match="No training row was in"):
            method.predict(X[:1], sensitive_features=["z"])


@pytest.mark.parametrize("name", METHODS)
def test_strength_zero_changes_nothing(name):
    method = made(name, strength=0).fit(X, Y, sensitive_features=S)
    plain = clone(method.estimator).fit(X, Y).predict(X)
    assert (method.predict(X, sensitive_features=S) != plain).mean() < 0.002


@pytest.mark.parametrize("name", ["reweighing", "impact-remover", "thresholds-odds"])
def test_two_columns_are_their_combinations(name):
    two = pd.DataFrame({"s": S, "t": np.where(X[:, 2] > 0, "x", None)})
    one = two["s"] + two["t"].fillna("blank")
    found = [
        made(name).fit(X, Y, sensitive_features=it).predict(X, sensitive_features=it)
        for it in (two, one)
    ]
    np.testing.assert_array_equal(*found)


def test_labels_that_do_not_say_which_is_favourable_are_refused():
    with pytest.raises(FairstudyError, match="for favourable, and 0"):
        made("reweighing").fit(X, np.where(Y, "approved", "denied"), sensitive_features=S)


def test_a_learner_without_weights_is_refused():
    with pytest.raises(FairstudyError, match="takes no weights"):
        mitigation.Reweighing(KNeighborsClassifier()).fit(X, Y, sensitive_features=S)


@pytest.mark.parametrize("method", [mitigation.Reweighing, mitigation.GroupThresholds])
def test_a_frame_of_text_goes_to_the_users_own_pipeline(method):
    frame = pd.DataFrame({"merit": X[:, 0].round().astype(str), "group": S})
    learner = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LR)
    decided = (
        method(learner).fit(frame, Y, sensitive_features=S).predict(frame, sensitive_features=S)
    )
    assert gap(decided, Y, S, "parity") < gap(learner.fit(frame, Y).predict(frame), Y, S, "parity")


def test_reweighing_three_groups():
    y, s = np.array([1, 1, 0, 1, 0, 0, 1, 0]), np.array(list("AAABBBCC"))
    weights = seen_by(mitigation.Reweighing(), np.zeros((8, 1)), y, s).weights_
    assert [np.average(y[s == it], weights=weights[s == it]) for it in "ABC"] == pytest.approx(
        [0.5] * 3
    )


def aif360_rows(y, favoured, scores=None):
    from aif360.datasets import BinaryLabelDataset

    frame = pd.DataFrame({"y": y, "s": favoured.astype(int)})
    rows = BinaryLabelDataset(df=frame, label_names=["y"], protected_attribute_names=["s"])
    rows.scores = rows.scores if scores is None else scores[:, None]
    return rows


SIDES = {"unprivileged_groups": [{"s": 0}], "privileged_groups": [{"s": 1}]}


def test_reweighing_agrees_with_aif360():
    from aif360.algorithms.preprocessing import Reweighing

    theirs = Reweighing(**SIDES).fit_transform(aif360_rows(Y, S == "a")).instance_weights
    np.testing.assert_allclose(seen_by(mitigation.Reweighing(), s=S == "a").weights_, theirs)


def test_reject_option_agrees_with_aif360():
    from aif360.algorithms.postprocessing import RejectOptionClassification

    scores, favoured = expit(2 * X[:, 0] - X[:, 1]), S == "a"
    ours = mitigation.RejectOption(tolerance=0.05).fit_scores(
        scores, Y, sensitive_features=favoured
    )
    decided = ours.decide(scores, X, sensitive_features=favoured)
    theirs = RejectOptionClassification(**SIDES)
    theirs.classification_threshold, theirs.ROC_margin = 0.5, ours.margin_
    np.testing.assert_array_equal(
        decided, theirs.predict(aif360_rows(Y, favoured, scores)).labels[:, 0]
    )
    assert gap(decided, Y, favoured, "parity") <= 0.05
    theirs.ROC_margin -= 0.002
    assert (
        gap(theirs.predict(aif360_rows(Y, favoured, scores)).labels[:, 0], Y, favoured, "parity")
        > 0.05
    )


def test_massaging_changes_the_fewest_labels_nearest_the_boundary():
    favoured = S == "a"
    changed = seen_by(mitigation.Massaging(ranker=LR), s=favoured).y_
    scores = clone(LR).fit(X, Y).predict_proba(X)[:, 1]
    needed = (Y[favoured].mean() - Y[~favoured].mean()) * favoured.sum() * (~favoured).mean()
    assert (changed > Y).sum() == (changed < Y).sum() == round(needed)
    assert scores[changed > Y].min() >= scores[~favoured & (changed == 0)].max()
    assert scores[changed < Y].max() <= scores[favoured & (changed == 1)].min()


def test_preferential_sampling_keeps_group_sizes_and_evens_base_rates():
    marked = np.column_stack([X, pd.factorize(S)[0]])
    sample = seen_by(mitigation.PreferentialSampling(ranker=LR), marked)
    by_group = pd.Series(sample.y_).groupby(sample.X_[:, -1])
    assert by_group.size().tolist() == np.bincount(pd.factorize(S)[0]).tolist()
    assert by_group.mean().tolist() == pytest.approx([Y.mean()] * 3, abs=0.002)
    dropped = ~np.isin(X[:, 0], sample.X_[:, 0])
    assert X[dropped & (S == "a"), 0].mean() < X[(Y == 1) & (S == "a"), 0].mean() - 0.5


def test_suppression_drops_whole_features_by_their_association():
    kept = [
        made("suppression", strength=it).fit(X, Y, sensitive_features=S).kept_ for it in (0.5, 1)
    ]
    assert kept[0].tolist() == [0, 2]
    assert len(kept[1]) == 1


def test_the_repair_by_hand():
    values, s = np.r_[np.arange(101.0), 200 + 3 * np.arange(101)][:, None], [0] * 101 + [1] * 101
    half = mitigation.DisparateImpactRemover(LR, strength=0.5)
    half.fit(values, np.arange(202) % 2, sensitive_features=s)
    # The 20th percentiles are 20 and 260, and their median is 140.
    found = half.transform([[20], [260]], sensitive_features=[0, 1])
    assert found.ravel() == pytest.approx([80, 200])


def test_a_full_repair_evens_distributions_and_keeps_order_on_unseen_rows():
    method = made("impact-remover").fit(X, Y, sensitive_features=S)
    repaired = method.transform(NEW_X, sensitive_features=NEW_S)
    assert ks_2samp(repaired[NEW_S == "a", 1], repaired[NEW_S == "c", 1]).statistic < 0.06
    assert (np.diff(repaired[NEW_S == "b", 1][NEW_X[NEW_S == "b", 1].argsort()]) >= 0).all()
    np.testing.assert_array_equal(repaired[:, 3:], NEW_X[:, 3:])
    np.testing.assert_array_equal(
        method.transform(NEW_X[:1], sensitive_features=NEW_S[:1]), repaired[:1]
    )


def test_the_correlation_remover_evens_every_mean():
    means = pd.DataFrame(seen_by(mitigation.CorrelationRemover()).X_).groupby(S).mean()
    np.testing.assert_allclose(means, [X.mean(axis=0)] * 3, atol=1e-9)


@pytest.mark.parametrize("columns", [slice(0, 3), slice(3, 6), slice(0, 6)], ids=str)
@pytest.mark.parametrize("method", ["smote", "adasyn"])
def test_new_rows_balance_and_hold_real_categories(method, columns):
    features = np.array(LAYOUT["features"])[columns]
    categorical = np.flatnonzero(features == 3)
    synthesis = mitigation.Synthesis(
        method=method, balance="multivariate", features=features, categorical=categorical
    )
    sample = seen_by(synthesis, X[:, columns])
    np.testing.assert_array_equal(sample.X_[: len(X)], X[:, columns])
    full = 3 * pd.crosstab(S, Y).max(axis=None)
    assert np.bincount(sample.y_) == pytest.approx(
        [full] * 2, rel=0.2 * (method == "adasyn")
    )  # it rounds
    assert set(sample.X_[:, categorical].ravel()) <= {0, 1}
    assert (sample.X_[:, categorical].sum(axis=1) == bool(len(categorical))).all()


@pytest.mark.parametrize(
    ("method", "peer"), [("smote-tomek", "SMOTETomek"), ("smote-enn", "SMOTEENN")]
)
def test_hybrids_agree_with_imbalanced_learn(method, peer):
    from imblearn import combine

    sample = seen_by(mitigation.Synthesis(method=method), X[:, :3])
    rows, labels = getattr(combine, peer)(random_state=0).fit_resample(X[:, :3], Y)
    np.testing.assert_allclose(sample.X_, rows)
    np.testing.assert_array_equal(sample.y_, labels)


@given(st.integers(0, 1000), st.integers(1, 6))
def test_neighbours_agree_with_scikit_learn(seed, count):
    rng = np.random.default_rng(seed)
    rows = np.column_stack([rng.normal(size=(80, 2)), 0.7 * rng.integers(2, size=(80, 5))])
    ours, theirs = (
        search(n_neighbors=count).fit(rows[:60]).kneighbors(rows, return_distance=False)
        for search in (PatternNeighbours, NearestNeighbors)
    )
    np.testing.assert_array_equal(ours, theirs)


def test_the_prejudice_removers_penalty():
    group, margin = pd.factorize(S[:300])[0], X[:300] @ np.linspace(-1, 1, 6)
    selected = np.bincount(group, expit(margin))
    table = np.rint(1e6 * np.c_[selected, np.bincount(group) - selected]).astype(int)
    information = mutual_info_score(None, None, contingency=table)
    assert prejudice(margin, group, 1)[0] == pytest.approx(information, rel=1e-5)
    parts = [lambda it, at=at: prejudice(it, group, 5)[at] for at in (0, 1)]
    assert check_grad(*parts, margin) < 1e-5


def test_the_prejudice_remover_agrees_with_aif360(monkeypatch):
    from aif360.algorithms import inprocessing

    # AIF360 runs these classes in a subprocess. They have weights for each group, as ours do when
    # given each group's own columns.
    monkeypatch.syspath_prepend(Path(inprocessing.__file__).parent / "kamfadm-2012ecmlpkdd")
    from fadm.lr.pr import LRwPRType4

    label, favoured = Y[:200], (S[:200] == "a").astype(int)
    rows, marked = np.c_[X[:200, :2], np.ones(200)], np.c_[X[:200, :2], favoured]
    own = np.hstack([rows * (favoured == it)[:, None] for it in (0, 1)])
    theirs = LRwPRType4(eta=5, C=0.01)  # its C is the penalty, not its inverse
    theirs.fit(marked, label)
    # Its gradient is not that of its loss, so its search stops short. This one needs no gradient.
    finished = minimize(theirs.loss, theirs.coef_, (rows, label, favoured))
    assert finished.fun <= theirs.f_loss_
    theirs.coef_ = finished.x
    ours = mitigation.PrejudiceRemover(LogisticRegression(C=100), penalty=5)
    ours.fit(own, label, sensitive_features=favoured)
    np.testing.assert_allclose(ours.predict_proba(own), theirs.predict_proba(marked), atol=0.002)


def repaired_by_aif360(amounts, group, level):
    from aif360.algorithms.preprocessing import DisparateImpactRemover
    from aif360.datasets import BinaryLabelDataset

    frame = pd.DataFrame(amounts, dtype=float).rename(columns=str).assign(s=group, y=0)
    rows = BinaryLabelDataset(df=frame, label_names=["y"], protected_attribute_names=["s"])
    return DisparateImpactRemover(level).fit_transform(rows).features[:, :-1]


def test_a_full_repair_agrees_with_aif360():
    # Three groups, since of two AIF360 takes the lower as the median, and we take their mean. It
    # repairs to one value for each bucket of quantiles, which is exact for groups of one size.
    rows = np.concatenate([np.flatnonzero(it == S)[:200] for it in "abc"])
    amounts, group = X[rows, :2], pd.factorize(S[rows])[0]
    ours = seen_by(mitigation.DisparateImpactRemover(), amounts, Y[rows], group).X_
    difference = abs(ours - repaired_by_aif360(amounts, group, 1))
    assert abs(ours - amounts).mean() > 0.3
    assert difference.mean() < 0.002
    assert difference.max() < 0.1


@given(st.integers(0, 1000), st.floats(0, 1))
def test_a_fair_split_is_the_best_by_the_formula(seed, strength):
    rng = np.random.default_rng(seed)
    rows, s = rng.integers(5, size=(60, 3)), np.arange(60) % 3
    rows[:, 0] += s
    y = (rows.sum(axis=1) + rng.normal(size=60) > 7).astype(int)

    def gain(values, left):
        def gini(among):
            return 1 - ((np.bincount(among) / len(among)) ** 2).sum()

        return (
            gini(values) - left.mean() * gini(values[left]) - (~left).mean() * gini(values[~left])
        )

    def score(left):
        return 0 if left.all() else gain(y, left) / (1 / 2) - strength * gain(s, left) / (2 / 3)

    stump = CategoricalTree(max_depth=1, ordered=True)
    method = mitigation.FairSplits(stump, strength=strength, penalty=1)
    leaf = method.fit(rows, y, sensitive_features=s).predict_proba(rows)[:, 1]
    best = max(score(column <= it) for column in rows.T for it in set(column))
    assert score(leaf == leaf[0]) == pytest.approx(best, abs=1e-9)


@given(st.integers(0, 1000), st.sampled_from(list(CRITERIA)), st.floats(0, 0.2), st.integers(1, 3))
def test_thresholds_meet_any_tolerance(seed, criterion, tolerance, decimals):
    rows, y, s = people(seed, 300)
    scores = expit(2 * rows[:, 0] - rows[:, 1]).round(decimals)
    method = mitigation.GroupThresholds(criterion=criterion, tolerance=tolerance)
    method.fit_scores(scores, y, sensitive_features=s)
    chance = method._chances(scores, pd.factorize(s)[0]) if method.is_needed_ else scores > 0.5
    assert gap(chance, y, s, criterion) <= tolerance + 1e-6


def test_no_pair_of_thresholds_with_equal_odds_is_more_accurate():
    scores, favoured = expit(2 * X[:, 0] - X[:, 1]).round(1), S == "a"
    method = mitigation.GroupThresholds(criterion="odds", tolerance=0.1)
    method.fit_scores(scores, Y, sensitive_features=favoured)
    chance = method._chances(scores, pd.factorize(favoured)[0])
    rules = (
        scores > np.where(favoured, *pair)
        for pair in product(np.arange(-1, 11) / 10 + 0.05, repeat=2)
    )
    best = max((rule == Y).mean() for rule in rules if gap(rule, Y, favoured, "odds") <= 0.1)
    assert best <= 1 - abs(chance - Y).mean() < best + 0.02


@pytest.mark.parametrize(
    ("criterion", "constraint"),
    [
        ("parity", "demographic_parity"),
        ("opportunity", "true_positive_rate_parity"),
        ("odds", "equalized_odds"),
    ],
)
def test_thresholds_agree_with_fairlearn(criterion, constraint):
    from fairlearn.postprocessing import ThresholdOptimizer

    model = clone(LR).fit(X, Y)
    rows, given = NEW_X, {"sensitive_features": NEW_S}
    theirs = ThresholdOptimizer(
        estimator=model, constraints=constraint, prefit=True, predict_method="predict_proba"
    )
    theirs = theirs.fit(rows, NEW_Y, **given).predict(rows, random_state=0, **given)
    scores = model.predict_proba(rows)[:, 1]
    ours = mitigation.GroupThresholds(criterion=criterion).fit_scores(scores, NEW_Y, **given)
    ours = ours.decide(scores, rows, **given)
    assert (ours == NEW_Y).mean() == pytest.approx((theirs == NEW_Y).mean(), abs=0.004)
    assert gap(ours, NEW_Y, NEW_S, criterion) < 0.02


def test_thresholds_are_fitted_on_scores_that_the_model_did_not_train_on():
    # A full tree gets every training row right, so on its own scores it has equal opportunity.
    method = mitigation.GroupThresholds(CategoricalTree(ordered=True), criterion="opportunity")
    method.fit(X, Y, sensitive_features=S)
    assert gap(method.estimator_.predict(X), Y, S, "opportunity") < 0.01
    before, after = (
        method.estimator_.predict(NEW_X),
        method.predict(NEW_X, sensitive_features=NEW_S),
    )
    assert gap(after, NEW_Y, NEW_S, "opportunity") < gap(before, NEW_Y, NEW_S, "opportunity") * 0.6


def test_a_frontier_shares_one_trained_model():
    full = made("thresholds-parity").fit(X, Y, sensitive_features=S)
    half = full.at(strength=0.5)
    assert half.estimator_ is full.estimator_
    gaps = [
        gap(it.predict(NEW_X, sensitive_features=NEW_S), NEW_Y, NEW_S, "parity")
        for it in (full.at(strength=0), half, full)
    ]
    assert gaps[1:] == pytest.approx([gaps[0] / 2, 0], abs=0.05)
