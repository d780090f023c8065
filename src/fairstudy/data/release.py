"""Which people a study's shareable files must leave out, so that subtraction finds nobody.

Those files give outcomes for everybody and for each compared group, both on all rows and on the
rows without a blank. Each is a sum over *blocks*: a cell's complete rows, or its other rows.
Adding and subtracting such sums must never isolate a few people. Leaving people out of one sum
would make another difference, so those at risk are left out of all. Models still train on them.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import null_space, qr

ZERO = 1e-7


def exposed_blocks(groups: Sequence[list[int]], people: np.ndarray, fewest: int) -> np.ndarray:
    """Mark the blocks without which any combination of sums covers `fewest` people, or nobody.

    `groups` has the cells of each compared group. Block 2c + 1 is cell c's complete rows, and
    block 2c its others. `people` has each block's people, or -1 if it has no row.
    """
    member = np.zeros((len(groups) + 1, len(people) // 2))
    member[-1] = 1
    for row, cells in enumerate(groups):
        member[row, cells] = 1
    sums = np.vstack([np.kron(member, [1, 1]), np.kron(member, [0, 1])])
    return exposed_by(sums, people, fewest)


def exposed_by(sums: np.ndarray, people: np.ndarray, fewest: int) -> np.ndarray:
    """The same for any sums, shaped (sum, block)."""
    large, small = sums[:, people >= fewest], np.flatnonzero((people >= 0) & (people < fewest))
    # Only combinations in which every large block cancels can isolate a few.
    remainders = null_space(large @ large.T, rcond=1e-11).T @ sums[:, small]
    kept = np.linalg.norm(remainders, axis=0) > ZERO
    exposed = np.zeros(len(people), bool)
    while kept.any():
        thin = np.flatnonzero(kept)[thin_columns(remainders[:, kept], people[small[kept]], fewest)]
        if not len(thin):
            break
        exposed[small[thin]], kept[thin] = True, False
    return exposed


def thin_columns(columns: np.ndarray, people: np.ndarray, fewest: int) -> np.ndarray:
    """Mark the columns that some combination of rows may isolate with too few people.

    A combination that is not zero touches every basis of the columns. So it covers `fewest` people
    if that many bases can be drawn, each using up one person of each of its columns.
    """
    columns, left = columns / np.linalg.norm(columns, axis=0), people.copy()
    for _ in range(fewest):
        directions, triangle, order = qr(columns * left, mode="economic", pivoting=True)
        rank = np.count_nonzero(abs(triangle.diagonal()) > ZERO)
        basis = directions[:, :rank]
        beyond = np.linalg.norm(columns - basis @ (basis.T @ columns), axis=0) > ZERO
        if beyond.any():
            break
        left[order[:rank]] -= 1
    return beyond
