"""Contracts that every sampler and learner keeps, and the files between the stages."""

from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from studies import Run, frame_study
from study_coverage import DATASET, population

from fairstudy.config.study import BUILTIN
from fairstudy.core import formats
from fairstudy.core.errors import FairstudyError
from fairstudy.core.frames import read_frame, write_frame
from fairstudy.core.records import RecordFile, write_records
from fairstudy.data.preparation import Preparation
from fairstudy.study.resample import classes

PEOPLE = population(0, people=400, bias=0.8, noise=1)
LEARNERS = {"KNN": {"class": "sklearn.neighbors.KNeighborsClassifier"}}
SAFE = {key: DATASET[key] for key in ("label", "favourable", "sensitive")}


@pytest.fixture(scope="module")
def run():
    return Run(frame_study(SAFE, seeds=2), frame=PEOPLE)


@pytest.mark.parametrize("name", BUILTIN["samplers"])
def test_sampler_contract(run, name):
    sampler, part = run.study.samplers[name], run.part
    for sample, again in zip(run.samples(name), run.samples(name), strict=True):
        weights, training = (
            sample.weights,
            run.folds[sample.seed].fold_of != sample.fold,
        )
        assert not weights[~training].any()
        np.testing.assert_array_equal(weights, again.weights)
        balanced = classes(part, sampler.balance)
        before, after = np.bincount(balanced, training), np.bincount(balanced, weights)
        wanted = {"with": before, "unde": before.min(), "over": before.max()}[name[:4]]
        assert (after == wanted).all()
        assert weights[training].min() >= 1 if name.startswith("over") else weights.max() == 1


@pytest.mark.parametrize("name", [*BUILTIN["learners"], *LEARNERS])
def test_learner_contract(name):
    grid = {"encodings": ["integer", "one-hot", "numeric"]}
    run = Run(frame_study(SAFE, seeds=1, grid=grid, learners=LEARNERS), frame=PEOPLE)
    part = run.part
    held_out = run.folds[0].fold_of == 0
    models = list(islice(run.scores(name, "oversampling-label"), 6))
    part.label[held_out] ^= True
    blind = list(islice(run.scores(name, "oversampling-label"), 6))
    part.label[held_out] ^= True
    assert len(models) == 6
    for model, again in zip(models, blind, strict=True):
        np.testing.assert_array_equal(model.rows, np.flatnonzero(held_out))
        np.testing.assert_array_equal(model.scores, again.scores)
        assert 0 <= model.scores.min() < 0.5 < model.scores.max() <= 1


def test_a_result_does_not_depend_on_the_rest_of_the_grid(run):
    levels = {"encoding": "one-hot", "sampler": "oversampling-label", "learner": "RF"}
    grid = {f"{factor}s": [level] for factor, level in levels.items()}
    study = frame_study(SAFE, seeds=1, grid=grid | {"sensitive_attribute": ["removed"]})
    picked = {factor: [level] for factor, level in levels.items()}
    within = run.tally().where(**picked, sensitive_attribute=["removed"])
    first_seed = within.counts["own"][within.models["seed"] == 0]
    np.testing.assert_array_equal(Run(study, frame=PEOPLE).tally().counts["own"], first_seed)


def test_folds_are_stratified(run):
    stratum = classes(run.part, "multivariate")
    for assignment in run.folds:
        sizes = pd.crosstab(stratum, assignment.fold_of)
        assert (sizes.max(axis=1) - sizes.min(axis=1)).max() <= 1
    assert (run.folds[0].fold_of != run.folds[1].fold_of).any()


def test_preparation_sees_only_its_folds_training_rows():
    people = PEOPLE.assign(amount=np.random.default_rng(0).normal(size=len(PEOPLE)))
    run = Run(frame_study(SAFE, seeds=1), frame=people)
    amounts, fold_of = people["amount"].iloc[run.part.rows], run.folds[0].fold_of
    assert len(run.encoded) == 5
    for record in run.encoded:
        edges = Preparation.model_validate_json(record.preparation).features[-2].edges
        expected = amounts[fold_of != record.fold].quantile([0.25, 0.5, 0.75, 1])
        assert edges == pytest.approx(expected.tolist())


class Numbered(NamedTuple):
    name: str
    n: int
    x: np.ndarray
    unused: np.ndarray | None = None


def test_records_round_trip_and_open_in_pandas(tmp_path):
    records = [Numbered(f"é{n % 2}", n, np.arange(n * 200_000.0)) for n in range(6)]
    write_records(tmp_path / "r", records)
    stored = RecordFile(tmp_path / "r", Numbered)
    np.testing.assert_equal(list(stored), records)
    np.testing.assert_equal(stored.where(name="é1"), records[1::2])
    np.testing.assert_equal(stored.where(name="é0", n=0), records[:1])
    assert stored.where(n=6) == []
    assert pd.read_feather(tmp_path / "r")["name"].tolist() == [it.name for it in records]


def test_a_later_format_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "STAMP", {b"fairstudy.format": b"99"})
    write_frame(tmp_path / "f", PEOPLE)
    with pytest.raises(FairstudyError, match="has format 99"):
        read_frame(tmp_path / "f")
