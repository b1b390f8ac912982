import mdtraj as md
import numpy as np
import pytest

from engine import InputError
from engine.forcefields.mapping import BeadMapping


def test_centers_match_mdtraj_center_of_mass(water, water_mapping):
    expected = md.compute_center_of_mass(water, select="resid 7")
    np.testing.assert_allclose(water_mapping.centers[:, 7], expected, atol=1e-6)


def test_water_is_recognized_with_its_mass(water_mapping):
    assert water_mapping.is_water
    assert water_mapping.get_molecular_mass() == pytest.approx(18.015, abs=1e-3)


def test_mean_box_has_mean_density(water):
    trajectory = water[:2]
    trajectory.unitcell_lengths = np.array([[1.0] * 3, [2.0] * 3])
    assert 1 / np.linalg.det(BeadMapping(trajectory).mean_box) == pytest.approx((1 + 1 / 8) / 2)


@pytest.mark.parametrize(
    ("modify_trajectory", "message"),
    [
        (lambda water: md.Trajectory(water.xyz, water.topology), "needs a periodic box"),
        (lambda water: water.atom_slice(range(298)), r"mixture: 99 × HOH \(3 atoms\), 1 × HOH \(1 atoms\)"),
        (lambda water: water.atom_slice(range(15)), "at least 30 molecules, but there are 5"),
    ],
)
def test_invalid_liquid_raises_input_error(water, modify_trajectory, message):
    with pytest.raises(InputError, match=message):
        BeadMapping(modify_trajectory(water[:2]))
