"""Sentences on what limits an audit's findings."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from fairstudy.auditing.layout import STRATUM_KEYS, pooled
from fairstudy.auditing.sentences.words import rule_words
from fairstudy.core.errors import listing
from fairstudy.data.groups import is_non_answer

_STRONG_PROXY = 0.5


def uniform_decisions(rules: list[dict[str, Any]]) -> Iterator[str]:
    for keys in rules:
        start = ", ".join([*rule_words(keys), "everyone"])
        start = start[0].upper() + start[1:]
        yield (
            f"{start} gets the same decision, so the decisions cannot show how the groups are "
            "treated and no bound is met. Check the decisions and the favourable value."
        )


def on_outcomes(groups: pd.DataFrame, selective_labels: bool) -> Iterator[str]:
    if "base_rate" in groups and "class" not in groups:
        if "stage" in groups:  # later stages have other people
            groups = groups[groups["stage"] == groups["stage"].iloc[0]]
        by_attribute = pooled(groups).groupby("attribute", sort=False)
        ends = by_attribute.agg({"base_rate_low": "max", "base_rate_high": "min"})
        if len(differing := ends.index[ends["base_rate_low"] > ends["base_rate_high"]]):
            yield (
                f"Base rates differ by {', '.join(differing)}. So no imperfect decision rule can "
                "give these groups both equal predictive values and equal error rates."
            )
    if selective_labels:
        yield (
            "Outcomes are known mostly or only after one of the two decisions. Selection rates use "
            "every row; rates that need the unseen outcomes, such as TPR and FPR, are undefined."
        )


def on_proxies(proxies: pd.DataFrame) -> Iterator[str]:
    for row in proxies[proxies["with_attribute"] >= _STRONG_PROXY].head(1).itertuples():
        yield f"“{row.feature}” could stand in for {row.attribute} (V = {row.with_attribute:.2f})."


def on_groups(groups: pd.DataFrame, fewest: int) -> Iterator[str]:
    """Who is no standard for the others, who is withheld, and who is left out."""
    keys = [it for it in (*STRATUM_KEYS, "attribute", "group") if it in groups]
    groups = groups.sort_values("withheld", ascending=False, kind="stable").drop_duplicates(keys)
    shown = pooled(groups[~groups["withheld"]])["group"]
    silent = [f"“{name}”" for name in shown if is_non_answer(name) and " × " not in name]
    if silent and "impact_ratio" in groups:
        yield (
            f"People who gave no answer ({listing(silent)}) are shown, but are never the most "
            "selected group that others are measured against."
        )
    reasons = groups["withheld_because"].value_counts()
    what = "amounts" if "mean" in groups else "decisions"
    if "small" in reasons:
        yield (
            f"Groups with fewer than {fewest} people, or with {what} for so few, are withheld: "
            f"{reasons['small']} of them."
        )
    if "subtraction" in reasons:
        assurance = "Their gaps are not judged." if "mean" in groups else "None is in a breach."
        yield (
            "Further groups are withheld, because a small group's results would follow from theirs "
            f"by subtraction: {reasons['subtraction']} of them. {assurance}"
        )
    for column, figures in ("outcomes_left_out", "Outcomes"), ("scores_left_out", "Score figures"):
        if column in groups and (unshown := (groups[column].isna() & ~groups["withheld"]).sum()):
            yield (
                f"{figures} are withheld for {unshown} of the other groups, because they would "
                f"tell the outcomes of fewer than {fewest} people."
            )
    left_out = groups.filter(like="left_out").max(axis=1).dropna()
    if left_out.any():
        yield (
            "So that no small group's results follow by subtraction, some figures leave out a few "
            f"rows. That concerns {(left_out > 0).sum()} of the groups, and at most "
            f"{left_out.max()} of any group's rows."
        )


def on_blanks(rows: pd.DataFrame) -> Iterator[str]:
    if blanks := [f"{n:,} {name}" for name, n in rows.to_numpy()[1:] if n]:
        yield f"Of {rows['count'][0]:,} rows: {'; '.join(blanks)}."
