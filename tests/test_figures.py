"""Figures for a paper: their settings, their data, and their way back to Python."""

import io
import re

import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image
from test_python import PEOPLE, SMALL

import fairstudy
from fairstudy import FairstudyError
from fairstudy.api.computation import Computation, with_frames
from fairstudy.config.figures import Figures
from fairstudy.config.study import Study
from fairstudy.core.stores import FileStore
from fairstudy.output import drawing, style
from fairstudy.report.contents import contents
from fairstudy.report.files import files_of
from fairstudy.report.write import save_figures
from fairstudy.thesis.wiring import whole_study

SETTINGS = {"width": 5, "font": "STIXGeneral", "formats": ["pdf", "svg", "tiff"], "titles": False}


@pytest.fixture(scope="module")
def result():
    return fairstudy.run(SMALL | {"figures": SETTINGS}, data={"d": PEOPLE})


def test_every_figure_comes_back_as_it_is_set(result):
    assert len(result.figures) > 5
    for figure in result.figures.values():
        assert isinstance(figure, Figure)
        assert (figure.get_figwidth(), figure.get_suptitle()) == (5, "")
        texts = [it for it in figure.findobj(Text) if it.get_text()]
        assert {it.get_fontfamily()[0] for it in texts} == {"STIXGeneral"}
    assert Image.open(io.BytesIO(figure._repr_png_())).width == 600
    assert "nothing" not in result.figures


def test_a_figure_is_saved_in_each_format_with_its_data(result, tmp_path):
    frames = result._frames
    (item,) = [it for it in contents(frames.study) if it.topic == "pareto"]
    save_figures(frames, [item], tmp_path)
    files = {file.suffix: file for file in tmp_path.glob("figures/*")}
    assert set(files) == {".png", ".pdf", ".svg", ".tiff", ".csv"}
    assert set(files.values()) == {tmp_path / it for it in files_of([item])}
    assert re.search(rb"/MediaBox \[ 0 0 360 ", files[".pdf"].read_bytes())
    assert b"STIXGeneral" in files[".pdf"].read_bytes()
    data = pd.read_csv(files[".csv"])
    points = result.figures[item.stem].axes[0].collections[0].get_offsets()
    assert data["spd"].abs().tolist() == pytest.approx(points[:, 0].tolist(), abs=1e-6)
    assert data["bcr"].tolist() == pytest.approx(points[:, 1].tolist(), abs=1e-6)


def test_the_settings_change_no_stored_result(tmp_path):
    def keys(config):
        config = {"study": "s", "choose": {"bounds": "di>=0.8"}} | config
        study = Study.load(with_frames(config, {"d": PEOPLE}))
        tasks = whole_study(Computation(study, {"d": PEOPLE}))
        return set(FileStore(tmp_path / "store", tasks, tmp_path).keys.values())

    assert keys(SMALL) == keys(SMALL | {"figures": SETTINGS}) != keys(SMALL | {"folds": 3})


@pytest.mark.parametrize("width", [3, 5.5, 10])
def test_title_and_legend_stay_within_any_width(width):
    with drawing.for_python():
        figure, _ = style.panels(1, 3, 3, "A title of many words " * 7)
        style.legend(figure, [style.key(f"a sampler with a long name {it}") for it in range(8)])
        drawing.handed_over(figure, Figures(width=width))
    figure.savefig(io.BytesIO())  # as its user would, which settles the layout
    box = figure.get_tightbbox()
    assert 0 <= box.x0 < box.x1 <= width
    assert len(figure.legends[0].texts) == 8


def test_bad_settings_are_named():
    with pytest.raises(FairstudyError, match="'No Such Font' is not among"):
        drawing.styled(Figures(font="No Such Font"))
    with pytest.raises(FairstudyError, match="unknown name 'gif'"):
        Figures.parse({"formats": "gif"})


def test_a_study_of_ones_own_can_have_the_thesiss_figures(tmp_path):
    assert not any("f1-trade-off" in it for it in fairstudy.run(SMALL, data={"d": PEOPLE}).figures)
    page = fairstudy.run(SMALL | {"figures": {"thesis": True}}, data={"d": PEOPLE}).save(tmp_path)
    (figure,) = tmp_path.glob("figures/*f1-trade-off*.pdf")
    assert figure.name in page.read_text()
