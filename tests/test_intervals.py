import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from fairstudy.auditing.verdicts import Z
from fairstudy.metrics import intervals

COUNT = st.integers(1, 200).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


def share(count):
    return np.array([count[0] / count[1]]), np.array([float(count[1])])


@given(COUNT, COUNT)
def test_wilson_newcombe_and_fisher(first, second):
    bands = [intervals.wilson(*share(count)) for count in (first, second)]
    assert np.ravel(bands[0](Z)[1:]) == pytest.approx(
        proportion_confint(*first, method="wilson"), abs=1e-9
    )
    difference = intervals.combined((1, bands[0]), (-1, bands[1]))
    theirs = confint_proportions_2indep(*first, *second, method="newcomb")
    assert np.ravel(difference(Z)[1:]) == pytest.approx(theirs, abs=1e-9)
    table = [[hits, size - hits] for hits, size in (first, second)]
    ours = intervals.equal_proportions(*share(first), *share(second), whole=True)
    assert ours == pytest.approx(fisher_exact(table).pvalue)


@pytest.mark.parametrize("counts", [(8, 15, 4, 15), (30, 200, 90, 310), (1, 12, 40, 100)])
def test_score_interval_for_a_ratio(counts):
    ours = intervals.score_ratio(*share(counts[:2]), *share(counts[2:]))(Z)[1:]
    theirs = confint_proportions_2indep(*counts, method="score", compare="ratio", correction=True)
    assert np.ravel(ours) == pytest.approx(theirs, rel=1e-4)


@given(COUNT, COUNT)
def test_a_ratios_interval_has_width_and_mirrors_its_inverse(first, second):
    _, low, high = intervals.score_ratio(*share(first), *share(second))(Z)
    _, inverse_low, _ = intervals.score_ratio(*share(second), *share(first))(Z)
    assert high > 1.001 * low
    assert inverse_low == pytest.approx(1 / high, rel=1e-6)


def test_a_ratios_interval_when_everybody_is_selected():
    _, low, high = intervals.score_ratio(*share((6, 6)), *share((50, 50)))(Z)
    square = Z**2 * 56 / 55
    assert [low.item(), high.item()] == pytest.approx([6 / (6 + square), (50 + square) / 50])


def test_an_inverted_interval_is_its_test():
    band = intervals.student(np.array([Z, 0]), np.ones(2), np.array(np.inf))
    assert intervals.inverted_test(band, 0) == pytest.approx([0.05, 1])


def test_quotient_is_fiellers_interval_for_normal_estimates():
    above, below = (
        intervals.student(np.array(m), np.array(0.1), np.array(np.inf)) for m in (0.6, 0.8)
    )
    roots = np.sort(np.roots([0.8**2 - (Z * 0.1) ** 2, -2 * 0.6 * 0.8, 0.6**2 - (Z * 0.1) ** 2]))
    assert intervals.quotient(above, below)(Z)[1:] == pytest.approx(roots)


def test_mantel_haenszel():
    tables = np.array([[[10, 20], [18, 12]], [[5, 45], [9, 21]], [[3, 1], [2, 2]]])
    sizes = tables.sum(axis=2).astype(float)
    shares = tables[..., 0] / sizes
    _, p_value = intervals.stratified(shares[:, 0], sizes[:, 0], shares[:, 1], sizes[:, 1])
    assert p_value == pytest.approx(
        StratifiedTable(list(tables)).test_null_odds(correction=True).pvalue
    )
