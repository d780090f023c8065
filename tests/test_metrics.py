import logging
import math

import fairlearn.metrics as fairlearn
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats.contingency import association
from sklearn import metrics as sklearn

from fairstudy.metrics.catalogue import METRICS, THESIS_METRICS
from fairstudy.metrics.inequality import between_groups, generalised_entropy
from fairstudy.metrics.information import cramers_v, crosstab
from fairstudy.metrics.ranks import auc

OF_COUNTS = {name: it for name, it in METRICS.items() if not it.of_scores}
SEEDS = st.integers(0, 2**32 - 1)


def people(seed):
    """Group, truth and decision, with somebody in each of the eight cells."""
    rng = np.random.default_rng(seed)
    cells = np.r_[np.arange(8), rng.choice(8, 80, p=rng.dirichlet(np.ones(8)))]
    return cells // 4, cells // 2 % 2, cells % 2


def confusion(group, truth, decision):
    counts = np.zeros((2, 2, 2), int)
    np.add.at(counts, tuple(np.array([group, truth, decision], int)), 1)
    return counts


def measure(group, truth, decision):
    counts = confusion(group, truth, decision)
    return {name: float(metric.compute(counts)) for name, metric in OF_COUNTS.items()}


def test_all_nineteen_by_hand():
    # Group: TN 4, FP 1, FN 3, TP 2. Reference: TN 2, FP 2, FN 1, TP 5.
    counts = np.array([[[4, 1], [3, 2]], [[2, 2], [1, 5]]])
    information = 0.7 * math.log(1.4) + 0.3 * math.log(0.6)
    expected = {"accuracy": 13 / 20, "f1": 14 / 21, "bcr": (7 / 11 + 6 / 9) / 2}
    expected |= {"spd": 0.4, "di": 3 / 7, "npi": information / math.log(2)}
    expected["ge"] = ((13 + 3 * 4) / 20 / 0.95**2 - 1) / 2
    rates = {"accuracy": (0.6, 0.7), "bcr": (0.6, 2 / 3), "tpr": (0.4, 5 / 6), "tnr": (0.8, 0.5)}
    for rate, (group, reference) in rates.items():
        expected[f"{rate}_mean"] = (group + reference) / 2
        expected[f"{rate}_difference"] = reference - group
        expected[f"{rate}_ratio"] = group / reference
    assert {name: METRICS[name].compute(counts) for name in THESIS_METRICS} == pytest.approx(
        expected
    )


@given(SEEDS)
def test_against_fairlearn_and_scikit_learn(seed):
    s, y, d = people(seed)
    ours, by = measure(s, y, d), {"sensitive_features": s}
    scores = {"accuracy": sklearn.accuracy_score, "bcr": sklearn.balanced_accuracy_score}
    rates = scores | {"tpr": fairlearn.true_positive_rate, "tnr": fairlearn.true_negative_rate}
    theirs = {name: score(y, d) for name, score in (scores | {"f1": sklearn.f1_score}).items()}
    theirs["npi"] = sklearn.normalized_mutual_info_score(s, d, average_method="geometric")
    theirs["equalised_odds"] = fairlearn.equalized_odds_difference(y, d, **by)
    frame = fairlearn.MetricFrame(metrics=rates, y_true=y, y_pred=d, **by).by_group
    for rate, (group, reference) in frame.items():
        theirs |= {f"{rate}_mean": (group + reference) / 2, f"{rate}_ratio": group / reference}
        theirs[f"{rate}_difference"] = reference - group
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=1e-12)
    assert abs(ours["spd"]) == pytest.approx(fairlearn.demographic_parity_difference(y, d, **by))
    ratio = fairlearn.demographic_parity_ratio(y, d, **by)
    assert min(ours["di"], 1 / ours["di"]) == pytest.approx(ratio)


@given(SEEDS)
def test_against_aif360(seed):
    logging.disable(logging.WARNING)  # its import lists every missing extra
    from aif360.datasets import BinaryLabelDataset
    from aif360.metrics import ClassificationMetric

    logging.disable(logging.NOTSET)
    s, y, d = people(seed)
    truth, decided = (
        BinaryLabelDataset(
            df=pd.DataFrame({"s": s, "y": v}), label_names=["y"], protected_attribute_names=["s"]
        )
        for v in (y, d)
    )
    peer = ClassificationMetric(truth, decided, [{"s": 0}], [{"s": 1}])
    theirs = {  # its differences have the opposite sign
        "spd": -peer.statistical_parity_difference(),
        "di": peer.disparate_impact(),
        "ge": peer.generalized_entropy_index(2),
        "theil": peer.theil_index(),
        "tpr_difference": -peer.true_positive_rate_difference(),
        "fpr_ratio": peer.false_positive_rate_ratio(),
        "fnr_difference": -peer.false_negative_rate_difference(),
        "fdr_ratio": peer.false_discovery_rate_ratio(),
        "for_difference": -peer.false_omission_rate_difference(),
        "ppv_ratio": peer.ratio(peer.positive_predictive_value),
        "npv_difference": -peer.difference(peer.negative_predictive_value),
    }
    ours = measure(s, y, d)
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=1e-12)
    between = peer.between_group_generalized_entropy_index(2)
    assert between_groups(confusion(s, y, d)) == pytest.approx(between, abs=1e-12)


@given(SEEDS, st.sampled_from(list(OF_COUNTS)))
def test_leading_axes_and_scale_change_nothing(seed, name):
    counts = np.random.default_rng(seed).integers(0, 4, (3, 4, 3, 2, 2))
    compute = METRICS[name].compute
    one_by_one = [[compute(cell) for cell in row] for row in counts]
    np.testing.assert_allclose(compute(counts * 2.5), one_by_one, atol=1e-12)


def test_nobody_selected():
    found = measure([0, 0, 1, 1], [0, 1, 0, 1], [0, 0, 0, 0])
    assert found["spd"] == 0
    assert math.isnan(found["di"])
    assert math.isnan(found["npi"])


def test_an_infinite_ratio_is_undefined():
    assert math.isnan(measure([0, 1], [1, 1], [1, 0])["di"])


def test_zero_benefit():
    found = measure([0, 1], [1, 1], [0, 1])
    assert (found["theil"], found["ge"]) == pytest.approx((math.log(2), 0.5))


def test_ge_at_alpha_zero():
    assert generalised_entropy(np.array([[[1, 1], [0, 0]]]), 0) == pytest.approx(0.0589, abs=5e-5)
    assert np.isnan(generalised_entropy(np.array([[[1, 1], [1, 0]]]), 0))


def test_cramers_v_and_its_correction_for_chance():
    rng = np.random.default_rng(0)
    table = crosstab(np.arange(3000) % 1500, rng.integers(0, 3, 3000))
    assert cramers_v(table) == pytest.approx(association(table))
    assert cramers_v(table) > 0.6
    assert cramers_v(table, corrected=True) < 0.2
    assert cramers_v(np.diag([50, 50]), corrected=True) == pytest.approx(1)


@given(SEEDS)
def test_auc(seed):
    s, y, d = people(seed)
    assert auc(s + d / 2, y) == pytest.approx(sklearn.roc_auc_score(y, s + d / 2))
