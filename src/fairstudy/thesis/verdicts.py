"""A computed verdict on each published finding, per dataset and metric."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from pydantic import field_validator

from fairstudy.analysis.analyse import count_tests
from fairstudy.analysis.evidence import Evidence, Interval
from fairstudy.config.base import Section, require_known
from fairstudy.data.facts import Facts
from fairstudy.metrics.catalogue import REPORTED, THESIS_METRICS
from fairstudy.metrics.tally import FACTORS, Tally
from fairstudy.thesis.claims import CLAIMS, all_of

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


def read_findings(path: str) -> list[Finding]:
    return [Finding.parse(given) for given in yaml.safe_load(Path(path).read_bytes())]


def verdict(margin: Interval, true_on: Sequence[bool]) -> str:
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
    facts: dict[str, Facts],
    grid: dict[str, Any],
) -> pd.DataFrame:
    """One row per finding and dataset: SPD's verdict and evidence, and the other metrics'."""
    keys = "encodings", "samplers", "learners", "sensitive_attribute"
    levels = {factor: grid[key] for factor, key in zip(FACTORS, keys, strict=True)}
    rows = []
    for dataset, whole in tallies.items():
        tally, comparison = whole.where(**levels), facts[dataset].comparisons[0]
        evidence, others = None, []
        if all(tally.models[factor].nunique() == len(levels[factor]) for factor in FACTORS):
            evidence = Evidence(tally, comparison, count_tests(tally, len(THESIS_METRICS), 1))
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
    judged = {}
    for metric in REPORTED:
        checks = [CLAIMS[part.check] for part in parts]
        margins = {check: found for check in checks if (found := check(evidence, metric))}
        true_on = np.array(
            [[(check(split, metric) or [0])[0] > 0 for split in others] for check in margins], bool
        )
        judged[metric] = verdict(all_of(*margins.values()), true_on.all(axis=0)) if margins else ""
        if metric == "spd":
            judged["evidence"] = " ".join(
                f"{check.__doc__}: {margin.value:+.4f} ({margin.low:+.4f} to {margin.high:+.4f})"
                + (f", positive on {splits.sum()} of {len(splits)} splits." if others else ".")
                for (check, margin), splits in zip(margins.items(), true_on, strict=True)
            )
    return judged
