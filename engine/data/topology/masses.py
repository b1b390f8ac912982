"""Undoing the mass transfers of a force field: hydrogen mass repartitioning, and Drude particles."""

import mdtraj as md
import numpy as np

from engine.core.types import Array
from engine.data.topology.neighbors import NeighborPairs
from engine.data.topology.periodic_table import HYDROGEN_MASS

# Masses are in Da.
MAX_DRUDE_MASS = 1
DEUTERIUM_MASS_TOLERANCE = 0.001
MAX_HYDROGEN_MASS = 5.1
# Bonds from hydrogen to C, N, O and B are shorter than the first, and those to S, P and Si than the second.
SHORT_BOND_CUTOFF_NM = 0.125
LONG_BOND_CUTOFF_NM = 0.15


def restore_masses(masses: Array, neighbors: NeighborPairs, is_virtual: Array) -> Array:
    """The masses before the transfers."""
    masses = masses.astype(float)
    parents, distances = neighbors.nearest
    is_drude = is_virtual & (masses < MAX_DRUDE_MASS) & np.isfinite(distances)
    np.add.at(masses, parents[is_drude], masses[is_drude])

    atom_neighbors = neighbors.apply_mask(~is_virtual)
    parents, distances = atom_neighbors.nearest
    # Repartitioning can make a methyl carbon lighter than its hydrogens, but a hydrogen has a single bond.
    is_terminal = (distances < LONG_BOND_CUTOFF_NM) & (atom_neighbors.count_neighbors(SHORT_BOND_CUTOFF_NM) <= 1)
    is_deuterium = np.abs(masses - md.element.deuterium.mass) < DEUTERIUM_MASS_TOLERANCE
    is_hydrogen = is_terminal & (masses < MAX_HYDROGEN_MASS) & ~is_deuterium
    is_hydrogen &= (masses > 0) | (distances < SHORT_BOND_CUTOFF_NM)
    np.add.at(masses, parents[is_hydrogen], masses[is_hydrogen] - HYDROGEN_MASS)
    masses[is_hydrogen] = HYDROGEN_MASS
    return masses
