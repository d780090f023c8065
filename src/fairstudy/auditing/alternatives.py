"""Publish so little that, for each secret, other data would have given the same tables.

This is sequential cell suppression. A linear program changes the data so that secrets change and
published counts do not. Where there is no such change, it finds the one that disturbs the counts
that matter least, and those give way.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from fairstudy.auditing.publication import Counted

_MOVE, _REWARD = 0.01, 1e5  # below and above every price
_ROUNDING = 1e-6
_CHEAP = 3  # all that can be done up to this price is done before anything dearer
# Protecting several secrets at once is faster, and gives up more than it must.
_ONE_BY_ONE, _SMALL_PROGRAM = 16, 1_000  # secrets; profiles


class Secrets(NamedTuple):
    """Counts that a reader must not be able to work out."""

    profiles: pd.DataFrame  # with their rows, which may be 0
    known: np.ndarray  # a reader knows the total rows of the profiles that share a number here
    sums: sparse.csr_array  # (secret, profile)
    reach: np.ndarray  # the rows by which each secret must be in doubt


def protect(secrets: Secrets, published: Sequence[Counted]) -> np.ndarray:
    """Make `published` give way where it must. Returns the most rows that each profile lost.

    A secret stays exposed only if it follows from counts that have no price.
    """
    search = _Search(secrets, published)
    for ceiling in _CHEAP, np.inf:
        untried = search.exposed(np.arange(len(secrets.reach)))
        while len(untried := search.after_free_changes(untried)):
            if len(secrets.profiles) > _SMALL_PROGRAM:
                batch = untried if ceiling == _CHEAP else untried[::2]
            else:
                batch = untried[:1] if len(untried) <= _ONE_BY_ONE else untried[::4]
            untried = np.setdiff1d(untried, search.pay_for(batch, ceiling))
    return search.moved


class _Search:
    def __init__(self, secrets: Secrets, published: Sequence[Counted]) -> None:
        self.secrets, self.published = secrets, published
        self.entries = [it.entries(secrets.profiles) for it in published]
        self.doubt = np.zeros(len(secrets.reach))  # the most that each secret could be changed by
        self.moved = np.zeros(len(secrets.profiles), int)
        # Unequal, so that no two secrets' changes cancel, and upward where a count is 0.
        is_zero = secrets.sums @ secrets.profiles["rows"].to_numpy() == 0
        sizes = np.random.default_rng(0).uniform(_REWARD, 2 * _REWARD, len(is_zero))
        self.reward = np.where(is_zero, sizes, -sizes)

    def exposed(self, wanted: np.ndarray) -> np.ndarray:
        return wanted[self.doubt[wanted] < self.secrets.reach[wanted]]

    def after_free_changes(self, wanted: np.ndarray) -> np.ndarray:
        """The secrets still exposed after trying changes that disturb no published count."""
        for direction in 1, -1:
            if len(wanted := self.exposed(wanted)):
                self._attempt(wanted, direction, ceiling=0)
        return self.exposed(wanted)

    def pay_for(self, batch: np.ndarray, ceiling: float) -> np.ndarray:
        """Protect some of the batch at the least price. Returns those that need no further try."""
        for direction, price in (1, 0), (1, ceiling), (-1, ceiling):
            self._attempt(batch, direction, price)
            if len(done := np.setdiff1d(batch, self.exposed(batch))):
                return done
        return batch

    def _attempt(self, wanted: np.ndarray, direction: int, ceiling: float) -> None:
        reward = direction * self.reward[wanted]
        change = _change(self.secrets, self.published, self.entries, wanted, reward, ceiling)
        self.moved = np.maximum(self.moved, -change)
        self.doubt = np.maximum(self.doubt, abs(self.secrets.sums @ change))


def incidence(sets: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
    """From each profile's set in each line, or -1: the sets that occur, and their members."""
    line, profile = np.nonzero(sets >= 0)
    names, number = np.unique(sets[line, profile], return_inverse=True)
    shape = len(names), sets.shape[1]
    return names, sparse.csr_array((np.ones(len(number), int), (number, profile)), shape)


def _change(
    secrets: Secrets,
    published: Sequence[Counted],
    entries: Sequence[np.ndarray],
    wanted: np.ndarray,
    reward: np.ndarray,
    ceiling: float,
) -> np.ndarray:
    """The change in each profile's rows that earns most by moving the `wanted` secrets."""
    from scipy.optimize import Bounds, LinearConstraint, milp  # slow to import, and seldom needed

    counts = []
    for it, own in zip(published, entries, strict=True):
        names, members = incidence(np.where(it.withheld[own // it.states], -1, own))
        counts.append((names, members, it.left_out[names], it.price[names // it.states]))
    members = sparse.vstack([it[1] for it in counts], format="csr")
    left_out, price = (np.concatenate([it[part] for it in counts]) for part in (2, 3))
    payable = np.flatnonzero(np.isfinite(price) & (price <= ceiling))

    # The variables: rows gained by each profile, rows lost, and rows by which counts give way.
    sums, reach = secrets.sums[wanted], secrets.reach[wanted]
    known, rows = incidence(secrets.known[None])[1], secrets.profiles["rows"].to_numpy()
    of_change = sparse.vstack([members, known, sums])
    giving = sparse.eye_array(of_change.shape[0], format="csc")[:, payable]
    fixed, unbounded = np.zeros(known.shape[0]), np.full(len(price), np.inf)
    constraint = LinearConstraint(
        sparse.hstack([of_change, -of_change, giving], format="csc"),
        np.concatenate([-left_out, fixed, -reach]),
        np.concatenate([unbounded, fixed, reach]),
    )
    gain = reward @ sums
    cost = np.concatenate([_MOVE - gain, _MOVE + gain, price[payable]])
    most = np.concatenate([np.full(len(rows), np.inf), rows, unbounded[payable]])

    def solve(upper: np.ndarray, whole: bool) -> np.ndarray:
        return milp(cost, constraints=constraint, bounds=Bounds(0, upper), integrality=whole).x

    # Whole people are costly to demand. Mostly the answer is whole anyway, or has a whole part.
    found = solve(most, whole=False)
    if not np.allclose(found, found.round(), rtol=0, atol=_ROUNDING):
        near = np.concatenate([np.ceil(found - _ROUNDING)[: 2 * len(rows)], unbounded[payable]])
        found = solve(near, whole=True)
        if ceiling == np.inf and not found.round().any():
            found = solve(most, whole=True)
    gained, lost, _ = np.split(found.round().astype(int), [len(rows), 2 * len(rows)])

    for it, (names, members, left_out, _) in zip(published, counts, strict=True):
        short = -(members @ (gained - lost)) - left_out
        it.give_way(names[short > 0], short[short > 0])
    return gained - lost
