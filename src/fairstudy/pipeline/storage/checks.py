"""Attributes by which a file could turn a known class to other ends."""

from collections.abc import Iterable
from typing import Any

import numpy as np

# scikit-learn calls whichever methods these attributes name.
_NAMING_METHODS = "response_method", "_response_method", "stack_method_"
_METHODS = None, "auto", "predict", "predict_proba", "predict_log_proba", "decision_function"


def check_attribute_names(cls: type, names: Iterable[str]) -> None:
    """None may replace a method, or be a hook such as `__array_interface__`."""
    for name in names:
        is_allowed = not name.startswith("__") and not callable(getattr(cls, name, None))
        _require(is_allowed, f"{cls.__name__} cannot have the attribute {name!r}")


def check(made: Any) -> None:
    """Check an object of a known class, once all the file's objects are complete."""
    attributes = getattr(made, "__dict__", {})
    for name in _NAMING_METHODS:
        named = attributes.get(name)
        for method in named if isinstance(named, list | tuple) else [named]:
            is_plain = method is None or isinstance(method, str)
            _require(is_plain and method in _METHODS, f"{name} names no method that predicts")
    if "trees_" in attributes:
        _check_categorical_trees(made)
    if "_predictors" in attributes:
        _check_boosted_trees(made)


def checked_tree(n_features: int, n_classes: np.ndarray, n_outputs: int, state: dict) -> Any:
    """The nodes of one of scikit-learn's trees, which it follows without checking."""
    from sklearn.tree._tree import TREE_LEAF, Tree

    nodes = state["nodes"]
    _require(type(nodes) is np.ndarray and state["node_count"] == len(nodes))
    is_split = nodes["left_child"] != TREE_LEAF
    _check_links(is_split, nodes["left_child"], nodes["right_child"])
    _require(_within(nodes["feature"][is_split], 0, n_features))
    tree = Tree(n_features, n_classes, n_outputs)
    tree.__setstate__(state)
    return tree


def _check_boosted_trees(model: Any) -> None:
    for iteration in model._predictors:
        for tree in iteration:
            is_split = tree.nodes["is_leaf"] == 0
            _check_links(is_split, tree.nodes["left"], tree.nodes["right"])
            splits = tree.nodes[is_split]
            _require(_within(splits["feature_idx"], 0, model._n_features))
            bitsets = splits["bitset_idx"][splits["is_categorical"] != 0]
            _require(_within(bitsets, 0, len(tree.raw_left_cat_bitsets)))


def _check_categorical_trees(model: Any) -> None:
    """`routing.route` writes where these arrays point.

    The model gets its own copies, so that no other step can change them after the check.
    """
    from fairstudy.trees.ensemble import Tree  # numba is slow to import
    from fairstudy.trees.layout import COLUMN, LEAF, NODE

    model.categories_ = [_own(it, it.dtype) for it in model.categories_]
    model._columns = columns = _own(model._columns, COLUMN)
    model._offsets = _own(model._offsets, np.int64)
    model.trees_ = [Tree(_own(it.nodes, NODE), _own(it.members, np.uint32)) for it in model.trees_]
    model.n_features_in_ = int(model.n_features_in_)

    offsets = np.cumsum([0, *(len(categories) + 1 for categories in model.categories_)])
    _require(np.array_equal(columns["feature"], np.arange(model.n_features_in_)))
    # With fair splits there is one more offset, the group's, which deciding does not use.
    _require(np.array_equal(model._offsets[: len(columns)], offsets[:-1]))
    _require(np.array_equal(columns["first"], offsets[:-1]))
    _require(np.array_equal(columns["stop"], offsets[1:]))
    for nodes, members in model.trees_:
        is_split = nodes["column"] != LEAF
        _check_links(is_split, nodes["left"], nodes["left"] + 1)
        splits = nodes[is_split]
        _require(_within(splits["column"], 0, len(columns)))
        _require(_within(splits["first"], 0, splits["stop"]))
        _require(_within(splits["stop"], 1, len(members) + 1))
        _require(_within(members, 0, offsets[-1]))


def _own(values: Any, dtype: Any) -> np.ndarray:
    _require(type(values) is np.ndarray and values.ndim == 1)
    return np.array(values, dtype)


def _check_links(is_split: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """Children come after their parent, so every path ends at a leaf."""
    _require(is_split.ndim == 1 and len(is_split) > 0)
    after_parent = np.flatnonzero(is_split) + 1
    for children in left, right:
        _require(_within(children[is_split], after_parent, len(is_split)))


def _within(values: np.ndarray, first: Any, stop: Any) -> bool:
    return bool(((first <= values) & (values < stop)).all())


def _require(holds: bool, fault: str = "a tree points outside its arrays") -> None:
    if not holds:
        raise ValueError(fault)
