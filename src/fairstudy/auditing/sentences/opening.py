"""The first page of an audit's report, for whoever decides."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from fairstudy.auditing.layout import EVERYBODY, STRATUM_KEYS, is_pooled, keys_in, pooled
from fairstudy.auditing.options import SCORE_GAPS, Options
from fairstudy.auditing.sentences.words import Scale, number, place, rows_of
from fairstudy.metrics.bounds import BREACH, GRAVEST_FIRST, INCONCLUSIVE, PASS, gravest
from fairstudy.metrics.catalogue import ALPHA
from fairstudy.output.opening import Bar, Chart, Opening

_MOST_AFFECTED = 3
# A breach of one of these keeps the answer from being yes.
_FURTHER = [f"{it}_difference" for it in ("tpr", "fpr", "ppv", "npv", "accuracy")]
_FURTHER += [*SCORE_GAPS, "adjusted_spd", "adjusted_smd"]


def opening(tables: Mapping[str, pd.DataFrame], options: Options, findings: list[str]) -> Opening:
    groups, gaps = tables["groups"], tables["gaps"]
    metrics = [options.main_gap] if _has_levels(groups) else SCORE_GAPS
    main = _gravest_first(gaps[gaps["metric"].isin(metrics)])
    further = gaps[gaps["metric"].isin([*_FURTHER, *options.stated_bounds()])]
    breached = (further["verdict"] == BREACH).any()
    real = pooled(main[main["p_adjusted"] < ALPHA])
    real = real.head(_MOST_AFFECTED if _has_levels(groups) else 0)
    pairs = [
        (_row_of(groups, real, it, "group"), _row_of(groups, real, it, "reference"))
        for it in real.index
    ]
    question = "Are the groups treated alike?"
    if options.amount:
        question = f"Is “{options.amount}” alike for all groups?"
    return Opening(
        question=question,
        answer=[_headline(main, breached, options), *findings[:1]],
        is_alarming=bool(breached or (main["verdict"] == BREACH).any()),
        chart=_chart(groups, main, options) if len(main) and _has_levels(groups) else None,
        affected=[_affected(*it, options) for it in pairs],
        cost=list(_cost(pairs[0][0], options)) if pairs else [],
        unknown=list(_unknown(groups, main, options)),
    )


def _has_levels(groups: pd.DataFrame) -> bool:
    return bool(groups.filter(["selection_rate", "mean"]).notna().any(axis=None))


def _gravest_first(gaps: pd.DataFrame) -> pd.DataFrame:
    """Pooled rows lead those of strata and periods, and large gaps small ones."""
    size = np.where(gaps["metric"] == "impact_ratio", 1 - gaps["value"], gaps["value"].abs())
    gravity = [GRAVEST_FIRST.index(it) for it in gaps["verdict"]]
    return gaps.iloc[np.lexsort((-size, ~is_pooled(gaps), gravity))]


def _row_of(groups: pd.DataFrame, gaps: pd.DataFrame, index: int, side: str) -> Any:
    keys = gaps.loc[[index], keys_in(gaps, *STRATUM_KEYS, "attribute")]
    return rows_of(groups.merge(keys.assign(group=gaps.loc[index, side])))[0]


def _headline(main: pd.DataFrame, further_breach: bool, options: Options) -> str:
    verdict = gravest(main["verdict"])
    if verdict == BREACH:
        worst = rows_of(main.head(1))[0]
        when = "" if getattr(worst, "period", EVERYBODY) == EVERYBODY else f" in {worst.period}"
        if worst.metric == "impact_ratio":
            rule = f"the {options.bounds()['impact_ratio'][0]:.0%} rule"
            found = f"“{worst.group}” gets the favourable decision less often than {rule} allows"
        else:
            found = f"“{worst.group}” differs from “{worst.reference}” by more than is allowed"
        return f"No: {found}{when} ({place(worst)})."
    if further_breach:
        return "No: at least one gap is larger than its fairness limit. The findings say which."
    if verdict == PASS:
        measured = "averages" if options.amount else "rates" if options.has_decisions else "scores"
        return f"Yes, as far as their {measured} go: the groups are within the fairness limit."
    return "The data cannot settle it: no group is surely outside the limit, but some could be."


def _chart(groups: pd.DataFrame, main: pd.DataFrame, options: Options) -> Chart:
    """The groups of the table that holds the gravest gap."""
    keys = main.head(1)[keys_in(main, *STRATUM_KEYS, "attribute")]
    rows, first = groups.merge(keys), rows_of(keys)[0]
    value = "mean" if options.amount else "selection_rate"
    bars = []
    for it in rows.sort_values(value).to_dict("records"):
        text = "withheld"
        if not it["withheld"]:
            shown = number(it[value]) if options.amount else f"{it[value]:.0%}"
            text = f"{shown} {'for' if options.amount else 'of'} {it[f'{value}_n']:,}"
        bars.append(Bar(it["group"], it[value], text, it[f"{value}_low"], it[f"{value}_high"]))
    where = place(first)
    if getattr(first, "period", EVERYBODY) != EVERYBODY:
        where += f", in {first.period}"
    note = "Lines are 95% intervals."
    if options.amount:
        return Chart(f"Average “{options.amount}”, by {where}", bars, note)
    if options.has_classes:
        return Chart(f"Share who get the class “{first.kind}”, by {where}", bars, note)
    least = options.bounds()["impact_ratio"][0]
    highest = rows.loc[rows["group"] == main["reference"].iloc[0], value].max()
    note += f" The dashed line is {least:.0%} of the rate that the others are measured against."
    return Chart(f"Share who get the favourable decision, by {where}", bars, note, least * highest)


def _affected(own: Any, other: Any, options: Options) -> str:
    if options.amount:
        gap = Scale.of(options).gap(other.mean - own.mean)
        return (
            f"For the {own.mean_n:,} rows of “{own.group}”, the average is {gap} than for "
            f"“{other.group}” ({place(own)})."
        )
    result = f"the class “{own.kind}”" if options.has_classes else "the favourable decision"
    missing = own.selection_rate_n * (other.selection_rate - own.selection_rate)
    return (
        f"In “{own.group}”, {own.selected:,} of {own.selection_rate_n:,} got {result} "
        f"({place(own)}). At the rate of “{other.group}”, about {abs(missing):,.0f} "
        f"{'more' if missing > 0 else 'fewer'} would have."
    )


def _cost(own: Any, options: Options) -> Iterator[str]:
    if options.label and not (options.amount or options.has_classes) and pd.notna(own.fnr):
        yield (
            f"In “{own.group}”, {own.fnr:.0%} of those whose outcome was good got the "
            "unfavourable decision."
        )


def _unknown(groups: pd.DataFrame, main: pd.DataFrame, options: Options) -> Iterator[str]:
    if unsettled := (main["verdict"] == INCONCLUSIVE).sum():
        yield f"The data cannot settle {unsettled:,} of the {len(main):,} comparisons of groups."
    if groups["withheld"].any():
        yield "Some results are withheld, so that no small group's can be worked out."
    if not options.label and not options.amount:
        yield "Without the true outcomes, the audit cannot tell whose decisions were wrong."
    if options.control:
        yield "The controls can themselves carry discrimination, and other factors may be missing."
    else:
        yield "The audit does not show why groups differ. Legitimate factors may play a part."
