import mdtraj as md
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine.geometry.periodic import find_neighbor_pairs

ROUNDING_MARGIN_NM = 1e-4


def convert_to_set(pairs):
    return set(map(tuple, pairs.tolist()))


@given(seed=st.integers(0, 2**32), cutoff=st.floats(0.2, 1.0))
def test_neighbor_pairs_match_mdtraj(seed, cutoff):
    rng = np.random.default_rng(seed)
    frame = md.Trajectory(rng.uniform(-6, 6, (1, 150, 3)), None)
    frame.unitcell_vectors = (np.diag(rng.uniform(3, 5, 3)) + np.tril(rng.uniform(-1, 1, (3, 3)), -1))[None]
    pairs = np.transpose(np.triu_indices(150, 1))
    (distances,) = md.compute_distances(frame, pairs)
    actual_pairs = convert_to_set(find_neighbor_pairs(frame.xyz[0], frame.unitcell_vectors[0], cutoff))
    required_pairs = convert_to_set(pairs[distances < cutoff - ROUNDING_MARGIN_NM])
    allowed_pairs = convert_to_set(pairs[distances < cutoff + ROUNDING_MARGIN_NM])
    assert required_pairs <= actual_pairs <= allowed_pairs
