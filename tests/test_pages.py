"""Whole results folders in a browser, on paper and in LaTeX."""

import shutil

import numpy as np
import pages
import pandas as pd
import pytest
from test_choosing import CONFIG, GRID, applicants

import fairstudy

pytestmark = pytest.mark.slow
PHONE = {"width": 390, "height": 844}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The page of a study with mitigations and a choice."""
    grid = GRID | {"learners": ["LR", "RF"], "mitigations": ["thresholds-parity"]}
    config = CONFIG | {"seeds": 1, "grid": grid, "choose": {"bounds": "di>=0.5"}}
    result = fairstudy.run(config, data={"d": applicants(3000)})
    return result.save(tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    """The page of an audit with scores, outcomes, strata and a breach."""
    table = applicants(3000).drop(columns="id")
    table["age"] = np.random.default_rng(1).choice(["under 40", "40 to 59", "60 and over"], 3000)
    result = fairstudy.audit(
        table,
        score="risk",
        higher_is="unfavourable",
        threshold=4.5,
        label="hired",
        favourable="yes",
        sensitive=["sex", "age"],
        by="part",
        fail_on="di<0.8",
    )
    return result.save(tmp_path_factory.mktemp("audit"))


@pytest.fixture(params=["study", "audit"])
def page(request, browse):
    opened = browse(request.getfixturevalue(request.param))
    yield opened
    assert opened.faults == []
    opened.close()


def configurations(page):
    return page.locator("figure", has=page.locator('a[href="tables/configurations.csv"]'))


def test_every_link_resolves(page):
    assert pages.broken_links(page) == []


def test_every_figure_and_table_links_to_its_files(page):
    for figure in page.locator("figure").all():
        names = figure.locator(".files a").all_inner_texts()
        assert names.count("PDF") == figure.locator("img").count(), figure.inner_text()[:200]
        if figure.locator("img").count():
            assert "Data (CSV)" in names
        if figure.locator("table").count():
            assert {"LaTeX", "Save the data from this page"} <= set(names)


def test_a_study_links_to_all_its_figures_tables_and_audits(study, browse):
    folder = study.parent
    audits = list(folder.glob("audits/*/*/report.html"))
    assert len(audits) == 2
    files = [*folder.glob("figures/*"), *folder.glob("tables/*"), *audits]
    assert {file.as_uri() for file in files} <= set(pages.links(browse(study)))
    assert [pages.broken_links(browse(it)) for it in audits] == [[], []]


def test_a_page_sent_alone_gives_its_tables_data(study, browse, tmp_path):
    page = browse(shutil.copyfile(study, tmp_path / "alone.html"))
    files = {file.name: file.read_text("utf-8") for file in study.parent.glob("tables/*.csv")}
    assert dict(pages.held_files(page, ".csv")) == files
    with page.expect_download() as download:
        configurations(page).get_by_text("Save the data").click()
    assert download.value.suggested_filename == "configurations.csv"
    assert download.value.path().read_text("utf-8") == files["configurations.csv"]


def test_print_holds_each_tables_last_column(page, tmp_path):
    assert pages.cut_off_in_print(page, tmp_path / "page.pdf") == []


def test_a_long_table_repeats_its_header_in_print(audit, browse, tmp_path):
    page = browse(audit)
    page.evaluate("""() => {
      const [table] = [...document.querySelectorAll("table")].sort(
        (a, b) => b.rows.length - a.rows.length);
      for (const row of table.rows) row.cells[0].textContent = row.rowIndex ? "QZR" : "QZH";
    }""")
    sheets = [it for it in pages.printed_sheets(page, tmp_path / "page.pdf") if "QZR" in it]
    assert len(sheets) > 1
    assert all("QZH" in sheet for sheet in sheets)


def test_a_filtered_table_says_so_in_print(study, browse, tmp_path):
    page = browse(study)
    configurations(page).get_by_label("learner").select_option(index=1)
    count = configurations(page).locator("output").inner_text()
    text = " ".join(" ".join(pages.printed_sheets(page, tmp_path / "page.pdf")).split())
    assert text.count("Filtered to") == 1
    assert f"Filtered to {count}, where learner is" in text


def test_filters_agree_with_the_rows_after_back(study, browse):
    page = browse(study)
    table = configurations(page)
    rows, menu = table.locator("tbody tr:visible"), table.get_by_label("learner")
    whole = rows.count()
    menu.select_option(index=1)
    table.get_by_role("searchbox").fill("removed")
    chosen, shown = menu.input_value(), rows.all_inner_texts()
    assert 0 < len(shown) < whole
    page.locator('a[href$="chosen/report.html"]').first.click()
    page.wait_for_url("**/chosen/report.html")
    page.go_back()
    assert (menu.input_value(), table.get_by_role("searchbox").input_value()) == (chosen, "removed")
    assert rows.all_inner_texts() == shown


def test_search_finds_what_people_type(study, browse):
    page = browse(study)
    table, listed = configurations(page), pd.read_csv(study.parent / "tables/configurations.csv")
    forests = listed[listed["learner"] == "RF"]
    expected = {"forest": len(forests), "RFns": (forests["sensitive_attribute"] == "removed").sum()}
    for words, count in expected.items():
        table.get_by_role("searchbox").fill(words)
        assert 0 < table.locator("tbody tr:visible").count() == count < len(listed)

    effects = page.locator("figure", has=page.locator('a[href="tables/effects.csv"]'))
    negative = [it for it in effects.locator("tbody tr").all_inner_texts() if "−0.0" in it]
    effects.get_by_role("searchbox").fill("-0.0")
    assert effects.locator("tbody tr:visible").all_inner_texts() == negative != []


def test_on_a_phone_labels_stay_and_the_contents_are_near(page):
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    in_view = page.evaluate("""() => [...document.querySelectorAll(".table:has(td.pin1)")]
      .filter((holder) => holder.scrollWidth > holder.clientWidth).map((holder) => {
        holder.scrollTo(holder.scrollWidth, holder.scrollHeight);
        const box = holder.getBoundingClientRect();
        const label = holder.querySelector("td.pin1").getBoundingClientRect();
        const header = holder.querySelector("th:last-child").getBoundingClientRect();
        return label.left >= box.left - 1 && header.top >= box.top - 1;
      })""")
    assert set(in_view) == {True}
    page.evaluate("scrollTo(0, document.body.scrollHeight / 2)")
    way_back = page.get_by_role("link", name="↑ Contents")
    assert 0 < way_back.bounding_box()["y"] < PHONE["height"]
    way_back.click()
    assert abs(page.locator("nav").bounding_box()["y"]) < 1


def test_the_keyboard_reaches_and_works_everything(page):
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.tagName") == "MAIN"

    controls = "main :is(a[href], button, input, select, summary)"
    count = page.locator(f"{controls}:visible").count()
    page.evaluate(
        """controls => {
          window.reached = new Set();
          const note = ({target}) => target.matches(controls) && reached.add(target);
          addEventListener("focusin", note);
        }""",
        controls,
    )
    for _ in range(count + page.locator(".table, .image, pre").count()):
        page.keyboard.press("Tab")
    assert page.evaluate("reached.size") == count

    page.locator(".image button").first.press("Enter")
    assert page.locator("img.zoomed").count() == 1
    page.locator("th button:visible").first.press("Space")
    assert page.locator('th[aria-sort="ascending"]').count() == 1


def test_a_breach_stands_out_by_more_than_colour(audit, browse):
    page = browse(audit)
    look = "it => [getComputedStyle(it).fontWeight, getComputedStyle(it, '::before').content]"
    breach, passed = (
        page.get_by_role("cell", name=verdict, exact=True).first.evaluate(look)
        for verdict in ("breach", "pass")
    )
    assert int(breach[0]) > int(passed[0])
    assert "✕" in breach[1]
    assert passed[1] == "none"


@pytest.mark.parametrize("width", [1440, 390])
def test_axe_finds_nothing_serious(page, width):
    from axe_playwright_python.sync_playwright import Axe

    page.set_viewport_size({"width": width, "height": 900})
    # A table's further rows are made like its first, and checking them all takes minutes.
    page.evaluate("""() => document.querySelectorAll("tbody tr:nth-child(n+30)")
      .forEach((row) => row.remove())""")
    found = Axe().run(page).response["violations"]
    serious = [it for it in found if it["impact"] in ("serious", "critical")]
    assert [(it["id"], it["nodes"][0]["html"][:200]) for it in serious] == []


def test_every_latex_table_compiles_and_fits(study, audit, quick, browse, tmp_path):
    files = [*study.parent.glob("tables/*.tex"), *quick.glob("tables/*.tex")]
    held = pages.held_files(browse(audit), ".tex")
    assert files
    assert held
    tables = [file.read_text("utf-8") for file in files] + [text for _, text in held]
    assert all(r"\caption{" in table and r"\label{tab:" in table for table in tables)
    assert pages.latex_faults(tables, tmp_path) == []
