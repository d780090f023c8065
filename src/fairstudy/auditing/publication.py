"""What an audit publishes of each group, described as the counts that a reader could recover."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import pandas as pd

from fairstudy.auditing.layout import Layout
from fairstudy.auditing.outcomes import UNDECIDED, UNKNOWN, UNSCORED
from fairstudy.auditing.profiles import Profiles
from fairstudy.auditing.rules import NO_STAGE
from fairstudy.data.groups import people_in


class View(NamedTuple):
    """The groups that one kind of result withholds, and the rows that it leaves out of others."""

    withheld: np.ndarray  # (stratum, group)
    rows: np.ndarray
    places: np.ndarray  # where each of those rows is left out


class Counted(ABC):
    """For each place that is not withheld, its rows in each state, less those left out.

    A reader is told how many rows a group's figures leave out, but not whose or in which state.
    """

    def __init__(self, layout: Layout, states: int, withheld: np.ndarray) -> None:
        self.layout, self.states = layout, states
        self.withheld = withheld.copy()
        self.left_out = np.zeros(layout.size * states, int)  # by entry: a place and a state
        self.in_force = np.ones(layout.size, bool)  # the places that a reader has been shown
        self.price = np.full(layout.size, np.inf)  # of publishing less at a place
        self.stays_shown = np.zeros(layout.size, bool)  # it leaves out rows, not the whole group

    @abstractmethod
    def state_of(self, profiles: pd.DataFrame, places: np.ndarray) -> np.ndarray:
        """The state that each profile is counted in at its `places`."""

    def entries(self, profiles: pd.DataFrame) -> np.ndarray:
        """Shaped (table, profile): the published count that each profile is part of, or -1."""
        places = self.layout.places(profiles["cell"], profiles["combination"])
        shown = (places >= 0) & (self.in_force & ~self.withheld)[places]
        return np.where(shown, places * self.states + self.state_of(profiles, places), -1)

    def give_way(self, entries: np.ndarray, rows: np.ndarray) -> None:
        """Publish so much less that each entry could truly have that many rows fewer."""
        places = entries // self.states
        stays = self.stays_shown[places]
        self.left_out[entries[stays]] += rows[stays]
        self.withheld[places[~stays]] = True

    def view(self, profiles: Profiles, present: np.ndarray, basis: np.ndarray, fewest: int) -> View:
        """Pick the rows to leave out. A group needs `fewest` people left among `basis` profiles."""
        withheld, none = self.withheld.copy(), np.empty(0, int)
        if not self.left_out.any():
            return View(withheld.reshape(self.layout.shape), none, none)
        entries = np.where(present, self.entries(profiles.table), -1)
        is_trimmed = self.left_out.reshape(-1, self.states).any(axis=1) & ~withheld
        concerned = (entries >= 0) & is_trimmed[entries // self.states]
        person, picked_rows, picked_places = profiles.people.person, [none], [none]
        for own, wanted in zip(entries, concerned, strict=True):
            rows = np.flatnonzero(wanted[profiles.of_row])
            entry = own[profiles.of_row[rows]]
            picked = pd.Series(entry).groupby(entry).cumcount().to_numpy() < self.left_out[entry]
            picked_rows.append(rows[picked])
            picked_places.append(entry[picked] // self.states)

            stays = ~picked & basis[profiles.of_row[rows]]
            people = None if person is None else person[rows[stays]]
            left = people_in(entry[stays] // self.states, people, self.layout.size)
            trimmed = picked_places[-1]
            withheld[trimmed[left[trimmed] < fewest]] = True
        shaped = withheld.reshape(self.layout.shape)
        return View(shaped, np.concatenate(picked_rows), np.concatenate(picked_places))


class DecisionCounts(Counted):
    """Levels. All whom a place's `untold_from` stage decides on are told as one total."""

    def __init__(self, layout: Layout, withheld: np.ndarray) -> None:
        super().__init__(layout, layout.people.levels + 1, withheld)
        self.untold_from = np.full(layout.size, NO_STAGE)

    def state_of(self, profiles: pd.DataFrame, places: np.ndarray) -> np.ndarray:
        level, stage = profiles["level"].to_numpy(), self.untold_from[places]
        decides = np.array([rule.decides for rule in self.layout.people.rules])
        is_untold = (stage != NO_STAGE) & (decides[stage, level] < UNKNOWN)
        return np.where(is_untold, self.states - 1, level - UNDECIDED)


class TotalCounts(DecisionCounts):
    """Everybody's decisions, which a reader can tell from options such as `top`. None gives way."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout, np.zeros(layout.size, bool))

    def entries(self, profiles: pd.DataFrame) -> np.ndarray:
        return profiles["level"].to_numpy()[None] - UNDECIDED


class OutcomeCounts(Counted):
    """Decisions by outcome. Where outcomes are `few`, only how many are blank is told."""

    def __init__(self, layout: Layout, withheld: np.ndarray, few: np.ndarray) -> None:
        super().__init__(layout, 3 * layout.people.levels, withheld)
        self.few = few

    def state_of(self, profiles: pd.DataFrame, places: np.ndarray) -> np.ndarray:
        level, truth = profiles["level"].to_numpy(), profiles["truth"].to_numpy()
        blanks_only = self.few[places] | (level == UNDECIDED)
        return np.where(blanks_only, truth == UNKNOWN, 3 * (level - UNDECIDED) + truth)

    def leave_out_both_decisions(self, profiles: Profiles, present: np.ndarray) -> None:
        """The selection rate tells the left-out rows' decisions, and a reader may guess whose."""
        entries = np.where(present, self.entries(profiles.table), -1)
        shape = self.layout.size, -1, 3  # by level, of which the first is UNDECIDED, and by truth
        rows = profiles.row_counts(entries, len(self.left_out)).reshape(shape)[:, 1:]
        left_out = self.left_out.reshape(shape)[:, 1:]
        for place in np.flatnonzero(left_out.any(axis=2).sum(axis=1) == 1):
            others = np.where(left_out[place].any(axis=1, keepdims=True), 0, rows[place])
            if others.any():
                left_out[place][np.unravel_index(others.argmax(), others.shape)] = 1


class ScoreCounts(Counted):
    """Bins of scores by outcome. The `small` bins, shaped (place, bin), are told as one total."""

    _BLANK, _SMALL = range(2)

    def __init__(self, layout: Layout, withheld: np.ndarray, small: np.ndarray) -> None:
        super().__init__(layout, 2 + 2 * small.shape[1], withheld)
        self.small = small

    def state_of(self, profiles: pd.DataFrame, places: np.ndarray) -> np.ndarray:
        score_bin, truth = profiles["bin"].to_numpy(), profiles["truth"].to_numpy()
        state = np.where(self.small[places, score_bin], self._SMALL, 2 + 2 * score_bin + truth)
        return np.where((score_bin == UNSCORED) | (truth == UNKNOWN), self._BLANK, state)
