"""Write docs/python.md from the docstrings of the public functions and classes."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fairstudy
from fairstudy import mitigation, trees
from fairstudy.api.result import StudyResult
from fairstudy.auditing.result import Audit
from fairstudy.pipeline.saved import SavedPipeline

PAGE = Path(__file__).with_name("python.md")
INTRODUCTION = """# Python reference

This page is generated from the docstrings by `python docs/reference.py`."""
PUBLIC = {
    "fairstudy": {f"fairstudy.{name}": getattr(fairstudy, name) for name in fairstudy.__all__},
    "Results": {it.__name__: it for it in (StudyResult, Audit, SavedPipeline)},
    **{
        package.__name__: {name: getattr(package, name) for name in package.__all__}
        for package in (mitigation, trees)
    },
}


def page() -> str:
    parts = [INTRODUCTION]
    for title, members in PUBLIC.items():
        links = (f"[{name}](#{name.replace('.', '').lower()})" for name in members)
        parts.append(f"**{title}:** {', '.join(links)}")
    for title, members in PUBLIC.items():
        parts.append(f"## {title}")
        for name, member in members.items():
            parts += [f"### {name}", *described(name, member)]
    return "\n\n".join(parts) + "\n"


def described(name: str, member: Any) -> Iterator[str]:
    """Its signature and docstring. A class's methods appear under the class that documents them."""
    if inspect.isfunction(member) or hasattr(member, "get_params"):
        yield f"```text\n{name}{signature(member)}\n```"
    yield from markdown(member.__doc__ or "")
    if not inspect.isclass(member):
        return
    for key, value in vars(member).items():
        function = getattr(value, "fget", None) or getattr(value, "func", value)
        is_own = inspect.isfunction(function) and function.__module__ == member.__module__
        if is_own and function.__doc__ and not key.startswith("_"):
            yield f"#### `{name}.{key}{signature(value) if value is function else ''}`"
            yield from markdown(function.__doc__)


def signature(member: Any) -> inspect.Signature:
    """Without the annotations, since the docstrings give the types."""
    parameters = inspect.signature(member).parameters.values()
    return inspect.Signature(
        [it.replace(annotation=it.empty) for it in parameters if it.name != "self"]
    )


def markdown(docstring: str) -> Iterator[str]:
    """The paragraphs for a docstring in NumPy's style."""
    summary, *sections = re.split(r"\n\n(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(docstring))
    yield summary
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        yield f"**{heading}**"
        if heading == "Examples":
            yield f"```pycon\n{re.sub(' +# doctest:.*', '', body)}\n```"
        elif "\n    " in body:
            entries = re.findall(r"^(\S.*)((?:\n +.*)*)", body, re.MULTILINE)
            yield "\n".join(f"- `{term}`: {' '.join(text.split())}" for term, text in entries)
        else:
            yield body


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
