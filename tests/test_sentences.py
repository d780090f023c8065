"""Each headline sentence, from a table small enough to judge by eye, and from its opposite."""

import pandas as pd
import pytest
from studies import frame_study

from fairstudy.metrics.catalogue import METRICS
from fairstudy.output import names, terms
from fairstudy.report.frames import Frames
from fairstudy.report.openings import opening
from fairstudy.report.sentences import Narrator
from fairstudy.study.differences import ALIKE, FAIRER, LESS_FAIR
from fairstudy.study.effects import BETTER, NEGLIGIBLE, UNCERTAIN, WORSE

DATASET = {"label": "repaid", "favourable": 1, "sensitive": {"sex": {"reference": "men"}}}
SUBJECT = {"dataset": "d", "attribute": "sex", "group": "women", "reference": "men"}
MODEL = {"learner": "DT", "encoding": "integer", "sampler": "without-resampling"}
MODEL |= {"sensitive_attribute": "removed"}
STANDING = SUBJECT | MODEL | {"spd": 0.1, "bcr": 0.7, "di": 0.8, "di_low": 0.7, "di_high": 0.9}
STANDING |= {"gap_is_real": True, "four_fifths": "", "one_decision": False, "behind_fairest": True}
EFFECT = SUBJECT | {"factor": "learner", "level": "RF", "baseline": "DT", "metric": "spd"}
EFFECT |= {"p_value": 0.5, "settled_by": "more people", "people_needed": 12_000}
METHOD = {"factor": "mitigation", "level": "reject-option", "strength": 1.0}
METHOD |= {"attribute_at_decision": True}
LABELS = {"group_favourable": 150, "group_unfavourable": 250}
LABELS |= {"reference_favourable": 600, "reference_unfavourable": 400}
TREE = "decision tree (integer encoding, sensitive attribute removed)"
FOREST = TREE.replace("decision tree", "random forest")


def effect(verdict, change=0.0, reach=0.02, **others):
    ends = {"low": change - reach, "high": change + reach}
    return EFFECT | {"verdict": verdict, "change": change} | ends | others


def narrator(standings=({},), effects=(), config=None, dataset=None, **tables):
    rows = pd.DataFrame([STANDING | row for row in standings])
    rows = rows.eval("gap = abs(spd)\nspd_low = spd - 0.05\nspd_high = spd + 0.05")
    groups = rows[list(SUBJECT)].drop_duplicates()
    tables |= {
        "standings": rows.assign(spd_is_real=rows["gap_is_real"]),
        "effects": pd.DataFrame(effects, columns=list(effect("", **METHOD))),
        "focus": groups.head(1),
        "data-metrics": groups.assign(**LABELS),
    }
    study = frame_study(DATASET | (dataset or {}), reported=["spd", "npi"], **config or {})
    sources = {name: lambda table=table: [table] for name, table in tables.items()}
    return Narrator(Frames(sources, study), "d")


def headline(label, **tables):
    return narrator(**tables).headlines().get(label)


def mitigated(effects, **marks):
    point = STANDING | {"levels_down": False, "attribute_at_decision": True}
    points = pd.DataFrame([point, point | marks])
    points = points.assign(mitigation=["none", "reject-option"], strength=[0, 1])
    config = {"grid": {"mitigations": ["reject-option"]}}
    return narrator(effects=effects, config=config, frontier=points)


def test_one_decision():
    label = "One decision for everyone"
    assert headline(label, standings=[{}, {"learner": "RF"}]) is None
    assert headline(label, standings=[{}, {"one_decision": True, "learner": "RF"}]).startswith(
        f"1 of the 2 models gave everyone the same decision: {FOREST}."
    )
    assert opening(narrator([{"one_decision": True}])).answer[0] == (
        "Every model gave everyone the same decision."
    )


@pytest.mark.parametrize(
    ("row", "sentence"),
    [
        ({"spd": 0.2}, "The model gave the favourable decision less often to women than to men."),
        ({"spd": -0.2}, "The model gave the favourable decision less often to men than to women."),
        ({"gap_is_real": False}, "No model showed a clear gap between groups."),
    ],
)
def test_whom_the_gap_is_against(row, sentence):
    assert opening(narrator([row])).answer[0] == sentence


@pytest.mark.parametrize(
    ("verdicts", "words"),
    [
        (["pass", "inconclusive"], "none of the 2 models clearly broke it, and 1 clearly met it."),
        (
            ["breach", "inconclusive"],
            "1 of the 2 models clearly broke it, and none clearly met it.",
        ),
    ],
)
def test_how_many_break_the_80_percent_rule(verdicts, words):
    rows = [{"learner": str(at), "four_fifths": it} for at, it in enumerate(verdicts)]
    assert headline("The gap", standings=rows).endswith(words)


def test_how_many_people_are_affected():
    def said(**row):
        return opening(narrator([row])).affected[0]

    assert "400 people in the training set whose sex is women" in said(spd=0.2)
    assert "about 80 fewer (60 to 100) than it would at the rate for men" in said(spd=0.2)
    assert "1,000 people in the training set whose sex is men" in said(spd=-0.2)
    assert "about 200 fewer (150 to 250) than it would at the rate for women" in said(spd=-0.2)
    assert said(gap_is_real=False).startswith("No group is clearly worse off")


def test_what_matters_most():
    def said(*effects):
        return headline("Matters most", effects=effects)

    removal = {"factor": "sensitive_attribute", "level": "removed"}
    assert said(effect(BETTER, -0.2), effect(BETTER, -0.1, **removal)) == (
        "Random forest instead of decision tree narrows the gap by 20.0 percentage points "
        "(18.0 to 22.0)."
    )
    assert said(effect(BETTER, -0.2), effect(BETTER, -0.3, **removal)).startswith(
        "Hiding sex from the model narrows the gap by 30.0"
    )
    assert said(effect(WORSE, 0.1)).endswith("and at least one widens it.")
    assert said(effect(UNCERTAIN, 0.2, 0.3)) == "No choice clearly changes the gap."
    assert said(effect(NEGLIGIBLE)) == "No choice makes a change that matters to the gap."
    assert said() is None


def test_what_narrowing_the_gap_costs():
    def said(verdict, change, **marks):
        effects = [effect(BETTER, -0.2, **METHOD)]
        effects.append(effect(verdict, change, metric="accuracy", **METHOD))
        return " ".join(opening(mitigated(effects, **marks)).cost)

    assert "lowers accuracy by 3.0 percentage points (1.0 to 5.0)" in said(WORSE, -0.03)
    assert "30 more errors per 1,000. It needs the sensitive attribute" in said(WORSE, -0.03)
    assert "30 fewer errors per 1,000" in said(BETTER, 0.03)
    assert "no change that matters to accuracy (less than 1.0 percentage" in said(NEGLIGIBLE, 0)
    assert "too uncertain to call: +0.0 percentage points (−2.0 to +2.0)" in said(UNCERTAIN, 0)
    assert "levelling down" in said(WORSE, -0.03, levels_down=True)
    assert "levelling down" not in said(WORSE, -0.03)


def test_best_and_worst():
    def said(first, second, **marks):
        rows = [{"spd": first, "bcr": 0.6}, {"learner": "RF", "spd": second} | marks]
        rows[abs(first) > abs(second)]["behind_fairest"] = False
        return headline("Best and worst", standings=rows)

    assert said(0.1, -0.3).startswith(f"The fairest model is {TREE}, with a statistical parity")
    assert f"The model that performs best is {FOREST}" in said(0.1, -0.3)
    assert said(0.4, -0.3).startswith(f"The fairest model also performs best: {FOREST}")
    assert f"The least fair model is {TREE}" in said(0.4, -0.3)
    assert "1 more cannot be told apart" in said(0.1, 0.3, behind_fairest=False)
    assert said(0.1, 0.0, one_decision=True) is None


def test_a_model_is_as_fair_as_its_worst_group():
    forest, others = {"learner": "RF"}, {"group": "others"}
    rows = [{"spd": 0.0}, others | {"spd": 0.3}, forest | {"spd": 0.1}, forest | others]
    assert FOREST in narrator(rows).on_trade_off()[0]
    assert TREE in narrator(rows[::2]).on_trade_off()[0]


def test_whether_the_metrics_disagree():
    def said(spd, npi, levels=("RF",)):
        verdicts = {"spd": spd, "npi": npi}.items()
        rows = [effect(it, metric=name, level=level) for level in levels for name, it in verdicts]
        return headline("Other metrics", effects=rows)

    spd, npi = "statistical parity difference", "normalised prejudice index"
    assert said(BETTER, WORSE).endswith(f"tree is fairer by {spd}, but less fair by {npi}.")
    assert said(WORSE, BETTER).endswith(f"tree is fairer by {npi}, but less fair by {spd}.")
    assert said(BETTER, WORSE, ["RF", "LR"]).endswith(" They disagree in 1 more.")
    assert said(BETTER, BETTER) == said(BETTER, UNCERTAIN)
    assert said(BETTER, BETTER) == "The metrics never significantly disagree."
    assert said(BETTER, WORSE, []) is None


def test_what_is_too_uncertain():
    def said(**open_one):
        return headline("Too uncertain", effects=[sure, effect(UNCERTAIN, reach=0.05) | open_one])

    sure = effect(BETTER, -0.2, level="LR")
    assert said().startswith("1 of the 2 effects on a gap is too uncertain to call")
    assert said().endswith("A training set of about 12,000 people would settle one.")
    assert said(settled_by="more computing", people_needed=float("nan")).endswith(
        "A larger intervals.budget would probably settle 1."
    )
    assert said(verdict=NEGLIGIBLE) is None


def test_the_primary_metric_is_the_gap():
    both = [effect(BETTER, -0.2), effect(WORSE, 0.3, metric="di")]
    ratio = {"intervals": {"primary": "di"}}
    assert headline("Harm", effects=both) is None
    assert "widens the gap by a factor of 1.35" in headline("Harm", effects=both, config=ratio)
    assert "to men. The disparate impact for women is 0.800" in headline("The gap", config=ratio)


def test_harm_to_another_group_is_on_the_first_page():
    def said(verdict, change, p_value, groups=("others",)):
        rows = [effect(BETTER, -0.2, **METHOD), effect(UNCERTAIN, metric="accuracy", **METHOD)]
        rows += [effect(verdict, change, group=it, p_value=p_value, **METHOD) for it in groups]
        return " ".join(opening(mitigated(rows)).affected[1:])

    assert said(WORSE, 0.074, 0.001) == (
        "Reject option at strength 1 widens the gap for others by 7.4 percentage points "
        "(5.4 to 9.4)."
    )
    assert " may widen the gap for others" in said(UNCERTAIN, 0.074, 0.1)
    assert said(UNCERTAIN, 0.074, 0.6) == said(BETTER, -0.074, 0.001) == ""
    assert said(WORSE, 0.074, 0.001, "ABCDE").endswith("The gap may also widen for D and E.")


def test_the_largest_gap_between_two_groups():
    found = SUBJECT | {"gap": "largest between two groups", "mitigation": "none", "against": "7"}
    extremes = pd.DataFrame([found | {"value": 0.3, "low": 0.2, "high": 0.4}])
    assert headline("The gap", standings=[{}, {"group": "7"}], extremes=extremes).endswith(
        "is between women and group 7: 30.0 percentage points (20.0 to 40.0)."
    )
    assert "largest gap" not in headline("The gap", extremes=extremes)


@pytest.mark.parametrize(
    ("gap", "score", "claims"),
    [
        (BETTER, UNCERTAIN, ["Narrowed the gap that they target"]),
        (WORSE, WORSE, ["Widened the gap for women", "Lowered accuracy"]),
        (UNCERTAIN, BETTER, ["Had no clear effect on the gap"]),
        (NEGLIGIBLE, BETTER, ["Made no change that matters to the gap"]),
    ],
)
def test_what_the_mitigations_did(gap, score, claims):
    effects = [effect(gap, **METHOD), effect(score, metric="accuracy", **METHOD)]
    *said, mark = mitigated(effects).on_mitigations()
    assert said == [f"{claim}: reject option †." for claim in claims]
    assert mark.startswith("A method marked † needs the sensitive attribute")
    assert narrator(effects=effects).on_mitigations() == []


def chosen(choose, gap=FAIRER, limit="holds", loss=0.0, women=0.5, cut_off=5, **candidate):
    """The current model selects 30% of 400 women and 60% of 1,000 men."""

    def row(pipeline, metric, value, **more):
        ends = {"value": value, "low": value - 0.005, "high": value + 0.005, "verdict": None}
        return {"dataset": "d", "pipeline": pipeline, "metric": metric} | ends | more

    limit = limit if "bounds" in choose else ""
    rates = {"chosen": {"women": women, "men": 0.52}, "baseline": {"women": 0.3, "men": 0.6}}
    test = [row(it, "selection_rate", 0.51) for it in rates]
    test += [row("chosen", "accuracy", 0.8 - loss), row("baseline", "accuracy", 0.8)]
    test += [row("difference", "accuracy", -loss)]
    test += [row("chosen", "di", women / 0.52, verdict=limit, **SUBJECT)]
    if cut_off:
        test += [row("baseline", "di", 0.5, verdict=limit and "is broken", **SUBJECT)]
        test += [row("difference", "di", 0, verdict=gap)]
    selections = pd.DataFrame(
        SUBJECT | {"pipeline": role, "group": group, "n": n, "selection_rate": rates[role][group]}
        for role in rates
        for group, n in (("women", 400), ("men", 1000))
    )
    best = SUBJECT | MODEL | {"mitigation": "none", "outcome": "chosen", "baseline": True}
    best |= {"beats_constant": True, "attribute_at_decision": False, "selection_rate": 0.4}
    today = {"score": "points", "higher_is": "favourable", "threshold": cut_off}
    told = narrator(
        config={"choose": choose},
        dataset={"baseline": today},
        test=pd.DataFrame(test).assign(people=1400, looks=1),
        selections=selections.assign(selection_rate_low=0, selection_rate_high=1),
        candidates=pd.DataFrame([best | {"todays_performance": 0.8} | candidate]),
    )
    return opening(told)


LIMIT, SEARCH = {"bounds": "di>=0.8"}, {"fairest": "di"}


@pytest.mark.parametrize(
    ("given", "words", "is_alarming"),
    [
        ({}, "is fairer than the current model. On the test set it meets the", False),
        ({"gap": ALIKE}, "is not clearly fairer than the current model.", False),
        ({"gap": LESS_FAIR}, "is less fair than the current model.", True),
        ({"limit": "is broken"}, "On the test set it breaks the fairness limit.", True),
        ({"limit": "is not settled"}, "it may or may not meet the fairness limit.", False),
        ({"cut_off": None}, "cannot be compared with the current one", False),
        ({"outcome": "breaks a bound"}, "No model was chosen", True),
    ],
)
def test_whether_the_chosen_model_is_fairer_and_meets_the_limit(given, words, is_alarming):
    page = chosen(LIMIT, **given)
    assert words in page.answer[0]
    assert page.is_alarming == is_alarming
    assert "favourable decision to 51% of" in str(page.answer) or "to 40% of" in str(page.answer)


@pytest.mark.parametrize(
    ("given", "start", "end"),
    [
        ({}, "Yes", "and loses at most 1.0 percentage points of accuracy."),
        ({"loss": 0.012}, "Yes", "may be up to 1.7 percentage points worse."),
        ({"loss": 0.02}, "No better alternative", "worse than that of the current model."),
        ({"gap": ALIKE}, "Not confirmed", "not clearly fairer than the current model."),
        ({"gap": LESS_FAIR}, "No better alternative", "less fair than the current model."),
        ({"outcome": "gives up too much"}, "No better alternative", "was found."),
    ],
)
def test_whether_there_is_a_fairer_alternative(given, start, end):
    answer = chosen(SEARCH, **given).answer[0]
    assert answer.startswith(start)
    assert answer.endswith(end)


def test_who_gains_and_who_loses_by_the_chosen_model():
    rise, fall, left = chosen(SEARCH).affected
    assert rise.endswith("rise by 80 of 400 people for women.")
    assert fall.endswith("fall by 80 of 1,000 people for men.")
    assert "is women, the chosen model selects 8 fewer than it would at its rate for men" in left
    fall, _, harm = chosen(SEARCH, women=0.2).affected
    assert fall.endswith("by 80 of 1,000 people for men and by 40 of 400 people for women.")
    assert harm.endswith("is wider than under the current model for women.")
    assert not any("current" in it for it in chosen(LIMIT, cut_off=None).affected)


def test_whether_more_data_might_give_a_choice():
    assert "might meet the limit" in chosen(LIMIT, outcome="may break a bound").unknown[0]
    assert "might meet" not in str(chosen(LIMIT, outcome="breaks a bound").unknown)


def test_what_the_chosen_model_costs():
    assert chosen(SEARCH, loss=0.02).cost[1].endswith("wrong decisions rise by 28.")
    assert chosen(SEARCH, loss=-0.002).cost[1].endswith("fall by 3, which may be chance.")
    assert "the same decision" in chosen(SEARCH, beats_constant=False).cost[1]


def test_every_built_in_metric_and_level_has_words():
    study = frame_study(DATASET)
    assert not [it for it in METRICS if "added to this study" in terms.explained(it)]
    for factor in "learner", "sampler", "mitigation":
        unworded = {it for it in getattr(study, f"{factor}s") if names.level(factor, it) == it}
        assert unworded <= {"reweighing", "massaging"}
    assert names.level("mitigation", "mine+reject-option") == "mine + reject option"
