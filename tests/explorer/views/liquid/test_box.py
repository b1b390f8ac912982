import numpy as np
import pytest


@pytest.fixture
def viewer(view):
    viewer, _ = view.create_card("box").content
    return viewer


def get_positions(viewer, layer):
    return np.frombuffer(viewer.frame["positions"][layer], "<f4").reshape(-1, 3)


def test_selected_beads_lie_in_shell(view, viewer):
    view.state.select_distance(0.28)
    distances = np.linalg.norm(get_positions(viewer, "beads") - get_positions(viewer, "center"), axis=1)
    expected_indices = np.flatnonzero(np.abs(distances - 0.28) < view.state.shell_width / 2)
    assert len(expected_indices) > 0
    assert viewer.frame["options"]["selected"]["sele"] == "@" + ",".join(map(str, expected_indices))


def test_empty_shell_selects_no_bead(view, viewer):
    view.state.select_distance(0.1)
    assert "selected" not in viewer.frame["positions"]
    assert viewer.frame["readout"][-1] == ("at 0.10 nm", "0 beads")


def test_whole_molecules_replace_beads(view, viewer):
    view.state.is_showing_molecules = True
    assert "beads" not in viewer.frame["positions"]
    assert len(get_positions(viewer, "atoms")) == viewer.layers["byName"]["atoms"]["atomCount"] == 300
