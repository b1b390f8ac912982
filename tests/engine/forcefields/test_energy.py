from itertools import combinations

import numpy as np
import pytest

from engine.core.constants import KJ_PER_KCAL, KJ_PER_MOL_K
from engine.forcefields.energy import compute_bead_energies, compute_bead_statistics
from engine.forcefields.parameters import ForceFieldParameters
from engine.forcefields.potential import EQUILIBRIUM_COSINE


def sum_energy_directly(form, parameters, positions, box_length):
    """Every pair and triplet in a cubic box, without tables, neighbor lists or moments."""
    vectors = positions[None] - positions[:, None]
    vectors -= box_length * np.rint(vectors / box_length)
    distances = np.linalg.norm(vectors, axis=2)
    energy = form.compute_pair_potential(distances[np.triu_indices(len(positions), 1)], parameters.to_vector()).sum()
    term = form.three_body
    for center in range(len(positions)):
        neighbors = np.flatnonzero((distances[center] > 0) & (distances[center] < term.cutoff))
        for first, second in combinations(neighbors, 2):
            lengths = distances[center, [first, second]]
            cosine = vectors[center, first] @ vectors[center, second] / lengths.prod()
            weight = np.exp(term.decay_length / (lengths - term.cutoff)).prod()
            energy += parameters.three_body_strength * term.prefactor * weight * (cosine - EQUILIBRIUM_COSINE) ** 2
    return energy


def test_single_triplet_has_reference_energy(water_form):
    positions = np.array([[[0, 0, 0], [0.28, 0, 0], [0, 0.28, 0.0]]])
    energy_kt = compute_bead_statistics(water_form, positions, 3 * np.eye(3))[0, water_form.basis_size]
    assert energy_kt * KJ_PER_MOL_K * 300 / KJ_PER_KCAL == pytest.approx(0.307469, rel=1e-5)


def test_energy_matches_direct_sum(water_form, water_mapping, rng):
    parameters = ForceFieldParameters(rng.normal(-1, 1, water_form.basis_size), 0.8, 1.0)
    positions = water_mapping.centers[:2]
    box = water_mapping.mean_box
    expected = [sum_energy_directly(water_form, parameters, frame, box[0, 0]) for frame in positions]
    energies = compute_bead_energies(water_form, parameters.to_vector(), positions, box)
    np.testing.assert_allclose(energies, expected, rtol=1e-4)
