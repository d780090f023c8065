"""The two neural methods, each against its defining property, and life without their extra."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from test_mitigation import LAYOUT, LR, NEW_S, NEW_X, NEW_Y, S, X, Y, gap, seen_by

from fairstudy import FairstudyError
from fairstudy.mitigation.adversarial import AdversarialDebiasing
from fairstudy.mitigation.base import CRITERIA
from fairstudy.mitigation.deep.adversary import direction
from fairstudy.mitigation.fairgan import FairGAN


def debiased(learner=LR, rows=X, **settings):
    return AdversarialDebiasing(learner, **settings).fit(rows, Y, sensitive_features=S)


@given(st.integers(0, 1000), st.floats(0, 10))
def test_at_full_strength_the_predictor_never_helps_the_adversary(seed, alpha):
    own, adversarys = np.random.default_rng(seed).normal(size=(2, 5))
    step = -direction(own, adversarys, 1, alpha)
    assert step @ adversarys == pytest.approx(alpha * adversarys @ adversarys, abs=1e-9)
    np.testing.assert_array_equal(direction(own, adversarys, 0, 0), own)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_score_no_longer_tells_the_group(criterion):
    before, after = (
        debiased(criterion=criterion, strength=it).predict_proba(NEW_X)[:, 1] for it in (0, 1)
    )
    for labels in CRITERIA[criterion]:
        among = np.isin(NEW_Y, labels)
        told = [abs(roc_auc_score(NEW_S[among] == "a", it[among]) - 0.5) for it in (before, after)]
        assert told[1] < 0.04 < 0.09 < told[0]
    assert ((after > 0.5) == NEW_Y).mean() > 0.75


def test_the_gap_falls_as_the_strength_rises():
    gaps = [
        gap(debiased(strength=it).predict(NEW_X), NEW_Y, NEW_S, "parity") for it in (0, 0.05, 1)
    ]
    assert gaps[0] - 0.05 > gaps[1] > gaps[2] + 0.05


def test_with_next_to_no_adversary_the_learner_stays_at_its_own_optimum():
    learner, rows = LogisticRegression(C=0.01, tol=1e-8), X * [3, 0.5, 1, 1, 1, 1] + 2
    plain = clone(learner).fit(rows, Y).predict_proba(rows)
    assert abs(debiased(learner, rows, strength=1e-6).predict_proba(rows) - plain).max() < 0.03


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_hidden_layer_is_debiased_at_a_selection_rate():
    learner = MLPClassifier([8], learning_rate_init=0.02, max_iter=15)
    before, after = (debiased(learner, strength=it, rate=0.2).predict(NEW_X) for it in (0, 1))
    assert gap(after, NEW_Y, NEW_S, "parity") < gap(before, NEW_Y, NEW_S, "parity") / 2
    assert after.mean() == pytest.approx(0.2, abs=0.025)
    assert NEW_Y[after == 1].mean() > 0.75


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (AdversarialDebiasing(GaussianNB()), "the learner is neither"),
        (AdversarialDebiasing(LogisticRegression(class_weight="balanced")), "class_weight"),
        (AdversarialDebiasing(LR, penalty=-1), "penalty must be"),
        (FairGAN(LR, max_iter=0), "max_iter at least 1"),
        (FairGAN(LR, categorical=[0, 1, 2]), "at most 5,000 categories"),
    ],
)
def test_what_cannot_work_is_refused(method, message):
    with pytest.raises(FairstudyError, match=message):
        method.fit(X, Y, sensitive_features=S)


class Groups(FairGAN):
    """In a chain's second place, it notes the made-up rows with their groups."""

    def _fit(self, X, label, group):
        self.rows_ = pd.DataFrame(X).assign(label=label, group=np.ravel(self.groups_)[group])


def test_made_up_rows_look_real_and_then_hide_the_group():
    real = pd.DataFrame(X).assign(label=Y, group=pd.factorize(S)[0])
    faithful, fair = (
        FairGAN(Groups(), strength=it, **LAYOUT).fit(X, Y, sensitive_features=S).estimator_.rows_
        for it in (1e-6, 1)
    )
    assert abs(faithful.corr() - real.corr()).max(axis=None) < 0.15
    assert abs(faithful.mean() - real.mean()).max() < 0.15

    def spread(rows):
        return np.ptp(rows.groupby("group").mean()[[1, 3, "label"]].to_numpy(), axis=0)

    assert (spread(fair) < spread(real) / 2).all()
    assert fair[0].corr(fair["label"]) > 0.4  # merit still counts
    assert (fair[[3, 4, 5]].sum(axis=1) == 1).all()


def test_made_up_rows_keep_types_text_and_blanks():
    job = pd.Series(np.take(["cook", "clerk", None], X[:, 3:].argmax(axis=1)), dtype="category")
    frame = pd.DataFrame(
        {"merit": np.where(X[:, 2] > 1, np.nan, X[:, 0]), "age": (9 * X[:, 1]).astype(int)}
    ).assign(hours=X[:, 2], job=job)
    made = seen_by(FairGAN(max_iter=200), frame).X_
    assert made.dtypes.equals(frame.dtypes)
    assert len(made) == len(frame) > 10 * len(made.merge(frame))
    for name, values in made.items():
        assert values.dropna().isin(frame[name]).all()
        assert values.hasnans == frame[name].hasnans


WITHOUT_THE_EXTRA = """
import pickle, sys
import fairstudy, fairstudy.mitigation

assert "jax" not in sys.modules
sys.modules["jax"] = sys.modules["optax"] = None
print([method.predict(row).tolist() for method, row in pickle.load(sys.stdin.buffer)])
grid = {"datasets": ["german"], "encodings": ["numeric"], "learners": ["LR"]}
grid |= {"samplers": ["without-resampling"], "mitigations": ["fairgan", "adversarial-odds"]}
try:
    fairstudy.run({"study": "neural", "grid": grid})
except fairstudy.FairstudyError as error:
    print(error)
"""


def test_without_the_extra_models_decide_and_a_study_says_how_to_install_it():
    methods = debiased(), FairGAN(LR, max_iter=50, **LAYOUT).fit(X, Y, sensitive_features=S)
    given = pickle.dumps([(method, X[:20]) for method in methods])
    command = [sys.executable, "-c", WITHOUT_THE_EXTRA]
    said = subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout.decode()
    assert said.startswith(str([method.predict(X[:20]).tolist() for method in methods]))
    assert said.count('pip install ".[deep]"') == 2
