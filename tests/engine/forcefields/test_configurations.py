import numpy as np
import pytest

from engine.forcefields.configurations import create_initial_configuration, wrap_positions


@pytest.mark.parametrize("bead_count", [100, 50], ids=["first frame", "lattice"])
def test_initial_configuration_has_data_density(water_mapping, rng, bead_count):
    positions, box = create_initial_configuration(water_mapping, bead_count, rng)
    assert len(np.unique(positions, axis=0)) == bead_count
    assert bead_count / np.linalg.det(box) == pytest.approx(100 / 1.4546**3, rel=1e-5)


def test_wrap_positions_removes_lattice_shifts_in_triclinic_box(rng):
    box = np.array([[2.0, 0, 0], [0.5, 2.0, 0], [-0.7, 0.3, 1.5]])
    expected = rng.random((50, 3)) @ box
    shifted = expected + rng.integers(-3, 4, (50, 3)) @ box
    np.testing.assert_allclose(wrap_positions(shifted, box), expected, atol=1e-12)
