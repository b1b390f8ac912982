import inspect
import re
from annotationlib import Format
from pathlib import Path

import pytest
from numpydoc.docscrape import NumpyDocString

from docs import generate_reference

REPOSITORY_ROOT = Path(__file__).parents[1]
PAGES = sorted([*REPOSITORY_ROOT.glob("*.md"), *REPOSITORY_ROOT.glob("docs/*.md")])
PUBLIC_CALLABLES = [
    *generate_reference.PUBLIC_FUNCTIONS,
    *(
        member
        for public_class in generate_reference.PUBLIC_CLASSES
        for member in generate_reference.list_public_members(public_class).values()
        if callable(member)
    ),
]


def read_prose(path):
    return re.sub(r"(?s)```.*?```", "", path.read_text(encoding="utf-8"))


def list_anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", read_prose(path))
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("file_name", generate_reference.PAGES)
def test_generated_page_is_current(file_name):
    """Run `make reference`. If run-schema.md changes by more than an optional field, also add a migration."""
    stored = (generate_reference.DOCS_DIRECTORY / file_name).read_text(encoding="utf-8")
    assert stored == generate_reference.render_page(file_name)


@pytest.mark.parametrize("function", PUBLIC_CALLABLES, ids=lambda function: function.__qualname__)
def test_docstring_documents_every_parameter(function):
    documented = [each.name.lstrip("*") for each in NumpyDocString(inspect.getdoc(function))["Parameters"]]
    parameters = inspect.signature(function, annotation_format=Format.STRING).parameters
    assert documented == [name for name in parameters if name != "self"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", read_prose(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in list_anchors(path), f"{target}#{anchor}"


def test_observable_example_runs(monkeypatch):
    monkeypatch.setattr("engine.observables.registry._observable_types", {})
    page = (REPOSITORY_ROOT / "docs/extending.md").read_text(encoding="utf-8")
    source = re.search(r"(?s)```python\n(.*?)```", page)[1]
    namespace = {}
    exec(source, namespace)
    assert 0 < namespace["band"].position[0] < namespace["band"].position[-1] < 2
