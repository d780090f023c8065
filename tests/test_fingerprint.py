"""What changes the hash of a stage's code, and what does not."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fairstudy.core.fingerprint import fingerprint
from fairstudy.core.syntax import read_syntax

SOURCE = '''"""A module."""
class Mine:
    """A class."""
    def fit(self):
        """A method."""
        return 1
'''


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.syspath_prepend(tmp_path)

    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        importlib.invalidate_caches()

    return write


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("A module", "Reworded", False),
        ("A class", "Reworded", False),
        ('"""A method."""', "# a comment", False),
        ("return 1", "return (\n1)", False),
        ("return 1", "return 1.0", True),
        ("return 1", "return '1'", True),
        ("fit", "predict", True),
    ],
)
def test_only_what_code_does_counts(write, old, new, changes):
    write("own.py", SOURCE)
    before = fingerprint("own.Mine")
    write("own.py", SOURCE.replace(old, new))
    assert (fingerprint("own.Mine") != before) == changes


def test_programs_that_differ_only_in_shape_differ(write):
    programs = ["f(a, b)", "f(b, a)", "f(a)(b)", "f(a(b))", "f((a, b))", "f(a=b)", "f(a, *b)"]
    programs += ["if a:\n b\n c", "if a:\n b\nc", "if a:\n b\nelse:\n c", "x[a:]", "x[:a]"]
    assert len({read_syntax(it.encode()).digest for it in programs}) == len(programs)


@pytest.mark.parametrize(
    ("module", "code", "file", "counts"),
    [
        ("own", "open('w.json')", "w.json", True),
        ("own", "join(HERE, 'data', 'w.json')", "data/w.json", True),
        ("own", "open('w.json')", "other.json", False),
        ("own", "open('fits.txt', 'a')", "fits.txt", False),
        ("own", "Path('fits.txt').write_text('')", "fits.txt", False),
        ("own", "open('results/s/metrics.parquet')", "results/s/metrics.parquet", False),
        ("pack.own", "open(f'{name}.json')", "pack/data/w.json", True),
        ("pack.own", "from . import helper", "pack/helper.py", True),
        ("pack.own", "", "pack/README.md", False),
    ],
)
def test_files_that_a_learner_reads(write, module, code, file, counts):
    write("pack/__init__.py", "")
    write(f"{module.replace('.', '/')}.py", code)
    write(file, "a = 1")
    before = fingerprint(f"{module}.Mine")
    write(file, "a = 2")
    assert (fingerprint(f"{module}.Mine") != before) == counts


@pytest.mark.parametrize("size", [1, 2_000_000])
@pytest.mark.parametrize(
    ("file", "counts"), [("w.txt", True), ("results/other/w", True), ("results/s/w", False)]
)
def test_files_named_in_parameters(write, file, counts, size):
    def current():
        parameters = {"steps": [{"table": file}], "odd": ["", "x" * 5000, "\0", ".", None]}
        definition = {"class": "sklearn.svm.SVC", "parameters": parameters}
        return fingerprint(parameters=definition, outputs="results/s")

    write(file, "1" * size)
    before, status = current(), Path(file).stat()
    write(file, "2" * size)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert (current() != before) == counts


@pytest.mark.parametrize("from_folder", [True, False])
def test_a_method_reinstalled_at_the_same_version(write, from_folder):
    def installed(source):
        record = "site-packages/my_methods-1.0.dist-info"
        write("site-packages/methods/__init__.py", source)
        write(f"{record}/METADATA", "Name: my-methods\nVersion: 1.0\n")
        write(f"{record}/RECORD", f"methods/__init__.py,sha256={hash(source)},1\n")
        if from_folder:
            write(f"{record}/direct_url.json", "{}")
        code = "import sys; sys.path.append('site-packages')\n"
        code += f"from {fingerprint.__module__} import *; print(fingerprint('methods.Mine'))"
        return subprocess.check_output([sys.executable, "-c", code])

    before = installed(SOURCE)
    assert installed(SOURCE.replace("1", "2")) != before
    assert installed(SOURCE.replace("A class", "Reworded") if from_folder else SOURCE) == before


def test_a_method_of_ours_counts_apart_from_its_neighbours():
    passed_on = fingerprint("fairstudy.mitigation.Reweighing")
    assert passed_on == fingerprint("fairstudy.mitigation.labels.Reweighing")
    assert passed_on != fingerprint("fairstudy.mitigation.RejectOption")
