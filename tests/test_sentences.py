"""Each headline sentence, from a table small enough to judge by eye, and from its opposite."""

from types import SimpleNamespace

import pandas as pd
import pytest

from fairstudy.config.intervals import Intervals
from fairstudy.report.frames import Frames
from fairstudy.report.sentences import Narrator, effect_sentence
from fairstudy.study.effects import BETTER, NEGLIGIBLE, UNCERTAIN, WORSE

SUBJECT = {"dataset": "d", "attribute": "sex", "group": "women", "reference": "men"}
STANDING = SUBJECT | {
    "classifier": "DT",
    "encoding": "integer",
    "sampler": "plain",
    "spd": 0.1,
    "bcr": 0.7,
    "gap": 0.1,
    "di": 0.8,
    "gap_is_real": True,
    "four_fifths": "",
    "one_decision": False,
    "behind_fairest": True,
}
EFFECT = SUBJECT | {
    "factor": "learner",
    "level": "RF",
    "baseline": "DT",
    "metric": "spd",
    "p_value": 0.5,
    "settled_by": "more people",
    "people_needed": 12_000,
}


def effect(verdict, change=0.0, reach=0.02, **others):
    ends = {"low": change - reach, "high": change + reach}
    return EFFECT | {"verdict": verdict, "change": change} | ends | others


def narrator(standings=({},), effects=(), methods=(), primary="spd", **more):
    tables = {
        "standings": pd.DataFrame([STANDING | row for row in standings]),
        "effects": pd.DataFrame(effects, columns=list(effect("", strength=1))),
    } | more
    tables["standings"]["gap"] = tables["standings"]["spd"].abs()
    study = SimpleNamespace(
        titles={"d": "Loans"},
        datasets={"d": SimpleNamespace(sensitive=["sex"])},
        reported=["spd", "npi"],
        performance="bcr",
        intervals=Intervals(primary=primary),
        mitigations_on=lambda dataset: list(methods),
    )
    sources = {name: lambda table=table: [table] for name, table in tables.items()}
    return Narrator(Frames(sources, study), SUBJECT)


def headline(label, **tables):
    return narrator(**tables).headlines().get(label)


def test_one_decision():
    label = "One decision for everyone"
    assert headline(label, standings=[{}, {}]) is None
    assert headline(label, standings=[{}, {"one_decision": True, "classifier": "RF"}]).startswith(
        "1 of 2 configurations gave everyone the same decision (RF, integer, plain)."
    )
    assert "plain; 2 more)" in headline(label, standings=[{"one_decision": True}] * 5)


@pytest.mark.parametrize(
    ("row", "opening"),
    [
        ({"spd": 0.2}, "1 of 1 configurations show a real gap against women. SPD runs from 0.200"),
        ({"spd": -0.2}, "1 of 1 configurations show a real gap against men. SPD runs from -0.200"),
        ({"gap_is_real": False}, "None of 1 configurations shows a gap beyond doubt."),
    ],
)
def test_whom_the_gap_is_against(row, opening):
    assert headline("The gap", standings=[row]).startswith(opening)


@pytest.mark.parametrize(
    ("breaches", "words"),
    [(0, "none surely breaks"), (1, "1 surely breaks"), (2, "2 surely break")],
)
def test_how_many_break_the_80_percent_rule(breaches, words):
    rows = [{"spd": 0.05}, *[{"spd": 0.3, "four_fifths": "breach"} for _ in range(breaches)]]
    assert headline("The gap", standings=rows).endswith(f"; {words} the 80% rule.")


def test_what_matters_most():
    def said(*effects):
        return headline("Matters most", effects=effects)

    removal = {"factor": "sensitive_attribute", "level": "removed"}
    assert said(effect(BETTER, -0.2), effect(BETTER, -0.1, **removal)) == (
        "RF instead of DT narrows the gap by 0.200 (0.180 to 0.220)."
    )
    assert said(effect(WORSE, 0.1), effect(WORSE, 0.2, **removal)) == (
        "Removing sex widens the gap by 0.200 (0.180 to 0.220)."
    )
    assert said(effect(UNCERTAIN, 0.2, 0.3)) == "No choice changes the gap beyond doubt."
    assert said() is None


def test_best_and_worst():
    def said(first, second, **marks):
        rows = [{"spd": first, "bcr": 0.6}, {"classifier": "RF", "spd": second} | marks]
        rows[abs(first) > abs(second)]["behind_fairest"] = False
        return headline("Best and worst", standings=rows)

    assert said(0.1, -0.3) == (
        "Fairest: DT, integer, plain (SPD 0.100). Least fair: RF, integer, plain (-0.300). "
        "Best BCR: RF, integer, plain (0.700)."
    )
    assert said(0.4, -0.3, bcr=0.5) == (
        "Fairest: RF, integer, plain (SPD -0.300). Least fair: DT, integer, plain (0.400). "
        "Best BCR: DT, integer, plain (0.600)."
    )
    assert "with 1 more too close to tell apart" in said(0.1, 0.3, behind_fairest=False)
    assert said(0.1, 0.0, one_decision=True) is None


def test_whether_the_metrics_disagree():
    def said(spd, npi, levels=("RF",)):
        verdicts = {"spd": spd, "npi": npi}.items()
        rows = [effect(it, metric=name, level=level) for level in levels for name, it in verdicts]
        return headline("Metrics disagree", effects=rows)

    assert said(BETTER, WORSE) == "RF instead of DT is fairer by SPD but less fair by NPI."
    assert said(WORSE, BETTER) == "RF instead of DT is fairer by NPI but less fair by SPD."
    assert said(BETTER, WORSE, ["RF", "LR"]).endswith(" They conflict on 1 more.")
    assert said(BETTER, BETTER) == said(BETTER, UNCERTAIN)
    assert said(BETTER, BETTER) == "On no choice do they conflict beyond doubt."
    assert said(BETTER, WORSE, []) is None


def test_what_is_too_uncertain():
    def said(**open_one):
        return headline("Too uncertain", effects=[sure, effect(UNCERTAIN, reach=0.05) | open_one])

    sure = effect(BETTER, -0.2, level="LR")
    assert said() == (
        "1 of 2 effects on the gap (learner). Only more people would settle 1: about 12,000 in the "
        "training part."
    )
    assert said(settled_by="more computing", people_needed=float("nan")).endswith(
        "(learner). More computing would probably settle 1: raise intervals.budget."
    )
    assert said(verdict=NEGLIGIBLE) == "No effect on the gap of 0.01 or more is left open."
    assert headline("Too uncertain") is None


def test_no_change_that_matters():
    (row,) = pd.DataFrame([effect(NEGLIGIBLE)]).itertuples()
    assert effect_sentence(row, 0.02) == (
        "RF instead of DT makes no change that matters to the gap (less than 0.02)."
    )


def test_the_primary_metric_is_the_gap():
    both = [effect(BETTER, -0.2), effect(WORSE, 0.3, metric="di")]
    assert "narrows the gap by 0.200" in headline("Matters most", effects=both)
    assert "widens the gap by 0.300" in headline("Matters most", effects=both, primary="di")
    assert "against women. DI runs from 0.800" in headline("The gap", primary="di")


def test_harm_to_another_group():
    def said(verdict, change, p_value):
        method = {"factor": "mitigation", "level": "m", "strength": 0.5}
        other = effect(verdict, change, group="others", p_value=p_value, **method)
        return headline("Harm", effects=[effect(BETTER, -0.2, **method), other])

    assert said(WORSE, 0.074, 0.001) == (
        "M at strength 0.5 widens the gap for others, by 0.074 (+0.054 to +0.094)."
    )
    assert " may widen the gap for others" in said(UNCERTAIN, 0.074, 0.1)
    assert said(UNCERTAIN, 0.074, 0.6) is None
    assert said(BETTER, -0.074, 0.001) is None


def test_the_largest_gap_between_two_groups():
    found = SUBJECT | {"gap": "largest between two groups", "mitigation": "none", "against": "x"}
    extremes = pd.DataFrame([found | {"value": 0.3, "low": 0.2, "high": 0.4}])
    assert headline("Largest gap", standings=[{}, {"group": "x"}], extremes=extremes).endswith(
        "is between women and x: SPD is 0.300 (0.200 to 0.400)."
    )
    assert headline("Largest gap", extremes=extremes) is None


@pytest.mark.parametrize(
    ("gap", "score", "claims"),
    [
        (BETTER, UNCERTAIN, "1 surely narrowed the targeted gap"),
        (WORSE, WORSE, "1 surely widened the gap; 1 surely lowered BCR"),
        (UNCERTAIN, BETTER, "1 had no effect on the gap that this data can show"),
    ],
)
def test_what_the_mitigations_did(gap, score, claims):
    method = {"factor": "mitigation", "level": "m", "strength": 1}
    effects = [effect(gap, **method), effect(score, metric="bcr", **method)]
    point = STANDING | {"learner": "DT", "sensitive_attribute": "kept", "levels_down": False}
    points = pd.DataFrame([point, point]).assign(
        mitigation=["none", "m"], strength=[0, 1], attribute_at_decision=False
    )
    assert headline("Mitigation", effects=effects, methods=["m"], frontier=points) == (
        f"Of 1 methods, at one strength or more: {claims}."
    )
    assert headline("Mitigation", effects=effects) is None


def test_other_groups():
    def said(is_real):
        other = {"group": "7", "spd": 0.25, "gap_is_real": is_real}
        return narrator(standings=[{}, other]).other_groups()

    assert said(True) == [
        "1 of 1 show a real gap in most configurations; "
        "the median SPD is furthest out for group 7 (0.250)."
    ]
    assert said(False) == ["0 of 1 show a real gap in most configurations."]
    assert narrator().other_groups() == []
