"""Tables as people save and type them, through both routes."""

import bz2
import gzip
import lzma
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import Run, frame_study

from fairstudy import FairstudyError, audit
from fairstudy.config.dataset import Dataset
from fairstudy.data import cells, kinds, read
from fairstudy.data.select import select
from fairstudy.study.leaks import leak

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "sex": RNG.choice(["Male", "Female"], 200),
        "city": RNG.choice(["Évora", "Porto", "São Brás"], 200),
        "income": RNG.uniform(900, 9000, 200).round(2),
        "age": RNG.integers(18, 70, 200),
        "hired": RNG.integers(0, 2, 200),
    }
)
CSV = TABLE.to_csv(index=False, lineterminator="\n")
SUMS = {name: TABLE[name].sum() for name in ("income", "age", "hired")}
DATASET = {"label": "hired", "favourable": 1, "sensitive": {"sex": {"reference": "Male"}}}
AUDIT = {"decision": "hired", "favourable": 1, "sensitive": {"sex": "Male"}}


def selected(source, **config):
    return select([source], Dataset.parse({"file": ""} | DATASET | config))


def workbook(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Hiring"]}).to_excel(book, sheet_name="Cover")
        TABLE.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)


def archive(path):
    with zipfile.ZipFile(path, "w") as packed:
        packed.writestr("README.txt", "About the hiring table")
        packed.writestr("__MACOSX/data/._table.csv", "")
        packed.writestr("data/table.csv", CSV)


CODED = TABLE.assign(sex=TABLE["sex"].map({"Male": 1, "Female": 2}))
LABELS = {"sex": {1: "Male", 2: "Female"}}
OTHER_KINDS = ["csv.gz", "csv.bz2", "csv.xz", "zip", "jsonl", "dta", "sav", "sas7bdat", "xpt"]
SAVED = {
    "semicolons.csv": TABLE.to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
    "tabs.tsv": TABLE.to_csv(index=False, sep="\t").encode("utf-16"),
    "bom.CSV": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "title.csv": f"Hiring\nYear,2024\n\n{CSV},,,,\n\n".encode(),
    "total.csv": f"{CSV}   \nTotal,,{SUMS['income']:.2f},{SUMS['age']},{SUMS['hired']}\n".encode(),
    "stop.csv": CSV.replace("\nMale", "\nMale.", 3).encode(),
    "spaces.csv": CSV.replace(",", ", ").encode(),
    "case.csv": CSV.replace("\nMale", "\n male", 9).replace("hired", "Hired ").encode(),
    "points.csv": TABLE.astype({"hired": float}).to_csv(index=False).encode(),
    "thousands.csv": TABLE.assign(income=TABLE["income"].map("{:,.2f}".format))
    .to_csv(index=False)
    .encode(),
    "trailing.csv": CSV.replace("\n", ",\n").encode(),
    "book.xlsx": workbook,
    "table.csv.gz": gzip.compress(CSV.encode()),
    "table.tsv.bz2": bz2.compress(CSV.replace(",", "\t").encode("utf-16")),
    "table.csv.xz": lzma.compress(CSV.encode()),
    "table.zip": archive,
    "table.jsonl": TABLE.to_json(orient="records", lines=True).encode(),
    "table.dta": lambda path: pyreadstat.write_dta(CODED, path, variable_value_labels=LABELS),
    "table.sav": lambda path: pyreadstat.write_sav(CODED, path, variable_value_labels=LABELS),
    "table.xpt": lambda path: pyreadstat.write_xport(TABLE, path),
    "table.parquet": TABLE.to_parquet,
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_file_gives_the_clean_result(name, tmp_path):
    path, content = tmp_path / name, SAVED[name]
    content(path) if callable(content) else path.write_bytes(content)
    pd.testing.assert_frame_equal(selected(path).features, selected(TABLE).features)
    np.testing.assert_array_equal(selected(path).label, TABLE["hired"] == 1)
    found = audit(path, **AUDIT)
    found.notes.clear()  # which tell how the file was read
    clean = audit(TABLE, **AUDIT)
    assert replace(found, record=clean.record).to_json() == clean.to_json()


@given(st.lists(st.floats(-1e9, 1e9), min_size=1))
def test_numbers_survive_either_decimal_mark(values):
    texts = pd.Series([f"{value:,.2f}" for value in values])
    for spelt in texts, texts.str.translate(str.maketrans(",.", ".,")):
        np.testing.assert_allclose(cells.numbers(spelt), np.round(values, 2), atol=0.011)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["1,234", "56"], "thousands or decimals"),
        (["1.234", "850"], "thousands or decimals"),
        (["1", "2", "x"], "data row 3"),
    ],
)
def test_doubtful_numbers_are_refused(texts, message):
    with pytest.raises(FairstudyError, match=message):
        cells.numbers(pd.Series(texts))


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y/%m/%d"]
)
def test_a_split_by_date_in_any_spelling(form):
    days = pd.Series(pd.date_range("2024-01-01", periods=200))
    found = selected(
        TABLE.assign(day=days.dt.strftime(form)), split={"column": "day", "since": "2024-06-02"}
    )
    np.testing.assert_array_equal(found.test, days >= "2024-06-02")
    assert "day" not in found.features


def test_ambiguous_dates_are_refused():
    with pytest.raises(FairstudyError, match="day first or month first"):
        cells.dates(pd.Series(["01/02/2024", "03/04/2024"]))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.drop(columns="sex"), "no column 'sex'. It has: city, income, age, hired"),
        (TABLE.assign(hired=TABLE["age"] % 3), "must have two values. Values found: 0, 1, 2"),
        (
            TABLE.assign(hired=TABLE["hired"] + 2),
            "value '1' is not in column 'hired'. Values found: 2, 3",
        ),
        (
            TABLE.assign(sex=TABLE["sex"].str[0]),
            "reference 'Male' is not in column 'sex'. Values found: F, M",
        ),
        (TABLE.assign(sex=TABLE["sex"].mask(TABLE.index < 3, "X")), "fewer than 5 people"),
        (TABLE.head(0), "no rows"),
    ],
)
def test_a_fault_in_the_table_gets_a_message(table, message):
    with pytest.raises(FairstudyError, match=message):
        Run(frame_study(DATASET, seeds=1), frame=table)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", CSV + "Male,Porto,1,000,30,1\n", "more cells than the header|too many cells"),
        ("t.csv", CSV + "Male,a,1,30,1\n" * 30_000 + 'Male,"a,1,30,1\n' + CSV, "unclosed quote"),
        ("t.csv", "", "no rows"),
        ("t.xlsx", CSV, "cannot be read as a table"),
        ("t.parquet", CSV, "cannot be read as a table"),
        *((f"t.{kind}", CSV, "cannot be read as a table") for kind in OTHER_KINDS),
    ],
    ids=["stray comma", "stray quote", "empty", "not a workbook", "not parquet", *OTHER_KINDS],
)
def test_a_broken_file_gets_a_message(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(FairstudyError, match=message):
        audit(tmp_path / name, **AUDIT)


def test_commas_in_cells_do_not_outvote_the_separator(tmp_path):
    TABLE.assign(city="a,b,c,d,e,f,g").to_csv(tmp_path / "t.csv", sep=";", index=False)
    assert audit(tmp_path / "t.csv", **AUDIT).gaps.equals(audit(TABLE, **AUDIT).gaps)


def test_a_column_of_lists_does_no_harm():
    result = audit(TABLE.assign(tags=[[sex] for sex in TABLE["sex"]]), **AUDIT)
    assert result.proxies["feature"][0] == "tags"


def test_limits(monkeypatch):
    wide = pd.DataFrame({"sex": np.arange(20_000), "hired": np.arange(20_000) % 2})
    with pytest.raises(FairstudyError, match="limit for categories is 10,000"):
        audit(wide, **AUDIT)
    with pytest.raises(FairstudyError, match="has 201 groups; the limit is 200"):
        audit(wide.head(201), **AUDIT)
    monkeypatch.setattr(read, "MAX_ROWS", 199)
    with pytest.raises(FairstudyError, match="has 200 rows"):
        audit(TABLE, **AUDIT)


def test_filters_codes_and_merged_groups():
    table = TABLE.assign(race=np.tile([1.0, 2.0, 3.0, 4.0], 50), zone=np.tile([10, 200, -9, 3], 50))
    race = {"groups": {"White": [1], "Black": ["2"]}, "others": "Other", "reference": "White"}
    filters = [{"column": "age", "min": 30}, {"column": "city", "exclude": "porto"}]
    found = selected(
        table, sensitive={"race": race}, codes="zone", missing=[-9], filters=filters
    ).features
    kept = table.query("age >= 30 and city != 'Porto'")
    assert (
        found["race"].tolist()
        == kept["race"].map({1: "White", 2: "Black"}).fillna("Other").tolist()
    )
    assert found["zone"].cat.categories.tolist() == ["3", "10", "200"]
    assert found["zone"].isna().tolist() == (kept["zone"] == -9).tolist()


def test_removed_drops_every_attribute_and_what_it_was_made_from():
    sensitive = {"sex": {}, "older": {"from": "age", "cut": 40}}
    dataset = DATASET | {
        "sensitive": sensitive,
        "intersect": True,
        "derive": {"band": {"from": "age", "cut": [30, 50]}},
    }
    run = Run(frame_study(dataset, seeds=1), frame=TABLE)
    assert list(run.features.columns[~run.encoded[0].coded.sensitive]) == [
        "city",
        "income",
    ]
    assert [it.attribute for it in run.cohort.comparisons] == ["sex", "older", *["sex × older"] * 3]


def test_blanks_are_a_category_and_cost_no_row():
    table = TABLE.assign(
        income=TABLE["income"].mask(TABLE.index % 4 == 0), sex=TABLE["sex"].mask(TABLE.index < 20)
    )
    run = Run(
        frame_study(
            DATASET | {"split": {"share": 0}}, seeds=1, grid={"samplers": ["without-resampling"]}
        ),
        frame=table,
    )
    assert run.tally().counts["own"].sum() == 8 * 200
    assert run.encoded[0].sizes[1] == 5
    assert ("Training part", "sex", "(no group)", 20) in run.cohort.rows


@pytest.mark.parametrize("split", [{}, {"column": "city", "test": "Porto"}])
def test_one_persons_rows_stay_together(split):
    table = TABLE.assign(who=[f"P{n // 2}".lower() if n % 2 else f"P{n // 2}" for n in range(200)])
    run = Run(frame_study(DATASET | {"person": "who", "split": split}, seeds=3), frame=table)
    person = run.part.rows // 2
    assert set(np.bincount(person)) == {0, 2}
    assert all(pd.Series(it.fold_of).groupby(person).nunique().max() == 1 for it in run.folds)
    assert "who" not in run.features
    assert run.cohort.rows_per_person == 2


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("row", range(200), kinds.IDENTIFIER),
        ("customerId", np.arange(200) // 2 * 977, kinds.IDENTIFIER),
        ("who", [f"Person {n}" for n in range(200)], kinds.IDENTIFIER),
        ("seen", pd.date_range("2024-01-01", periods=200).strftime("%d/%m/%Y"), kinds.DATE),
        ("seen", pd.date_range("2024-01-01", periods=200), kinds.DATE),
        ("remark", [f"asked for {n} more days to pay" for n in range(200)], kinds.TEXT),
        ("income", TABLE["income"], kinds.NUMBER),
        ("paid", TABLE["age"] * 1000 + np.arange(200), kinds.NUMBER),
        ("city", TABLE["city"], kinds.CATEGORY),
    ],
)
def test_kinds_of_column(name, values, expected):
    assert kinds.kind(pd.Series(values, name=name)) == expected


def test_features_that_give_the_label_away():
    label, income = TABLE["hired"].to_numpy(bool), TABLE["income"]
    assert "is blank" in leak(income.mask(label), label)
    assert "is filled in" in leak(income.where(label & (TABLE["age"] > 40)), label)
    assert "AUC of 1.000" in leak(income - 1e4 * label, label)
    assert "AUC of 1.000" in leak(
        (TABLE["city"] + TABLE["hired"].astype(str)).astype("category"), label
    )
    innocent = income, income.mask(TABLE["age"] > 40), income.astype("category")
    assert [leak(feature, label) for feature in innocent] == [""] * 3
