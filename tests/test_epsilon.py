"""ε-fairness: the least balanced error rate at which the features predict the group."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from studies import Run, frame_study

from fairstudy import FairstudyError
from fairstudy.auditing.epsilon import epsilon_fairness

RNG = np.random.default_rng(0)
GROUP = RNG.choice(["a", "b", "c"], 6000, p=[0.7, 0.15, 0.15])
NOISE = RNG.normal(size=(6000, 2))


@pytest.mark.parametrize("estimator", [None, LogisticRegression()], ids=["default", "linear"])
def test_it_finds_the_least_error_between_two_normal_distributions(estimator):
    X = NOISE + 2 * np.outer(GROUP == "b", [1, 0])
    found = epsilon_fairness(X, sensitive_features=GROUP, estimator=estimator)
    assert found.to_dict() == pytest.approx({"b": norm.cdf(-1), "c": 0.5}, abs=0.025)


def test_memorising_rows_or_people_predicts_nothing():
    twice = np.tile(np.arange(2000), 2)
    given = {"sensitive_features": GROUP[twice], "estimator": DecisionTreeClassifier()}
    assert epsilon_fairness(NOISE[twice], person=twice, **given).min() > 0.46
    assert epsilon_fairness(NOISE[twice], **given).max() < 0.3


def test_text_blanks_and_small_groups():
    group = pd.Series(GROUP[:600]).mask(np.arange(600) < 5, "few").mask(np.arange(600) > 590)
    X = pd.DataFrame(
        {"job": np.where(group == "b", None, "clerk"), "age": pd.array([None, 3] * 300)}
    )
    found = epsilon_fairness(X, sensitive_features=group, reference="b")
    assert found.to_dict() == pytest.approx({"a": 0, "c": 0, "few": np.nan}, nan_ok=True)
    with pytest.raises(FairstudyError, match="'z' is not one of"):
        epsilon_fairness(X, sensitive_features=group, reference="z")


def test_a_study_gives_it_beside_the_proxies():
    # Unless both groups count equally, the best guess is the larger group for everybody.
    is_b, is_noise = GROUP == "b", NOISE[:, 0] > norm.ppf(0.8)
    rows = pd.DataFrame({"s": np.where(is_b, "b", "a"), "proxy": is_b ^ is_noise})
    dataset = {"label": "y", "favourable": 1, "sensitive": {"s": {"reference": "a"}}}
    run = Run(frame_study(dataset, seeds=1), frame=rows.assign(y=(NOISE[:, 1] > 0).astype(int)))
    assert run.result("explanation")["proxies"]["epsilon"].iloc[0] == pytest.approx(0.2, abs=0.02)
