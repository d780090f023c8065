"""What the reader decides from the data, what it says about it, and what it refuses."""

import gzip
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from fairstudy import FairstudyError, audit
from fairstudy.config.dataset import Dataset, Reading
from fairstudy.data import cells, read
from fairstudy.data.notation import Notation
from fairstudy.data.read import column, read_table
from fairstudy.data.select import select

ROWS = 40
PEOPLE = pd.DataFrame(
    {
        "sex": ["Male", "Female"] * 20,
        "amount": np.arange(ROWS) * 7 + 3,
        "job": ["full-time"] * 25 + ["part-time"] * 15,
        "ok": ["yes"] * 16 + ["yes", "no"] * 8 + ["no"] * 8,  # 80% of men, 40% of women
    }
)
CSV = PEOPLE.to_csv(index=False, lineterminator="\n")
TOTAL = PEOPLE["amount"].sum()


@pytest.fixture
def opened(tmp_path):
    def table(text, encoding="utf-8", wanted=("sex", "ok")):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "t.csv", wanted, Reading())

    return table


def selected(source, **config):
    dataset = {"file": "", "label": "ok", "favourable": "yes", "sensitive": {"sex": {}}}
    return select([source], Dataset.parse(dataset | config))


def impact_ratio(source, favourable="yes"):
    groups = audit(source, decision="ok", favourable=favourable, sensitive={"sex": None}).groups
    return groups["impact_ratio"].min()


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("≥40 €", "utf-8"),
        ("女性", "utf-8"),
        ("señor", "cp1252"),
        ("€5", "cp1252"),
        ("Женский", "cp1251"),
        ("Łódź", "utf-16"),
    ],
)
def test_text_is_read_as_written(opened, word, encoding):
    table = opened(CSV.replace("part-time", word), encoding)
    assert table["job"].iloc[-1] == word
    assert len(table.attrs["notes"]) == encoding.startswith("cp")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_long_file(opened, encoding):
    text = CSV + "Male,1,x,no\n" * 30_000 + "Male,1,Zoë,no\n"
    assert opened(text, encoding)["job"].iloc[-1] == "Zoë"


@pytest.mark.parametrize(("word", "encoding"), [("Łódź", "cp1250"), ("女性", "cp932")])
def test_a_declared_encoding(tmp_path, word, encoding):
    (tmp_path / "t.csv").write_bytes(CSV.replace("part-time", word).encode(encoding))
    assert selected(tmp_path / "t.csv", read={"encoding": encoding}).features["job"][39] == word


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["45%", "12.34 %", "0", "-"], [45, 12.34, 0, np.nan]),
        (["12,5%", "7%"], [12.5, 7]),
        (["500 EUR", "EUR 20", "€4279", "1 200 €", "7"], [500, 20, 4279, 1200, 7]),
        (["(300)", "($1,200.50)", "$(4)", "-$5", "$-6", "7-"], [-300, -1200.5, -4, -5, -6, -7]),
        (["1 year", "36 years"], [1, 36]),
        (["950.000\xa0€", "1.100.000\xa0€"], [950_000, 1_100_000]),
        (["₹1,23,456.50", "₹99"], [123_456.5, 99]),
        (["1E-3", "−2"], [0.001, -2]),
    ],
)
def test_numbers_with_signs_and_units(texts, expected):
    np.testing.assert_array_equal(cells.numbers(pd.Series(texts)), expected)


@pytest.mark.parametrize(
    "texts",
    [
        ["45%", "50%", "0.45"],
        ["5 EUR", "6 EUR", "5 USD"],
        ["45k", "50k", "45000"],
        ["1", "2", "(555) 123"],
        ["1", "2", "18-25"],
        ["1", "2", "--5"],
        ["1", "2", "A11"],
    ],
)
def test_a_cell_in_another_unit_or_no_number_is_refused(texts):
    with pytest.raises(FairstudyError, match="data row 3"):
        cells.numbers(pd.Series(texts))


@pytest.mark.parametrize("form", ["{}%", "{}.00 %", "{} EUR", "€{}"])
def test_an_amount_with_a_unit_is_no_category(form):
    dressed = PEOPLE.assign(amount=PEOPLE["amount"].map(form.format))
    found = selected(dressed)
    pd.testing.assert_frame_equal(found.features, selected(PEOPLE).features)
    assert "'amount' is read" in found.notes[0]
    options = {"score": "amount", "higher_is": "favourable", "threshold": 90, "sensitive": "sex"}
    assert audit(dressed, **options).gaps.equals(audit(PEOPLE, **options).gaps)


def test_two_units_are_refused_and_a_few_ordinals_are_categories():
    mixed = PEOPLE["amount"].astype(str) + [" EUR", " USD"] * 20
    with pytest.raises(FairstudyError, match="in one unit"):
        selected(PEOPLE.assign(amount=mixed))
    ordinals = PEOPLE.assign(amount=["1st", "2nd", "3rd", "4th"] * 10)
    assert selected(ordinals).features["amount"].dtype == "category"


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_a_typed_number_is_never_parsed_again(tmp_path, decimal):
    typed = [1.125, 850, 2.375, 12]
    pd.DataFrame({"x": typed}).to_excel(tmp_path / "t.xlsx", index=False)
    pd.DataFrame({"x": [Decimal(str(it)) for it in typed]}).to_parquet(tmp_path / "t.parquet")
    frames = [pd.DataFrame({"x": typed}, dtype=kind) for kind in (object, "category")]
    for source in tmp_path / "t.xlsx", tmp_path / "t.parquet", *frames:
        table = read_table(source, ["x"], Reading())
        assert cells.numbers(table["x"], decimal=decimal).tolist() == typed


def test_a_blank_changes_no_other_value_of_json_lines(tmp_path):
    (tmp_path / "t.jsonl").write_text('{"a": true, "b": "007"}\n{"a": null, "b": null}\n')
    table = read_table(tmp_path / "t.jsonl", [], Reading())
    assert [str(cell) for cell in table.iloc[0]] == ["True", "007"]
    assert cells.read_numbers(table["a"], trained=Notation()).checked()[0] == 1


def test_text_among_typed_numbers():
    found = cells.numbers(pd.Series([1.125, "2,5", "NA", 850]))
    np.testing.assert_array_equal(found, [1.125, 2.5, np.nan, 850])


@pytest.mark.parametrize(
    "text",
    [
        "sex;x\nM;56.132\nF;47.993\n",
        "sex\tx\nM\t56.132\nF\t47.993\n",
        'sex,x,y\nM,56.132,"3,5"\nF,47.993,"4,25"\n',
    ],
)
def test_points_that_may_be_thousands_are_refused(opened, text):
    texts = column(opened(text, wanted=["sex", "x"]), "x")
    with pytest.raises(FairstudyError, match="thousands or decimals"):
        cells.numbers(texts)
    assert cells.numbers(texts, decimal=",").tolist() == [56132, 47993]


def test_commas_between_cells_settle_the_decimal_point(opened):
    texts = column(opened("sex,x\nM,56.132\nF,47.993\n"), "x")
    assert cells.numbers(texts).tolist() == [56.132, 47.993]


@pytest.mark.parametrize(
    ("values", "blank"),
    [
        (["+", "-"], []),
        (["+", "−", "?", "NA"], ["?", "NA"]),
        (["EU", "AS", "NA", "N/A"], ["N/A"]),
        (["EMEA", "APAC", "NA"], []),
        (["!", "*", "?"], []),
        (["M", "F", "NA", "-", "?"], ["NA", "-", "?"]),
        (["YES", "NO", "NA"], ["NA"]),
        (["MALE", "FEMALE", "NA"], ["NA"]),
    ],
)
def test_a_mark_of_a_blank_may_be_a_value(values, blank):
    notes = []
    found = cells.categories(pd.Series(values, name="x"), notes=notes)
    assert np.array(values)[found.isna()].tolist() == blank
    assert sum("read as a blank" in note for note in notes) == len(blank)


def test_a_named_mark_is_a_value_and_a_listed_one_is_blank():
    assert cells.categories(pd.Series(["x", "-"]), named=["-"]).notna().all()
    assert cells.categories(pd.Series(["+", "-"]), ["-"]).isna().tolist() == [False, True]


def test_plus_and_minus_as_outcomes_and_na_as_a_group():
    table = PEOPLE.replace({"yes": "+", "no": "-", "Male": "EU", "Female": "NA"})
    assert impact_ratio(table, "+") == pytest.approx(0.5)
    found = selected(table, favourable="+")
    assert found.outcomes == ("-", "+")
    assert found.label.tolist() == (PEOPLE["ok"] == "yes").tolist()
    assert found.features["sex"].tolist() == table["sex"].tolist()
    assert sum("is read as a value" in note for note in found.notes) == 2


@pytest.mark.parametrize(
    ("tick", "blank", "other"), [("yes", None, "no"), ("x", "-", "not x"), ("1", "NA", "0")]
)
def test_a_label_of_ticks_and_blanks(tick, blank, other):
    good = (PEOPLE["ok"] == "yes").to_numpy()
    table = PEOPLE.assign(ok=np.where(good, tick, blank))
    with pytest.raises(FairstudyError, match="blank_label: unfavourable"):
        selected(table, favourable=tick)
    found = selected(table, favourable=tick, blank_label="unfavourable")
    assert (found.label.tolist(), found.outcomes) == (good.tolist(), (other, tick))
    assert f"The 16 blanks in column 'ok' count as {other!r}." in found.notes
    found = selected(table, favourable="fine", blank_label="favourable")
    assert (found.label.tolist(), found.outcomes) == ((~good).tolist(), (tick, "fine"))


@pytest.mark.parametrize(
    "footer",
    [
        f"Total,{TOTAL},,",
        f'Sum,"{TOTAL:,}.00",-,24',
        f"Gesamt,{TOTAL},40,60%",
        f"Total,{TOTAL},,\nAverage,{TOTAL / ROWS},,",
    ],
)
def test_real_totals_are_left_out_and_reported(opened, footer):
    table = opened(f"{CSV}{footer}\n")
    assert len(table) == ROWS
    assert len(table.attrs["notes"]) == len(footer.splitlines())
    assert (
        selected(table).notes[0]
        == "Data row 41 holds the totals of the rows above, so it is left out."
    )


@pytest.mark.parametrize(
    "text",
    [
        "name;value;owner\nLee;1.100.000;yes\nSum;1.150.000;yes\n",
        "name,value,owner\nLee,1,yes\nKim,2,no\nTotal,3,yes\n",
        "name,children\nLee,1\nKim,1\nSum,2\n",
        "name,value,age\nLee,1,30\nKim,2,40\nSum,,35\n",
        "name,value\nTotal,3\n",
    ],
)
def test_somebody_with_the_name_of_a_total_stays(opened, text):
    table = opened(text, wanted=["name", "value"])
    assert (len(table), table.attrs["notes"]) == (text.count("\n") - 1, [])


def test_totals_that_do_not_add_up_are_refused(opened):
    with pytest.raises(FairstudyError, match="row 41 looks like a row of totals"):
        opened(f"{CSV}Total,{TOTAL + 100},,\n")


@pytest.mark.parametrize(
    ("separator", "rows"),
    [
        ("\t", ['Male,1,x,"big', "Female,2,x,no", 'Female,3,x,12"']),
        (",", ['Male,1,"big,yes', 'Female,2,12",no']),
        (";", ['"Male,1,x,yes', "Female,2,x,no", 'Female",3,x,no']),
    ],
)
def test_rows_between_stray_quotes_are_not_lost(opened, separator, rows):
    text = CSV + "\n".join([*rows, "Male,4,x,no\n"])
    with pytest.raises(FairstudyError, match="Row 42 opens a quote"):
        opened(text.replace(",", separator))


def test_a_cell_may_have_several_lines(opened):
    address = "1 High St, Flat 2,\nLeeds, West Yorkshire, UK"
    assert opened(f'{CSV}Male,1,"{address}",no\n')["job"].iloc[-1] == address


def test_the_size_limit_holds_for_what_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(read, "MAX_BYTES", 10_000)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CSV.encode() * 100))
    with zipfile.ZipFile(tmp_path / "t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", CSV * 100)
    for name in "t.csv.gz", "t.zip":
        with pytest.raises(FairstudyError, match=f"Unpacked, {name} is larger"):
            read_table(tmp_path / name, [], Reading())


def test_an_archive_of_two_tables_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("a.csv", CSV)
        archive.writestr("b.csv", CSV)
    with pytest.raises(FairstudyError, match="holds 2 tables"):
        read_table(tmp_path / "t.zip", [], Reading())


PATIENTS = pd.DataFrame(
    {
        "name": [f"Secret {letter}" for letter in "ABCDEFGHIJKL"],
        "sex": ["Female"] + ["Male"] * 11,
        "illness": ["secret illness"] + ["none"] * 11,
        "paid": ["no", "yes"] * 6,
    }
)
LINES = PATIENTS.to_json(orient="records", lines=True)


@pytest.mark.parametrize("asked", ["gender", "female", "name"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", PATIENTS.to_csv(index=False, header=False)),
        ("t.csv", PATIENTS.head(3).to_csv(index=False, header=False)),
        ("t.csv", PATIENTS.head(3).to_csv(index=False)),
        ("t.txt", PATIENTS.to_csv(index=False, header=False, sep=" ")),
        ("t.jsonl", LINES),
        ("t.jsonl", LINES[:-9]),
        ("t.csv", LINES),
        ("t.json", PATIENTS.to_json(orient="records")),
    ],
    ids=range(8),
)
def test_no_message_repeats_a_row(tmp_path, name, text, asked):
    (tmp_path / name).write_text(text)
    for route in (
        lambda: audit(tmp_path / name, decision=asked, favourable="yes", sensitive="sex"),
        lambda: selected(tmp_path / name, label=asked),
    ):
        with pytest.raises(FairstudyError) as refusal:
            route()
        assert "secret" not in str(refusal.value).lower()
