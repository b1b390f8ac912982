import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from engine import InputError
from engine.features.featurizer import Featurizer
from engine.geometry.distances import compute_distances
from tests.support.molecules import compute_distance_matrices, create_ethylbenzene


@pytest.fixture(scope="module", params=["internal", "cartesian"])
def featurizer(training, request):
    return Featurizer.fit(training[:40], request.param)


@given(seed=st.integers(0, 2**32))
def test_features_are_invariant_to_rigid_motion_and_hydrogen_permutation(featurizer, training, seed):
    rng = np.random.default_rng(seed)
    positions = training.xyz[40:45].astype(float)
    permuted = featurizer.rotors.randomize_hydrogens(positions, rng)
    transformed = permuted @ Rotation.random(rng=rng).as_matrix() + rng.normal(size=3)
    expected = featurizer.compute_features(positions)
    np.testing.assert_allclose(featurizer.compute_features(transformed), expected, atol=1e-6)


def test_build_positions_inverts_compute_features(featurizer, training):
    positions = training.xyz[:40]
    rebuilt = featurizer.build_positions(featurizer.compute_features(positions))
    expected = compute_distance_matrices(featurizer.canonicalize_hydrogens(positions))
    np.testing.assert_allclose(compute_distance_matrices(rebuilt), expected, atol=1e-5)


def test_ring_stays_closed_under_noise(rng):
    featurizer = Featurizer.fit(create_ethylbenzene(200), "internal")
    positions = featurizer.build_positions(rng.standard_normal((500, featurizer.feature_count)))
    ring_bonds = np.array([(atom, (atom + 1) % 6) for atom in range(6)])
    assert np.abs(compute_distances(positions, ring_bonds) - 0.14).max() < 0.015


def test_identical_frames_raise_input_error(training):
    with pytest.raises(InputError, match="same structure"):
        Featurizer.fit(training[[0] * 10], "internal")


@pytest.mark.parametrize(
    ("frame_indices", "message"),
    [([0, 1] * 10, "rank 1, below `dimensions=2`"), ([0, 1], "`dimensions=2`, more than 2 frames")],
)
def test_rank_deficient_features_raise_input_error(training, frame_indices, message):
    frames = training[frame_indices]
    featurizer = Featurizer.fit(frames, "internal")
    with pytest.raises(InputError, match=message):
        featurizer.compute_principal_axes(featurizer.compute_features(frames.xyz), 2)
