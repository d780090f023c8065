"""A hiring audit: the facts that practice reports, tables of counts, and New York's tables."""

import datetime
import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from small_tables import repeated

from fairstudy import FairstudyError, audit
from fairstudy.cli import main

USUAL = {"decision": "hired", "favourable": "yes", "count": "people"}
SCORED = {"score": "score", "higher_is": "favourable", "sensitive": "sex"}
LL144 = USUAL | {"sensitive": ["sex", "race"], "standard": "ll144"}
# The worked example of 6 RCNY 5-301: applicants, selected and impact ratio.
BY_SEX = {"Male": (1390, 667, 1), "Female": (1181, 555, 0.979)}
BY_RACE = {
    "Hispanic": [(408, 204, 0.97), (205, 90, 0.841), (190, 82, 0.827)],
    "White": [(797, 412, 1), (412, 215, 1), (385, 197, 0.981)],
    "Black": [(390, 170, 0.84), (226, 95, 0.806), (164, 75, 0.876)],
    "Pacific Islander": [(119, 52, 0.85), (87, 37, 0.815), (32, 15, 0.898)],
    "Asian": [(616, 302, 0.95), (321, 167, 0.997), (295, 135, 0.877)],
    "Native American": [(41, 18, 0.85), (24, 11, 0.878), (17, 7, 0.789)],
    "Two or more": [(213, 96, 0.87), (115, 52, 0.866), (98, 44, 0.860)],
}
# Bickel, Hammel and O'Connell (1975): admitted and rejected in six departments.
BERKELEY = {
    "Men": [(512, 313), (353, 207), (120, 205), (138, 279), (53, 138), (22, 351)],
    "Women": [(89, 19), (17, 8), (202, 391), (131, 244), (94, 299), (24, 317)],
}


def counts(columns, groups):
    """Each group as (applicants, selected, ...)."""
    rows = [
        (*np.ravel(name), hired, people)
        for name, (size, selected, *_) in groups.items()
        for hired, people in (("yes", selected), ("no", size - selected))
    ]
    return pd.DataFrame(rows, columns=[*columns.split(), "hired", "people"])


def by_group(groups, **options):
    return audit(counts("sex", groups), **USUAL, sensitive="sex", **options).groups.set_index(
        "group"
    )


def crossed():
    return {(sex, race): it[at] for race, it in BY_RACE.items() for at, sex in enumerate(BY_SEX, 1)}


def berkeley():
    groups = {
        (sex, department): (admitted + rejected, admitted)
        for sex, each in BERKELEY.items()
        for department, (admitted, rejected) in zip("ABCDEF", each, strict=True)
    }
    return counts("sex department", groups)


@pytest.mark.parametrize(
    ("groups", "digits"), [(BY_SEX, 3), ({name: it[0] for name, it in BY_RACE.items()}, 2)]
)
def test_new_yorks_example_for_one_attribute(groups, digits):
    found = by_group(groups).loc[list(groups), ["n", "selected", "impact_ratio"]].round(digits)
    assert [tuple(it) for it in found.to_numpy()] == list(groups.values())


def test_new_yorks_example_for_the_intersection():
    table = audit(counts("sex race", crossed()), **LL144, exclude_under=0).ll144
    found = table.set_index("category")[["applicants", "selected", "impact_ratio"]]
    for name, (size, selected, ratio) in crossed().items():
        assert found.loc[" × ".join(name)].tolist() == pytest.approx(
            [size, selected, ratio], abs=1e-3
        )
    assert found.loc["Female"].tolist() == pytest.approx([1181, 555, 0.979], abs=5e-4)


def test_new_yorks_scoring_example_counts_only_those_above_the_median():
    rows = [("m", 9, 50), ("m", 5, 2), ("m", 1, 40), ("f", 9, 34), ("f", 4, 2), ("f", 1, 40)]
    groups = audit(repeated("sex score", rows), **SCORED, threshold="median").groups
    assert groups[["selected", "n"]].to_numpy().tolist() == [[34, 76], [50, 92]]
    assert groups["impact_ratio"].round(2).tolist() == [0.82, 1]
    tied = repeated("sex score", [(sex, score, 10) for sex in "fm" for score in (1, 2, 3)])
    assert audit(tied, **SCORED, threshold="median").groups["selected"].tolist() == [10, 10]


def test_the_unknown_are_counted_and_small_categories_set_no_standard():
    groups = {(sex, race): (500, 200) for sex in "fm" for race in "ab"}
    groups |= {("f", "c"): (20, 18), ("m", "c"): (20, 18), ("m", "Prefer not to say"): (60, 59)}
    table = pd.concat([counts("sex race", groups), counts("race", {"a": (30, 12)})])
    found = audit(table, **LL144).ll144.set_index(["attribute", "category"])
    assert found.xs("(unknown)", level=1)["applicants"].tolist() == [30, 60, 90]
    assert found.loc["race", "impact_ratio"][["a", "b"]].tolist() == [1, 1]
    small = found.loc["race", "c"]
    assert (small.applicants, small.rate) == (40, 0.9) and np.isnan(small.impact_ratio)
    assert "Under 2% of the data" in small.note


def test_no_ratio_is_measured_against_a_highest_rate_that_may_be_withheld():
    groups = {
        ("f", "a"): (100, 50),
        ("m", "a"): (100, 50),
        ("m", "b"): (20, 13),
        ("f", "b"): (2, 1),
    }
    table = counts("sex race", groups | {("f", "c"): (30, 12), ("m", "c"): (30, 12)})
    result = audit(table, **LL144)
    joint = result.ll144.query("attribute == 'sex × race'").set_index("category")
    assert np.isnan(joint["rate"]["m × b"]) and joint["impact_ratio"].isna().all()
    assert "a withheld rate could be the highest" in joint["note"]["f × a"]
    assert pd.isna(result.groups.set_index("group")["under_four_fifths"]["f × a"])
    assert any("--min-group 1 gives them all" in it for it in result.findings)
    exact = audit(table, **LL144, min_group=1).ll144.set_index("category")
    assert exact["impact_ratio"]["f × a"] == pytest.approx(50 / 65)


@pytest.mark.parametrize("word", ["Total", "All"])
def test_a_table_of_counts_with_its_totals_is_refused(word):
    table = counts("sex", {"f": (80, 20), "m": (100, 50), word: (180, 70)})
    with pytest.raises(FairstudyError, match="is a total over 'sex'"):
        audit(table, **USUAL, sensitive="sex")


@pytest.mark.parametrize(
    "command",
    [
        "--sensitive sex --decision hired --favourable yes FILE",
        "--sensitive sex --decision hired FILE --favourable yes",
        "--decision hired --favourable yes --sensitive sex FILE",
    ],
)
def test_the_file_may_follow_an_option_of_several_values(command, tmp_path, capsys):
    file = tmp_path / "applicants.csv"
    counts("sex", {"f": (80, 20), "m": (100, 50)}).to_csv(file, index=False)
    words = ["audit", "--json", "--count", "people", *command.split()]
    assert main([str(file) if it == "FILE" else it for it in words]) == 0
    assert [it["selected"] for it in json.loads(capsys.readouterr().out)["groups"]] == [20, 50]
    with pytest.raises(SystemExit):
        main(words)
    assert "name the table's file" in capsys.readouterr().err


def test_the_public_summary_and_the_record(tmp_path, capsys):
    file, out = tmp_path / "applicants.csv", tmp_path / "out"
    counts("sex race", crossed()).to_csv(file, index=False)
    command = f"audit {file} --decision hired --favourable yes --count people --out {out}"
    command += " --sensitive sex race --merge race=Other Asian Black"
    stated = [
        "--standard",
        "ll144",
        "--data-source",
        "<b>Our records",
        "--in-use-since",
        "2023-07-05",
    ]
    assert main([*command.split(), *stated]) == 0
    assert "not ready" not in capsys.readouterr().out
    today, checksum = str(datetime.date.today()), hashlib.sha256(file.read_bytes()).hexdigest()
    summary, stored = (out / "ll144.html").read_text(), json.loads((out / "audit.json").read_text())
    for text in today, "2023-07-05", "&lt;b&gt;Our records", "2,571", "0.979", "Female × Other":
        assert text in summary
    assert [stored["record"][it] for it in ("date", "file", "sha256")] == [
        today,
        file.name,
        checksum,
    ]
    assert stored["options"]["decision"] == "hired"
    assert checksum in (out / "report.html").read_text()
    assert audit(file, **USUAL, sensitive="sex").record.sha256 == checksum

    assert main([*command.split(), "--no-intersect"]) == 0  # and a plain audit replaces all of it
    assert not list(out.glob("ll144*"))


def test_a_summary_without_the_tools_date_says_so():
    findings = audit(counts("sex race", crossed()), **LL144).findings
    assert any("not ready to publish" in it for it in findings)


def test_exactly_four_fifths_is_not_under_it():
    groups = by_group({"a": (100, 60), "b": (100, 45), "c": (100, 48), "d": (100, 51)})
    assert groups["under_four_fifths"].tolist() == [False, True, False, False]


def test_standard_deviations_and_shortfall():
    assert by_group({"g": (40, 12), "r": (80, 48)}).z["g"] == pytest.approx(-3.10, abs=5e-3)
    group = by_group({"g": (508, 167), "r": (3808, 2072)}).loc["g"]
    assert (round(group.shortfall, 1), round(group.impact_ratio, 3)) == (109.4, 0.604)


@pytest.mark.parametrize(("selected", "flips"), [(1, True), (0, False)])
def test_the_flip_flop_rule(selected, flips):
    group = by_group({"g": (8, selected), "r": (20, 4)}).loc["g"]
    assert group.under_four_fifths and group.flip_flop == flips


def test_berkeleys_counts_give_the_result_of_its_rows():
    table, options = berkeley(), {"sensitive": "sex", "by": "department", "control": "department"}
    rows = table.loc[table.index.repeat(table["people"])].drop(columns="people")
    counted, listed = (
        audit(table, **USUAL, **options),
        audit(rows, **USUAL | {"count": None}, **options),
    )
    assert len(rows) == 4526 and counted.findings == listed.findings
    for name, found in counted.tables.items():
        pd.testing.assert_frame_equal(found, listed.tables[name])
    groups = counted.groups.set_index(["by", "group"])
    assert groups.loc["(all)", "selection_rate"].round(3).tolist() == [0.445, 0.304]
    men, women = (groups.drop("(all)").xs(sex, level=1) for sex in BERKELEY)
    odds = [
        (a.selected * (b.n - b.selected) / (a.n + b.n)).sum()
        for a, b in ((men, women), (women, men))
    ]
    assert odds[0] / odds[1] == pytest.approx(0.90, abs=5e-3)  # Mantel and Haenszel's
    assert "14.2 points lower" in counted.findings[0] and "1.8 points higher" in counted.findings[0]


@pytest.mark.parametrize(
    ("top", "higher_is", "selected"),
    [("10%", "favourable", [0, 10]), (0.1, "unfavourable", [10, 0]), (60, "favourable", [10, 50])],
)
def test_the_top_share_or_number(top, higher_is, selected):
    table = pd.DataFrame({"sex": np.repeat(["f", "m"], 50), "score": np.arange(100)})
    found = audit(table, **SCORED | {"higher_is": higher_is}, top=top)
    assert found.groups["selected"].tolist() == selected


def test_all_who_tie_at_the_top_are_selected_and_weights_count():
    table = repeated("sex score w", [(sex, *it) for sex in "fm" for it in [(1, 1, 10), (2, 4, 10)]])
    found = audit(table, **SCORED, top=3)
    assert found.groups["selected"].tolist() == [10, 10]
    assert any(
        "All who tie at that score are selected, which makes 50%" in it for it in found.notes
    )
    assert audit(table, **SCORED, top="70%", weight="w").groups["selected"].tolist() == [10, 10]


def test_several_favourable_values_and_values_that_are_no_decision():
    results = [("hired", 6), ("offered", 4), ("rejected", 10), ("withdrew", 20)]
    table = repeated("sex result", [(sex, *it) for sex in "fm" for it in results])
    options = {"decision": "result", "favourable": ["Hired", "offered"], "sensitive": "sex"}
    assert audit(table, **options).groups["selection_rate"].tolist() == [0.25, 0.25]
    groups = audit(table, **options, unfavourable="rejected").groups
    assert groups[["selection_rate", "no_decision"]].to_numpy().tolist() == [[0.5, 20]] * 2
    with pytest.raises(FairstudyError, match="'ofered' is not in column 'result'"):
        audit(table, **options | {"favourable": ["hired", "ofered"]})
    with pytest.raises(FairstudyError, match="list the --unfavourable ones"):
        audit(table, **options | {"favourable": "hired"})


def test_merged_groups():
    groups = by_group(
        {"a": (50, 20), "b": (3, 1), "c": (4, 3)}, merge={"sex": {"Other": ["b", "C"]}}
    )
    assert groups.loc["Other", ["n", "selected"]].tolist() == [7, 4]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": "half"}, "whole number of people.* Data row 1 "),
        ({"count": "huge"}, "adds up to"),
        ({"weight": "People"}, "both the counts"),
        ({"person": "sex"}, "no person column"),
        ({"merge": {"sex": {"x": ["Womn"]}}}, "'Womn' is not in column 'sex'"),
        ({"merge": {"department": {"x": ["A"]}}}, "unknown column to merge"),
        ({"standard": "ll144"}, "needs two sensitive columns"),
        ({"data_source": "ours"}, "belong to --standard ll144"),
        ({"top": "10%"}, "needs a score"),
        ({"decision": None, "score": "half", "top": "100%"}, "a share under 100%"),
        ({"decision": None, "score": "half", "top": 4526}, "would be everyone"),
        ({"decision": None, "score": "half", "threshold": ["median", 1]}, "median on its own"),
        ({"unfavourable": "Yes"}, "cannot be favourable and unfavourable"),
        ({"favourable": None}, "name the favourable value"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    table = berkeley().assign(half=0.5, huge=1e9)
    with pytest.raises(FairstudyError, match=message):
        audit(table, **USUAL | {"sensitive": "sex", "higher_is": "favourable"} | options)
