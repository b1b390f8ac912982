"""Observables of a molecule's size and shape."""

import math

import mdtraj as md
import numpy as np

from engine.core.types import Array, Bins
from engine.geometry.bond_graph import get_bond_pairs, get_heavy_atom_mask
from engine.observables.observable import Observable


class _Length(Observable):
    unit = "nm"
    bounds = (0.0, math.inf)


class RadiusOfGyration(_Length):
    """Mass-weighted. A particle of unknown mass counts as 1 Da."""

    label = "radius of gyration"

    def __init__(self, reference: md.Trajectory) -> None:
        super().__init__(reference)
        masses = np.array([atom.element.mass or 1.0 for atom in reference.topology.atoms], dtype=np.float32)
        self._mass_fractions = masses / masses.sum()

    def compute_values(self, trajectory: md.Trajectory) -> Array:
        offsets = trajectory.xyz - (self._mass_fractions @ trajectory.xyz)[:, None]
        return np.sqrt(np.einsum("fak,fak->fa", offsets, offsets) @ self._mass_fractions)


class Rmsd(_Length):
    """From the reference, over heavy atoms, after superposition."""

    label = "RMSD from the first frame"

    def __init__(self, reference: md.Trajectory) -> None:
        super().__init__(reference)
        self._heavy_atoms = np.flatnonzero(get_heavy_atom_mask(reference.topology))

    def compute_values(self, trajectory: md.Trajectory) -> Array:
        return md.rmsd(self._select_heavy_atoms(trajectory), self._select_heavy_atoms(self.reference), parallel=False)

    def compute_default_bins(self, values: Array) -> Bins:
        # The first frame is the reference, and its RMSD of 0 is no sample of the distribution.
        return super().compute_default_bins(values[1:])

    def _select_heavy_atoms(self, trajectory: md.Trajectory) -> md.Trajectory:
        return md.Trajectory(trajectory.xyz[:, self._heavy_atoms], None)


class BondLengths(_Length):
    """All bonds between heavy atoms, pooled."""

    label = "bond length"
    default_bin_count = 72

    def __init__(self, reference: md.Trajectory) -> None:
        super().__init__(reference)
        bonds = get_bond_pairs(reference.topology)
        self._heavy_bonds = bonds[get_heavy_atom_mask(reference.topology)[bonds].all(axis=1)]

    @property
    def is_defined(self) -> bool:
        return len(self._heavy_bonds) > 0

    def compute_values(self, trajectory: md.Trajectory) -> Array:
        return md.compute_distances(trajectory, self._heavy_bonds, periodic=False)
