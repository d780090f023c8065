"""Read a user's tables before any job starts: find faults, and settle what depends on size."""

from typing import Any

import numpy as np

from fairstudy.config.study import Study
from fairstudy.data.parts import held_back, training_parts
from fairstudy.data.select import Selection, select
from fairstudy.errors import FairstudyError
from fairstudy.records import Record
from fairstudy.resample import classes

MAX_COMPARISONS = 100
_HANDFUL, _HANDFUL_SHARE = 100, 0.01  # rows in a sample, and their share of the fold's


def seeds_for(rows: int) -> int:
    """Fewer than three would leave the intervals with too few degrees of freedom."""
    return int(np.clip(round(600_000 / rows), 3, 30))


def check(study: Study, name: str, selection: Selection) -> Record:
    """The training part, unless the table cannot be studied."""
    (part,), facts = training_parts(selection, study.datasets[name], name, [0], study.fewest)
    if len(facts.comparisons) > MAX_COMPARISONS:
        raise FairstudyError(
            f"A study compares at most {MAX_COMPARISONS} groups, not {len(facts.comparisons)}."
        )
    if study.choose:
        test, baseline = (
            held_back(selection, study.datasets[name], name, 0),
            study.datasets[name].baseline,
        )
        if not len(test["rows"]):
            raise FairstudyError(f"choose needs a test part, and dataset {name!r} has none.")
        if baseline and np.isnan(test["baseline"]).all():
            raise FairstudyError(f"Column {baseline.score!r} has no score in the test part.")
    return part


def settle(config: dict[str, Any], study: Study, names: list[str]) -> dict[str, Any]:
    """The config with its seeds, and without samplers that would leave a handful of rows."""
    left_out, rows = {}, 1
    for name in names:
        selection = select(study.datasets[name].files, study.datasets[name])
        part, rows = check(study, name, selection), max(rows, len(selection.label))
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
    grid = config.get("grid", {}) | {"samplers": samplers}
    return {"seeds": seeds_for(rows)} | config | {"grid": grid, "left_out": left_out}
