"""Each figure and table is declared in one place, and reads only what it says it reads."""

import inspect
import pickle
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from PIL import Image

from fairstudy.config.files import read_study
from fairstudy.config.study import Study
from fairstudy.core.resources import ROOT
from fairstudy.data.cohort import Cohort
from fairstudy.output import style
from fairstudy.report import exhibits, plots
from fairstudy.report.contents import contents
from fairstudy.report.exhibit import DECLARED
from fairstudy.report.frames import Frames
from fairstudy.report.write import save_figures, save_page, summary_html, tables_of

NEW_FIGURE = """
from fairstudy.report.exhibit import Exhibit


@Exhibit(
    kind="figure",
    topic="spread",
    title="The spread of SPD",
    caption="How many configurations have each gap.",
    number=("B", 9),
    section=("configurations", 2),
    frames=("standings",),
    per="dataset",
)
def spread(frames, item):
    from fairstudy.output import style

    figure, axes = style.panels(1, 1, 3, item.title)
    axes[0, 0].hist(frames("standings", dataset=item.dataset)["spd"])
    return figure
"""


def builtin(name):
    return Study.load(read_study(name).config)


@pytest.fixture
def sources(quick):
    parts = defaultdict(list)
    for file in quick / "metrics.parquet", *(quick / "analysis").rglob("*.parquet"):
        parts[file.stem].append(pd.read_parquet(file))
    return {name: frames.copy for name, frames in parts.items()}


def imported_by(code):
    program = f"import sys\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_planning_imports_neither_pandas_nor_a_plotting_library():
    modules = imported_by(
        "from fairstudy.config.study import Study\n"
        "from fairstudy.report.contents import contents\n"
        "contents(Study.load({'study': 'any'}))"
    )
    assert "fairstudy.report.exhibits.tradeoffs" in modules
    assert not {"pandas", "matplotlib", "seaborn"} & modules


def test_tables_and_the_page_need_no_plotting_library():
    assert not {"matplotlib", "seaborn"} & imported_by("import fairstudy.report.write")


def test_a_job_imports_seaborn_alone_and_can_import_the_rest_later():
    start = "from fairstudy.output.startup import import_seaborn_alone\nimport_seaborn_alone()\n"
    modules = imported_by(start + "assert 'scipy.stats' not in sys.modules\nimport scipy.cluster")
    assert {"seaborn", "scipy.cluster.hierarchy"} <= modules


def test_every_exhibit_has_a_section_on_the_page_and_a_file_of_its_own():
    for study in builtin("thesis"), builtin("mitigation"):
        items = contents(study)
        assert len({it.stem for it in items}) == len({it.name for it in items}) == len(items)
        assert pickle.loads(pickle.dumps(items)) == items
    templates = "".join(file.read_text() for file in (ROOT / "report").glob("*.html"))
    sections = re.findall(r'show\("(.+?)"\)', templates)
    assert set(sections) == {exhibit.section[0] for exhibit in DECLARED.values()}


def test_snakemake_gets_each_caption_as_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr("fairstudy.report.exhibit.user_cache_path", lambda name: tmp_path / "cache")
    grid, *others = contents(builtin("thesis"))
    (tmp_path / "cache").write_text("a file, where the folder should be")
    assert grid.caption_file is None
    (tmp_path / "cache").unlink()
    assert grid.caption_file.read_text().startswith("Each row is a factor.")
    assert [it.caption_file.read_text("utf-8") for it in others] == [it.caption for it in others]


def test_a_new_figure_takes_one_file(quick, sources, tmp_path, monkeypatch, request):
    study = builtin("quick")
    before = contents(study)
    (tmp_path / "spread.py").write_text(NEW_FIGURE)
    monkeypatch.setattr(exhibits, "__path__", [*exhibits.__path__, str(tmp_path)])
    request.addfinalizer(lambda: DECLARED.pop("fairstudy.report.exhibits.spread.spread"))
    request.addfinalizer(lambda: sys.modules.pop("fairstudy.report.exhibits.spread"))
    (new,) = set(contents(study)) - set(before)
    assert new.stem == f"figure-{new.number}-spread-german"

    frames = Frames(sources, study)
    shutil.copytree(quick / "figures", tmp_path / "figures")
    save_figures(frames, [new], tmp_path)
    (cohort,) = quick.glob("private/german/**/cohort.json")
    save_page(frames, {"german": Cohort.model_validate_json(cohort.read_bytes())}, [], tmp_path)
    section = (tmp_path / "report.html").read_text("utf-8").split('<h2 id="configurations">')[1]
    caption = r"Figure \d+\. The spread of SPD\.</strong> How many configurations"
    assert re.search(caption, section.split("<h2")[0])


def test_an_exhibit_needs_only_the_frames_that_it_names(sources):
    study = builtin("quick")
    for item in contents(study):
        named = Frames({name: sources[name] for name in item.frames if name in sources}, study)
        assert resolve_name(item.code)(named, item) is not None


def test_every_frame_that_an_exhibit_asks_for_by_name_is_declared():
    """Reaches those that the quick study lacks, by reading their source and their helpers'."""
    contents(builtin("thesis"))
    for code, exhibit in DECLARED.items():
        make = resolve_name(code)
        source = inspect.getsource(make).split("\ndef ")[1]
        for helper in re.findall(r"\b(_\w+)\(", source):
            source += inspect.getsource(make.__globals__[helper])
        asked = set(re.findall(r'frames\("([\w-]+)"', source))
        if "frames.subject" in source:
            asked.add("focus")
        assert asked <= set(exhibit.frames), code


def test_figures_of_the_data_do_not_wait_for_training():
    of_data = [it for it in contents(builtin("thesis")) if it.number[0] in "4A"]
    assert {it.frames for it in of_data if it.kind == "figure"} == {("associations",)}


def test_a_figure_has_the_same_bytes_in_another_process(quick, sources, tmp_path):
    study = builtin("quick")
    items = [it for it in contents(study) if it.topic in ("pareto", "associations")]
    save_figures(Frames(sources, study), items, tmp_path)
    files = list((tmp_path / "figures").iterdir())
    assert len(files) == 6
    for file in files:
        assert file.read_bytes() == (quick / "figures" / file.name).read_bytes()
    assert b"/Type3" not in next(it for it in files if it.suffix == ".pdf").read_bytes()


def test_tables_in_memory_are_those_in_the_files(quick, sources):
    tables = tables_of(Frames(sources, builtin("quick")))
    assert set(tables) == {file.stem for file in (quick / "tables").glob("*.csv")}
    for name, table in tables.items():
        assert table.to_csv(index=False) == (quick / f"tables/{name}.csv").read_text("utf-8")


def test_the_notebook_summary_keeps_text_as_text(sources):
    fragment = summary_html(Frames(sources, builtin("quick")), ["<script>a & b"])
    assert "&lt;script&gt;a &amp; b" in fragment
    assert "<h4>German Credit: Do the models treat the groups alike" in fragment


def test_each_box_has_its_own_samplers_values_and_colour():
    rows = pd.DataFrame(
        [("c", "one-hot", 7.0), ("a", "integer", 1.0), ("c", "integer", 5.0)] * 3
        + [("b", "integer", np.nan), ("a", "one-hot", np.inf), ("not drawn", "integer", 9.0)],
        columns=["sampler", "encoding", "value"],
    )
    colours = {"a": "#ff0000", "b": "#00ff00", "c": "#0000ff"}
    panel = style.panels(1, 1, 2)[1][0, 0]
    levels = ["integer", "one-hot"]
    plots.boxes(panel, rows["value"], rows["sampler"], colours, rows["encoding"], levels)
    found = [
        (
            box.median.get_xdata()[0],
            round(np.mean(box.median.get_ydata()), 6),
            to_hex(box.box.get_edgecolor()),
            to_hex(box.box.get_facecolor()),
        )
        for box in panel.containers[0]
    ]
    assert found == [
        (1, -0.2, "#ff0000", "#ff0000"),
        (5, 1.8, "#0000ff", "#0000ff"),
        (7, 2.2, "#0000ff", "#ffffff"),
    ]
    assert [it.get_text() for it in panel.get_yticklabels()] == ["a", "b", "c"]
    assert panel.get_ylim() == (2.5, -0.5)


def test_an_undefined_point_does_not_pass_its_colour_to_the_next():
    points = pd.DataFrame({"x": [np.nan, 2, np.inf], "y": 1.0, "sampler": list("aba")})
    points["classifier"] = "DT"
    colours, panel = {"a": "#ff0000", "b": "#0000ff"}, style.panels(1, 1, 2)[1][0, 0]
    plots.configurations(panel, points[:1], "x", "y", colours, {"DT": "o"})
    plots.configurations(panel, points, "x", "y", colours, {"DT": "o"})
    (drawn,) = panel.collections
    assert drawn.get_offsets().tolist() == [[2, 1]]
    assert [to_hex(it) for it in (*drawn.get_facecolors(), *drawn.get_edgecolors())] == [
        "#0000ff"
    ] * 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("other", [1.0, np.nan])
def test_an_undefined_cell_is_grey_with_a_dash(other, tmp_path):
    figure, axes = style.panels(1, 1, 2)
    plots.heatmap(axes[0, 0], np.array([[np.nan, other]]), ["row"], ["a", "b"], number=".2f")
    style.save(figure, tmp_path / "f.png", tmp_path / "f.pdf")
    assert {it.get_position(): it.get_text() for it in axes[0, 0].texts}[0.5, 0.5] == "–"
    assert Image.open(tmp_path / "f.png").getpixel((300, 100)) == (0xBD, 0xBD, 0xBD)
