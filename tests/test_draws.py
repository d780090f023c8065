import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from imblearn.over_sampling import RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from sklearn.model_selection import StratifiedKFold

from fairstudy.data.draws import stratified_folds
from fairstudy.data.records import Part
from fairstudy.study.resample import picked, sample_weights

SEEDS = st.integers(0, 2**32 - 1)
# Small sizes make ties between classes, and classes that are absent.
SIZES = st.lists(st.integers(0, 6) | st.integers(0, 400), min_size=2, max_size=6)
SAMPLERS = {
    "imblearn.under_sampling.RandomUnderSampler": RandomUnderSampler,
    "imblearn.over_sampling.RandomOverSampler": RandomOverSampler,
}


def shuffled_classes(sizes, seed):
    return np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@given(SIZES, SEEDS, st.sampled_from(list(SAMPLERS)), st.sampled_from([None, "all"]))
def test_samples_are_those_of_imbalanced_learn(sizes, seed, path, strategy):
    assume(np.count_nonzero(sizes) > 1)
    class_of, rows = shuffled_classes(sizes, seed), np.arange(sum(sizes))
    parameters = {"sampling_strategy": strategy} if strategy else {}
    theirs = SAMPLERS[path](random_state=seed, **parameters)
    theirs.fit_resample(rows[:, None], class_of)
    ours = picked({"class": path, "parameters": parameters}, rows, class_of, seed)
    np.testing.assert_array_equal(ours, theirs.sample_indices_)


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.filterwarnings("ignore:The number of unique classes")
@given(SIZES, SEEDS, st.integers(2, 10))
def test_folds_are_those_of_scikit_learn(sizes, seed, folds):
    assume(max(sizes) >= folds)
    stratum = shuffled_classes(sizes, seed)
    ours = stratified_folds(stratum, folds, seed)
    theirs = StratifiedKFold(folds, shuffle=True, random_state=seed).split(stratum, stratum)
    for number, (_, validation) in enumerate(theirs):
        np.testing.assert_array_equal(np.flatnonzero(ours == number), validation)


@pytest.mark.parametrize("path", SAMPLERS)
def test_rows_of_one_class_stay_as_they_are(path):
    rows, label = np.arange(4), np.array([1, 1, 1, 0])
    part = Part(0, 1, rows, label, np.zeros(4, int), rows, np.ones(4, bool))
    sampler = {"class": path, "parameters": {"sampling_strategy": "all"}, "balance": "label"}
    assert sample_weights(part, label == 1, sampler, seed=0).tolist() == [1, 1, 1, 0]


def test_too_few_people_for_the_folds_are_refused():
    with pytest.raises(ValueError, match="enough people for 3 folds"):
        stratified_folds(np.array([0, 0, 1, 1]), 3, seed=0)
