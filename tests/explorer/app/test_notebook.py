import numpy as np
import pytest

from engine import InputError
from explorer import explore
from tests.support.run_assertions import assert_same_run


@pytest.fixture(scope="module")
def explorer(run_path):
    explorer = explore(run_path)
    explorer.wait()
    yield explorer
    explorer.close()


def test_wait_returns_whole_run(explorer, run):
    assert_same_run(explorer.wait(), run)


def test_every_panel_is_displayed(explorer):
    assert explorer.panels[:2] == ["controls", "tools"]
    for name in explorer.panels:
        explorer.panel(name)
    assert explorer.session.error == ""


@pytest.mark.parametrize("method_name", ["panel", "show"])
def test_unknown_panel_raises_input_error(explorer, method_name):
    with pytest.raises(InputError, match=r"Unknown panel 'absent'. Choose from: .*posterior"):
        getattr(explorer, method_name)("absent")


def test_structure_is_decoded_at_picked_point(explorer, run):
    explorer.view.state.pick_on_plane(0.4, 0.3)
    np.testing.assert_array_equal(explorer.point, [0.4, 0.3])
    np.testing.assert_array_equal(explorer.structure.xyz, run.decode([0.4, 0.3]).xyz)


def test_selected_indices_refer_to_input(explorer, training):
    explorer.view.state.frames.indices = np.array([1, 199])
    assert explorer.selected.max() > 900
    np.testing.assert_array_equal(explorer.selected_frames.xyz, training.xyz[explorer.selected])


def test_path_is_none_without_waypoints(explorer):
    assert explorer.path is None


def test_failed_fit_raises_with_python_keyword():
    explorer = explore("ala2", bias_temperature=300)
    with pytest.raises(InputError, match="`bias_temperature`"):
        explorer.wait()
    explorer.close()


def test_point_needs_latent_plane():
    explorer = explore("two-gaussians")
    with pytest.raises(InputError, match="mixture model has no latent plane"):
        _ = explorer.point
    explorer.close()
