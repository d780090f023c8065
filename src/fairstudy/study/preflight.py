"""Read a user's tables before any job starts: find faults, and settle what depends on size."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from fairstudy.config.dataset import Dataset
from fairstudy.config.grid import Sampler
from fairstudy.config.levels import LINK, NO_MITIGATION
from fairstudy.config.study import Study
from fairstudy.core.errors import FairstudyError
from fairstudy.data.cohort import cohort_of
from fairstudy.data.columns import Columns
from fairstudy.data.groups import people_in
from fairstudy.data.parts import held_back, training_parts
from fairstudy.data.persons import person_column
from fairstudy.data.records import Part
from fairstudy.data.select import Selection, read_tables, select, stacked
from fairstudy.study.inspection import Inspection, Size, own_datasets
from fairstudy.study.resample import classes, sample_weights

MAX_COMPARISONS = 100
_HANDFUL, _HANDFUL_SHARE = 100, 0.01  # rows in a sample, and their share of the fold's


def seeds_for(rows: int) -> int:
    """Beyond ten, seeds barely move an estimate, and the time is better spent on its error."""
    return int(np.clip(round(200_000 / rows), 3, 10))


def check(study: Study, name: str, dataset: Dataset, selection: Selection) -> Part:
    """The training part with its measured rows marked, unless the table cannot be studied."""
    (part,), heads = training_parts(selection, dataset, name, [0])
    cohort = cohort_of(heads, dataset, study.fewest)
    if len(cohort.comparisons) > MAX_COMPARISONS:
        raise FairstudyError(
            f"A study compares at most {MAX_COMPARISONS} groups, not {len(cohort.comparisons)}."
        )
    if study.choose:
        test, baseline = held_back(selection, dataset, name, 0), dataset.baseline
        if not len(test.rows):
            raise FairstudyError(f"choose needs a test set, and dataset {name!r} has none.")
        if baseline and np.isnan(test.baseline).all():
            raise FairstudyError(f"Column {baseline.score!r} has no score in the test set.")
    return cohort.marked(part)


def person_of(tables: Sequence[pd.DataFrame], dataset: Dataset) -> str | None:
    """The column that says whose row it is: the config's, or else the one that the data shows."""
    raw = stacked(tables)
    columns = Columns(raw, dataset)
    groups = {name: columns.categories(name) for name in dataset.sensitive}
    roles = [dataset.label, dataset.split.column]
    if dataset.baseline:
        roles.append(dataset.baseline.score)
    roles += [it.source for it in (*dataset.sensitive.values(), *dataset.derive.values())]
    return person_column(raw, dataset.person, groups, filter(None, roles))


def person_note(column_name: str) -> str:
    return (
        f"Rows with the same {column_name!r} count as one person, and stay in one fold. If each "
        "row is a different person, set `person: none`."
    )


def settle(study: Study, with_grid: bool, frames: Mapping[str, pd.DataFrame]) -> Inspection:
    """Each table's size and person; and, `with_grid`, the seeds and the samplers that suit them."""
    found, left_out = Inspection(), {}
    for name in own_datasets(study):
        given = study.datasets[name]
        tables = read_tables([frames.get(name, given.file), *given.files[1:]], given)
        person = found.persons[name] = person_of(tables, given)
        dataset = given.model_copy(update={"person": person})
        selection = select(tables, dataset)
        notes = list(selection.notes)
        if person and not given.person:
            notes.append(person_note(person))
        about = f"{study.titles[name]}: " if len(study.grid.datasets) > 1 else ""
        found.notes += [about + note for note in notes]
        bins, dtypes = given.preparation.bins, selection.features.dtypes
        columns = sum(len(it.categories) if it == "category" else bins for it in dtypes)
        found.sizes[name] = Size(len(selection.label), len(dtypes), columns)
        part = check(study, name, dataset, selection)
        for sampler in study.grid.samplers:
            if reason := _objection(study, study.titles[name], part, study.samplers[sampler]):
                left_out[sampler] = reason
        if study.mitigations_on(name):
            _check_row_limits(study, name, part, left_out if with_grid else ())
    if with_grid:
        kept = [it for it in study.grid.samplers if it not in left_out] or ["without-resampling"]
        seeds = seeds_for(max(size.rows for size in found.sizes.values()))
        found.changes = {"seeds": seeds, "samplers": kept, "left_out": left_out}
    return found


def _check_row_limits(study: Study, name: str, part: Part, left_out: Collection[str]) -> None:
    """Refuse a mitigation whose largest sample has more rows than its `most_rows`."""
    from fairstudy.estimators.learners import instance  # slow, and most studies need none

    share = 1 if study.choose else 1 - 1 / study.folds  # a choice is fitted on all the rows
    everyone = np.ones(len(part.rows), bool)
    pairs = {
        (method, it.sampler)
        for it in study.pipelines_on(name)
        for method in it.mitigation.split(LINK)
        if method != NO_MITIGATION and it.sampler not in left_out
    }
    faults = []
    for method, sampler in sorted(pairs):
        most = getattr(instance(study.mitigations[method].model_dump()), "most_rows", None)
        if most is None:
            continue
        sample = sample_weights(part, everyone, study.samplers[sampler].model_dump(), seed=0)
        rows = round(share * sample.sum())
        if rows > most:
            faults.append(
                f"\n  {method} takes at most {most:,} rows, and gets {rows:,} ({sampler})."
            )
    if faults:
        raise FairstudyError(
            f"{study.titles[name]} is too large for these mitigations:{''.join(faults)}\n"
            "Take them out of the study, or use fewer rows."
        )


def _objection(study: Study, title: str, part: Part, sampler: Sampler) -> str | None:
    """Why the sampler does not suit the training part, if it does not."""
    if sampler.path is None:
        return None
    if ".under_sampling." in sampler.path:
        sizes = np.unique(classes(part, sampler.balance), return_counts=True)[1]
        kept, whole = np.array([sizes.min() * len(sizes), sizes.sum()]) * (1 - 1 / study.folds)
        if kept < max(min(_HANDFUL, whole / 2), _HANDFUL_SHARE * whole):
            return (
                f"It would shrink a training fold of {title} from {whole:,.0f} rows to about "
                f"{kept:,.0f}."
            )
    if sampler.balance != "label":
        rows = part.measured
        people = people_in(part.cell[rows], part.person[rows], part.cells)
        if people[people > 0].min() < study.fewest:
            return (
                f"In {title}, a combination of groups has fewer than {study.fewest} people. "
                "Giving it the weight of the others would reveal their outcomes."
            )
    return None
