"""The metrics stage: every metric of every model, of its sample, and of the training part."""

from collections.abc import Iterable, Sequence, Set
from itertools import chain

import numpy as np
import pandas as pd

from fairstudy.data.groups import Comparison, is_non_answer
from fairstudy.data.records import Folds, Part
from fairstudy.metrics import scores
from fairstudy.metrics.catalogue import METRICS, OF_DATA
from fairstudy.metrics.rates import CELLS, RATES, divide, total
from fairstudy.study.count import label_counts
from fairstudy.study.disclosure import withheld_cells
from fairstudy.study.inputs import Measured
from fairstudy.study.score_sums import Groups
from fairstudy.study.tally import CONFIGURATION, RUN, SCOPES, Tally

OF_ONE_GROUP = "^(group|reference)_"  # the names of the columns that compare nothing
_SIDES = "group", "reference"
_RATES = "selection_rate", "base_rate", "tpr", "fpr", "ppv", "npv", "accuracy"


def measure(
    datasets: dict[str, Measured],
    encodings: Sequence[str],
    folds: dict[str, Sequence[Iterable[Folds]]],
) -> dict[str, pd.DataFrame]:
    models, pooled, data = [], [], []
    for name, it in datasets.items():
        compared, tally = it.cohort.comparisons, Tally.of(*it.batches)
        withheld = withheld_cells(it.cohort, it.parts, chain(*folds[name]), encodings)
        models.append(model_metrics(name, tally, compared, withheld))
        pooled.append(pooled_metrics(name, tally, compared))
        data.append(data_metrics(name, map(it.cohort.marked, it.parts), encodings, compared))
    whole = pd.concat(data, ignore_index=True)
    found = {"metrics": pd.concat(models), "pooled": pd.concat(pooled), "data-metrics": whole}
    return found | {"focus": focus_groups(whole)}


def model_metrics(
    dataset: str, tally: Tally, comparisons: Sequence[Comparison], withheld: Set[int] = frozenset()
) -> pd.DataFrame:
    """One row per model and compared group. A group with a `withheld` cell has only its gaps."""
    keys = tally.models.assign(dataset=dataset)[["dataset", *CONFIGURATION, *RUN]]
    groups, frames = Groups.of(comparisons), []
    for comparison in comparisons:
        own, sample = (comparison.arrange(tally.counts[scope]) for scope in ("own", "sample"))
        means = None if tally.sums is None else scores.means(groups.arrange(tally.sums, comparison))
        values = {}
        for name, metric in METRICS.items():
            if (given := means if metric.of_scores else own) is not None:
                values[name] = metric.compute(given)
        values |= {f"sample_{name}": METRICS[name].compute(sample) for name in OF_DATA}
        for name in "spd", "npi":
            values[f"{name}_ratio"] = divide(values[name], values[f"sample_{name}"])
        for side, cells in enumerate((comparison.group_cells, comparison.reference_cells)):
            for name, value in _of_one_group(own, means, side).items():
                shown = np.where(withheld.isdisjoint(cells), value, np.nan)
                values[f"{_SIDES[side]}_{name}"] = shown
        frames.append(pd.concat([keys.assign(**comparison.names), pd.DataFrame(values)], axis=1))
    return pd.concat(frames, ignore_index=True)


def _of_one_group(counts: np.ndarray, means: np.ndarray | None, side: int) -> dict[str, np.ndarray]:
    found = {name: total(counts[:, side], cell) for name, cell in CELLS.items()}
    found |= {name: RATES[name](counts[:, side]) for name in _RATES}
    if means is not None:
        found["auc"] = scores.area(means[:, side])
        found["calibration_error"] = scores.calibration_error(means[:, side, scores.MISS])
    return found


def pooled_metrics(dataset: str, tally: Tally, comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """The same for each configuration's counts over all folds, which noise does not inflate."""
    configurations, sums = tally.configurations.assign(**dict.fromkeys(RUN, 0)), tally.sums
    if sums is not None:
        sums = sums.reshape(len(configurations), -1, *sums.shape[1:]).sum(axis=1)
    pooled = Tally(configurations, dict(zip(SCOPES, tally.pooled, strict=True)), sums=sums)
    table = model_metrics(dataset, pooled, comparisons)
    return table.drop(columns=[*RUN, *table.filter(regex=OF_ONE_GROUP)])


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
                    for place, side in enumerate(_SIDES)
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
