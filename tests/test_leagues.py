"""Method against method."""

import numpy as np
import pandas as pd
import pytest
from study_coverage import DATASET, population

import fairstudy
from fairstudy.mitigation import GroupThresholds
from fairstudy.report.exhibits.methods import critical_difference
from fairstudy.study.equal_gaps import at_gap
from fairstudy.study.leagues import across_datasets


class Careless(GroupThresholds):
    """Tosses a coin for half of the people."""

    def _chances(self, scores, group):
        return 0.25 + super()._chances(scores, group) / 2


def on_curve(gaps, performance, limit):
    """With one replicate, in which every gap is 0.01 wider."""
    gaps = np.array(gaps).reshape(len(gaps), -1, 1) + np.array([0, 0.01])
    return at_gap(
        gaps,
        np.tile(np.array(performance)[:, None], 2),
        np.full(gaps.shape[1:], np.reshape(limit, (-1, 1))),
    )


def test_performance_is_read_off_the_frontier():
    gaps, performance = [0.2, 0.12, 0.04], [0.9, 0.88, 0.8]
    assert on_curve(gaps, performance, 0.1) == pytest.approx([0.86, 0.85])
    assert on_curve(gaps, performance, 0.3) == pytest.approx([0.9, 0.9])
    assert np.isnan(on_curve(gaps, performance, 0.02)).all()
    assert on_curve([0.2, -0.2], [0.9, 0.7], 0.01)[0] == pytest.approx(0.805)
    assert on_curve([[0.2, 0], [0, 0.2]], [0.9, 0.8], 0.15)[0] == pytest.approx(0.875)
    assert np.isnan(on_curve([[0.2, 0], [0, 0.2]], [0.9, 0.8], 0.05)).all()
    assert on_curve([[0.2, 0], [0, 0.2]], [0.9, 0.8], [0.05, 0.3])[0] == pytest.approx(0.825)
    assert on_curve([0.2, 0, np.nan], [0.9, 0.8, 0.99], 0.1)[0] == pytest.approx(0.85)


@pytest.fixture(scope="module")
def result():
    thresholds = {"class": "fairstudy.mitigation.GroupThresholds", "strengths": [0.6, 1]}
    methods = {"first": thresholds, "same": thresholds, "reweighing": {"strengths": 0.1}}
    methods["careless"] = {"class": "test_leagues.Careless", "strengths": [0.6, 1]}
    grid = {"encodings": "numeric", "samplers": "without-resampling", "learners": "LR"}
    grid |= {"sensitive_attribute": "removed", "mitigations": list(methods)}
    tables = {f"d{n}": population(n, 2500, bias=1.2, noise=0.5, minority=0.4) for n in range(5)}
    config = {"study": "s", "seeds": 1, "folds": 2, "intervals": {"budget": 9}, "grid": grid}
    config |= {"mitigations": methods, "datasets": dict.fromkeys(tables, DATASET)}
    return fairstudy.run(config, data=tables)


def test_the_planted_best_ranks_first_and_identical_methods_tie(result):
    found = result.tables["methods"].query("target == 'no gap'")
    standings = found.groupby("mitigation")["standing"].agg(set).to_dict()
    standings["careless"].discard("does not reach the gap")  # its coins can leave a chance gap
    assert standings == {
        "first": {"best"},
        "same": {"best"},
        "careless": {"behind"},
        "reweighing": {"does not reach the gap"},
    }
    ranks = result.tables["method-ranks"].query("target == 'no gap'").set_index("mitigation")
    counts = ranks[["mean_rank", "wins", "ties", "losses"]].T.to_dict("list")
    assert counts["first"] == counts["same"] == [1.5, 5, 5, 0]
    assert counts["careless"] == [3, 0, 0, 10]
    assert counts["reweighing"] == [1, 0, 0, 0]  # it needs no attribute, and so has no rival


def test_the_summary_names_the_best_methods(result):
    summary = " ".join(str(result.summary).split())
    assert "with the sensitive attribute, first on logistic regression keeps the best" in summary
    assert "Not clearly behind it: same." in summary
    assert "without the sensitive attribute, no method is enough." in summary


def test_every_method_has_a_fitting_time(result):
    times = result.tables["fitting-times"].groupby("mitigation")["times_the_learner"].median()
    assert times["none"] == 1
    assert times["first"] > 1.5  # three inner fits besides


def test_five_datasets_get_a_critical_difference(result):
    (name,) = (it for it in result.figures if "critical-difference" in it)
    labels = [panel.get_xlabel() for panel in result.figures[name].axes]
    assert "Mean rank (critical difference 1.48)" in labels
    # Demšar (2006), section 3.2.2: four classifiers on 14 datasets.
    assert critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)


def test_a_method_that_missed_a_dataset_has_no_mean_rank():
    league = {"metric": "spd", "target": "no gap", "attribute_at_decision": False, "pipeline": "LR"}
    rows = [("x", "a", 1), ("x", "b", 2), ("x", "c", 3), ("y", "c", 1), ("y", "b", 2)]
    found = pd.DataFrame(rows, columns=["dataset", "mitigation", "rank"])
    table = across_datasets(found.assign(**league, wins=0, ties=0, losses=0))
    assert table[["mitigation", "mean_rank"]].to_numpy().tolist() == [["b", 1.5], ["c", 1.5]]


def test_a_gap_that_some_group_lacks_ranks_no_method():
    table = population(0, 600, bias=1.2, noise=0.5, minority=0.4)
    ((attribute, _),) = DATASET["sensitive"].items()
    table[attribute] = table[attribute].astype(str)
    refused = table.index[table[DATASET["label"]] != DATASET["favourable"]]
    table.loc[refused[:40], attribute] = "never favoured"
    grid = {"encodings": "numeric", "samplers": "without-resampling", "learners": "LR"}
    grid |= {"sensitive_attribute": "removed", "mitigations": ["first", "second"]}
    method = {"class": "fairstudy.mitigation.GroupThresholds", "strengths": [1]}
    methods = dict.fromkeys(grid["mitigations"], method | {"parameters": {"criterion": "odds"}})
    config = {"seeds": 1, "folds": 2, "intervals": {"budget": 4}, "grid": grid}
    result = fairstudy.run(
        config | {"mitigations": methods, "datasets": {"d": DATASET}}, {"d": table}
    )
    assert set(result.tables["methods"]["standing"]) == {"undefined"}
