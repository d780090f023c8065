"""Method against method, in leagues of those that target one gap on equal terms."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fairstudy.config.levels import NO_MITIGATION, NO_SAMPLER
from fairstudy.study.equal_gaps import Entry, entries
from fairstudy.study.evidence import Evidence, evidence_of
from fairstudy.study.families import independent_tests
from fairstudy.study.inputs import Measured, Models
from fairstudy.study.ranking import gives_one_decision
from fairstudy.study.tally import FACTORS, Tally

LEAGUE = ["metric", "target", "attribute_at_decision", "pipeline"]
ANY = "any"  # the league in which each method has its best pipeline
BEST, TIED, BEHIND = "best", "cannot be told from the best", "behind"
SHORT, UNDEFINED = "does not reach the gap", "undefined"
_DIGITS = 12  # performances that agree to so many are equal


def compare_methods(
    name: str, measured: Measured, models: Sequence[Models], score: str, margin: float
) -> dict[str, pd.DataFrame]:
    tally, cohort = Tally.measured(measured), measured.cohort
    groups = evidence_of(tally, cohort)
    found = {
        "leagues": leagues(groups, list(entries(groups, score, gives_one_decision(tally), margin))),
        "times": pd.DataFrame(_times(models)),
    }
    for frame in found.values():
        frame.insert(0, "dataset", name)
    return found


def leagues(groups: Sequence[Evidence], entered: Sequence[Entry]) -> pd.DataFrame:
    """One row for each league and method, the best first."""
    table = pd.DataFrame([it.about for it in entered])
    table["without"] = [it.without for it in entered]
    performances = np.array([it.performance for it in entered])
    table["performance"] = performances[:, 0].round(_DIGITS)
    table = table.sort_values("performance", ascending=False, kind="stable")
    varied = [it for it in FACTORS if table[it].nunique() > 1 or it == "learner"]
    table["pipeline"] = table[varied].apply(_named, axis=1)
    if table["pipeline"].nunique() > 1:
        best_of_each = table.drop_duplicates([*LEAGUE[:-1], "mitigation"]).assign(pipeline=ANY)
        table = pd.concat([best_of_each, table])
    judged = [
        league.assign(**_standings(groups[0], performances[league.index], league["limit"]))
        for _, league in table.groupby(LEAGUE)
    ]
    found = pd.concat(judged, ignore_index=True)
    first = [*LEAGUE, "limit", "mitigation", "learner", "standing"]
    return found[first].join(found.drop(columns=[*first, *FACTORS], errors="ignore"))


def _named(levels: pd.Series) -> str:
    words = [levels["learner"], *levels.drop("learner")]
    plain = {"kept": "attribute kept", "removed": "attribute removed"}
    return ", ".join(plain.get(it, it) for it in words if it != NO_SAMPLER)


def _standings(evidence: Evidence, performances: np.ndarray, limits: pd.Series) -> dict[str, Any]:
    """From the best method down. A method's differences from all the others are one family."""
    value, low, high = evidence.interval(performances)
    has_reached = ~np.isnan(value)
    leads = performances[:, None] - performances
    each = [evidence.interval(it, independent_tests([(evidence, it)])) for it in leads]
    lead, least, most = np.stack(each, axis=1).round(_DIGITS)
    # A pair is settled only if the families of both methods say so.
    wins = ((least > 0) & (most.T < 0)) | (has_reached[:, None] & ~has_reached)
    reasons = [limits.isna(), ~has_reached, lead[:, 0] == 0, np.isnan(most[:, 0]), wins[0]]
    ranks = pd.Series(value.round(_DIGITS)).rank(ascending=False, na_option="bottom")
    return {
        "standing": np.select(reasons, [UNDEFINED, SHORT, BEST, UNDEFINED, BEHIND], TIED),
        "performance_low": low,
        "performance_high": high,
        "from_best": lead[:, 0],
        "from_best_low": np.minimum(least[:, 0], -most[0]),
        "from_best_high": np.maximum(most[:, 0], -least[0]),
        "rank": ranks.to_numpy(),
        "wins": wins.sum(axis=1),
        "ties": (~wins & ~wins.T).sum(axis=1) - 1,
        "losses": wins.sum(axis=0),
    }


def across_datasets(found: pd.DataFrame) -> pd.DataFrame:
    """Mean ranks, wins, ties and losses, among the methods that ran on all a league's datasets."""
    datasets = found.groupby(LEAGUE)["dataset"].transform("nunique")
    found = found[found.groupby([*LEAGUE, "mitigation"])["dataset"].transform("size") == datasets]
    found = found.assign(rank=found.groupby([*LEAGUE, "dataset"])["rank"].rank())
    totals = {it: (it, "sum") for it in ("wins", "ties", "losses")}
    table = found.groupby([*LEAGUE, "mitigation"], as_index=False).agg(
        datasets=("dataset", "size"), mean_rank=("rank", "mean"), **totals
    )
    return table.sort_values([*LEAGUE, "mean_rank"], ignore_index=True)


def _times(models: Sequence[Models]) -> Iterator[dict[str, Any]]:
    """The median CPU seconds for one fold at one strength, inner fits and scoring included."""
    seconds: dict[tuple[str, str], list[float]] = {}
    for it in models:
        seconds.setdefault((it.learner, it.mitigation), []).extend(fit.seconds for fit in it.scored)
    for (learner, mitigation), each in seconds.items():
        ratio = np.median(each) / np.median(seconds[learner, NO_MITIGATION])
        keys = {"learner": learner, "mitigation": mitigation}
        yield keys | {"seconds": np.median(each), "times_the_learner": ratio}
