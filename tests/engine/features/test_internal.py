import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError
from engine.features.internal import InternalCoordinates
from engine.geometry.superposition import superpose_positions
from tests.support.molecules import create_topology


@given(seed=st.integers(0, 2**32), atom_count=st.integers(3, 40), ring_count=st.integers(0, 4))
def test_round_trip_on_random_bond_graphs(seed, atom_count, ring_count):
    rng = np.random.default_rng(seed)
    order = rng.permutation(atom_count)
    bonds = [(order[rng.integers(index)], order[index]) for index in range(1, atom_count)]
    bonds += [rng.choice(atom_count, 2, replace=False) for _ in range(ring_count)]
    coordinates = InternalCoordinates(create_topology(rng.choice(list("CNSH"), atom_count), bonds))
    positions = rng.normal(size=(1, atom_count, 3))
    rebuilt = coordinates.build_positions(coordinates.compute_values(positions))
    np.testing.assert_allclose(superpose_positions(rebuilt, positions[0]), positions, atol=1e-8)


def test_two_molecules_raise_input_error():
    with pytest.raises(InputError, match="2 separate molecules"):
        InternalCoordinates(create_topology("CCCC", [(0, 1), (2, 3)]))
