"""Outside explorer/compat, no source file uses a private part of another library."""

import ast
import re
from pathlib import Path

import panel as pn
import pytest
from panel.custom import JSComponent

ROOT = Path(__file__).parents[3]
GUI_LIBRARIES = {"bokeh", "holoviews", "nglview", "panel"}
# Documented interfaces of NamedTuple, of `os` and of Panel's custom components.
DOCUMENTED_NAMES = {"_asdict", "_esm", "_exit", "_field_defaults", "_fields", "_make", "_replace", "_stylesheets"}
# The engine cannot import explorer.compat. OpenMM's `Quantity._value` avoids a unit conversion in a hot loop.
EXPECTED_FINDINGS = {"engine/simulation/batch_energy.py": ["_value"]}
PANEL_NAMES = {*dir(pn.Column()), *dir(JSComponent)}
REFLECTION_FUNCTIONS = {"delattr", "getattr", "hasattr", "setattr"}
JAVASCRIPT_PRIVATE_ACCESS = re.compile(r"\._[a-z]\w*|\bBokeh\.\w+")


def list_source_files(*patterns):
    paths = [path for package in ("engine", "explorer") for each in patterns for path in (ROOT / package).rglob(each)]
    return [path for path in paths if not path.is_relative_to(ROOT / "explorer" / "compat")]


def is_private(name):
    return name.startswith("_") and not name.endswith("_") and name not in DOCUMENTED_NAMES


def is_own_instance(node):
    return ast.unparse(node) in {"self", "cls", "super()"}


def list_class_members(class_node):
    """The names that a class defines, or uses on its own instances."""
    for statement in class_node.body:
        match statement:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                yield name
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                yield name
    for node in ast.walk(class_node):
        if isinstance(node, ast.Attribute) and is_own_instance(node.value):
            yield node.attr


def list_gui_imports(tree):
    """Pairs of a local name and its dotted source, for the GUI libraries and for explorer.compat's subclasses."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                source = prefix + alias.name
                if source.partition(".")[0] in GUI_LIBRARIES or source.startswith("explorer.compat"):
                    yield alias.asname or alias.name.partition(".")[0], source


def find_private_access(source):
    tree = ast.parse(source)
    classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    own_names = {name for class_node in classes for name in list_class_members(class_node)}
    imports = list(list_gui_imports(tree))
    imported_names = {name for name, _ in imports}

    names = {part for _, path in imports for part in path.split(".")}
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(value=owner, attr=name):
                pass
            case ast.Call(func=ast.Name(id=function), args=[owner, ast.Constant(value=str(name)), *_]):
                if function not in REFLECTION_FUNCTIONS:
                    continue
            case _:
                continue
        is_library_object = ast.unparse(owner).partition(".")[0] in imported_names
        if is_library_object or not (is_own_instance(owner) or name in own_names):
            names.add(name)
    for class_node in classes:
        if any(ast.unparse(base).partition(".")[0] in imported_names for base in class_node.bases):
            names |= PANEL_NAMES.intersection(list_class_members(class_node))
    return sorted(filter(is_private, names))


def test_python_uses_no_foreign_private_names():
    findings = {
        str(path.relative_to(ROOT)): find_private_access(path.read_bytes()) for path in list_source_files("*.py")
    }
    assert {path: names for path, names in findings.items() if names} == EXPECTED_FINDINGS


def test_javascript_uses_no_bokeh_internals():
    findings = {
        str(path.relative_to(ROOT)): JAVASCRIPT_PRIVATE_ACCESS.findall(path.read_text(encoding="utf-8"))
        for path in list_source_files("*.js", "*.html")
    }
    assert findings
    assert {path: names for path, names in findings.items() if names} == {}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("server._tornado.start()", ["_tornado"]),
        ("getattr(server, '_tornado')", ["_tornado"]),
        ("from nglview._frontend import version", ["_frontend"]),
        ("import panel as pn\nclass A(pn.Column):\n def _preprocess(self): pass", ["_preprocess"]),
        ("from panel.custom import JSComponent\nclass A(JSComponent):\n def f(self): self._models", ["_models"]),
        ("from panel.custom import JSComponent\nclass A(JSComponent):\n _esm = ''", []),
        ("class A:\n def f(self, other): self._size = other._size", []),
        ("point._replace(x=1).__class__", []),
    ],
)
def test_scan_detects_private_access(source, expected):
    assert find_private_access(source) == expected
