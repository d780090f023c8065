"""The metrics stage: every metric of every model, of its sample, and of the training part."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from fairstudy.data.groups import Comparison, is_non_answer
from fairstudy.data.records import Part
from fairstudy.metrics.catalogue import METRICS, OF_DATA
from fairstudy.metrics.rates import divide
from fairstudy.study.count import label_counts
from fairstudy.study.inputs import Measured
from fairstudy.study.tally import CONFIGURATION, RUN, SCOPES, Tally


def measure(datasets: dict[str, Measured], encodings: Sequence[str]) -> dict[str, pd.DataFrame]:
    models, pooled, data = [], [], []
    for name, it in datasets.items():
        compared, tally = it.cohort.comparisons, Tally.of(*it.batches)
        models.append(model_metrics(name, tally, compared))
        pooled.append(pooled_metrics(name, tally, compared))
        data.append(data_metrics(name, map(it.cohort.marked, it.parts), encodings, compared))
    whole = pd.concat(data, ignore_index=True)
    found = {"metrics": pd.concat(models), "pooled": pd.concat(pooled), "data-metrics": whole}
    return found | {"focus": focus_groups(whole)}


def model_metrics(dataset: str, tally: Tally, comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """One row per model and compared group."""
    keys = tally.models.assign(dataset=dataset)[["dataset", *CONFIGURATION, *RUN]]
    frames = []
    for comparison in comparisons:
        own, sample = (comparison.arrange(tally.counts[scope]) for scope in ("own", "sample"))
        values = {
            name: metric.compute(own) for name, metric in METRICS.items() if not metric.of_scores
        }
        values |= {f"sample_{name}": METRICS[name].compute(sample) for name in OF_DATA}
        for name in "spd", "npi":
            values[f"{name}_ratio"] = divide(values[name], values[f"sample_{name}"])
        frames.append(pd.concat([keys.assign(**comparison.names), pd.DataFrame(values)], axis=1))
    return pd.concat(frames, ignore_index=True)


def pooled_metrics(dataset: str, tally: Tally, comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """The same for each configuration's counts over all folds, which noise does not inflate."""
    configurations = tally.configurations.assign(**dict.fromkeys(RUN, 0))
    pooled = Tally(configurations, dict(zip(SCOPES, tally.pooled, strict=True)))
    return model_metrics(dataset, pooled, comparisons).drop(columns=RUN)


def data_metrics(
    dataset: str,
    parts: Iterable[Part],
    encodings: Sequence[str],
    comparisons: Sequence[Comparison],
) -> pd.DataFrame:
    """One row per split, encoding and compared group, with the label counts behind it."""
    rows = []
    for part in parts:
        for encoding in encodings:
            counts = label_counts(part, part.usable(encoding))
            for comparison in comparisons:
                arranged = comparison.arrange(counts)
                keys = {"dataset": dataset, "split": part.split, "encoding": encoding}
                values = {name: float(METRICS[name].compute(arranged)) for name in OF_DATA}
                sizes = {
                    f"{side}_{outcome}": int(arranged[place, label, label])
                    for place, side in enumerate(("group", "reference"))
                    for label, outcome in enumerate(("unfavourable", "favourable"))
                }
                rows.append(keys | comparison.names | values | sizes)
    return pd.DataFrame(rows)


def focus_groups(data: pd.DataFrame) -> pd.DataFrame:
    """Per attribute, the group that figures show: the one whose base rate differs most surely."""
    first = data.drop_duplicates(["dataset", "attribute", "group"])
    size = first.group_favourable + first.group_unfavourable
    sureness = (first.spd.abs() - 1 / np.sqrt(size)).fillna(-np.inf)
    # People who did not answer are followed only where no other group is compared.
    sureness = sureness.mask(first.group.map(is_non_answer), -np.inf)
    chosen = sureness.groupby([first.dataset, first.attribute], sort=False).idxmax()
    return first.loc[chosen, ["dataset", "attribute", "group", "reference"]]
