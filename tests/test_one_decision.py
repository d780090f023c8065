"""A model that gives everyone the same decision has no gap, and gets no credit for it."""

import numpy as np
import pytest
from studies import frame_study, with_sampling_errors
from test_choosing import cohort

from fairstudy.config.choice import Choice
from fairstudy.report.frames import Frames
from fairstudy.report.gaps import Gaps
from fairstudy.report.mitigation import methods
from fairstudy.study.analyse import analyse
from fairstudy.study.choose import candidates
from fairstudy.study.inputs import Questions
from fairstudy.study.tally import Tally

USEFUL = [[0.2, 0.8], [0.17, 0.77]]  # the selection rates, by group and label
CONSTANT = {"nobody": [0] * 5, "everybody": [1] * 5, "by fold": [0, 1, 0, 1, 1]}


def tally(configurations):
    """From each (learner, mitigation) to its selection rates in five folds."""
    keys = {"encoding": "x", "sampler": "x", "sensitive_attribute": "removed", "split": 0}
    keys |= {"attribute_at_decision": False, "criterion": "parity", "seed": 0}
    records = []
    for (learner, mitigation), folds in configurations.items():
        for fold, rates in enumerate(folds):
            rates = np.broadcast_to(rates, (2, 2))
            counts = np.stack([1 - rates, rates], axis=-1) * [[9000], [1000]]
            levels = {"learner": learner, "mitigation": mitigation, "fold": fold}
            levels["strength"] = float(mitigation != "none")
            records.append(keys | levels | dict.fromkeys(["own", "shared", "sample"], counts))
    return with_sampling_errors(Tally.of(records))


def frames_of(tally):
    questions = Questions(["spd", "bcr"], ["spd"], {"learner": ["A"]})
    found = analyse("d", tally, cohort(2), questions)
    dataset = {"label": "y", "favourable": 1, "sensitive": {"s": {}}}
    defined = {"m": {"class": "fairstudy.mitigation.Massaging"}}
    study = frame_study(dataset, grid={"mitigations": ["m"]}, mitigations=defined)
    return Frames({name: lambda it=it: [it] for name, it in found.items()}, study)


@pytest.mark.parametrize("folds", CONSTANT.values(), ids=CONSTANT)
def test_it_is_flagged_and_is_never_fairest_or_chosen(folds):
    counted = tally(
        {
            ("A", "none"): [USEFUL] * 5,
            ("A", "m"): folds,
            ("B", "none"): folds,
            ("C", "none"): [[[0.2, 0.8], [0.1, 0.5]]] * 5,
        }
    )
    frames = frames_of(counted)
    standings = frames("standings")
    assert standings["one_decision"].tolist() == [False, True, False]
    assert standings["pareto"].tolist() == [True, False, False]
    assert standings["four_fifths"][1] == "gives one decision"
    gaps = Gaps(frames, "d")
    assert "A (x, x, sensitive attribute removed)" in gaps.best_and_worst()[0]
    assert "1 of the 3 models gave everyone the same decision: B (" in gaps.one_decision()
    assert "Gave everyone the same decision" in methods(frames, "d")
    assert not any("the gap" in claim for claim in methods(frames, "d"))

    table = candidates(counted, cohort(2), Choice(bounds="spd<=0.06")).sort_index()
    expected = ["chosen", "gives one decision", "gives one decision", "breaks a bound"]
    assert table["outcome"].tolist() == expected
    assert table.loc[table["baseline"], "learner"].tolist() in (["A"], ["C"])


def test_nothing_is_chosen_or_ranked_if_every_model_gives_one_decision():
    counted = tally({("A", "none"): CONSTANT["nobody"], ("B", "none"): CONSTANT["everybody"]})
    assert Gaps(frames_of(counted), "d").best_and_worst() == []
    table = candidates(counted, cohort(2), Choice(bounds="spd<=0.06"))
    assert set(table["outcome"]) == {"gives one decision"}


def test_a_method_is_not_blamed_for_a_learner_that_gave_one_decision_without_it():
    counted = tally({("A", "none"): CONSTANT["nobody"], ("A", "m"): CONSTANT["nobody"]})
    assert "Gave everyone the same decision" not in methods(frames_of(counted), "d")
