import numpy as np

from engine.analysis.latent_path import find_minimum_free_energy_path


def test_minimum_free_energy_path_follows_a_curved_valley():
    def compute_energy(points):
        return 400 * (np.linalg.norm(points - [0.5, 0.2], axis=1) - 0.35) ** 2

    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 41)] * 2), axis=-1).reshape(-1, 2)
    path = find_minimum_free_energy_path(np.array([[0.15, 0.2], [0.85, 0.2]]), grid, compute_energy)
    np.testing.assert_allclose(path[[0, -1]], [[0.15, 0.2], [0.85, 0.2]])
    assert compute_energy(path).max() < 0.3
