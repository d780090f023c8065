"""Spark MLlib's merging of sibling leaves that predict alike, and the scores that leaves give.

Merging bottom up leaves a subtree as one leaf unless it is *mixed*: some split in it has children
of different classes. The first such split settles that for the subtree and for all that hold it.
"""

import numpy as np

from fairstudy.trees.layout import LEAF, NO_PARENT, Rules, Workspace, index, inlined


@inlined
def note_split(room: Workspace, place: int, left: int, variants: int, rules: Rules) -> None:
    """Link the node at `place` to its new children. Without merging, any split counts as mixed."""
    nodes, parents, mixed = room.nodes, room.parents, room.mixed
    one, other = nodes[index(left)], nodes[index(left + 1)]
    parents[index(left)] = parents[index(left + 1)] = place
    mixed[index(left)] = mixed[index(left + 1)] = 0
    differ = (one["weight1"] > one["weight0"]) != (other["weight1"] > other["weight0"])
    if differ or not rules.merge_leaves:
        while place != NO_PARENT and variants & ~mixed[index(place)]:
            mixed[index(place)] |= variants
            place = parents[index(place)]


@inlined
def add_votes(
    room: Workspace, n_nodes: int, queries: np.ndarray, rules: Rules, scores: np.ndarray
) -> None:
    """Add to each query's score the vote of its leaf, or of the node that this was merged into."""
    nodes, parents, mixed, votes = room.nodes, room.parents, room.mixed, room.votes
    for side in range(2):
        variant = 1 << side
        if not rules.variants & variant:
            continue
        for place in range(index(n_nodes)):  # a parent comes before its children
            node, parent = nodes[place], parents[place]
            share = node["weight1"] / (node["weight0"] + node["weight1"])
            votes[place] = np.float64(share > 0.5) if rules.hard_votes else share
            if parent != NO_PARENT:
                votes[place] = votes[place if mixed[index(parent)] & variant else index(parent)]
        for query in queries:
            scores[query, side] += votes[room.reached[query, side]]


def merged(nodes: np.ndarray, parents: np.ndarray, mixed: np.ndarray) -> np.ndarray:
    """What merging leaves of one variant's tree, grown in full."""
    is_split = mixed > 0
    stays = (parents == NO_PARENT) | is_split[parents]
    nodes, is_split = nodes[stays], is_split[stays]
    nodes["column"][~is_split] = LEAF
    nodes["left"][is_split] = stays.cumsum()[nodes["left"][is_split]] - 1
    return nodes
