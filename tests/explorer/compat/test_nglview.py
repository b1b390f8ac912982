import json
import subprocess
import sys
from importlib.metadata import files
from types import ModuleType, SimpleNamespace

import pytest

from explorer.compat import nglview as compat
from explorer.compat.checks import CompatibilityError
from tests.support.attribute_removal import remove_attribute

# In a new process, since the result depends on whether nglview has been imported.
VERSION_SCRIPT = """
import mdtraj as md
from importlib.resources import files
from explorer.compat.nglview import create_nglview_widget

widget = create_nglview_widget(md.load(files("grainscope_assets") / "ala2" / "training.xtc.pdb"))
from nglview.color import ColormakerRegistry
print(widget._model_module_version, widget._view_module_version, ColormakerRegistry._model_module_version)
"""


def test_frontend_version_is_the_shipped_one():
    (manifest,) = (path for path in files("nglview") if path.match("labextensions/nglview-js-widgets/package.json"))
    assert json.loads(manifest.read_text())["version"] == compat.FRONTEND_VERSION


def test_widget_and_color_registry_request_shipped_frontend():
    output = subprocess.check_output([sys.executable, "-c", VERSION_SCRIPT], text=True)
    assert output.split()[-3:] == [compat.FRONTEND_VERSION] * 3


def test_widget_requests_shipped_frontend_after_earlier_import():
    output = subprocess.check_output([sys.executable, "-c", f"import nglview\n{VERSION_SCRIPT}"], text=True)
    assert output.split()[-3:-1] == [compat.FRONTEND_VERSION] * 2


def test_widget_has_every_frame(frames):
    assert compat.create_nglview_widget(frames).max_frame == len(frames) - 1


def test_missing_frontend_module_raises(monkeypatch, tmp_path):
    monkeypatch.delitem(sys.modules, compat.FRONTEND_MODULE_NAME, raising=False)
    monkeypatch.setattr(compat, "find_spec", lambda name: SimpleNamespace(submodule_search_locations=[str(tmp_path)]))
    with pytest.raises(CompatibilityError, match=r"nglview \d.* has no nglview\._frontend"):
        compat.correct_frontend_version()


def test_missing_version_constant_raises(monkeypatch):
    monkeypatch.setitem(sys.modules, compat.FRONTEND_MODULE_NAME, ModuleType(compat.FRONTEND_MODULE_NAME))
    with pytest.raises(CompatibilityError, match="__frontend_version__"):
        compat.correct_frontend_version()


@pytest.mark.parametrize("name", compat.VERSION_TRAITS)
def test_missing_version_trait_raises(monkeypatch, frames, name):
    remove_attribute(monkeypatch, type(compat.create_nglview_widget(frames)), name)
    with pytest.raises(CompatibilityError, match=rf"NGLWidget\.{name}"):
        compat.create_nglview_widget(frames)
