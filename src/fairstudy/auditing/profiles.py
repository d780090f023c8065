"""An audit's rows gathered into profiles, within which they differ in nothing that is counted."""

from functools import cached_property
from math import prod

import numpy as np
import pandas as pd

from fairstudy.auditing.outcomes import UNDECIDED, UNKNOWN, UNSCORED
from fairstudy.auditing.people import People
from fairstudy.data.groups import people_in, renumbered

WHO, WHAT = ["cell", "combination"], ["level", "truth", "bin"]


class Profiles:
    """`table` has each profile's `WHO`, `WHAT` and `rows`, and `of_row` each row's profile."""

    def __init__(self, people: People, enough: int) -> None:
        """People are counted up to `enough`."""
        self.people, self.enough = people, enough
        ranking = people.ranking
        levels = people.levels
        bins = ranking.shown_bins + 1 if ranking else 1
        shape = (
            people.strata.cells,
            len(people.attributes[0].of_combination),
            levels,
            UNKNOWN + 1,
        )
        possible = prod(shape) * bins
        code: np.ndarray = people.combination.astype(np.int32 if possible < 2**31 else np.int64)
        if people.strata:
            code += people.strata.cell * shape[1]
        code *= levels * shape[3]
        code += (people.level - UNDECIDED).astype(np.int16) * shape[3] + people.truth
        if ranking:
            code = code * bins + ranking.fine_bin // ranking.fine_per_shown - UNSCORED

        if possible <= len(code):  # then a table of all codes is quicker than hashing
            self.of_row, codes = renumbered(code)
        else:
            self.of_row, codes = pd.factorize(code, sort=True)
        columns = dict(zip(WHO + WHAT, np.unravel_index(codes, (*shape, bins)), strict=True))
        columns["level"] = columns["level"] + UNDECIDED
        columns["bin"] = columns["bin"] + UNSCORED
        self.table = pd.DataFrame(columns | {"rows": np.bincount(self.of_row)})

    def head_counts(self, sets: np.ndarray, size: int) -> np.ndarray:
        """The people in each of `size` sets. Each line of `sets` gives the profiles' sets, or -1.

        A count of `enough` or more may be too low.
        """
        if self.people.person is None:
            return self.row_counts(sets, size)
        profile, person = self._members
        return people_in(sets[:, profile].ravel(), np.tile(person, len(sets)), size)

    def row_counts(self, sets: np.ndarray, size: int) -> np.ndarray:
        rows = np.tile(self.table["rows"].to_numpy(), len(sets))
        return np.bincount(sets.ravel() + 1, rows, size + 1)[1:].astype(int)

    @cached_property
    def _members(self) -> tuple[np.ndarray, np.ndarray]:
        pairs = pd.DataFrame({"profile": self.of_row, "person": self.people.person})
        first = pairs.drop_duplicates().groupby("profile").head(self.enough)
        return first["profile"].to_numpy(), first["person"].to_numpy()
