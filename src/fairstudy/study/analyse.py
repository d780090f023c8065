"""The analysis stage: all the statistics of one dataset."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from fairstudy.config.choice import Choice
from fairstudy.config.levels import NO_MITIGATION
from fairstudy.data.cohort import Cohort
from fairstudy.study.choose import candidates
from fairstudy.study.effects import agreement, effects, variation
from fairstudy.study.evidence import Evidence
from fairstudy.study.frontier import claims, frontier, mitigation_effects
from fairstudy.study.inputs import Measured
from fairstudy.study.ranking import TESTS_PER_CONFIGURATION, gives_one_decision, standings
from fairstudy.study.tally import FACTORS, Tally


def count_tests(tally: Tally, metrics: int, comparisons: int) -> int:
    """How many claims the report tests on one dataset. All intervals hold for them at once."""
    configurations = tally.models[FACTORS].drop_duplicates()
    contrasts = int((configurations.nunique() - 1).sum())
    return comparisons * (contrasts * metrics + TESTS_PER_CONFIGURATION * len(configurations))


def analyse_all(
    datasets: dict[str, Measured],
    metrics: Sequence[str],
    reported: Sequence[str],
    grid: dict[str, list[str]],
) -> dict[str, pd.DataFrame]:
    frames = defaultdict(list)
    for name, it in datasets.items():
        for topic, frame in analyse(
            name, Tally.of(*it.batches), it.cohort, metrics, reported, grid
        ).items():
            frames[topic].append(frame)
    return {topic: pd.concat(parts) for topic, parts in frames.items()}


def choose_among(name: str, measured: Measured, choice: Choice) -> pd.DataFrame:
    """The candidates, judged on the validation folds alone."""
    table = candidates(Tally.of(*measured.batches), measured.cohort, choice)
    table.insert(0, "dataset", name)
    return table


def analyse(
    dataset: str,
    tally: Tally,
    cohort: Cohort,
    metrics: Sequence[str],
    reported: Sequence[str],
    grid: dict[str, list[str]],
) -> dict[str, pd.DataFrame]:
    """Mitigations are a family of tests of their own, so adding one moves no other result."""
    plain, comparisons = tally.where(mitigation=[NO_MITIGATION]), len(cohort.comparisons)
    tests = count_tests(plain, len(metrics), comparisons)
    mitigated = comparisons * len(claims(tally.configurations, reported))
    frames = defaultdict(list)
    for comparison in cohort.comparisons:
        evidence = Evidence(plain, comparison, tests, cohort.rows_per_person)
        found = [
            ("effects", effects(evidence, metrics)),
            ("variation", variation(evidence, metrics, evidence.where(**grid))),
            ("agreement", agreement(evidence, metrics)),
            ("standings", standings(evidence, metrics, gives_one_decision(plain))),
        ]
        if mitigated:
            evidence = Evidence(tally, comparison, mitigated, cohort.rows_per_person)
            found.append(("effects", mitigation_effects(evidence, reported)))
            points = frontier(evidence).assign(one_decision=gives_one_decision(tally))
            found.append(("frontier", points))
        for name, frame in found:
            keys = pd.DataFrame({"dataset": dataset, **comparison.names}, index=frame.index)
            frames[name].append(pd.concat([keys, frame], axis=1))
    return {name: pd.concat(parts, ignore_index=True) for name, parts in frames.items()}
