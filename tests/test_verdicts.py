"""An audit never passes by a misreading, and a reader can follow each verdict."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_tables import repeated

from fairstudy import FairstudyError, audit
from fairstudy.cli import main

USUAL = {"decision": "d", "favourable": 1, "sensitive": "s"}


def selected(**groups):
    """Each group as (selected, size)."""
    rows = [[(s, 1, hits), (s, 0, size - hits)] for s, (hits, size) in groups.items()]
    return repeated("s d", [row for pair in rows for row in pair])


def gaps(result, metric):
    return result.gaps.query("metric == @metric").set_index("group")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Audits a table from the command line. Returns the status, and the result or the message."""
    monkeypatch.chdir(tmp_path)

    def run(table, *arguments):
        table.to_csv("t.csv", index=False)
        try:
            status = main(["audit", "t.csv", "--json", *arguments])
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if printed.out else printed.err

    return run


def impact(result):
    return next(it["value"] for it in result["gaps"] if it["metric"] == "impact_ratio")


@pytest.mark.parametrize(
    ("yes", "no", "favourable", "blank"),
    [
        ("yes", "", "yes", "unfavourable"),
        ("x", "", "x", "unfavourable"),
        ("", "no", "yes", "favourable"),
    ],
)
def test_one_value_and_blanks_need_the_blanks_meaning(command, yes, no, favourable, blank):
    table = selected(m=(80, 100), f=(40, 100)).replace({"d": {1: yes, 0: no}})
    options = ["--decision", "d", "--favourable", favourable, "--sensitive", "s", "--fail-on", "di"]
    status, message = command(table, *options)
    assert status == 2
    assert f"--blank-decision {blank}" in message
    status, result = command(table, *options, "--blank-decision", blank)
    assert (status, impact(result)) == (3, 0.5)
    assert command(table, *options, "--blank-decision", "unknown")[0] == 4


def test_a_label_of_one_value_and_blanks():
    table = selected(m=(50, 100), f=(50, 100)).assign(y=[1, None] * 100)
    with pytest.raises(FairstudyError, match="--blank-label unfavourable"):
        audit(table, **USUAL, label="y")
    result = audit(table, **USUAL, label="y", blank_label="unfavourable")
    assert result.groups["base_rate"].tolist() == [0.5, 0.5]


def test_minus_is_a_decision_beside_plus(command):
    table = selected(m=(80, 100), f=(40, 100)).replace({"d": {1: "+", 0: "-"}})
    options = ["--decision", "d", "--favourable", "+", "--sensitive", "s", "--fail-on", "di"]
    status, result = command(table, *options)
    assert (status, impact(result)) == (3, 0.5)


@pytest.mark.parametrize("hits", [0, 500])
@pytest.mark.parametrize("bound", ["di", "spd", "impact_ratio", "accuracy_difference"])
def test_nothing_passes_when_everyone_has_the_same_decision(hits, bound):
    table = selected(m=(hits, 500), f=(hits, 500)).assign(y=[0, 1] * 500)
    result = audit(table, **USUAL, label="y", fail_on=bound)
    assert result.outcome == "inconclusive"
    assert result.findings[0].startswith("Everyone gets the same decision")


@pytest.mark.parametrize(
    ("scores", "threshold", "message"),
    [
        ([0.2, 0.9], 50, "run from 0.2 to 0.9"),
        ([300, 850], 0.5, "run from 300 to 850"),
        ([0.2, 0.9], [0.5, 5], "threshold of 5 "),
        (["0%", "90%"], 0.5, "Give 50 for 50%"),
    ],
)
def test_a_threshold_on_another_scale_is_refused(scores, threshold, message):
    table = pd.DataFrame({"s": list("aabb") * 5, "r": scores * 10})
    with pytest.raises(FairstudyError, match=message):
        audit(table, sensitive="s", score="r", higher_is="unfavourable", threshold=threshold)


@pytest.mark.parametrize(
    "more",
    [
        ["--weight", "d", "--weight", "e"],
        ["--higher-is", "unfavourable"],
        ["--sensitive", "s=f"],
        ["--cut", "s=1", "--cut", "s=2"],
        ["--out", "a", "--out", "b"],
    ],
)
def test_a_repeated_option_is_not_dropped(command, more):
    table = selected(m=(8, 10), f=(4, 10)).assign(e=[0, 1] * 10)
    options = [
        "--score",
        "d",
        "--higher-is",
        "favourable",
        "--threshold",
        "1",
        "--sensitive",
        "s=m",
    ]
    status, message = command(table, *options, *more)
    assert status == 2
    assert "twice" in message


def test_every_bound_on_a_metric_counts():
    table = selected(m=(5000, 10_000), f=(4250, 10_000))
    for bounds in ["di<0.8", "di<0.95"], ["di<0.95", "di<0.8"]:
        assert audit(table, **USUAL, fail_on=bounds).outcome == "breach"
    assert audit(table, **USUAL, fail_on="di<0.8").outcome == "pass"


@pytest.mark.parametrize(
    ("name", "argument", "reference"),
    [("Age >= 62", "Age >= 62", "a"), ("Age >= 62", "age >= 62=>=b", ">=b"), ("s=x", "s=x", "a")],
)
def test_a_column_with_an_equals_sign(command, name, argument, reference):
    table = selected(**{"a": (8, 20), ">=b": (4, 10)}).rename(columns={"s": name})
    _, result = command(table, "--decision", "d", "--favourable", "1", "--sensitive", argument)
    assert result["gaps"][0]["reference"] == reference


@pytest.mark.parametrize("small", [(4, 6), (5, 5), (7, 11)])
def test_a_small_benchmark_hides_no_breach(small):
    result = audit(selected(A=(600, 1000), B=(300, 1000), C=small), **USUAL, fail_on="impact_ratio")
    assert gaps(result, "impact_ratio")["verdict"].to_dict() == {"A": "inconclusive", "B": "breach"}
    assert result.outcome == "breach"


def test_a_small_group_that_could_be_the_highest_allows_no_pass():
    result = audit(selected(A=(600, 1000), B=(590, 1000), C=(3, 6)), **USUAL)
    assert gaps(result, "impact_ratio").loc["B", "verdict"] == "inconclusive"


@settings(max_examples=25)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(5, 300)), min_size=2, max_size=5))
def test_the_printed_interval_decides(groups):
    table = selected(**{f"g{n}": (int(p * size), size) for n, (p, size) in enumerate(groups)})
    result = audit(table.assign(y=table.index % 2), **USUAL, label="y")
    for row in result.gaps.query("verdict != ''").itertuples():
        least, most = result.options.bounds()[row.metric]
        low, high = row.low_adjusted, row.high_adjusted
        assert (row.verdict == "breach") == (high < least or low > most)
        assert (row.verdict == "pass") == (least <= low and high <= most)
    if printed := re.search(r"“(\w+)” gets .* interval (\S+) to (\S+)\)", result.findings[0]):
        row = gaps(result, "impact_ratio").loc[printed[1]]
        assert printed.groups()[1:] == (f"{row.low_adjusted:.2f}", f"{row.high_adjusted:.2f}")


@pytest.mark.parametrize(
    "more",
    [
        {"label": "y"},
        {"sensitive": ["s", "t"]},
        {"by": "t"},
        {"score": "y", "higher_is": "favourable"},
    ],
)
def test_a_breach_stays_one_when_more_is_asked(more):
    table = selected(m=(270, 450), f=(180, 450))
    table = table.assign(y=table.index % 2, t=table.index % 7)
    found = audit(table, **USUAL | more).gaps.query("metric == 'di'").iloc[0]
    assert found["verdict"] == "breach"
    assert found["high_adjusted"] == found["high"]


@pytest.mark.parametrize("name", ["Decline to self-identify", "Prefer not to say", "Unknown"])
def test_a_non_answer_sets_no_standard(name):
    table = selected(**{"f": (480, 1000), "m": (550, 1100), name: (1800, 2000)})
    result = audit(table, **USUAL, fail_on="impact_ratio")
    assert set(result.gaps["reference"]) == {"m"}
    assert result.groups.set_index("group").loc[name, "selection_rate"] == 0.9
    assert result.outcome == "pass"


def stratified(**strata):
    tables = [selected(f=f, m=m).assign(t=name) for name, (f, m) in strata.items()]
    return audit(pd.concat(tables), **USUAL | {"sensitive": {"s": "m"}}, by="t").findings


def test_strata_that_disagree_are_no_reversal():
    found = stratified(Q1=[(35, 50), (15, 50)], Q2=[(5, 50), (45, 50)])
    assert re.search(r"within Q2;.*That breaches", found[0])
    assert not any("reverses" in it or "vanishes" in it for it in found)


def test_a_gap_that_vanishes_is_no_reversal():
    found = stratified(hi=[(18, 20), (89, 100)], lo=[(10, 100), (2, 20)])
    assert found[0].startswith("The gap vanishes within strata")
    assert not any("reverses" in it for it in found)


def test_noise_and_thin_strata_are_neither():
    noise = stratified(a=[(11, 20), (10, 20)], b=[(3, 20), (5, 20)])
    thin = stratified(a=[(2, 6), (4, 6)], b=[(20, 60), (32, 60)], c=[(3, 6), (3, 6)])
    assert not any("reverses" in it or "vanishes" in it for it in noise + thin)


def test_berkeley_is_a_reversal():
    """Bickel, Hammel and O'Connell (1975)."""
    men = [(512, 825), (353, 560), (120, 325), (138, 417), (53, 191), (22, 373)]
    women = [(89, 108), (17, 25), (202, 593), (131, 375), (94, 393), (24, 341)]
    found = stratified(**dict(zip("ABCDEF", zip(women, men, strict=True), strict=True)))
    assert found[0].startswith("Pooling reverses a gap")


def monthly(people, months=24):
    table = pd.concat(people.assign(month=month) for month in range(months))
    return table.assign(employee_id=[f"E{number:03}" for number in table.index])


def test_a_persons_months_are_one_person():
    people = selected(m=(7, 10), f=(4, 10), x=(0, 1))
    result = audit(monthly(people), **USUAL | {"sensitive": {"s": "m"}}, fail_on="di")
    assert result.outcome == "inconclusive"
    assert result.groups.set_index("group")["withheld"].to_dict() == {
        "f": False,
        "m": False,
        "(unnamed 1)": True,
    }
    once = audit(people, **USUAL | {"sensitive": {"s": "m"}})
    np.testing.assert_allclose(result.gaps[["low", "high"]], once.gaps[["low", "high"]])
    assert any("count the 21 people, not their 504 rows" in it for it in result.findings)
    assert audit(monthly(people), **USUAL, fail_on="di", person="none").outcome == "breach"


def test_months_as_strata_add_no_certainty():
    table = monthly(selected(m=(7, 10), f=(4, 10))).rename(columns={"employee_id": "who"})
    within = gaps(audit(table, **USUAL, by="month", person="who"), "conditional_spd")
    assert within["low"].item() < 0 < within["high"].item()
    assert within["p_value"].item() > 0.1


def test_a_persons_repeated_scores_add_no_certainty():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(
        {"s": list("ab") * 60, "y": rng.integers(0, 2, 120), "r": rng.random(120)}
    )
    options = {"sensitive": "s", "label": "y", "favourable": 1, "score": "r"}
    once, often = (audit(it, **options, higher_is="favourable") for it in (people, monthly(people)))
    ends = ["auc", "auc_low", "auc_high"]
    np.testing.assert_allclose(often.groups[ends], once.groups[ends])
    assert often.calibration["n"].min() >= 5 * 24


def test_a_group_with_few_decisions_is_withheld_and_sets_no_standard():
    few = repeated("s d", [("c", 1, 1), ("c", None, 19)])
    result = audit(pd.concat([selected(a=(500, 1000), b=(490, 1000)), few]), **USUAL)
    assert gaps(result, "impact_ratio")["verdict"].to_dict() == {"b": "pass", "c": "inconclusive"}


def test_a_chart_says_what_each_rate_is_out_of():
    table = repeated("s d y", [("a", 1, 1, 12), ("a", 0, 0, 8), ("a", None, 1, 19)])
    result = audit(pd.concat([table, table.assign(s="b")]), **USUAL, label="y")
    figure = result.figures["audit-rates-1"]
    margins = [panel.child_axes[0].get_yticklabels()[0].get_text() for panel in figure.axes]
    assert margins == ["of 20", "of 12", "of 8", "of 12"]


def test_fishers_test_is_the_usual_two_sided_one():
    result = audit(selected(f=(3, 20), m=(32, 80)), **USUAL)
    assert gaps(result, "di")["p_value"].item() == pytest.approx(0.039, abs=5e-4)


@pytest.mark.parametrize("name", ["groups.csv", "report.html", "audit.json"])
@pytest.mark.parametrize("after_an_audit", [False, True])
def test_a_users_file_is_not_overwritten(tmp_path, name, after_an_audit):
    result = audit(selected(f=(3, 20), m=(32, 80)), **USUAL)
    if after_an_audit:
        result.save(tmp_path)
    (tmp_path / name).write_text("team,lead\n")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(FairstudyError, match=f"no audit wrote: .*{name}"):
        result.save(tmp_path)
    assert (tmp_path / name).read_text() == "team,lead\n"
    assert sorted(tmp_path.rglob("*")) == before


def test_only_an_earlier_audits_files_are_removed(tmp_path):
    table = selected(f=(3, 20), m=(32, 80)).assign(y=[0, 1] * 50)
    (tmp_path / "calibration.csv").write_text("gauge,date\n")
    audit(table, **USUAL, label="y").save(tmp_path)
    assert (tmp_path / "inequality.csv").exists()
    audit(table, **USUAL).save(tmp_path)
    assert not (tmp_path / "inequality.csv").exists()
    assert (tmp_path / "calibration.csv").read_text() == "gauge,date\n"
