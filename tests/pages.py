"""Checks that hold for any report page and any LaTeX table."""

import base64
import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

# Each table's last header, and the last cell of its last row.
_MARK_LAST_COLUMNS = """() => [...document.querySelectorAll("table")].flatMap((table, number) =>
  [table.rows[0], table.rows[table.rows.length - 1]].map((row, place) => {
    const mark = Object.assign(document.createElement("div"), {innerText: `Q${number}Z${place}`});
    mark.style = "text-align: right; font-size: 60%; white-space: nowrap";
    row.lastElementChild.append(mark);
    return mark.innerText;
  }))"""


def program(name):
    if not shutil.which(name):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Install {name}.")
    return name


def links(page):
    return page.evaluate("[...document.links].map(link => link.href)")


def broken_links(page):
    def resolves(link):
        address = urlsplit(link)
        if address.scheme == "data":
            return bool(base64.b64decode(address.path.partition(",")[2]))
        if address.fragment:
            return page.evaluate("id => !!document.getElementById(id)", address.fragment)
        return address.scheme == "file" and Path(url2pathname(address.path)).is_file()

    return [link for link in dict.fromkeys(links(page)) if not resolves(link)]


def held_files(page, ending):
    """The text of the files that the page itself holds."""
    found = page.eval_on_selector_all(
        f'a[download$="{ending}"]', "links => links.map(it => [it.download, it.href])"
    )
    return [(name, base64.b64decode(link.partition(",")[2]).decode()) for name, link in found]


def printed_sheets(page, file):
    """The text on each sheet of A4."""
    page.pdf(path=file, prefer_css_page_size=True)
    text = subprocess.check_output([program("pdftotext"), "-cropbox", "-raw", file, "-"], text=True)
    return text.split("\f")[:-1]


def cut_off_in_print(page, file):
    """The tables whose last column misses the paper. A mark at its right edge tells."""
    marks = page.evaluate(_MARK_LAST_COLUMNS)
    assert marks
    text = "".join(printed_sheets(page, file))
    return [mark for mark in marks if mark not in text]


def latex_faults(tables, folder, size="10pt"):
    """Compile the tables in one document, and return its errors and overfull boxes."""
    start = rf"\documentclass[a4paper,{size}]{{article}}\usepackage{{longtable,booktabs}}"
    document = "\n".join([start, r"\begin{document}", *tables, r"\end{document}"])
    (folder / "tables.tex").write_text(document, encoding="utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-no-shell-escape", "tables.tex"]
    for _ in range(2):  # longtable learns its columns' widths in the first pass
        subprocess.run(command, cwd=folder, capture_output=True)
    log = (folder / "tables.log").read_text(errors="replace")
    assert "Output written" in log, log[-2000:]
    return re.findall(r"^(?:! |Overfull).*", log, re.MULTILINE)
