"""nglview widgets that request the front end which nglview ships."""

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING

from explorer.compat.checks import CompatibilityError, require_attributes

if TYPE_CHECKING:
    import mdtraj as md
    from nglview import NGLWidget

# nglview 4.0.1 ships this version, but requests 4.0 from Jupyter.
FRONTEND_VERSION = "3.1.5"
FRONTEND_MODULE_NAME = "nglview._frontend"
VERSION_TRAITS = ("_model_module_version", "_view_module_version")
MIN_CARTOON_RESIDUE_COUNT = 21


def create_nglview_widget(frames: md.Trajectory) -> NGLWidget:
    """Show a protein as a cartoon, and any smaller molecule as balls and sticks."""
    correct_frontend_version()
    import nglview

    # The defaults of these traits are wrong if the user imported nglview first.
    require_attributes("nglview", nglview.NGLWidget, *VERSION_TRAITS)
    versions = dict.fromkeys(VERSION_TRAITS, FRONTEND_VERSION)
    widget = nglview.show_mdtraj(frames, default_representation=False, **versions)
    protein_residue_count = sum(residue.is_protein for residue in frames.topology.residues)
    widget.add_representation("cartoon" if protein_residue_count >= MIN_CARTOON_RESIDUE_COUNT else "ball+stick")
    widget.center()
    return widget


def correct_frontend_version() -> None:
    """Call this before nglview is imported, since its classes copy the version when they are defined."""
    module = sys.modules.get(FRONTEND_MODULE_NAME) or _load_frontend_module()
    require_attributes("nglview", module, "__frontend_version__")
    vars(module)["__frontend_version__"] = FRONTEND_VERSION
    sys.modules[FRONTEND_MODULE_NAME] = module


def _load_frontend_module() -> ModuleType:
    """An ordinary import would import the whole package first."""
    package_spec = find_spec("nglview")
    if package_spec is None:
        raise ModuleNotFoundError("No module named 'nglview'", name="nglview")
    spec = PathFinder.find_spec(FRONTEND_MODULE_NAME, package_spec.submodule_search_locations)
    if spec is None or spec.loader is None:
        raise CompatibilityError("nglview", FRONTEND_MODULE_NAME)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
