import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn.tree import DecisionTreeClassifier

from fairstudy import FairstudyError
from fairstudy.mitigation.relabelling import LeafRelabelling, relabelled
from fairstudy.trees import CategoricalForest, CategoricalTree

TREES = [CategoricalTree(max_depth=6, ordered=True), DecisionTreeClassifier(max_depth=6)]
# Each leaf's men, women and favourable labels. Leaves 0 and 1 are selected: a gap of 0.6.
LEAVES = np.array([[5, 1, 6], [3, 1, 3], [0, 2, 0], [1, 4, 2], [1, 2, 0]])


def rows_of_leaves():
    sizes = LEAVES[:, :2].sum(axis=1)
    label = np.concatenate([np.arange(n) < k for n, k in zip(sizes, LEAVES[:, 2], strict=True)])
    sex = np.concatenate([np.repeat(["M", "F"], it[:2]) for it in LEAVES])
    return np.repeat(np.arange(len(LEAVES)), sizes)[:, None], label, sex


def planted(seed, size, groups):
    rng = np.random.default_rng(seed)
    group, merit = rng.integers(groups, size=size), rng.normal(size=size)
    bias = 2 * group / (groups - 1)
    X = np.column_stack([merit, bias + rng.normal(0, 0.6, size)])
    return X, (2 * merit + 1 - bias + rng.logistic(size=size) > 0).astype(int), group


def gap(decisions, group):
    return np.ptp(np.bincount(group, decisions) / np.bincount(group))


# The errors added for each 0.1 of gap removed are 1.5, 1, 1, 1/3 and 3, so leaf 3 goes first.
# At a threshold of 0.7 those losses are 0.45, 0.1, 0.7, 0.5 and 2.1, so leaf 1 goes first.
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"strength": 0}, [1, 1, 0, 0, 0]),
        ({"strength": 0.5}, [1, 1, 0, 1, 0]),
        ({"tolerance": 0.3}, [1, 1, 0, 1, 0]),
        ({"strength": 0.3, "threshold": 0.7}, [1, 0, 0, 0, 0]),
        ({"strength": 0, "threshold": 0.3}, [1, 1, 0, 1, 0]),
        ({"strength": 0, "rate": 0.3}, [1, 0, 0, 0, 0]),
    ],
)
def test_by_hand(settings, expected):
    X, label, sex = rows_of_leaves()
    model = LeafRelabelling(CategoricalTree(), **settings).fit(X, label, sensitive_features=sex)
    assert model.predict(np.arange(5)[:, None]).tolist() == expected


@given(st.integers(0, 2**32 - 1))
def test_no_relabelling_removes_as_much_gap_for_fewer_errors(seed):
    rng = np.random.default_rng(seed)
    counts, worth = rng.integers(1, 9, (200, 2)), rng.normal(size=200)
    selected = worth > 0
    counts[selected, 0] += 4
    lead = counts / counts.sum(axis=0) @ [1, -1]
    after = relabelled(selected, counts, worth, lead[selected].sum() / 2, rate=None)
    assert 0 < lead[after].sum() <= lead[selected].sum() / 2 + 1e-9
    best = linprog(-worth, A_ub=[lead], b_ub=[lead[after].sum()], bounds=(0, 1))
    assert worth[after].sum() == pytest.approx(-best.fun)


def test_a_flip_that_would_reverse_and_widen_the_gap_is_skipped():
    counts, worth = np.array([[2, 0], [0, 9], [0, 1], [8, 0]]), np.array([5, -0.1, -1, -5])
    assert relabelled(worth > 0, counts, worth, 0.1, None).tolist() == [True, False, True, False]


@pytest.mark.parametrize("rate", [None, 0.3])
@pytest.mark.parametrize("groups", [2, 4])
@pytest.mark.parametrize("tree", TREES)
def test_a_planted_gap_is_halved_on_new_people(tree, groups, rate):
    (X, label, group), (new_X, new_label, new_group) = (planted(it, 8000, groups) for it in (0, 1))
    tree = tree if rate is None else type(tree)(**tree.get_params() | {"max_depth": 9})
    plain, fair = (
        LeafRelabelling(tree, strength=it, rate=rate).fit(X, label, sensitive_features=group)
        for it in (0, 1)
    )
    before, after = plain.predict(new_X), fair.predict(new_X)
    assert gap(after, new_group) < gap(before, new_group) / 2
    assert (after == new_label).mean() > max(new_label.mean(), 1 - new_label.mean()) + 0.1
    if rate:
        assert fair.predict(X).mean() == pytest.approx(rate, abs=0.01)


def test_adults_gap_is_halved_by_a_better_than_constant_tree(real):
    run = real["adult"]
    X, held_out = run.encoded[0].coded.matrix("integer", False), run.folds[0].fold_of == 0
    label, group = run.part.label, run.part.cell
    tree = CategoricalTree(max_depth=10, category_order="rate")
    before, after = (
        LeafRelabelling(tree, strength=it)
        .fit(X[~held_out], label[~held_out], sensitive_features=group[~held_out])
        .predict(X[held_out])
        for it in (0, 0.8)
    )
    assert gap(after, group[held_out]) < gap(before, group[held_out]) / 2
    assert (after == label[held_out]).mean() > 1 - label[held_out].mean()


def test_the_seed_settles_ties_between_leaves():
    X, label, group = planted(0, 500, 2)
    first, again, other = (
        LeafRelabelling(CategoricalTree(ordered=True), strength=0.5, random_state=seed)
        .fit(X, label, sensitive_features=group)
        .predict(X)
        for seed in (0, 0, 1)
    )
    assert (first == again).all()
    assert (first != other).any()


def test_a_forest_is_refused():
    X, label, sex = rows_of_leaves()
    with pytest.raises(FairstudyError, match="single decision tree"):
        LeafRelabelling(CategoricalForest()).fit(X, label, sensitive_features=sex)
