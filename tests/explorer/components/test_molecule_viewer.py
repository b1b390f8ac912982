import re

import mdtraj as md
import numpy as np
import pytest

from explorer.components.molecule_viewer import (
    LayerStyle,
    ViewerLayer,
    create_molecule_viewer,
    create_point_topology,
)
from explorer.components.resources import read_scripts


@pytest.fixture
def viewer(frames):
    viewer = create_molecule_viewer(is_ngl_loaded=True)
    viewer.set_layers({"molecule": ViewerLayer(frames.topology, frames.xyz[0], LayerStyle.BALL_AND_STICK)})
    return viewer


def test_every_style_has_representation():
    assert set(re.findall(r"^  (\w+): \[", read_scripts("ngl_stage"), re.MULTILINE)) == set(LayerStyle)


def test_ngl_source_is_sent_only_if_not_loaded(viewer):
    assert viewer.ngl_source == ""
    assert "Stage" in create_molecule_viewer(is_ngl_loaded=False).ngl_source


def test_layer_pdb_preserves_atoms_and_positions(viewer, frames, tmp_path):
    path = tmp_path / "layer.pdb"
    path.write_text(viewer.layers["byName"]["molecule"]["pdb"] + "\nEND\n")
    loaded = md.load(path)
    assert [atom.element for atom in loaded.topology.atoms] == [atom.element for atom in frames.topology.atoms]
    np.testing.assert_allclose(loaded.xyz[0], frames.xyz[0], atol=1e-4)


def test_same_bond_graph_is_not_reloaded(viewer, frames):
    layers_id = viewer.layers["id"]
    viewer.set_layers({"molecule": ViewerLayer(frames.topology, frames.xyz[1], LayerStyle.BALL_AND_STICK)})
    assert viewer.layers["id"] == layers_id


def test_different_bond_graph_is_reloaded(viewer, frames):
    layers_id = viewer.layers["id"]
    viewer.set_layers({"molecule": ViewerLayer(create_point_topology(frames.n_atoms), frames.xyz[0], LayerStyle.BEADS)})
    assert viewer.layers["id"] != layers_id


def test_frame_has_float32_positions(viewer, frames):
    viewer.show_frame({"molecule": frames.xyz[:3].astype(float)})
    assert viewer.frame["layersId"] == viewer.layers["id"]
    np.testing.assert_array_equal(np.frombuffer(viewer.frame["positions"]["molecule"], "<f4"), frames.xyz[:3].ravel())
