"""The 3D view: NGL inside a Panel component."""

import string
import uuid
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypedDict

import numpy as np
import param
from panel.custom import JSComponent

from engine.core.constants import ANGSTROM_PER_NM
from engine.core.types import Array
from explorer.components import theme
from explorer.components.resources import CAPTION_STYLESHEET, STYLESHEET, read_scripts

# Every page loads this module, and the start page should not wait for mdtraj.
if TYPE_CHECKING:
    import mdtraj as md

VIEWER_SCRIPT = read_scripts("dom", "ngl_stage", "molecule_viewer")
# The PDB format has five digits for an atom's number, and four for a residue's.
PDB_ATOM_NUMBER_LIMIT = 100_000
PDB_RESIDUE_NUMBER_LIMIT = 10_000


class LayerStyle(StrEnum):
    """The keys of `REPRESENTATIONS` in ngl_stage.js."""

    CARTOON = "cartoon"
    BALL_AND_STICK = "ball_and_stick"
    BEAD_CHAIN = "bead_chain"
    SAMPLES = "samples"
    REFERENCE = "reference"
    NOISE = "noise"
    BEADS = "beads"
    SELECTED_BEADS = "selected_beads"
    CENTER_BEAD = "center_bead"
    SHELL = "shell"
    BOX = "box"


class ViewerLayer(NamedTuple):
    topology: md.Topology
    positions: Array
    """Any one structure, as (atoms, 3) in nm, for NGL to load."""
    style: LayerStyle


class RepresentationOptions(TypedDict, total=False):
    """Options for the first NGL representation of a layer. Radii are in Å."""

    radiusSize: float
    radiusData: list[float]
    sele: str
    """The atoms to show, in NGL's selection language."""
    secondaryStructure: str
    """One letter for each residue: h (helix), e (strand) or l (loop)."""


class _SerializedLayer(TypedDict):
    pdb: str
    atomCount: int
    bonds: list[list[int]]
    style: str


class MoleculeViewer(JSComponent):
    layers = param.Dict({})
    frame = param.Dict({})
    caption_html = param.String("", doc="Shown below the readout. Any text from the user must be escaped.")
    background_color = param.String(theme.SURFACE_COLOR)
    ngl_source = param.String("", doc="Empty if the page has loaded NGL already.")
    is_preload = param.Boolean(False, doc="Whether to render one frame, and then release the stage to the next viewer.")

    _esm = VIEWER_SCRIPT
    _stylesheets: ClassVar[list[str]] = [STYLESHEET, CAPTION_STYLESHEET]

    def set_layers(self, layers: Mapping[str, ViewerLayer]) -> None:
        """The camera is fitted to the first layer. If no atom count or bond has changed, nothing is reloaded."""
        serialized_layers = {name: _serialize_layer(layer) for name, layer in layers.items()}
        current_layers = self.layers.get("byName", {})
        if _list_bond_graphs(serialized_layers.values()) != _list_bond_graphs(current_layers.values()):
            self.layers = {"id": uuid.uuid4().hex, "mainName": next(iter(layers)), "byName": serialized_layers}

    def show_frame(
        self,
        positions: Mapping[str, Array],
        *,
        readout: Sequence[tuple[str, str]] = (),
        warning: str = "",
        options: Mapping[str, RepresentationOptions] | None = None,
    ) -> None:
        """`positions` has one or more structures of each visible layer, in nm. `readout` has (label, value) pairs."""
        self.frame = {
            "layersId": self.layers.get("id"),
            "positions": {name: np.asarray(values, dtype="<f4").tobytes() for name, values in positions.items()},
            "options": dict(options or {}),
            "readout": list(readout),
            "warning": warning,
        }


def create_molecule_viewer(*, is_ngl_loaded: bool) -> MoleculeViewer:
    """A viewer that fills its container. Unless the page has loaded NGL, the viewer carries its source."""
    return MoleculeViewer(ngl_source="" if is_ngl_loaded else _read_ngl_source(), sizing_mode="stretch_both", margin=0)


def create_preload_viewer(structure: md.Trajectory) -> MoleculeViewer:
    """A hidden viewer that loads NGL and compiles its shaders, so that the first visible viewer need not."""
    viewer = MoleculeViewer(
        ngl_source=_read_ngl_source(),
        is_preload=True,
        width=64,
        height=108,
        styles={"position": "fixed", "visibility": "hidden"},
    )
    viewer.set_layers({"preload": ViewerLayer(structure.topology, structure.xyz[0], LayerStyle.BALL_AND_STICK)})
    viewer.show_frame({"preload": structure.xyz[0]})
    return viewer


def create_point_topology(point_count: int) -> md.Topology:
    """A topology without bonds, for points that are not atoms."""
    import mdtraj as md

    topology = md.Topology()
    chain = topology.add_chain()
    for _ in range(point_count):
        topology.add_atom("C", md.element.carbon, topology.add_residue("BEAD", chain))
    return topology


@cache
def _read_ngl_source() -> str:
    return (files("grainscope_assets") / "ngl" / "ngl.js").read_text(encoding="utf-8")


def _list_bond_graphs(layers: Iterable[_SerializedLayer]) -> list[tuple[int, list[list[int]]]]:
    return [(layer["atomCount"], layer["bonds"]) for layer in layers]


def _serialize_layer(layer: ViewerLayer) -> _SerializedLayer:
    from engine.geometry.bond_graph import get_bond_pairs

    return {
        "pdb": _format_pdb(layer.topology, layer.positions),
        "atomCount": layer.topology.n_atoms,
        "bonds": get_bond_pairs(layer.topology).tolist(),
        "style": layer.style.value,
    }


def _format_pdb(topology: md.Topology, positions: Array) -> str:
    """Residues and chains are renumbered, because NGL must keep every atom, in order, whatever the names are."""
    lines = []
    for atom, (x, y, z) in zip(topology.atoms, (ANGSTROM_PER_NM * positions).tolist(), strict=True):
        residue = atom.residue
        chain_id = string.ascii_uppercase[residue.chain.index % len(string.ascii_uppercase)]
        lines.append(
            f"ATOM  {atom.index % PDB_ATOM_NUMBER_LIMIT:5d} {atom.name[:4]:<4} {residue.name[:3]:>3} "
            f"{chain_id}{residue.index % PDB_RESIDUE_NUMBER_LIMIT:4d}    "
            f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00          {atom.element.symbol:>2}"
        )
    return "\n".join(lines)
