"""The examples in the docstrings of models and pipelines run, and the public classes have one."""

import doctest
import inspect
import shutil
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import pytest

from fairstudy import estimators, load_pipeline, mitigation, pipeline, trees

STORED = Path(__file__).parent / "stored"
EXAMPLES = [
    test
    for package in (estimators, mitigation, pipeline, trees)
    for module in walk_packages(package.__path__, f"{package.__name__}.")
    for test in doctest.DocTestFinder().find(import_module(module.name))
    if test.examples
]
PUBLIC = [getattr(package, name) for package in (mitigation, trees) for name in package.__all__]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda it: it.name)
def test_an_example_gives_what_it_shows(example, tmp_path, monkeypatch):
    shutil.copy(STORED / "format-2/scored/reweighing.zip", tmp_path / "pipeline.zip")
    shutil.copy(STORED / "format-1/people.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("public", [*PUBLIC, load_pipeline], ids=lambda it: it.__name__)
def test_a_public_name_documents_each_parameter_and_has_an_example(public):
    assert f"{public.__module__}.{public.__name__}" in [it.name for it in EXAMPLES]
    section = inspect.getdoc(public).split("Parameters\n----------\n")[1]
    headings = [line.split(" : ")[0] for line in section.splitlines() if not line.startswith(" ")]
    documented = {name for heading in headings for name in heading.split(", ")}
    assert set(inspect.signature(public).parameters) <= documented
