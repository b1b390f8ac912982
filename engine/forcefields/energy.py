"""The energy of bead configurations, and its sufficient statistics. Positions have shape (frames, beads, 3)."""

from collections.abc import Iterator

import numpy as np

from engine.core.jit import jit_compile, jit_inline
from engine.core.types import Array
from engine.forcefields.potential import TABLE_SIZE, FunctionalForm, ThreeBodyTerm
from engine.forcefields.three_body import compute_moments_and_energy
from engine.geometry.neighbor_lists import build_neighbor_lists, compute_displacement, pack_box


def compute_bead_energies(form: FunctionalForm, parameters: Array, positions: Array, box: Array) -> Array:
    """In kT."""
    potential = form.tabulate_potential(parameters)
    terms = _iterate_energy_terms(positions, box, potential.cutoff, potential.three_body)
    return np.array([weights @ potential.pair_table + three_body_energy for weights, three_body_energy in terms])


def compute_bead_statistics(form: FunctionalForm, positions: Array, box: Array) -> Array:
    """∂U/∂θ for each pair coefficient, and then for the three-body strength. Of shape (frames, basis_size + 1)."""
    terms = _iterate_energy_terms(positions, box, form.cutoff, form.three_body)
    table_weights, three_body_energies = zip(*terms, strict=True)
    return np.column_stack([np.array(table_weights) @ form.basis_table, three_body_energies])


@jit_inline
def locate_in_table(squared_distance: float, cutoff: float) -> tuple[np.uint32, float]:
    """The index of the table entry at or below a distance, and the interpolation weight of the next entry."""
    fractional_index = min(squared_distance * ((TABLE_SIZE - 1) / (cutoff * cutoff)), TABLE_SIZE - 1.0)
    index = np.uint32(fractional_index)
    return index, fractional_index - float(index)


def _iterate_energy_terms(
    positions: Array, box: Array, cutoff: float, term: ThreeBodyTerm
) -> Iterator[tuple[Array, float]]:
    # Numba compiles the kernel once for each combination of memory layouts.
    box = np.ascontiguousarray(box)
    for frame in positions:
        yield _compute_energy_terms(np.ascontiguousarray(frame, dtype=float), box, cutoff, term)


@jit_compile
def _compute_energy_terms(positions: Array, box: Array, cutoff: float, term: ThreeBodyTerm) -> tuple[Array, float]:
    """For one frame: the weight of each table entry in the pair energy, and the three-body energy."""
    packed_box = pack_box(box)
    table_weights = np.zeros(TABLE_SIZE + 1)
    list_starts, neighbors = build_neighbor_lists(positions, box, cutoff)
    for bead in range(len(positions)):
        for neighbor in neighbors[list_starts[bead] : list_starts[bead + 1]]:
            if neighbor < bead:
                x, y, z = compute_displacement(positions, bead, neighbor, packed_box)
                index, fraction = locate_in_table(x * x + y * y + z * z, cutoff)
                table_weights[index] += 1 - fraction
                table_weights[index + 1] += fraction
    _, three_body_energy = compute_moments_and_energy(positions, box, term)
    return table_weights, term.prefactor * three_body_energy
