"""The analysis stage: all the statistics of one dataset."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from fairstudy.analysis.effects import agreement, effects, variation
from fairstudy.analysis.evidence import Evidence
from fairstudy.analysis.ranking import TESTS_PER_CONFIGURATION, standings
from fairstudy.data.facts import Facts
from fairstudy.metrics.tally import FACTORS, Tally


def count_tests(tally: Tally, metrics: int, comparisons: int) -> int:
    """How many claims the report tests on one dataset. All intervals hold for them at once."""
    configurations = tally.models[FACTORS].drop_duplicates()
    contrasts = int((configurations.nunique() - 1).sum())
    return comparisons * (contrasts * metrics + TESTS_PER_CONFIGURATION * len(configurations))


def analyse(
    dataset: str, tally: Tally, facts: Facts, metrics: Sequence[str]
) -> dict[str, pd.DataFrame]:
    tests = count_tests(tally, len(metrics), len(facts.comparisons))
    frames = defaultdict(list)
    for comparison in facts.comparisons:
        evidence = Evidence(tally, comparison, tests, facts.rows_per_person)
        for analysis in effects, variation, agreement, standings:
            frame = analysis(evidence, metrics)
            keys = pd.DataFrame({"dataset": dataset, **comparison.names}, index=frame.index)
            frames[analysis.__name__].append(pd.concat([keys, frame], axis=1))
    return {name: pd.concat(parts, ignore_index=True) for name, parts in frames.items()}
