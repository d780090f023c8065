import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from fairstudy.config.trees import Settings, tree_settings
from fairstudy.data.coded import Coded
from fairstudy.trees import CategoricalForest, CategoricalTree, layout
from fairstudy.trees.bootstrap import bootstraps
from fairstudy.trees.design import Design
from fairstudy.trees.ensemble import Ensemble

SEEDS = st.integers(0, 2**32 - 1)
ENCODINGS = st.sampled_from(["integer", "one-hot"])


def table(seed, rows=120, widest=7):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, widest + 1, rng.integers(2, 7))
    codes = rng.integers(0, sizes, (rows, len(sizes)))
    label = (rng.random(rows) < 0.2 + 0.6 * ((codes[:, 0] + codes[:, -1]) % 3 == 0)).astype(int)
    weights = rng.integers(0, 4, rows) * (np.arange(rows) < 0.75 * rows)
    weights[0] = 1
    return Coded(codes, sizes, np.arange(len(sizes)) == len(sizes) - 1), label, weights


def ensemble(coded, label, encoding, **settings):
    design = Design.of(coded.codes, coded.sizes, label)
    return Ensemble(design, design.columns(coded, encoding), Settings(**settings))


def by_the_book(x, y, w, queries, depth, by_rate):
    """The documented rules, with no shortcut."""

    def gini(rows):
        a, b = w[rows & (y == 0)].sum(), w[rows & (y == 1)].sum()
        return 1.0 - (a / (a + b)) * (a / (a + b)) - (b / (a + b)) * (b / (a + b))

    here, best = w > 0, (0.0, None, None)
    for feature in range(x.shape[1] if depth and gini(here) > 0 else 0):
        column = x[:, feature]
        order = sorted(
            set(column[here]),
            key=lambda c: (
                (w * y)[column == c].sum() / (w[column == c].sum() if by_rate else 1),
                c,
            ),
        )
        for size in range(1, len(order)):
            left = np.isin(column, order[:size])
            gain = gini(here) - w[left].sum() / w.sum() * gini(left)
            gain -= w[~left].sum() / w.sum() * gini(~left)
            if gain > best[0]:
                best = gain, feature, order[:size]
    _, feature, members = best
    scores = np.full(len(queries), (w * y).sum() / w.sum())
    for side in (True, False) if members else ():
        rows, asked = (np.isin(part[:, feature], members) == side for part in (x, queries))
        scores[asked] = by_the_book(x[rows], y[rows], w[rows], queries[asked], depth - 1, by_rate)
    return scores


@given(SEEDS, ENCODINGS, st.sampled_from(["count", "rate"]), st.sampled_from([2, 30]))
def test_tree_follows_the_rules(seed, encoding, order, depth):
    coded, label, weights = table(seed, rows=60, widest=5)
    order = order if encoding == "integer" else "count"
    model = ensemble(coded, label, encoding, category_order=order, max_depth=depth)
    ours = model.score(weights, np.arange(len(label)), seed)
    for column, kept in enumerate((True, False)):
        x = coded.matrix(encoding, kept)
        expected = by_the_book(x, label, weights, x, depth, order == "rate")
        np.testing.assert_array_equal(ours[:, column], expected)


@pytest.mark.parametrize("order", ["count", "rate"])
def test_hundreds_of_categories_and_fractional_weights(order):
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, [300, 3], (900, 2)), rng.integers(0, 2, 900)
    weights = rng.integers(1, 30, 900) / 16
    model = CategoricalTree(max_depth=3, category_order=order).fit(x, y, weights)
    expected = by_the_book(x, y, weights, x, 3, order == "rate")
    np.testing.assert_allclose(model.predict_proba(x)[:, 1], expected)


def test_more_categories_than_sixteen_bits_hold():
    x = np.arange(70_000)[:, None]
    y = np.random.default_rng(0).integers(0, 2, len(x))
    assert CategoricalTree(max_depth=1, category_order="rate").fit(x, y).score(x, y) == 1


def merged_by_the_book(tree, place=0):
    """The tree below a node after Spark's pruning, as nested lists with weights at the leaves."""
    node = tree.nodes[place]
    leaf = node["weight0"], node["weight1"]
    if node["column"] == layout.LEAF:
        return leaf
    left, right = (merged_by_the_book(tree, node["left"] + side) for side in (0, 1))
    are_leaves = isinstance(left, tuple) and isinstance(right, tuple)
    if are_leaves and np.argmax(left) == np.argmax(right):
        return leaf
    return [node["column"], tree.members[node["first"] : node["stop"]].tolist(), left, right]


def nested(tree, place=0):
    node = tree.nodes[place]
    if node["column"] == layout.LEAF:
        return node["weight0"], node["weight1"]
    children = (nested(tree, node["left"] + side) for side in (0, 1))
    return [node["column"], tree.members[node["first"] : node["stop"]].tolist(), *children]


@given(SEEDS, st.sampled_from([1, 3, 30]), st.sampled_from([1, 0.37]))
def test_leaves_are_merged_bottom_up(seed, depth, unit):
    coded, label, weights = table(seed)
    whole, merged = (
        CategoricalForest(4, max_depth=depth, merge_leaves=merge, random_state=seed)
        .fit(coded.codes, label, weights * unit)
        .trees_
        for merge in (False, True)
    )
    assert list(map(nested, merged)) == list(map(merged_by_the_book, whole))


def test_merged_leaves_take_their_parents_shares():
    # The values have 0 of 4, 1 of 4 and 4 of 4 favourable rows. The first two predict alike.
    coded = Coded(np.repeat([0, 1, 2], 4)[:, None], np.array([3]), np.array([False]))
    label, weights = np.arange(12) >= 7, np.ones(12, int)
    for merge, expected in (False, [0, 1 / 4, 1]), (True, [1 / 8, 1 / 8, 1]):
        model = ensemble(coded, label, "integer", merge_leaves=merge)
        assert model.score(weights, np.array([0, 4, 8]), seed=0)[:, 0].tolist() == expected


def test_merging_is_refused_for_one_tree_and_as_text():
    with pytest.raises(ValueError, match="is for forests"):
        tree_settings("fairstudy.trees.CategoricalTree", {"merge_leaves": True})
    with pytest.raises(ValueError, match="true or false"):
        CategoricalForest(merge_leaves="no").fit([[0], [1]], [0, 1])


def test_a_forest_that_was_saved_without_the_option_does_not_merge():
    forest = CategoricalForest()
    del forest.merge_leaves
    assert forest.get_params()["merge_leaves"] is False


@pytest.mark.parametrize("merge", [False, True])
@given(SEEDS, ENCODINGS, st.sampled_from([None, 4]), st.booleans(), st.sampled_from([1, 20]))
def test_shortcuts_change_no_prediction(merge, seed, encoding, trees, fractional, asked):
    coded, label, weights = table(seed)
    weights = weights * 0.37 if fractional else weights
    settings = {"n_estimators": trees, "merge_leaves": merge, "max_depth": 3 if seed % 2 else 30}
    model, rows = ensemble(coded, label, encoding, **settings), np.arange(100, 100 + asked)
    together = model.score(weights, rows, seed)
    bins = coded.codes[rows] + model.design.offsets[:-1]
    for column, variant in enumerate((layout.KEPT, layout.REMOVED)):
        alone = model.score(weights, rows, seed, variant)[:, column]
        in_full = [tree.shares(bins, model.columns) for tree in model.trees(weights, seed, variant)]
        np.testing.assert_array_equal(together[:, column], alone)
        np.testing.assert_allclose(alone, np.mean(in_full, axis=0), rtol=1e-12)


@given(SEEDS, ENCODINGS, st.sampled_from([None, 4]))
def test_validation_labels_and_removed_attribute_have_no_say(seed, encoding, trees):
    coded, label, weights = table(seed)
    rows = np.flatnonzero(weights == 0)
    scores = ensemble(coded, label, encoding, n_estimators=trees).score(weights, rows, seed)
    flipped = coded.codes.copy()
    flipped[rows, -1] = (flipped[rows, -1] + 1) % coded.sizes[-1]
    label = np.where(weights == 0, 1 - label, label)
    again = ensemble(coded, label, encoding, n_estimators=trees).score(weights, rows, seed)
    other = ensemble(coded._replace(codes=flipped), label, encoding, n_estimators=trees)
    np.testing.assert_array_equal(scores, again)
    np.testing.assert_array_equal(scores[:, 1], other.score(weights, rows, seed)[:, 1])


@given(SEEDS, st.sampled_from([CategoricalTree(), CategoricalForest(random_state=0)]))
def test_whole_weights_are_repeated_rows_in_any_order(seed, model):
    coded, label, weights = table(seed)
    label[:2], weights[:2] = (0, 1), 1
    repeated = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(label)), weights))
    weighted = model.fit(coded.codes, label, weights).predict_proba(coded.codes)
    plain = model.fit(coded.codes[repeated], label[repeated]).predict_proba(coded.codes)
    np.testing.assert_array_equal(weighted, plain)


def test_agrees_with_scikit_learn_where_order_cannot_matter():
    rng = np.random.default_rng(1)
    x, weights = rng.integers(0, 2, (2000, 8)), rng.random(2000)
    y = rng.random(2000) < 0.2 + 0.3 * x[:, 0] + 0.3 * x[:, 1] * x[:, 2]
    ours = CategoricalTree(max_depth=4).fit(x, y, weights)
    theirs = DecisionTreeClassifier(max_depth=4).fit(x, y, weights)
    np.testing.assert_allclose(ours.predict_proba(x), theirs.predict_proba(x))
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)


def test_text_blanks_unseen_values_and_ties():
    x = pd.DataFrame({"colour": ["red", "red", "blue", "blue", None, "green", "green"]})
    y = ["yes", "yes", "no", "no", "no", "yes", "no"]
    model = pickle.loads(pickle.dumps(CategoricalTree().fit(x, y)))
    asked = pd.DataFrame({"colour": ["red", "blue", None, "green", "mauve"]})
    assert model.predict(asked).tolist() == ["yes", "no", "no", "no", "yes"]


@pytest.mark.parametrize("mean", [1, 3, 64, 500])
def test_bootstrap_counts_are_poisson(mean):
    counts = next(bootstraps(np.full(200_000, mean), np.random.default_rng(0)))
    points = np.arange(counts.max() + 1)
    found = np.searchsorted(np.sort(counts), points, "right") / len(counts)
    assert abs(found - stats.poisson.cdf(points, mean)).max() < 0.004


def test_each_node_draws_the_root_of_the_columns():
    # Only feature 0 of 10 tells anything, so a root finds it as often as it is drawn: 4 in 10.
    x = np.zeros((200, 10), int)
    x[:100, 0] = 1
    forest = CategoricalForest(2000, random_state=0).fit(x, x[:, 0])
    assert np.mean([len(tree.nodes) > 1 for tree in forest.trees_]) == pytest.approx(0.4, abs=0.04)


@parametrize_with_checks([CategoricalTree(), CategoricalForest(category_order="rate")])
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(5))
def test_ordered_columns_split_as_in_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(100, size=(3000, 4)) / 7
    label = rows[:, 0] - abs(rows[:, 1] - 6) + rng.normal(size=3000) > 3
    ours = CategoricalTree(max_depth=4, ordered=True).fit(rows, label)
    theirs = DecisionTreeClassifier(max_depth=4).fit(rows, label)
    np.testing.assert_allclose(ours.predict_proba(rows), theirs.predict_proba(rows))
    beyond = np.array([[-50, 6, 0, 0], [50, 6, 0, 0]])
    assert ours.predict(beyond).tolist() == [False, True]
