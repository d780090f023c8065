"""Where each group stands in an audit's arrays.

They are shaped (stratum, group), with everybody as stratum 0 and all attributes' groups on one
axis. A *place* is a position in such an array once it is flattened.
"""

from typing import Any

import numpy as np
import pandas as pd

from fairstudy.auditing.people import People
from fairstudy.data.groups import is_non_answer

EVERYBODY = "(all)"
RULE_KEYS = ["model", "stage", "class", "threshold"]
STRATUM_KEYS = ["by", "period"]


class Layout:
    def __init__(self, people: People) -> None:
        self.people, attributes = people, people.attributes
        sizes = [len(it.groups) for it in attributes]
        starts = np.cumsum([0, *sizes[:-1]])
        self.spans = [slice(start, start + size) for start, size in zip(starts, sizes, strict=True)]
        self.shape = 1 + len(people.strata), sum(sizes)
        self.size = self.shape[0] * self.shape[1]

        # One entry for each stratum.
        self.stratum_keys: dict[str, np.ndarray] = {}
        self.division = np.zeros(self.shape[0], int)
        strata = people.strata
        for key, at, names in (
            ("by", strata.of_by, strata.by),
            ("period", strata.of_periods, strata.periods),
        ):
            if names:
                self.stratum_keys[key] = np.full(self.shape[0], EVERYBODY, object)
                self.stratum_keys[key][at], self.division[at] = names, len(self.stratum_keys)

        # One entry for each group.
        self.group = np.array([name for it in attributes for name in it.groups])
        self.attribute = np.repeat([it.name for it in attributes], sizes)
        self.attribute_number = np.repeat(np.arange(len(attributes)), sizes)
        self.reference = np.repeat(
            starts + [it.groups.index(it.reference) for it in attributes], sizes
        )
        self.answered = np.array([not is_non_answer(name) for name in self.group])

        # The main tables are those of everybody by one attribute.
        self.is_main = np.zeros(self.shape, bool)
        self.is_main[0] = np.repeat([not it.is_intersection for it in attributes], sizes)
        self._of_combination = np.array(
            [
                np.where(it.of_combination < 0, -1, it.of_combination + start)
                for it, start in zip(attributes, starts, strict=True)
            ]
        )

    def places(self, cell: np.ndarray, combination: np.ndarray) -> np.ndarray:
        """Shaped (table, row): where each row counts in each table, or -1 where it has no group.

        The attributes' pooled tables come first, and then their tables in each division.
        """
        pooled = self._of_combination[:, np.asarray(combination)]
        if not self.people.strata:
            return pooled
        offsets = self.people.strata.of_cell[:, np.asarray(cell)] * self.shape[1]
        return np.vstack([pooled, *(np.where(pooled < 0, -1, pooled + it) for it in offsets)])

    def keys(
        self, stratum: np.ndarray, group: np.ndarray, rule: dict[str, Any]
    ) -> dict[str, np.ndarray]:
        """The first columns of a table with a row for each of these groups."""
        found = {it: np.full(len(group), rule.get(it, np.nan)) for it in self.people.rules[0].keys}
        found |= {key: names[stratum] for key, names in self.stratum_keys.items()}
        return found | {"attribute": self.attribute[group], "group": self.group[group]}


def is_pooled(frame: pd.DataFrame, keys: list[str] = STRATUM_KEYS) -> pd.Series:
    """The rows that are not of one stratum or period."""
    return (frame.filter(keys) == EVERYBODY).all(axis=1)


def pooled(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[is_pooled(frame)]


def keys_in(frame: pd.DataFrame, *more: str) -> list[str]:
    """The columns of a table that name its rule, and those of `more` that it has."""
    return [key for key in (*RULE_KEYS, *more) if key in frame]
