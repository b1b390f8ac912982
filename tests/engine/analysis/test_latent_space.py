import numpy as np
import pytest

import engine
from engine.analysis.interpretation import LatentInterpretation
from engine.analysis.latent_path import find_minimum_free_energy_path
from engine.geometry.grid import create_grid_points
from tests.support.backbone import compute_backbone_angles


@pytest.mark.parametrize(
    ("decoder", "angles"), [("local", [-70.0, -40.0]), ("local", [-150.0, 155.0]), ("global", [-100.0, 100.0])]
)
def test_point_with_requested_angles_decodes_to_them(training, decoder, angles):
    """Only the global decoder reaches angles that no frame is near."""
    run = engine.fit(training, frames=200, decoder=decoder)
    interpretation = LatentInterpretation(run.latent_space, run.estimator.get_measured_dataset(run.history))
    point = interpretation.find_point_with_angles(np.array(angles), 0)
    np.testing.assert_allclose(compute_backbone_angles(run.decode(point))[0], angles, atol=1)


def test_held_out_frames_are_not_extrapolated(run, reference):
    assert run.latent_space.is_extrapolated(run.encode(reference[::20])).mean() < 0.05


def test_extrapolation_is_threshold_on_distance_to_training_points(run, rng):
    points = rng.random((2000, 2))
    distances = np.linalg.norm(points[:, None] - run.latent_space.points, axis=2).min(axis=1)
    is_extrapolated = run.latent_space.is_extrapolated(points)
    assert distances[~is_extrapolated].max() < distances[is_extrapolated].min() < 0.15


def test_minimum_free_energy_path_follows_ring_shaped_minimum():
    def compute_free_energy(points):
        return 20 * (np.linalg.norm(points, axis=1) - 1) ** 2

    nodes = create_grid_points(41, 2, (-1.5, 1.5))
    path = find_minimum_free_energy_path(np.array([[-1.0, 0], [1, 0]]), nodes, compute_free_energy)
    np.testing.assert_allclose(np.linalg.norm(path, axis=1), 1, atol=0.1)
