"""The selection of a molecule's view, with its frame selection and its latent path."""

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

import engine
from engine.core.errors import InputError
from engine.uncertainty.options import PredictionOptions
from explorer.session.latent_path import LAST_POINT_INDEX, MAX_WAYPOINT_COUNT, PATH_POINT_COUNT
from explorer.session.selection import CONDITIONAL_SAMPLE_COUNT, STRAINED_OVERLAP, InteractionMode, Selection
from explorer.workers.messages import FitFinished, FitStarted, StepCompleted, TaskResult
from tests.support.fake_worker import create_request
from tests.support.sessions import tick_until

WAYPOINTS = [(0.2, 0.3), (0.7, 0.8)]


def replay_run(driver, run):
    """Have the fake worker deliver the steps of a real run, and show the last."""
    driver.session.start_fit(create_request())
    driver.session.skip_to_end()
    first_step, *later_steps = (StepCompleted(snapshot, preview=None) for snapshot in run.history)
    messages = [FitStarted(run.with_history(()), first_step), *later_steps, FitFinished(run.stop_reason)]
    driver.worker.scripted_messages.clear()
    driver.worker.scripted_messages.extend(messages)
    driver.deliver_messages(len(messages))
    assert not driver.session.error


def seek_and_wait(path, fraction):
    path.seek_fraction(fraction)
    tick_until(path.session, lambda: not path.is_decoding)


@pytest.fixture
def selection(driver, run):
    # As in the page, the view exists before its data.
    driver.session.start_fit(create_request())
    selection = Selection(driver.session)
    replay_run(driver, run)
    return selection


@pytest.fixture
def path(selection):
    selection.mode = InteractionMode.PATH
    for x, y in WAYPOINTS:
        selection.pick_on_plane(x, y)
    return selection.path


def test_initial_point_has_min_free_energy_and_is_not_in_link(selection):
    assert selection.decoded.free_energy == pytest.approx(0, abs=1e-6)
    assert selection.link_point == ()


def test_picked_structure_equals_decoded_run(selection, run):
    selection.pick_on_plane(0.4, 0.3)
    assert selection.link_point == (0.4, 0.3)
    np.testing.assert_array_equal(selection.decoded.positions, run.decode([0.4, 0.3]).xyz[0])


def test_picked_angles_are_reproduced(selection):
    selection.pick_angles(-75, 150)
    np.testing.assert_allclose(selection.decoded.dihedrals, [[-75, 150]], atol=3)


def test_restored_and_moved_points_stay_in_bounds(selection):
    selection.restore_point((0.5, 9.0))
    selection.move_point(1, 1)
    assert selection.link_point == pytest.approx((0.51, 1.0))


def test_selecting_other_axis_swaps_pair(selection):
    selection.set_horizontal_axis(1)
    assert selection.axes == (1, 0)
    selection.set_vertical_axis(1)
    assert selection.axes == (0, 1)


def test_overlay_structures_have_all_atoms(selection):
    shape = selection.decoded.positions.shape
    assert selection.sample_conditional_positions().shape == (CONDITIONAL_SAMPLE_COUNT, *shape)
    assert selection.get_nearest_frame_positions().shape == (1, *shape)


def test_residue_applies_to_backbone_observables_only(driver, selection):
    selection.residue = "ALA2"
    _, options = driver.worker.submissions[-1].args
    assert options == dict.fromkeys(["phi", "psi", "ramachandran", "basins"], PredictionOptions(residue="ALA2"))


def test_new_step_publishes_prediction_but_not_data(driver, selection):
    redraw_data = Mock()
    redraw_prediction = Mock()
    driver.session.subscribe(redraw_data, Selection.data_changed, call_now=False)
    driver.session.subscribe(redraw_prediction, Selection.prediction_changed, call_now=False)
    driver.session.seek_step(1)
    redraw_data.assert_not_called()
    redraw_prediction.assert_called_once()


@pytest.mark.parametrize("has_moved", [False, True])
def test_relaxed_structure_is_shown_unless_point_has_moved(driver, selection, has_moved):
    selection.relax_structure()
    driver.task_worker.scripted_messages[0] = TaskResult(selection.decoded.positions[None])
    if has_moved:
        selection.move_point(1, 0)
    driver.task_worker.deliver_messages(1)
    driver.session.tick()
    assert selection.decoded.is_relaxed != has_moved


def test_run_with_fewer_dimensions_resets_selection(driver, selection, path, training):
    selection.set_horizontal_axis(1)
    selection.frames.select_in_histogram("phi", [-180, 180])
    replay_run(driver, engine.fit(training, frames=50, dimensions=1, max_kernels=1))
    assert selection.axes == (0,)
    assert selection.link_point == ()
    assert len(selection.frames.indices) == 0
    assert path.points is None


def test_every_color_variable_has_one_value_per_frame(selection):
    frames = selection.frames
    assert frames.color_variables == ["time (frame)", "basin", "φ (°)", "ψ (°)", "Rg (nm)", "RMSD (nm)"]
    assert {frames.get_variable_values(variable).shape for variable in frames.color_variables} == {(200,)}


def test_polygon_and_histogram_select_same_interval(selection):
    values = selection.observed_values
    expected = np.flatnonzero((values["phi"] > -100) & (values["phi"] < -50))
    selection.frames.select_in_polygon(values["phi"], values["psi"], [-100, -50, -50, -100], [-181, -181, 181, 181])
    np.testing.assert_array_equal(selection.frames.indices, expected)
    selection.frames.select_in_histogram("phi", [-50, -100])
    np.testing.assert_array_equal(selection.frames.indices, expected)


def test_lasso_touching_basin_bar_selects_that_basin(selection):
    selection.frames.select_in_histogram("basins", [1.2, 1.4])
    expected = np.flatnonzero(selection.frames.get_variable_values("basin") == 1)
    np.testing.assert_array_equal(selection.frames.indices, expected)


@pytest.mark.parametrize("is_minimum_free_energy", [True, False])
def test_path_equals_path_of_run(path, run, is_minimum_free_energy):
    path.is_minimum_free_energy = is_minimum_free_energy
    expected = run.path(WAYPOINTS, PATH_POINT_COUNT, least_free_energy=is_minimum_free_energy)
    np.testing.assert_array_equal(path.points, expected)


def test_drag_adds_no_waypoint(selection, path):
    selection.pick_on_plane(0.5, 0.5, is_drag=True)
    assert len(path.waypoints) == len(WAYPOINTS)


def test_too_many_waypoints_raise_input_error(path):
    path.is_minimum_free_energy = False
    path.waypoints = path.waypoints[:1] * MAX_WAYPOINT_COUNT
    with pytest.raises(InputError, match="at most 20 waypoints"):
        path.add_waypoint(np.zeros(2))


def test_animation_reverses_at_end(driver, selection, path):
    seek_and_wait(path, 1)
    path.is_playing = True
    driver.session.tick()
    assert path.point_index == LAST_POINT_INDEX - 1
    np.testing.assert_array_equal(selection.decoded.point, path.points[path.point_index])


def test_seeking_shows_film_instead_of_separate_structures(selection, path, run):
    positions = []
    for fraction in np.linspace(0, 1, PATH_POINT_COUNT):
        seek_and_wait(path, fraction)
        positions.append(selection.decoded.positions)
    np.testing.assert_allclose(positions, run.model.decode_path(path.points), atol=1e-6)
    separate_positions = run.decode(path.points, smooth=False).xyz
    assert np.abs(np.diff(positions, axis=0)).max() < np.abs(np.diff(separate_positions, axis=0)).max() / 3


def test_film_is_decoded_once_per_step_and_only_when_sought(driver, path, monkeypatch):
    create_film_decoder = Mock(wraps=path.create_film_decoder)
    monkeypatch.setattr(path, "create_film_decoder", create_film_decoder)
    driver.session.seek_step(1)
    assert create_film_decoder.call_count == 0
    seek_and_wait(path, 0.2)
    seek_and_wait(path, 0.7)
    assert create_film_decoder.call_count == 1
    driver.session.seek_step(2)
    assert create_film_decoder.call_count == 1
    seek_and_wait(path, 0.2)
    assert create_film_decoder.call_count == 2


def test_residue_change_keeps_film_structure(selection, path):
    seek_and_wait(path, 0.5)
    expected = selection.decoded.positions
    selection.residue = "ALA2"
    np.testing.assert_array_equal(selection.decoded.positions, expected)


def test_film_error_is_reported_and_pauses_animation(driver, path, monkeypatch):
    monkeypatch.setattr(path, "create_film_decoder", lambda: Mock(side_effect=InputError("Decoding failed.")))
    path.is_playing = True
    tick_until(driver.session, lambda: not path.is_playing)
    assert driver.session.error == "Decoding failed."


def test_animation_and_replay_pause_each_other(driver, path):
    path.is_playing = True
    driver.session.play()
    assert not path.is_playing
    path.is_playing = True
    driver.session.tick()
    assert not driver.session.is_playing


def test_geometry_limits_include_all_training_frames(driver, selection, training):
    replay_run(driver, engine.fit(training, max_kernels=1))
    structures = [selection.decode_point(np.zeros(2), positions[None]) for positions in training.xyz]
    worst = max(structures, key=lambda structure: structure.max_overlap)
    assert worst.max_overlap > STRAINED_OVERLAP
    assert not any(map(selection.is_strained, structures))
    assert selection.is_strained(replace(worst, max_overlap=worst.max_overlap + 0.01))
    assert selection.is_strained(replace(worst, max_bond_error=0.03))


def test_mode_change_pauses_animation(selection, path):
    path.is_playing = True
    selection.mode = InteractionMode.PICK
    assert not path.is_playing
