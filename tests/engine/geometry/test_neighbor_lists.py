import mdtraj as md
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine.geometry.neighbor_lists import build_neighbor_lists, build_padded_neighbor_lists, update_neighbor_lists

PARTICLE_COUNT = 120
ROUNDING_MARGIN_NM = 1e-4


def sample_configuration(rng):
    box = np.diag(rng.uniform(3, 5, 3)) + np.tril(rng.uniform(-1, 1, (3, 3)), -1)
    return rng.uniform(-6, 6, (PARTICLE_COUNT, 3)), box


def assert_lists_match_mdtraj(neighbor_lists, positions, box, cutoff):
    frame = md.Trajectory(positions, None)
    frame.unitcell_vectors = box[None]
    pairs = np.argwhere(~np.eye(PARTICLE_COUNT, dtype=bool))
    (distances,) = md.compute_distances(frame, pairs)
    is_listed = np.zeros((PARTICLE_COUNT, PARTICLE_COUNT), dtype=bool)
    for particle, neighbors in enumerate(neighbor_lists):
        is_listed[particle, neighbors] = True
    is_unambiguous = np.abs(distances - cutoff) > ROUNDING_MARGIN_NM
    np.testing.assert_array_equal(is_listed[*pairs[is_unambiguous].T], distances[is_unambiguous] < cutoff)


@given(seed=st.integers(0, 2**32), cutoff=st.floats(0.2, 1.2))
def test_built_lists_match_mdtraj(seed, cutoff):
    positions, box = sample_configuration(np.random.default_rng(seed))
    starts, neighbors = build_neighbor_lists(positions, box, cutoff)
    neighbor_lists = [neighbors[starts[particle] : starts[particle + 1]] for particle in range(PARTICLE_COUNT)]
    assert_lists_match_mdtraj(neighbor_lists, positions, box, cutoff)


@given(seed=st.integers(0, 2**32), cutoff=st.floats(0.2, 1.2))
def test_updated_lists_match_mdtraj(seed, cutoff):
    rng = np.random.default_rng(seed)
    positions, box = sample_configuration(rng)
    neighbor_counts, neighbors = build_padded_neighbor_lists(positions, box, cutoff)
    for particle in rng.integers(PARTICLE_COUNT, size=30):
        positions[particle] += rng.normal(0, 0.5, 3)
        assert update_neighbor_lists(particle, positions.T.copy(), box, cutoff, neighbor_counts, neighbors)
    neighbor_lists = [row[:count] for row, count in zip(neighbors, neighbor_counts, strict=True)]
    assert_lists_match_mdtraj(neighbor_lists, positions, box, cutoff)
