"""Read a user's tables before any job starts: find faults, and settle what depends on size."""

from typing import Any

import numpy as np

from fairstudy.config.study import Study
from fairstudy.data.facts import Facts
from fairstudy.data.parts import held_back, training_parts
from fairstudy.data.select import Selection, select
from fairstudy.errors import FairstudyError
from fairstudy.fitting.resample import classes
from fairstudy.records import Record
from fairstudy.workflow.survey import Size

MAX_COMPARISONS = 100
_HANDFUL, _HANDFUL_SHARE = 100, 0.01  # rows in a sample, and their share of the fold's


def seeds_for(rows: int) -> int:
    """Fewer than three would leave the intervals with too few degrees of freedom."""
    return int(np.clip(round(600_000 / rows), 3, 30))


def check(study: Study, name: str, selection: Selection) -> Record:
    """The training part, unless the table cannot be studied."""
    dataset = study.datasets[name]
    (part,), census = training_parts(selection, dataset, name, [0])
    facts = Facts.of(census, dataset, study.fewest)
    if len(facts.comparisons) > MAX_COMPARISONS:
        raise FairstudyError(
            f"A study compares at most {MAX_COMPARISONS} groups, not {len(facts.comparisons)}."
        )
    if study.choose:
        test, baseline = held_back(selection, dataset, name, 0), dataset.baseline
        if not len(test["rows"]):
            raise FairstudyError(f"choose needs a test part, and dataset {name!r} has none.")
        if baseline and np.isnan(test["baseline"]).all():
            raise FairstudyError(f"Column {baseline.score!r} has no score in the test part.")
    return part


def settle(study: Study, names: list[str]) -> tuple[dict[str, Size], dict[str, Any]]:
    """Each table's size; and the seeds, and the samplers that would leave more than a handful."""
    left_out, found = {}, {}
    for name in names:
        selection = select(study.datasets[name].files, study.datasets[name])
        part, dtypes = check(study, name, selection), selection.features.dtypes
        bins = study.datasets[name].preparation.bins
        columns = sum(len(it.categories) if it == "category" else bins for it in dtypes)
        found[name] = Size(len(selection.label), len(dtypes), columns)
        for sampler in study.grid.samplers:
            definition = study.samplers[sampler]
            if ".under_sampling." in (definition.path or ""):
                sizes = np.unique(classes(part, definition.balance), return_counts=True)[1]
                kept, whole = np.array([sizes.min() * len(sizes), sizes.sum()]) * (
                    1 - 1 / study.folds
                )
                if kept < max(min(_HANDFUL, whole / 2), _HANDFUL_SHARE * whole):
                    left_out[sampler] = (
                        f"It would shrink a training fold of {study.titles[name]} from "
                        f"{whole:,.0f} rows to about {kept:,.0f}."
                    )
    samplers = [it for it in study.grid.samplers if it not in left_out] or ["without-resampling"]
    seeds = seeds_for(max(size.rows for size in found.values()))
    return found, {"seeds": seeds, "samplers": samplers, "left_out": left_out}
