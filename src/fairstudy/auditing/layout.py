"""Where each group stands in an audit's arrays.

They are shaped (stratum, group), with everybody as stratum 0 and all attributes' groups on one
axis. A *place* is a position in such an array once it is flattened.
"""

import numpy as np
import pandas as pd

from fairstudy.auditing.people import People
from fairstudy.data.groups import is_non_answer

EVERYBODY = "(all)"


class Layout:
    def __init__(self, people: People) -> None:
        self.people, attributes = people, people.attributes
        sizes = [len(it.groups) for it in attributes]
        starts = np.cumsum([0, *sizes[:-1]])
        self.spans = [slice(start, start + size) for start, size in zip(starts, sizes, strict=True)]
        self.strata = np.array([EVERYBODY, *people.strata])
        self.shape = len(self.strata), sum(sizes)
        self.size = self.shape[0] * self.shape[1]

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

    def places(self, stratum: np.ndarray, combination: np.ndarray) -> np.ndarray:
        """Shaped (table, row): where each row counts in each table, or -1 where it has no group.

        The attributes' pooled tables come first, and then their tables by stratum.
        """
        pooled = self._of_combination[:, np.asarray(combination)]
        if not self.people.strata:
            return pooled
        offset = (np.asarray(stratum) + 1) * self.shape[1]
        return np.vstack([pooled, np.where(pooled < 0, -1, pooled + offset)])

    def keys(
        self, stratum: np.ndarray, group: np.ndarray, threshold: float | None = None
    ) -> dict[str, np.ndarray]:
        """The first columns of a table with a row for each of these groups."""
        return {
            "threshold": np.full(len(group), np.nan if threshold is None else threshold),
            "by": self.strata[stratum],
            "attribute": self.attribute[group],
            "group": self.group[group],
        }


def pooled(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[frame["by"] == EVERYBODY] if "by" in frame else frame
