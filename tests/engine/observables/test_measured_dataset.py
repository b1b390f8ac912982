import mdtraj as md
import numpy as np
import pytest

from engine import InputError
from engine.data.loading import load_dataset
from engine.observables.evaluator import ObservableCatalog
from engine.observables.measured_dataset import MeasuredDataset


@pytest.fixture(scope="module")
def measured(training):
    dataset = load_dataset(training[::5])
    return MeasuredDataset(dataset, ObservableCatalog(dataset.frames[0]))


@pytest.fixture(scope="module")
def phi(measured):
    return np.degrees(md.compute_phi(measured.dataset.frames)[1][:, 0])


@pytest.fixture(scope="module")
def psi(measured):
    return np.degrees(md.compute_psi(measured.dataset.frames)[1][:, 0])


def test_density_on_partial_range_is_normalized_over_all_frames(measured, phi):
    density = measured.compute_density(measured.create_histogram("phi", bins=(-120, 0, 6)))
    counts, _ = np.histogram(phi, 6, (-120, 0))
    np.testing.assert_allclose(density, counts / len(phi) / 20)


def test_periodic_values_wrap_into_bins(measured, psi):
    density = measured.compute_density(measured.create_histogram("psi", bins=(0, 360, 12)))
    np.testing.assert_allclose(density, np.histogram(psi % 360, 12, (0, 360), density=True)[0])


def test_joint_density_matches_numpy(measured, phi, psi):
    expected, _, _ = np.histogram2d(phi, psi, 36, [(-180, 180)] * 2, density=True)
    np.testing.assert_allclose(measured.compute_density(measured.create_histogram("ramachandran")), expected)


def test_basin_populations_follow_their_definitions(measured, phi, psi):
    is_helical = (psi > -120) & (psi < 50)
    masks = [(phi < 0) & is_helical, (phi < -110) & ~is_helical, (phi >= -110) & (phi < 0) & ~is_helical, phi >= 0]
    np.testing.assert_allclose(measured.compute_density(measured.create_histogram("basins")), np.mean(masks, axis=1))


def test_subset_densities_sum_to_total(measured, phi):
    histogram = measured.create_histogram("rg")
    subsets = [measured.compute_subset_density(histogram, np.flatnonzero(mask)) for mask in (phi < -100, phi >= -100)]
    np.testing.assert_allclose(sum(subsets), measured.compute_density(histogram))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "chi"}, "Unknown observable"),
        ({"name": "rg", "bins": (1, 0, 5)}, "lower to a higher"),
        ({"name": "rg", "residue": "ALA2"}, "whole molecule"),
        ({"name": "phi", "residue": "GLY7"}, "ALA2"),
        ({"name": "phi", "bins": (0, 400, 5)}, "one period"),
        ({"name": "basins", "bins": (0, 1, 5)}, "fixed regions"),
        ({"name": "ramachandran", "bins": (-180, 180, 1000)}, "1,000,000 in all"),
    ],
)
def test_invalid_histogram_raises_input_error(measured, arguments, message):
    with pytest.raises(InputError, match=message):
        measured.create_histogram(**arguments)
