"""Every configuration's standing: its metrics, its gap, and whether another beats it outright."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from fairstudy.metrics.bounds import verdict
from fairstudy.metrics.catalogue import FOUR_FIFTHS
from fairstudy.study.evidence import Evidence
from fairstudy.study.families import independent_tests
from fairstudy.study.tally import Tally

ONE_DECISION = "gives one decision"


def gives_one_decision(tally: Tally) -> np.ndarray:
    """Mark the configurations in which at least half of the models decide alike on every row."""
    decisions = tally.counts["own"].sum(axis=(1, 2))
    is_constant = (decisions == 0).any(axis=1)
    return is_constant.reshape(len(tally.configurations), -1).mean(axis=1) >= 0.5


def standings(
    evidence: Sequence[Evidence], metrics: Sequence[str], primary: str, one_decision: np.ndarray
) -> Iterator[pd.DataFrame]:
    """For each group, one row per configuration, measured on the rows that all encodings share.

    Each column of verdicts is one family, over all groups and configurations. One decision for
    everyone leaves no gap, so those marked `one_decision` win no comparison.
    """
    asked = [_questions(it, primary, one_decision) for it in evidence]
    tests = {
        name: independent_tests(zip(evidence, (it[name] for it in asked), strict=True))
        for name in asked[0]
    }
    for it, quantities in zip(evidence, asked, strict=True):
        found = {name: it.interval(quantities[name], tests[name]) for name in quantities}
        columns = {name: it.value(name, "shared")[:, 0] for name in metrics}
        for name in dict.fromkeys(["spd", "bcr", primary]):
            alone = it.interval(it.value(name, "shared"))
            columns |= {f"{name}_low": alone.low, f"{name}_high": alone.high}
        di, growth = found["di"], found["growth"]
        four_fifths = verdict(di.low, di.high, *np.log(FOUR_FIFTHS))
        ranked_gap = np.where(one_decision, np.nan, found["gap"].value)
        yield it.frame(
            **columns,
            sample_spd=it.value("spd", "sample")[:, 0],
            gap=found["gap"].value,
            gap_is_real=found["gap"].low > 0,
            spd_is_real=found["spd"].low > 0,
            behind_fairest=found["behind"].low > 0,
            four_fifths=np.select(
                [one_decision, np.isnan(di.low)], [ONE_DECISION, "undefined"], four_fifths
            ),
            against_sample=np.select(
                [growth.high < 0, growth.low > 0], ["smaller", "larger"], "alike"
            ),
            pareto=pareto(ranked_gap, it.distance("bcr", "shared")[:, 0]),
            one_decision=one_decision,
        )


def _questions(evidence: Evidence, primary: str, one_decision: np.ndarray) -> dict[str, np.ndarray]:
    gap = evidence.distance(primary, "shared")
    fairest = np.argsort(np.where(one_decision, np.nan, gap[:, 0]), kind="stable")[0]
    return {
        "gap": gap,
        "behind": gap - gap[fairest],
        "spd": evidence.distance("spd", "shared"),
        "di": evidence.distance("di", "shared"),
        "growth": evidence.distance("spd") - evidence.distance("spd", "sample"),
    }


def pareto(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Mark the points that no other beats on one loss without losing on the other."""
    no_worse = (first[:, None] <= first) & (second[:, None] <= second)
    return ~(no_worse & ~no_worse.T).any(axis=0) & ~np.isnan(first + second)
