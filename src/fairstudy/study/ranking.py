"""Every configuration's standing: its metrics, its gap, and whether another beats it outright."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairstudy.metrics.bounds import verdict
from fairstudy.metrics.catalogue import FOUR_FIFTHS
from fairstudy.study.evidence import Evidence
from fairstudy.study.tally import Tally

TESTS_PER_CONFIGURATION = 4  # its gap, the 80% rule, against the fairest, against its sample
ONE_DECISION = "gives one decision"


def gives_one_decision(tally: Tally) -> np.ndarray:
    """Mark the configurations in which at least half of the models decide alike on every row."""
    decisions = tally.counts["own"].sum(axis=(1, 2))
    is_constant = (decisions == 0).any(axis=1)
    return is_constant.reshape(len(tally.configurations), -1).mean(axis=1) >= 0.5


def standings(evidence: Evidence, metrics: Sequence[str], one_decision: np.ndarray) -> pd.DataFrame:
    """One row per configuration, measured on the rows that all encodings share.

    One decision for everyone leaves no gap, so those marked `one_decision` win no comparison.
    """
    columns = {name: evidence.value(name, "shared")[:, 0] for name in metrics}
    for name in "spd", "bcr":
        alone = evidence.interval(evidence.value(name, "shared"), adjusted=False)
        columns |= {f"{name}_low": alone.low, f"{name}_high": alone.high}

    gap = evidence.distance("spd", "shared")
    ranked_gap = np.where(one_decision, np.nan, gap[:, 0])
    fairest = np.argsort(ranked_gap, kind="stable")[0]
    _, low, high = evidence.interval(evidence.distance("di", "shared"))
    four_fifths = verdict(low, high, *np.log(FOUR_FIFTHS))
    growth = evidence.interval(evidence.distance("spd") - evidence.distance("spd", "sample"))
    return evidence.frame(
        **columns,
        sample_spd=evidence.value("spd", "sample")[:, 0],
        gap_is_real=evidence.interval(gap).low > 0,
        behind_fairest=evidence.interval(gap - gap[fairest]).low > 0,
        four_fifths=np.select(
            [one_decision, np.isnan(low)], [ONE_DECISION, "undefined"], four_fifths
        ),
        against_sample=np.select([growth.high < 0, growth.low > 0], ["smaller", "larger"], "alike"),
        pareto=pareto(ranked_gap, evidence.distance("bcr", "shared")[:, 0]),
        one_decision=one_decision,
    )


def pareto(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Mark the points that no other beats on one loss without losing on the other."""
    no_worse = (first[:, None] <= first) & (second[:, None] <= second)
    return ~(no_worse & ~no_worse.T).any(axis=0) & ~np.isnan(first + second)
