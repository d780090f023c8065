"""The manual's links lead somewhere, and its generated page is current."""

import re
import runpy

import pytest

from fairstudy.core.resources import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "config/README.md"]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}


def links(page):
    for target in re.findall(r'(?:\]\(|src=")([^)"\s]+)', prose(page)):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def broken_links(page):
    return [
        (path.name, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda it: str(it.relative_to(ROOT)))
def test_every_link_and_anchor_resolves(page):
    assert not broken_links(page)


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A study's `file`\n[a](#a-studys-file) [b](page.md#other) [c](gone.md)")
    assert broken_links(page) == [("page.md", "other"), ("gone.md", "")]


def test_the_readme_links_to_every_page():
    assert set(ROOT.glob("docs/*.md")) <= {path for path, _ in links(ROOT / "README.md")}


def test_the_python_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs/reference.py"))
    written = reference["PAGE"].read_text(encoding="utf-8")
    assert written == reference["page"](), "Run: python docs/reference.py"
