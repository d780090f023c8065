"""Figures whose labels are in scripts that their own font lacks."""

import base64
import io
import warnings
from xml.etree import ElementTree

import matplotlib as mpl
import pytest
from PIL import Image

from fairstudy.output import fonts, style
from fairstudy.output.html import _image_address


def on_page(folder, label):
    with mpl.rc_context(style.RC), warnings.catch_warnings(action="error"):
        figure, axes = style.panels(1, 1, 2, f"By {label}")
        axes[0, 0].barh([label, "<b>&"], [1, 2])
        style.save(figure, folder / "f.png", folder / "f.pdf")
    kind, content = _image_address((folder / "f.png").read_bytes()).split(";base64,")
    return kind, base64.b64decode(content)


@pytest.mark.parametrize("label", ["女性", "じょせい", "여성", "महिला", "หญิง"])
def test_the_browser_draws_what_no_installed_font_can(tmp_path, monkeypatch, caplog, label):
    monkeypatch.setattr(fonts, "families_for", lambda characters: [])
    kind, content = on_page(tmp_path, label)
    texts = {it.text for it in ElementTree.fromstring(content).iterfind(".//{*}text")}
    assert kind == "data:image/svg+xml"
    assert {label, f"By {label}", "<b>&"} <= texts
    assert not caplog.records
    assert on_page(tmp_path, label)[1] == content


def test_other_figures_stay_pictures(tmp_path):
    kind, content = on_page(tmp_path, "Женщины ≥ 40")
    assert kind == "data:image/webp"
    assert Image.open(io.BytesIO(content)).tobytes() == Image.open(tmp_path / "f.png").tobytes()


def test_an_installed_font_fills_in(tmp_path):
    letter = "\N{CIRCLED LATIN CAPITAL LETTER A}"  # matplotlib ships STIX, which has it
    (family,) = fonts.families_for({ord(letter)})
    assert family in on_page(tmp_path, letter)[1].decode()


def test_other_warnings_still_show():
    with pytest.warns(UserWarning, match="something else"), fonts.missing_characters():
        warnings.warn("something else", stacklevel=1)
