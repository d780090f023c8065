"""A computed verdict on each published finding, per dataset and metric."""

from collections.abc import Iterator, Sequence
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
import yaml
from pydantic import field_validator

from fairstudy.config.base import Section
from fairstudy.config.levels import NO_MITIGATION
from fairstudy.core.errors import require_known
from fairstudy.data.cohort import Cohort
from fairstudy.metrics.catalogue import REPORTED
from fairstudy.study.evidence import Evidence, Interval
from fairstudy.study.families import independent_tests
from fairstudy.study.tally import FACTORS, Tally
from fairstudy.thesis.claims import CLAIMS, Claim, Family, all_of

HOLDS, FAILS, DEPENDS, OPEN = "holds", "does not hold", "depends on the split", "cannot tell"
_NEARLY_ALL = 0.9  # of the splits


class Part(Section):
    check: str
    about: list[str] | None = None

    @field_validator("check")
    @classmethod
    def _known(cls, check: str) -> str:
        require_known("check", [check], CLAIMS)
        return check


class Finding(Section):
    topic: str
    statement: str
    parts: list[Part]


def read_findings(text: str) -> list[Finding]:
    return [Finding.parse(given) for given in yaml.safe_load(text)]


def verdict(margin: Interval, true_on: np.ndarray) -> str:
    """Splits reuse the same people, so their agreement is required but proves nothing alone."""
    share = np.mean(true_on) if len(true_on) else np.nan
    if 1 - _NEARLY_ALL + 1e-9 < share < _NEARLY_ALL:
        return DEPENDS
    if margin.low > 0:
        return DEPENDS if share < _NEARLY_ALL else HOLDS
    if margin.high < 0:
        return DEPENDS if share >= _NEARLY_ALL else FAILS
    return OPEN


def verdicts(
    findings: Sequence[Finding],
    tallies: dict[str, Tally],
    resplit: dict[str, Tally],
    cohort: dict[str, Cohort],
    grid: dict[str, Any],
) -> pd.DataFrame:
    """One row per finding and dataset: SPD's verdict and evidence, and the other metrics'."""
    keys = "encodings", "samplers", "learners", "sensitive_attribute"
    levels = {factor: grid[key] for factor, key in zip(FACTORS, keys, strict=True)}
    rows = []
    for dataset, whole in tallies.items():
        tally, comparison = (
            whole.where(**levels, mitigation=[NO_MITIGATION]),
            cohort[dataset].comparisons[0],
        )
        evidence, others = None, []
        if all(tally.models[factor].nunique() == len(levels[factor]) for factor in FACTORS):
            evidence = Evidence(tally, comparison, cohort[dataset].rows_per_person)
            if repeats := resplit.get(dataset):
                splits = repeats.models["split"].unique()
                others = [Evidence(repeats.where(split=[split]), comparison) for split in splits]
        for number, finding in enumerate(findings, 1):
            parts = [part for part in finding.parts if dataset in (part.about or [dataset])]
            row = {"finding": number, "topic": finding.topic, "statement": finding.statement}
            row |= {"dataset": dataset, "claimed": bool(parts)}
            rows.append(row | _judge(parts or finding.parts[-1:], evidence, others))
    return pd.DataFrame(rows)


def _judge(parts: list[Part], evidence: Evidence | None, others: list[Evidence]) -> dict[str, str]:
    if evidence is None:
        return dict.fromkeys(REPORTED, OPEN) | {
            "evidence": "Part of the thesis's grid was not run."
        }

    checks = [CLAIMS[part.check] for part in parts]
    by_metric = [check for check in checks if "metric" in signature(check).parameters]

    def margin(check: Claim, family: Family, metric: str) -> Interval | None:
        return check(family, metric) if check in by_metric else check(family)

    def measure(metric: str) -> Iterator[tuple[Claim, Interval, np.ndarray]]:
        """Each margin on the main split, and whether it is true on each of the others.

        A finding is one question for each metric, so its tests are one family.
        """
        alone = Family(evidence)
        made = [check for check in checks if margin(check, alone, metric)]
        together = Family(evidence, independent_tests(alone.asked))
        for check in made:
            main, *again = (margin(check, it, metric) for it in (together, *map(Family, others)))
            assert main
            yield check, main, np.array([it.value > 0 for it in again if it])

    judged = dict.fromkeys(REPORTED, "")
    for metric in REPORTED if by_metric else ["spd"]:
        found = list(measure(metric))
        if found:
            _, margins, true_on = zip(*found, strict=True)
            judged[metric] = verdict(all_of(*margins), np.all(true_on, axis=0))
        if metric == "spd":
            judged["evidence"] = " ".join(_evidence(*it) for it in found)
    return judged


def _evidence(check: Claim, margin: Interval, true_on: np.ndarray) -> str:
    numbers = "{:+.4f} ({:+.4f} to {:+.4f})".format(*margin).replace("-", "−")
    splits = f", positive on {true_on.sum()} of {len(true_on)} splits" if len(true_on) else ""
    return f"{check.__doc__}: {numbers}{splits}; {verdict(margin, true_on)}."
