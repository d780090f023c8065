"""The measure of performance that a choice goes by."""

from typing import NamedTuple

import numpy as np

from fairstudy.config.choice import COST, Choice
from fairstudy.config.dataset import Dataset
from fairstudy.config.decision import Costs
from fairstudy.metrics.rates import FN, FP, RATES, divide, total
from fairstudy.study.evidence import Evidence

AUC = "auc"


class Performance(NamedTuple):
    name: str
    costs: Costs | None = None

    @classmethod
    def of(cls, choice: Choice, dataset: Dataset) -> "Performance":
        return cls(choice.maximise, dataset.decision.costs if dataset.decision else None)

    @property
    def sign(self) -> int:
        """Times this, more is better."""
        return -1 if self.name == COST else 1

    def of_counts(self, counts: np.ndarray) -> np.ndarray:
        """From counts shaped (..., truth, decision). Decisions alone give an AUC of their BCR."""
        if self.name != COST:
            return RATES["bcr" if self.name == AUC else self.name](counts)
        assert self.costs
        cost = self.costs.false_positive * total(counts, FP)
        cost = cost + self.costs.false_negative * total(counts, FN)
        return divide(cost, counts.sum(axis=(-2, -1)))

    def of_each(self, evidence: Evidence) -> np.ndarray:
        """Every configuration's, with its replicates."""
        if self.name == AUC:
            return evidence.value(AUC, "shared")
        return self.of_counts(evidence.counts("shared").sum(axis=-3))
