"""The analysis stage: all the statistics of one dataset."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.data.cohort import Cohort
from fairstudy.metrics.catalogue import OF_SCORES
from fairstudy.study.curves import roc_curves, score_metrics
from fairstudy.study.effects import agreement, effects, factor_changes, variation
from fairstudy.study.evidence import Evidence, evidence_of
from fairstudy.study.extremes import extremes
from fairstudy.study.frontier import frontier, mitigation_changes
from fairstudy.study.inputs import Measured, Questions
from fairstudy.study.ranking import gives_one_decision, standings
from fairstudy.study.tally import Tally


def analyse_all(datasets: dict[str, Measured], questions: Questions) -> dict[str, pd.DataFrame]:
    frames = defaultdict(list)
    for name, it in datasets.items():
        for topic, frame in analyse(name, Tally.measured(it), it.cohort, questions).items():
            frames[topic].append(frame)
    return {topic: pd.concat(parts) for topic, parts in frames.items()}


def analyse(
    dataset: str, tally: Tally, cohort: Cohort, questions: Questions
) -> dict[str, pd.DataFrame]:
    """Mitigations are families of their own, so adding one moves no other result."""
    metrics, reported, grid, primary, margin = questions
    plain = tally.where(mitigation=[NO_MITIGATION])
    groups = evidence_of(plain, cohort)
    of_scores = OF_SCORES if tally.scores else []
    changes = chain(*(factor_changes(it, _once(*metrics, *of_scores)) for it in groups))
    found = {
        "effects": effects(changes, primary, margin),
        "variation": _by_group(groups, (variation(it, metrics, it.where(**grid)) for it in groups)),
        "agreement": _by_group(groups, (agreement(it, metrics) for it in groups)),
        "standings": _by_group(
            groups, standings(groups, metrics, primary, gives_one_decision(plain))
        ),
        "extremes": extremes(tally, cohort, primary),
    }
    if len(tally.configurations) > len(plain.configurations):
        groups = evidence_of(tally, cohort)
        asked = _once(primary, *reported, *of_scores)
        changes = chain(*(mitigation_changes(it, asked) for it in groups))
        both = [found["effects"], effects(changes, primary, margin)]
        found["effects"] = pd.concat([it for it in both if len(it)], ignore_index=True)
        one_decision = gives_one_decision(tally)
        points = (frontier(it).assign(one_decision=one_decision) for it in groups)
        found["frontier"] = _by_group(groups, points)
    if tally.scores:
        found["scores"] = _by_group(groups, map(score_metrics, groups))
        found["curves"] = roc_curves(plain, cohort.protected * cohort.rows_per_person)
    for frame in found.values():
        frame.insert(0, "dataset", dataset)
    return found


def _once(*names: str) -> list[str]:
    return list(dict.fromkeys(names))


def _by_group(groups: Sequence[Evidence], frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One frame for each group, under the names of the group and its reference."""
    named = [
        pd.concat([pd.DataFrame(it.comparison.names, index=frame.index), frame], axis=1)
        for it, frame in zip(groups, frames, strict=True)
    ]
    return pd.concat(named, ignore_index=True)
