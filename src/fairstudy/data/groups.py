"""Which rows belong together, and which groups are compared with which.

Rows are sorted into *cells*, the combinations of sensitive values that occur. Any group of any
attribute is a set of cells, so all counting is done once, by cell.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairstudy.core.errors import FairstudyError
from fairstudy.data.cells import found, name_key, require

MAX_GROUPS = 200
MAX_CELLS = 2_000
_NON_ANSWER = re.compile(
    r"\b(decline[ds]?|refused?|refusal|withheld|missing|blank|opt(ed)? out"
    r"|(un|not )(answered|available|applicable|collected|declared|disclosed|given|identified"
    r"|known|provided|recorded|reported|specified|stated)"
    r"|no (answer|response|reply|data|information)|non ?(response|disclosure)"
    r"|(prefers?|preferred|rather|choose|chose) not|(not|don'?t) (wish|want|know)"
    r"|(did not|didn'?t) (answer|disclose|respond|say|self identify)"
    r"|keine angabe|unbekannt|non renseigné|prefiero no|prefiro não)\b"
)


def cells_of(
    attributes: dict[str, pd.Categorical], most_groups: int = MAX_GROUPS
) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's cell, and each cell's value of every attribute (missing where blank)."""
    cell = np.zeros(len(next(iter(attributes.values()))), np.int32)
    table = pd.DataFrame(index=[0])
    for name, values in attributes.items():
        if len(values.categories) > most_groups:
            raise FairstudyError(
                f"Column {name!r} has {len(values.categories):,} groups; the limit is "
                f"{most_groups}. Cut a number into ranges, or merge codes."
            )
        span = len(values.categories) + 1
        joint = (cell * span + values.codes + 1).astype(np.intp)
        occurs = np.bincount(joint) > 0
        if occurs.sum() > MAX_CELLS:
            raise FairstudyError(
                f"The groups form {occurs.sum():,} combinations; the limit is {MAX_CELLS:,}."
            )
        cell = (np.cumsum(occurs, dtype=np.int32) - 1).take(joint)
        before, code = np.divmod(np.flatnonzero(occurs), span)
        table = table.iloc[before].reset_index(drop=True)
        table[name] = pd.Categorical.from_codes(code - 1, values.categories)
    return cell, table


def intersection(cells: pd.DataFrame) -> pd.Series:
    """The name of each cell's combination; missing if any part is."""
    names = cells.astype(object).apply(lambda parts: " × ".join(map(str, parts)), axis=1)
    return names.where(cells.notna().all(axis=1)).rename(" × ".join(cells.columns))


def is_non_answer(name: str) -> bool:
    """Whether a group, or any part of an intersection, is of people who did not say."""
    return bool(_NON_ANSWER.search(name_key(name)))


def reference_of(sizes: pd.Series, wanted: str | None, attribute: str) -> str:
    """The group that the others are compared with: the one wanted, or the largest that answered."""
    if len(sizes) < 2:
        raise FairstudyError(f"Column {attribute!r} must have two groups. {found(sizes)}")
    if wanted:
        return require(sizes, wanted, "reference", attribute)
    answered = sizes[[not is_non_answer(name) for name in sizes.index]]
    return str((answered if len(answered) else sizes).idxmax())


@dataclass(frozen=True)
class Comparison:
    """One group against its attribute's reference group."""

    attribute: str
    group: str
    reference: str
    group_cells: list[int]
    reference_cells: list[int]

    @classmethod
    def of(cls, membership: pd.Series, group: str, reference: str) -> "Comparison":
        held = (np.flatnonzero(membership == name).tolist() for name in (group, reference))
        return cls(str(membership.name), group, reference, *held)

    @property
    def names(self) -> dict[str, str]:
        return {"attribute": self.attribute, "group": self.group, "reference": self.reference}

    def arrange(self, counts: np.ndarray) -> np.ndarray:
        """Merge (..., cell, truth, decision) into the three groups that the metrics expect."""
        rest = np.setdiff1d(range(counts.shape[-3]), self.group_cells + self.reference_cells)
        parts = (self.group_cells, self.reference_cells, rest.astype(int))
        return np.stack([counts[..., part, :, :].sum(axis=-3) for part in parts], axis=-3)
