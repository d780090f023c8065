"""Trees and forests on a `Design`: score rows while growing, or keep the trees."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fairstudy.config.trees import Settings
from fairstudy.data.coded import Coded
from fairstudy.trees import grower, layout, leaves, routing
from fairstudy.trees.bootstrap import bootstraps
from fairstudy.trees.design import Design


class Tree(NamedTuple):
    """A whole tree: see `layout.NODE`."""

    nodes: np.ndarray
    members: np.ndarray

    def apply(self, bins: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The leaf that each row of `bins` reaches, as its place among the nodes."""
        spans, reached = np.zeros((len(self.nodes), 2), np.int64), np.zeros(len(bins), np.int64)
        spans[0, 1] = len(bins)
        rows, marks = np.arange(len(bins), dtype=np.uint32), np.zeros(columns["stop"].max(), bool)
        routing.route(self.nodes, self.members, columns, bins, rows, spans, marks, reached)
        return reached

    def shares(self, bins: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The share of class 1 in the leaf that each row of `bins` reaches."""
        shares = self.nodes["weight1"] / (self.nodes["weight0"] + self.nodes["weight1"])
        return shares[self.apply(bins, columns)]

    def gains(self, columns: np.ndarray, n_features: int) -> np.ndarray:
        """Each feature's Gini gain, weighted by the share of rows at its nodes."""
        weight = self.nodes["weight0"] + self.nodes["weight1"]
        split = self.nodes["column"] != layout.LEAF
        feature = columns["feature"][self.nodes["column"][split]]
        return np.bincount(feature, (self.nodes["gain"] * weight)[split], n_features) / weight[0]


class Ensemble:
    """Grows any number of models on one design, each from its own row weights."""

    def __init__(
        self,
        design: Design,
        columns: np.ndarray,
        settings: Settings,
        fairness: layout.Fairness | None = None,
    ) -> None:
        self.design, self.columns, self.settings = design, columns, settings
        self.fairness = fairness
        n_bins = int(design.offsets[-1])
        self._room = layout.workspace(len(design.cells), columns, n_bins, settings.max_depth)
        self._allowed = len(columns), int((columns["sensitive"] == 0).sum())  # in each variant

    def score(
        self, weights: np.ndarray, rows: np.ndarray, seed: int, variants: int = layout.BOTH
    ) -> np.ndarray:
        """Train on `weights` and return the scores of `rows`: kept in column 0, removed in 1."""
        distinct = self.design.inverse[rows]
        wanted = np.zeros(len(self.design.cells), bool)
        wanted[distinct] = True
        queries = wanted.nonzero()[0].astype(np.uint32)
        rules = self._rules(variants, in_full=False)
        total = np.zeros((len(wanted), 2))
        for tree_weights, tree_seed in self._samples(weights, seed):
            self._grow(tree_weights, rules, tree_seed, queries, total)
        return total.take(distinct, axis=0) / (self.settings.n_estimators or 1)

    def trees(self, weights: np.ndarray, seed: int, variant: int = layout.KEPT) -> list[Tree]:
        """Train on `weights` and return the trees, grown in full."""
        rules = self._rules(variant, in_full=True)
        trees, room = [], self._room
        for tree_weights, tree_seed in self._samples(weights, seed):
            n_nodes, n_members = self._grow(
                tree_weights, rules, tree_seed, np.empty(0, np.uint32), np.empty((0, 2))
            )
            nodes = room.nodes[:n_nodes].copy()
            if rules.merge_leaves:
                nodes = leaves.merged(nodes, room.parents[:n_nodes], room.mixed[:n_nodes])
            trees.append(Tree(nodes, room.members[:n_members].copy()))
        return trees

    def _grow(
        self,
        weights: np.ndarray,
        rules: layout.Rules,
        seed: np.uint64,
        queries: np.ndarray,
        scores: np.ndarray,
    ) -> tuple[int, int]:
        cells, room = self.design.cells, self._room
        return grower.grow(
            cells, weights, self.columns, rules, seed, queries, scores, room, self.fairness
        )

    def _rules(self, variants: int, in_full: bool) -> layout.Rules:
        settings = self.settings
        kept = removed = 0  # a single tree looks at all columns
        if settings.n_estimators:
            kept, removed = (math.ceil(math.sqrt(count)) for count in self._allowed)
        return layout.Rules(
            max_depth=int(settings.max_depth),
            by_rate=settings.category_order == "rate",
            draws_kept=kept,
            draws_removed=removed,
            variants=variants,
            in_full=in_full,
            merge_leaves=bool(settings.merge_leaves),
            hard_votes=settings.voting == "hard",
        )

    def _samples(self, weights: np.ndarray, seed: int) -> Iterator[tuple[np.ndarray, np.uint64]]:
        """Each tree's weight on every distinct row, and its seed.

        In a forest a row of weight w stands for ceil(w) equal copies, and each copy is drawn
        Poisson(1) times. So a whole weight acts exactly like that many repeated rows.
        """
        inverse, size = self.design.inverse, len(self.design.cells)
        whole = weights.dtype.kind in "biu"
        merged = np.bincount(inverse, weights, size)
        if not self.settings.n_estimators:
            yield merged if whole else _summable(merged), np.uint64(0)
            return
        copies = merged if whole else np.bincount(inverse, np.ceil(weights), size)
        rng = np.random.default_rng(seed)
        seeds = rng.bit_generator.random_raw(self.settings.n_estimators)
        drawn = bootstraps(copies.astype(np.int64), rng)
        if not whole:
            per_copy = merged / copies.clip(1)
            drawn = (_summable(counts * per_copy) for counts in drawn)
        for tree_seed in seeds:
            yield next(drawn), tree_seed


def _summable(weights: np.ndarray) -> np.ndarray:
    """Round to 50 bits of the total: sums are then exact, and an emptied cell is exactly zero."""
    shift = 50 - math.frexp(weights.sum())[1]
    return np.ldexp(np.rint(np.ldexp(weights, shift)), -shift)


def warm_up() -> None:
    """Compile the kernels into numba's cache, by growing a forest on two rows."""
    coded = Coded(np.array([[0], [1]]), np.array([2]), np.array([False]))
    design = Design.of(coded.codes, coded.sizes, np.array([0, 1]))
    Ensemble(design, design.columns(coded, "integer"), Settings(1)).trees(np.ones(2, int), seed=0)
