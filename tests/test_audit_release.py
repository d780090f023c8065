"""Models, stages, classes, periods, `top` and amounts give away nobody who is withheld."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

from fairstudy import audit

KINDS = {
    "models": {"decision": ["a", "b"], "favourable": 1},
    "stages": {"stages": ["a", "both"], "favourable": 1},
    "classes": {"decision": "class"},
    "top": {"score": "score", "higher_is": "favourable", "top": 20},
    "periods": {"decision": "a", "favourable": 1, "over": "on=year"},
}
STATES = pd.DataFrame(product([0, 1], [0, 1]), columns=["a", "b"])


def with_results(table):
    return table.assign(both=table["a"] * table["b"], **{"class": table["a"] + table["b"]})


def random_people(seed):
    rng, size = np.random.default_rng(seed), 44
    table = pd.DataFrame(
        {
            "sex": rng.choice(["f", "m"], size),
            "race": rng.choice(["p", "q", "r"], size, p=[0.55, 0.3, 0.15]),
            "job": rng.choice(["desk", "field"], size, p=[0.8, 0.2]),
            "year": rng.choice(["2023", "2024"], size, p=[0.75, 0.25]),
            "score": rng.permutation(size),
            "b": rng.integers(0, 2, size),
        }
    )
    table.loc[:1, "sex"] = "x"
    table = table.assign(a=(table["score"] >= size - 20) * 1, on=table["year"] + "-06-30")
    options = {"sensitive": ["sex", "race"][: 1 + seed % 2], "person": "none"}
    return with_results(table), options | ({"by": "job"} if seed % 3 else {})


def members(table, row):
    found = table[row["attribute"].split(" × ")].agg(" × ".join, axis=1) == row["group"]
    for key, column in ("by", "job"), ("period", "year"):
        if row.get(key, "(all)") != "(all)":
            found &= table[column] == row[key]
    return found.to_numpy()


def counted(row):
    """The states that a row of `groups` counts as selected, and those that it is out of."""
    states = with_results(STATES)
    if "class" in row:
        return states["class"] == int(row["class"]), states["a"] >= 0
    column = row.get("model") or row.get("stage", "a").replace("(overall)", "both")
    return states[column] == 1, states["a"] >= (row.get("stage") == "both")


def exposed(table, result, knows_first_stage=False):
    """The withheld people's results that are the same in all tables that fit the audit."""
    rows, size = result.groups.to_dict("records"), len(table)
    lines = [(np.arange(size) == it, np.ones(4), 1, 1) for it in range(size)]
    if result.options.top:
        lines.append((np.ones(size), STATES["a"], 20, 20))
    if knows_first_stage:
        passed = table["a"].sum()
        lines += [(table["a"], STATES["a"], passed, passed), (1 - table["a"], STATES["a"], 0, 0)]
    secrets, told, state = set(), set(), 2 * table["a"] + table["b"]
    for row in rows:
        who, (selected, reached) = members(table, row), counted(row)
        questions = {(person, tuple(selected)) for person in np.flatnonzero(who)}
        arrived = np.flatnonzero(who & reached[state].to_numpy())
        if knows_first_stage and len(arrived) < 5:
            secrets |= {(person, tuple(selected)) for person in arrived}
        if who.sum() < 5:
            secrets |= questions
        if not row["withheld"]:
            missed = row["selection_rate_n"] - row["selected"]
            for states, count in (selected, row["selected"]), (reached & ~selected, missed):
                lines.append((who, states, count, count + row["left_out"]))
            # A large group that fared alike is not protected.
            if not row["left_out"] and row["selected"] in (0, who.sum()):
                told |= questions

    def can_be(person, states):
        every = [*lines, (np.arange(size) == person, states, 1, 1)]
        matrix = np.array([np.outer(who, what).ravel() for who, what, *_ in every], float)
        constraint = LinearConstraint(matrix, *([it[end] for it in every] for end in (2, 3)))
        return milp(
            0 * matrix[0], constraints=constraint, integrality=1, bounds=Bounds(0, 1)
        ).success

    found = []
    alike = table.groupby(["sex", "race", "job", "year", state]).cumcount() > 0
    for person, selected in sorted(secrets - told):
        own = np.array(selected) == selected[state[person]]
        if not alike[person] and not can_be(person, ~own):
            assert can_be(person, own), "the reader has misread the audit"
            found.append(person)
    return found


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", KINDS)
def test_no_withheld_decision_can_be_reconstructed(kind, seed):
    table, options = random_people(seed)
    assert exposed(table, audit(table, **KINDS[kind], **options)) == []


@pytest.mark.parametrize("kind", KINDS)
def test_the_reader_reconstructs_from_tables_that_only_hide_small_groups(kind, monkeypatch):
    monkeypatch.setattr("fairstudy.auditing.secrecy.Secrecy.has_secrets", lambda _: False)
    cases = (random_people(seed) for seed in range(1, 12, 2))
    assert any(exposed(it, audit(it, **KINDS[kind], **options)) for it, options in cases)


@pytest.mark.parametrize("sensitive", ["race", ["race", "sex"], ["sex", "race"]])
@pytest.mark.parametrize("size", [10, 60])
def test_the_few_who_reach_a_stage_do_not_follow_from_the_other_stages(sensitive, size):
    """Three of a group reach the second stage, and all pass. Three of 60 are a breach."""
    people = [("p", a, b) for a, b in [(0, 0), (0, 0), (1, 0), (1, 1)] for _ in range(20)]
    people += [("q", 1, 1)] * 3 + [("q", 0, 0)] * (size - 3)
    table = with_results(pd.DataFrame(people, columns=["race", "a", "b"]))
    table = table.assign(sex=np.resize(["f", "m"], len(table)), job="desk", year="2024")
    result = audit(table, **KINDS["stages"], sensitive=sensitive)
    assert exposed(table, result, knows_first_stage=True) == []
    withheld = result.groups.query("group == 'q'")["withheld"].tolist()
    assert withheld == [False, True, size == 10]


def test_the_number_selected_does_not_give_a_tiny_group_away():
    table = pd.DataFrame({"sex": ["f", "m"] * 21 + ["x"] * 2, "score": range(44)})
    groups = audit(table, sensitive="sex", **KINDS["top"]).groups
    assert groups["left_out"].sum() > 0 and groups["selected"].sum() == 18


def test_further_tables_do_not_depend_on_a_tiny_groups_results():
    def result(value):
        table = pd.concat([random_people(seed)[0].iloc[2:] for seed in range(5)], ignore_index=True)
        table.loc[:1, ["sex", "a", "b", "both"]] = ["x", value, value, value]
        options = {"label": "both", "control": "job", "over": "on=year"}
        return audit(table, **KINDS["models"], sensitive="sex", **options).to_json()

    assert result(0) == result(1)


def isolated_people(table, result):
    """Each amount is a power of 2, so a sum shows whose it is. Can sums isolate under 5 people?"""
    shown = result.groups[~result.groups["withheld"]]
    totals = (shown["mean"] * shown["mean_n"]).round().astype(int).to_numpy()
    sums = totals[:, None] >> np.arange(len(table)) & 1
    assert (sums.sum(axis=1) == shown["mean_n"]).all()
    blocks, people = np.unique(sums[:, sums.any(axis=0)], axis=1, return_counts=True)
    rank, small = np.linalg.matrix_rank(blocks), np.flatnonzero(people < 5)
    few = (list(it) for size in range(1, 5) for it in combinations(small, size))
    return any(
        np.linalg.matrix_rank(np.delete(blocks, it, axis=1)) < rank
        for it in few
        if people[it].sum() < 5
    )


@pytest.mark.parametrize("seed", range(12))
def test_no_few_peoples_amounts_follow_by_subtraction(seed):
    table, options = random_people(seed)
    options |= {"amount": "pay", "higher_is": "favourable", "over": "on=year" if seed > 5 else None}
    assert not isolated_people(table, audit(table.assign(pay=2.0**table.index), **options))


def test_the_reader_isolates_amounts_from_tables_that_only_hide_small_groups(monkeypatch):
    monkeypatch.setattr("fairstudy.auditing.sums._Span.admits", lambda *_, **__: True)
    table, options = random_people(1)
    result = audit(
        table.assign(pay=2.0**table.index), **options, amount="pay", higher_is="favourable"
    )
    assert isolated_people(table, result)


def test_a_large_stratums_breach_in_amounts_is_not_withheld():
    sizes = {("f", "desk"): 200, ("m", "desk"): 200, ("f", "field"): 2, ("m", "field"): 50}
    table = pd.DataFrame([it for it, n in sizes.items() for _ in range(n)], columns=["sex", "job"])
    pay = table.index % 10 + 5.0 * (table["sex"] == "m")

    def result(theirs):
        few = (table["sex"] == "f") & (table["job"] == "field")
        options = {"amount": "pay", "higher_is": "favourable", "by": "job"}
        return audit(table.assign(pay=pay.mask(few, theirs)), sensitive="sex", **options)

    at_desks = result(0).gaps.query("by == 'desk' and metric == 'smd'")
    assert at_desks["verdict"].tolist() == ["breach"]
    assert result(0).to_json() == result(9).to_json()


def test_one_persons_many_amounts_reach_no_figure():
    def result(pay):
        sex, years = ["f", "m"] * 10 + ["x"], range(2010, 2020)
        table = pd.DataFrame(product(range(21), years), columns=["id", "year"])
        table = table.assign(sex=np.repeat(sex, 10), on=table["year"].astype(str) + "-06-30")
        table["pay"] = np.where(table["sex"] == "x", pay, table.index % 7)
        options = {"amount": "pay", "higher_is": "favourable", "person": "id", "over": "on=year"}
        return audit(table, **options, sensitive="sex", control="year").to_json()

    assert result(1) == result(99)
