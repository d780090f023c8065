"""The real datasets against the counts and values that the thesis prints."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats.contingency import association
from sklearn.metrics import normalized_mutual_info_score

from fairstudy.core.resources import ROOT
from fairstudy.data.download import locate
from fairstudy.data.preparation import Preparation
from fairstudy.study.measure import data_metrics

PUBLISHED = pd.read_csv(ROOT / "config/thesis/published.csv", dtype={"table": str})
CELLS = ["reference_favourable", "group_favourable", "reference_unfavourable", "group_unfavourable"]


def measured(run, encoding):
    return data_metrics(run.name, [run.part], [encoding], run.cohort.comparisons).iloc[0]


def sizes(run):
    return dict(zip(run.features, run.encoded[0].sizes, strict=True))


@pytest.mark.parametrize(
    ("dataset", "encoding", "cells"),
    [
        ("adult", "one-hot", [6662, 1179, 15128, 9592]),
        ("adult", "integer", [6396, 1112, 13984, 8670]),
        ("german", "one-hot", [428, 62, 167, 43]),
        ("german", "integer", [428, 62, 167, 43]),
        ("compas", "one-hot", [897, 1457, 575, 1391]),
    ],
)
def test_label_counts_and_table_5_1(real, dataset, encoding, cells):
    ours = measured(real[dataset], encoding)
    assert ours[CELLS].tolist() == cells
    theirs = PUBLISHED.query("table == '5.1' and dataset == @dataset and encoding == @encoding")
    assert [round(ours[name.lower()], 5) for name in theirs["metric"]] == theirs["value"].tolist()


def test_rows_and_features(real):
    assert [len(run.features) for run in real.values()] == [32561 + 16281, 1000, 6172]
    assert (real["german"].features["age"] == "young").sum() == 149
    assert list(sizes(real["adult"]).values()) == [4, 7, 4, 16, 4, 7, 14, 6, 5, 2, 2, 3, 22, 2]
    german = [4, 4, 5, 10, 4, 5, 5, 4, 3, 4, 4, 3, 3, 4, 4, 2, 2, 2, 2, 2]
    assert list(sizes(real["german"]).values()) == german
    columns = [run.encoded[0].coded.matrix("one-hot").shape[1] for run in real.values()]
    assert columns in ([95, 71, 32], [95, 71, 31])


def test_no_compas_identifier_passes_the_filter(real):
    assert set(real["compas"].features) == {
        *("sex", "age", "age_cat", "race", "juv_fel_count", "juv_misd_count", "juv_other_count"),
        *("priors_count", "c_charge_degree", "c_charge_desc"),
    }


def test_a_saved_preparation_codes_raw_rows(real):
    run = real["german"]
    saved = Preparation.model_validate_json(run.encoded[0].preparation)
    raw = locate(saved.dataset.file, run.study.downloads)
    np.testing.assert_array_equal(saved.transform(raw).codes[run.part.rows], run.encoded[0].codes)


@pytest.mark.parametrize("encoding", ["integer", "one-hot"])
def test_heat_map_values_against_scikit_learn_and_scipy(real, encoding):
    run = real["german"]
    found = run.result("description")
    matrix = np.column_stack([run.encoded[0].coded.matrix(encoding), run.part.label])
    with_label = found["associations"].query("encoding == @encoding").tail(matrix.shape[1])
    for column, (_, pair) in zip(matrix.T, with_label.iterrows(), strict=True):
        nmi = normalized_mutual_info_score(column, matrix[:, -1], average_method="geometric")
        v = association(pd.crosstab(column, matrix[:, -1]))
        assert (pair["nmi"], pair["cramers_v"]) == pytest.approx((nmi, v), abs=1e-7)
