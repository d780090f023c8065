"""The audit as Python users meet it: its signature, its examples, and a notebook's display."""

import doctest
import inspect
import re

import pandas as pd
import pytest

from fairstudy import audit
from fairstudy.auditing import result, run
from fairstudy.auditing.options import Options


def test_the_signature_has_every_option_with_its_default():
    parameters = dict(inspect.signature(audit).parameters)
    assert parameters.keys() - {"data", "model"} == Options.model_fields.keys()
    for name, field in Options.model_fields.items():
        default = parameters[name].default
        if field.is_required():
            assert default is inspect.Parameter.empty
        elif field.default in ([], {}):
            assert default is None
        else:
            assert default == field.default


def test_the_docstring_describes_every_parameter():
    section = inspect.getdoc(audit).split("----------\n")[1].split("\n\n")[0]
    headings = ", ".join(re.findall(r"^\w[\w, ]*\w", section, re.MULTILINE))
    assert headings.split(", ") == list(inspect.signature(audit).parameters)


@pytest.mark.parametrize("module", [run, result])
def test_the_examples_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_a_notebook_shows_the_findings_and_groups_as_text():
    name = "<script>alert(1)</script>"
    people = pd.DataFrame({"<b>": [name, "x"] * 200, "d": [0, 1, 0, 1, 1, 1, 0, 0] * 50})
    shown = audit(people, decision="d", favourable=1, sensitive="<b>", fail_on="di<0.8")
    page = shown._repr_html_()
    assert "<script>" not in page and "<b>" not in page
    assert "<li>“&lt;script&gt;" in page and "<td>&lt;script&gt;" in page
    assert "(di&lt;0.8): breach" in page and "<td>0.250</td>" in page
