"""Whole results folders in a browser, on paper and in LaTeX."""

import re
import shutil

import numpy as np
import pages
import pandas as pd
import pytest
from matplotlib.figure import Figure
from test_choosing import CONFIG, DATASET, GRID, applicants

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


@pytest.fixture(scope="module", params=["without a choice", "with a choice", "with no cut-off"])
def crowded(request, tmp_path_factory):
    """The page of a study with eleven long-named groups of two attributes."""
    table = applicants(4000)
    regions = [f"the {it}ern coastal lowlands" for it in ("north", "south", "east", "west")]
    table["region"] = np.random.default_rng(2).choice([*regions, *"ABCDE"], len(table))
    dataset = DATASET | {"sensitive": DATASET["sensitive"] | {"region": {}}}
    config = {"seeds": 1, "folds": 2, "intervals": {"budget": 4}}
    config["grid"] = GRID | {"mitigations": ["suppression"]}
    if request.param != "without a choice":
        config["choose"] = {"bounds": ["di>=0.1", "tpr_difference<=0.9"]}
    if request.param == "with no cut-off":
        dataset["decision"] = None
    result = fairstudy.run(config | {"datasets": {"d": dataset}}, data={"d": table})
    with pytest.MonkeyPatch.context() as patch:  # the other tests look at the figures
        patch.setattr("fairstudy.report.figures.resolve_name", lambda code: _blank_figure)
        return result.save(tmp_path_factory.mktemp("crowded"))


def _blank_figure(frames, item):
    return Figure(figsize=(1, 1))


def test_a_study_opens_with_one_sheet_that_its_summary_repeats(crowded, browse, tmp_path):
    page = browse(crowded)
    assert page.locator(".headline").bounding_box()["y"] < 300
    first, second, *_ = pages.printed_sheets(page, tmp_path / "page.pdf")
    for part in "Who is affected", "What it costs", "What is not known", "Ranges in brackets":
        assert part in first
    assert second.startswith(page.locator("main > h2").first.inner_text())

    text = " ".join(page.inner_text("main").split())
    blocks = (crowded.parent / "summary.txt").read_text("utf-8").split("\n\n")
    sentences = [" ".join(it.split()) for block in blocks for it in block.split("\n- ")[1:]]
    assert len(sentences) > 10
    assert [it for it in sentences if it not in text] == []
    assert pages.broken_links(page) == []


def test_a_study_has_only_its_own_sections_numbers_and_words(study, quick, browse):
    for page in browse(study), browse(quick / "report.html"):
        assert not page.locator("h2 + h2, .question + h2, .question + .question").count()
        for kind in "Figure", "Table":
            named = page.locator("figcaption > strong").all_inner_texts()
            numbers = [it.split()[1] for it in named if it.startswith(kind)]
            assert numbers == [f"{it}." for it in range(1, len(numbers) + 1)]
        # The grid of configurations gives each level's name in configs and files.
        page.evaluate("document.querySelector('#method ~ figure').remove()")
        private = r"\b(?:RQ\d|(?:LR|RF|DT)(?:ns)?|SPD|DI|NPI|BCR|GE|S-\w+|[Bb]aseline|surely)\b"
        assert re.findall(private, page.inner_text("main")) == []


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
