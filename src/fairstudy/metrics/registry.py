"""What a metric is, the usual ways to make one, and the registry that holds them all.

A metric is a function of confusion counts shaped (..., group, truth, decision). Group 0 is compared
with group 1, the reference. A difference is reference − group; a ratio is group ÷ reference.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from fairstudy.metrics.rates import RATES, divide

Kind = Literal["score", "difference", "ratio", "index"]
Form = Literal["mean", "difference", "ratio", "larger gap"]
Compute = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Metric:
    """A score is better when higher. A ratio's ideal is 1; a difference's and an index's is 0."""

    label: str
    kind: Kind
    compute: Compute
    needs: Literal["decisions", "labels"] = "labels"  # an audit without them leaves it out
    of_everybody: bool = False  # it compares no groups, and counts those beyond the first two
    has_limit: bool = True  # whether a limit on it would mean something
    # Set by the functions below. An audit derives the interval from them, and otherwise has none.
    form: Form | None = None
    rates: tuple[str, ...] = ()
    of_scores: bool = False  # it is a function of the means of metrics/scores.py, not of counts
    source: Any = None  # the config that defines it, if it is a user's own

    @property
    def can_be_bounded(self) -> bool:
        return self.has_limit and self.kind != "score" and not self.of_everybody

    def deviation(self, value: np.ndarray) -> np.ndarray:
        """The signed departure from the ideal, on the log scale for a ratio."""
        if self.kind == "ratio":
            return np.log(np.where(value > 0, value, np.nan))
        return 1 - value if self.kind == "score" else value


class Registry(Mapping[str, Metric]):
    """The registered metrics, and then the user's own of the study or audit that is running."""

    def __init__(self) -> None:
        self.registered: dict[str, Metric] = {}
        self._own: ContextVar[Mapping[str, Metric]] = ContextVar("own metrics")

    def __getitem__(self, name: str) -> Metric:
        return self.registered[name] if name in self.registered else self._own.get({})[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self.registered, *self._own.get({})])

    def __len__(self) -> int:
        return len(self.registered) + len(self._own.get({}))

    @contextmanager
    def adding(self, own: Mapping[str, Metric]) -> Iterator[None]:
        """For this thread alone, and in place of any that were added before."""
        token = self._own.set(own)
        try:
            yield
        finally:
            self._own.reset(token)


METRICS = Registry()  # in the order of the columns of metrics.parquet


def register(name: str, metric: Metric) -> None:
    """Add a metric to every study and audit, under the name that configs and bounds will use."""
    check_name(name)
    METRICS.registered[name] = metric


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ValueError(f"a metric's name has only lower-case letters, digits and '_': {name!r}")
    if name in METRICS.registered:
        raise ValueError(f"there is already a metric named {name!r}")


def overall(rate: str, label: str) -> Metric:
    """One of `RATES` over everybody."""
    return Metric(
        label, "score", lambda counts: RATES[rate](counts.sum(axis=-3)), of_everybody=True
    )


def mean(rate: str, label: str) -> Metric:
    def compute(counts: np.ndarray) -> np.ndarray:
        group, reference = pair(counts, rate)
        return (group + reference) / 2

    return _of_rates(label, "score", compute, "mean", rate)


def difference(rate: str, label: str) -> Metric:
    def compute(counts: np.ndarray) -> np.ndarray:
        group, reference = pair(counts, rate)
        return reference - group

    return _of_rates(label, "difference", compute, "difference", rate)


def ratio(rate: str, label: str) -> Metric:
    return _of_rates(label, "ratio", lambda counts: divide(*pair(counts, rate)), "ratio", rate)


def larger_gap(first: str, second: str, label: str) -> Metric:
    """The larger of two rates' absolute differences."""

    def compute(counts: np.ndarray) -> np.ndarray:
        return np.maximum(*(abs(np.subtract(*pair(counts, rate))) for rate in (first, second)))

    return _of_rates(label, "index", compute, "larger gap", first, second)


def pair(counts: np.ndarray, rate: str) -> tuple[np.ndarray, np.ndarray]:
    """One of `RATES` for the group, and for its reference."""
    return RATES[rate](counts[..., 0, :, :]), RATES[rate](counts[..., 1, :, :])


def _of_rates(label: str, kind: Kind, compute: Compute, form: Form, *rates: str) -> Metric:
    needs_labels = set(rates) != {"selection_rate"}
    return Metric(
        label, kind, compute, "labels" if needs_labels else "decisions", form=form, rates=rates
    )
