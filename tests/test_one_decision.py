"""A model that gives everyone the same decision has no gap, and gets no credit for it."""

from types import SimpleNamespace

import numpy as np
import pytest
from studies import with_sampling_errors
from test_choosing import cohort

from fairstudy.config.choice import Choice
from fairstudy.config.intervals import Intervals
from fairstudy.report.mitigation import methods
from fairstudy.report.sentences import Narrator
from fairstudy.study.analyse import analyse
from fairstudy.study.choose import candidates
from fairstudy.study.inputs import Questions
from fairstudy.study.tally import Tally, classifier

SUBJECT = {"dataset": "d", "attribute": "s", "group": "g1", "reference": "g0"}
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


class Frames:
    study = SimpleNamespace(
        datasets={"d": SimpleNamespace(sensitive=["s"])},
        performance="accuracy",
        intervals=Intervals(),
        mitigations_on=lambda dataset: ["m"],
    )

    def __init__(self, tally):
        self.found = analyse(
            "d", tally, cohort(2), Questions(["spd", "bcr"], ["spd"], {"learner": ["A"]})
        )

    def __call__(self, name, **levels):
        frame = self.found[name]
        frame = frame[(frame[list(levels)] == list(levels.values())).all(axis=1)]
        return frame.assign(classifier=classifier(frame)) if "learner" in frame else frame

    def heading(self, subject):
        return ""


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
    frames = Frames(counted)
    standings = frames.found["standings"]
    assert standings["one_decision"].tolist() == [False, True, False]
    assert standings["pareto"].tolist() == [True, False, False]
    assert standings["four_fifths"][1] == "gives one decision"
    narrator = Narrator(frames, SUBJECT)
    assert narrator.best_and_worst().startswith("Fairest: Ans, x, x (SPD 0.030).")
    assert "1 of 3 configurations gave everyone the same decision (Bns" in narrator.one_decision()
    claims = {claim for claim, names in methods(frames, SUBJECT).items() if names}
    assert "gave everyone the same decision" in claims
    assert not any("gap" in claim for claim in claims)

    table = candidates(counted, cohort(2), Choice(bounds="spd<=0.06")).sort_index()
    expected = ["chosen", "gives one decision", "gives one decision", "breaks a bound"]
    assert table["outcome"].tolist() == expected
    assert table.loc[table["baseline"], "learner"].tolist() in (["A"], ["C"])


def test_nothing_is_chosen_or_ranked_if_every_model_gives_one_decision():
    counted = tally({("A", "none"): CONSTANT["nobody"], ("B", "none"): CONSTANT["everybody"]})
    narrator = Narrator(Frames(counted), SUBJECT)
    assert (narrator.best_and_worst(), narrator.front()) == ("", [])
    table = candidates(counted, cohort(2), Choice(bounds="spd<=0.06"))
    assert set(table["outcome"]) == {"gives one decision"}


def test_a_method_is_not_blamed_for_a_learner_that_gave_one_decision_without_it():
    counted = tally({("A", "none"): CONSTANT["nobody"], ("A", "m"): CONSTANT["nobody"]})
    assert methods(Frames(counted), SUBJECT)["gave everyone the same decision"] == []
